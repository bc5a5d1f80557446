"""The tool calls in a log: which turn each follows, its arguments, and whether it failed."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.core.message import Message
from slotwise.formats.logs.records import with_chat_tools

_ERROR_FIELDS = {"error", "errors", "errorcode", "errormessage", "exception", "iserror", "failed"}
_SUCCESS_FIELDS = {"ok", "success", "successful", "succeeded"}
_STATUS_FIELDS = {"status", "statuscode", "httpstatus", "code", "result", "outcome"}
_WRAPPERS = {"response", "result", "output"}
_FAILURE = re.compile(
    r"""\W*(?:\w*(?:error|exception)|traceback|fail(?:ed|ure)?|invalid|unable|rejected|denied
        |could[ ]?n[o']t|can[ ]?n?[o']t|timed?[ _]?out|an[ ](?:\w+[ ])?error
        |(?:\w+[ ]){1,3}(?:failed|error)|(?:http[ ]?|status[ :]+)[45]\d\d)(?![^\W_])""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_FAILURE = re.compile(r"\W*(?:(?:\w+ ){0,2}(?:no|without|0) (?:\w+ )?(?:error|fail))", re.I)


@dataclass
class Call:
    """`turn` is the user's turn before the call, counted from 0."""

    turn: int
    tool: str
    arguments: Mapping[str, Any]
    has_failed: bool = False


def calls_in(dialogue: Dialogue) -> list[Call]:
    """The calls after the first turn. One whose result was not logged has not failed."""
    calls = []
    waiting: dict[str, Call] = {}
    turn = -1
    for message in with_chat_tools(dialogue).messages:
        fields = message.model_extra or {}
        if message.is_turn:
            turn += 1
        elif message.role == "assistant" and turn >= 0:
            for logged in fields.get("tool_calls") or ():
                calls.append(_call(turn, logged))
                waiting[str(logged.get("id"))] = calls[-1]
        elif answered := waiting.get(str(fields.get("tool_call_id"))):
            answered.has_failed |= bool(fields.get("is_error")) or _is_failure(message)
    return calls


def _call(turn: int, logged: Mapping[str, Any]) -> Call:
    """Arguments that are no JSON object, as when they were cut off, cannot have been run."""
    function = logged.get("function")
    if not isinstance(function, dict):
        return Call(turn, str(logged.get("type")), {})
    tool, arguments = str(function.get("name")), _decoded(function.get("arguments") or {})
    if isinstance(arguments, dict):
        return Call(turn, tool, arguments)
    return Call(turn, tool, {}, has_failed=True)


def _decoded(held: object) -> object:
    if not isinstance(held, str):
        return held
    try:
        return json.loads(held)
    except (ValueError, RecursionError):
        return held


def _is_failure(result: Message) -> bool:
    content: object = result.content
    if isinstance(content, list) and len(content) == 1 and isinstance(content[0], dict):
        content = content[0].get("text", content[0])
    return says_failure(_decoded(content))


def says_failure(result: object) -> bool:
    """Whether a tool's result plainly reports that the call failed."""
    if isinstance(result, str):
        return bool(_FAILURE.match(result[:200])) and not _NO_FAILURE.match(result[:200])
    if not isinstance(result, dict):
        return False
    for key, held in result.items():
        field = "".join(filter(str.isalnum, str(key).lower()))
        if field in _ERROR_FIELDS and held:
            return True
        if field in _SUCCESS_FIELDS and held in (False, "false"):
            return True
        if field in _STATUS_FIELDS and field != "result" and held in range(400, 600):
            return True
        if field in _STATUS_FIELDS | _WRAPPERS and says_failure(held):
            return True
    return False
