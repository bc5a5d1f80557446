"""Asking an LLM, or any function, about a turn that the model doubts."""

import contextvars
import inspect
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from slotwise.core.turn import FallbackResult, Turn
from slotwise.errors import SlotwiseError, shorten
from slotwise.tracking.events import Advice, Event, as_messages
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline

log = logging.getLogger(__name__)

Ask = Callable[[list[dict[str, str]], Turn], Mapping[str, Any]]
"""From the messages and the tracker's turn to the whole state."""

BELOW = 0.7
TIMEOUT = 5.0  # seconds
_RUNNING = threading.BoundedSemaphore(256)  # so that calls which never return cannot pile up


@dataclass(frozen=True)
class Fallback:
    """What to ask, below which confidence, and how many seconds to wait for it."""

    ask: Ask
    below: float
    timeout: float

    def __post_init__(self) -> None:
        if not callable(self.ask) or inspect.iscoroutinefunction(self.ask):
            raise SlotwiseError(
                "A fallback is an LLM, or a plain function from the messages and the turn to a "
                f"state, and this is {shorten(self.ask)}."
            )
        if not isinstance(self.below, int | float) or not 0 <= self.below <= 1:
            raise SlotwiseError(f"fallback_below is from 0 to 1, not {shorten(self.below)}.")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout <= 3600:
            raise SlotwiseError(
                f"fallback_timeout is in seconds, above 0 and up to 3,600, not "
                f"{shorten(self.timeout)}."
            )
        if self.timeout > (own := getattr(self.ask, "turn_timeout", self.timeout)):
            raise SlotwiseError(
                f"This LLM gives up after {own:g} seconds, so it cannot be given "
                f"{self.timeout:g}. Set its turn_timeout instead of fallback_timeout."
            )

    def consult(
        self, timeline: Timeline, events: Sequence[Event], point: Point
    ) -> tuple[Point, Advice | None]:
        """The newest turn's point with what came of asking, and the answer if there was one."""
        turn = point.turn
        if not point.turns or turn.fallback or turn.confidence >= self.below:
            return point, None
        answer = _started(self.ask, as_messages(events), turn)
        if answer is None or not wait([answer], self.timeout).done:
            log.warning("The fallback is too slow, so the tracker's own answer stands.")
            return point.marked(FallbackResult("late", {})), None
        try:
            advice = _as_advice(answer.result(), timeline, point)
        except Exception as error:
            kind = type(error).__name__  # its message may quote the user
            log.warning("The fallback failed (%s), so the tracker's own answer stands.", kind)
            return point.marked(FallbackResult("failed", {}, f"{kind}: {error}")), None
        return timeline.after(point, advice), advice


def _started(ask: Ask, messages: list[dict[str, str]], turn: Turn) -> Future[Any] | None:
    """The call, on a thread that holds up neither its caller nor the program's end."""
    if not _RUNNING.acquire(blocking=False):
        return None
    answer: Future[Any] = Future()

    def call() -> None:
        try:
            answer.set_result(ask(messages, turn))
        except Exception as error:
            answer.set_exception(error)
        finally:
            _RUNNING.release()

    threading.Thread(target=contextvars.copy_context().run, args=[call], daemon=True).start()
    return answer


def _as_advice(state: object, timeline: Timeline, point: Point) -> Advice:
    """The state, checked as a `set` is, and with None for each slot that it takes back."""
    if not isinstance(state, Mapping):
        raise SlotwiseError(f"it should return a state, and returned {shorten(state)}.")
    values = {}
    for name, given in {**dict.fromkeys(point.slots), **state}.items():
        if point.is_the_applications(name):
            continue
        try:
            value = timeline.correction(name, given).value
        except SlotwiseError:
            if name in point.slots and given == point.slots[name].value:
                continue  # it only repeats words that the slot's type could not read
            raise
        if value is not None or name in point.slots:
            values[name] = value
    return Advice(values)
