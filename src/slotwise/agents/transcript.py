"""What was said in a conversation, which may be more than its framework still holds."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import zip_longest
from typing import Any, Literal, NotRequired, TypedDict

from slotwise.core.turn import FallbackResult, Turn
from slotwise.errors import SlotwiseError
from slotwise.tracking.events import MAX_CHARACTERS
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import Tracker

log = logging.getLogger(__name__)


class Line(TypedDict):
    """A message of the user or the assistant. One without an id is a guess at what is to come."""

    id: str | None
    role: str
    content: str
    advice: NotRequired[dict[str, Any] | Literal["failed", "late"]]  # from the fallback
    set: NotRequired[dict[str, Any]]


def continued(kept: list[Line], held: list[Line]) -> list[Line]:
    """The lines that were kept so far, brought up to date with those that the framework holds.

    Lines that it dropped from the end were taken back. Any others that it dropped were trimmed
    or summarised to save tokens, and still count.
    """
    lines = [line for line in kept if line["id"]]
    places = {line["id"]: at for at, line in enumerate(lines)}
    known = [at for at, line in enumerate(held) if line["id"] in places]
    if known:
        for at in known:
            lines[places[held[at]["id"]]] = held[at]
        lines = lines[: places[held[known[-1]]["id"]] + 1] + held[known[-1] + 1 :]
    elif lines and held and _say_the_same(lines[0], held[0]):  # a copy, under new ids
        lines = held
    else:
        lines += held
    return _with_additions(lines, kept)


def _with_additions(lines: list[Line], kept: list[Line]) -> list[Line]:
    """Copies of the lines. What was added to one holds while all that led to it stands."""
    copies = [line.copy() for line in lines]
    for at, earlier in enumerate(kept[: len(lines)]):
        if not _say_the_same(lines[at], earlier):
            break
        copies[at] = earlier | lines[at]
    return copies


def _say_the_same(one: Line, other: Line) -> bool:
    """A final transcript may differ from the guess at it in case and punctuation."""
    words = [re.findall(r"\w+", line["content"].casefold()) for line in (one, other)]
    return one["role"] == other["role"] and words[0] == words[1]


def newest_turn(lines: list[Line]) -> Line | None:
    """The user's last line."""
    return next((line for line in reversed(lines) if line["role"] == "user"), None)


def track(tracker: Tracker, lines: list[Line], today: date | str | None) -> Turn:
    """The newest turn. A fallback is asked about it once, and its answer is added to the line."""
    heard = list(_heard(lines))
    newest = newest_turn([line for line, _ in heard])
    history = _history(heard, tracker.timeline(today=today))
    if newest and "advice" not in newest:
        turn = tracker.turn(history, today=today)
        if result := turn.fallback:
            newest["advice"] = result.set if result.status == "answered" else result.status
        return turn
    replay = tracker.replay(history, today=today)
    turn = replay.finish()
    if newest and isinstance(status := newest["advice"], str):
        return replay.point.marked(FallbackResult(status, {})).turn
    return turn


def _history(heard: list[tuple[Line, str]], timeline: Timeline) -> list[dict[str, Any]]:
    history: list[dict[str, Any]] = []
    for line, text in heard:
        history.append({"role": line["role"], "content": text})
        for by, values in (("fallback", line.get("advice")), ("application", line.get("set"))):
            if isinstance(values, dict):
                history.append({"role": "system", "set": _taken(values, timeline), "set_by": by})
    return history


def _taken(values: dict[str, Any], timeline: Timeline) -> dict[str, Any]:
    """Those that the schema takes. They may have been kept under another, as before a handoff."""
    taken = {}
    for name, value in values.items():
        with suppress(SlotwiseError):
            timeline.correction(name, value)
            taken[name] = value
    return taken


def _heard(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """The lines that count, each with the text that is tracked.

    The tracker refuses a side that is too long, and would at every later turn, so that text goes.
    An answer without text is still a turn, or the last turn's yes would stand for it.
    """
    offered = 0  # the assistant's characters since the user's last line, and a break after each
    was_asked = False
    for line, following in zip_longest(lines, lines[1:]):
        text, is_users = line["content"], line["role"] == "user"
        if len(text) + (0 if is_users else offered) > MAX_CHARACTERS:
            log.warning("A message past the limit of %d characters is not tracked.", MAX_CHARACTERS)
            text = ""
        if not is_users:
            was_asked = was_asked or bool(line["content"])
            offered += len(text) + 1 if text else 0
            yield line, text
        elif text or (was_asked and (following is None or following["role"] != "user")):
            offered, was_asked = 0, False
            yield line, text
