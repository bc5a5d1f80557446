"""The tool calls in a log: which turn each follows, its arguments, and whether it failed."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.formats.logs.records import with_chat_tools
from slotwise.teaching.arguments import bare

_ERROR_FIELDS = {"error", "errors", "errorcode", "errormessage", "exception", "iserror", "failed"}
_SUCCESS_FIELDS = {"ok", "success", "successful", "succeeded"}
_STATUS_FIELDS = {"status", "statuscode", "httpstatus", "code", "result", "outcome"}
_WRAPPERS = {"response", "output", "data", "body", "content", "text", "message", "detail", "type"}
_HTTP_FAILURE = re.compile(r"[45]\d\d")
_LONGEST_PRINTED = 10_000  # characters of a printed dictionary that is parsed
_FAILURE = re.compile(
    r"""\W*(?:\w*(?:error|exception)|traceback|fail(?:ed|ure)?|invalid|unable|rejected|denied
        |declined|forbidden|unauthori[sz]ed|sorry|(?:[45]\d\d[ ])?(?:not[ _]found|bad[ _]request)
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
    waiting: dict[str, list[Call]] = {}  # by id, which some servers give to all parallel calls
    turn = -1
    for message in with_chat_tools(dialogue).messages:
        fields = message.model_extra or {}
        if message.is_turn:
            turn += 1
        elif message.role == "assistant" and turn >= 0:
            made: dict[str, list[Call]] = {}
            for logged in fields.get("tool_calls") or ():
                calls.append(_call(turn, logged))
                made.setdefault(str(logged.get("id")), []).append(calls[-1])
            waiting |= made
        elif unanswered := waiting.get(str(fields.get("tool_call_id"))):
            has_failed = bool(fields.get("is_error")) or says_failure(message.content)
            unanswered.pop(0).has_failed |= has_failed
    return calls


def _call(turn: int, logged: Mapping[str, Any]) -> Call:
    """Arguments that are no JSON object, as when they were cut off, cannot have been run."""
    function = logged.get("function")
    if not isinstance(function, dict):  # as LangChain has it, also in a message with a role
        function = {"name": logged.get("name", logged.get("type")), "arguments": logged.get("args")}
    tool, arguments = str(function.get("name")), _decoded(function.get("arguments") or {})
    if isinstance(arguments, dict):
        return Call(turn, tool, arguments)
    return Call(turn, tool, {}, has_failed=True)


def _decoded(held: object) -> object:
    """The data in a text of JSON, or in what Python's `str` makes of a dictionary."""
    if not isinstance(held, str):
        return held
    with suppress(ValueError, RecursionError):
        return json.loads(held)
    if held.startswith(("{'", "[{'")) and len(held) <= _LONGEST_PRINTED:
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return ast.literal_eval(held)
    return held


def says_failure(result: object) -> bool:
    """Whether a tool's result plainly reports that the call failed."""
    result = _decoded(result)
    if isinstance(result, list) and len(result) == 1:
        return says_failure(result[0])
    if isinstance(result, str):
        return bool(_FAILURE.match(result[:200])) and not _NO_FAILURE.match(result[:200])
    if not isinstance(result, dict):
        return False
    for key, held in result.items():
        field = bare(str(key))
        if field in _ERROR_FIELDS and held:
            return True
        if field in _SUCCESS_FIELDS and held in (False, "false"):
            return True
        if field in _STATUS_FIELDS and field != "result" and _HTTP_FAILURE.fullmatch(str(held)):
            return True
        if field in _STATUS_FIELDS | _WRAPPERS and says_failure(held):
            return True
    return False
