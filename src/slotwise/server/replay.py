"""Answering a stateless request, a step at a time, at the cost of its new turns alone."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from slotwise.core.dialogue import Exchange
from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError, explain
from slotwise.server.bindings import Bindings
from slotwise.server.drift import News
from slotwise.server.settings import MAX_TEXT, ServerSettings
from slotwise.server.shapes import TrackRequest
from slotwise.server.sharing import Steps
from slotwise.tracking.events import Correction, Event
from slotwise.tracking.replay import Replay
from slotwise.tracking.tracker import Tracker

LONG_TURN = 4000  # characters
LONG_LISTS = 5000  # entries


class Replayed(NamedTuple):
    answer: dict[str, Any]
    computed: int
    reused: int
    news: News


class Replayer:
    """Gives each request to the tracker of its schema. They all share one cache."""

    def __init__(self, tracker: Tracker, settings: ServerSettings) -> None:
        self._tracker = tracker.with_cache(settings.cache_bytes / 2**20)
        self.bindings = Bindings(self._tracker, settings.schema_cache_bytes)

    @property
    def cached_bytes(self) -> float:
        return self._tracker.cache.size

    def steps(self, body: object) -> Steps[Replayed]:
        """Check the body, bind its schema, index its lists, and track each new turn."""
        request = _checked(body)
        tracker, is_large = yield from self.bindings.find(request.slots)

        entries = sum(map(len, (request.values or {}).values()))
        yield entries > LONG_LISTS or (is_large and entries > 0)  # a closed slot's list binds anew
        values = request.model_dump(include={"values"})["values"]
        replay = tracker.replay(request.messages, values=values, today=request.today)
        if (size := replay.characters) > MAX_TEXT:
            raise SlotwiseError(
                f"The conversation has {size:,} characters, and the limit is {MAX_TEXT:,}."
            )

        news = News()
        for event in replay.events[replay.done :]:
            yield _is_long(event, is_large)
            _take_step(replay, news)
        return Replayed(_answer(replay.finish()), replay.computed, replay.reused, news)


def _checked(body: object) -> TrackRequest:
    try:
        return TrackRequest.model_validate(body)
    except ValidationError as error:
        raise SlotwiseError(explain(error.errors()[0])) from None


def _is_long(event: Event, has_large_schema: bool) -> bool:
    if not isinstance(event, Exchange):
        return False
    return has_large_schema or len(event.system) + len(event.user) > LONG_TURN


def _take_step(replay: Replay, news: News) -> None:
    """Whatever led up to the turn before the newest was an earlier request's news."""
    at, before = replay.done, replay.point
    replay.step()
    if len(replay.turns) > 1 and at <= replay.turns[-2]:
        return
    event = replay.events[at]
    if isinstance(event, Correction):
        news.add_correction(event.slot, before, replay.point, replay.key)
    elif isinstance(event, Exchange):
        news.add_turn(before, replay.point)


def _answer(turn: Turn) -> dict[str, Any]:
    return {
        "changes": turn.changes,
        "state": turn.state,
        "slots": {name: belief.to_dict() for name, belief in turn.slots.items()},
        "confidence": round(turn.confidence, 4),
        "missing": turn.missing,
        "invalid": turn.invalid,
    }
