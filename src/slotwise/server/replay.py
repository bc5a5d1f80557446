"""Answering a stateless request at the cost of its new turns alone."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError
from slotwise.server.settings import MAX_TEXT
from slotwise.server.shapes import TrackRequest
from slotwise.tracking.timelines import KEPT_BINDINGS
from slotwise.tracking.tracker import Tracker


class Replayed(NamedTuple):
    answer: dict[str, Any]
    computed: int
    reused: int


class Replayer:
    """Gives each request to the tracker of its schema. They all share one cache."""

    def __init__(self, tracker: Tracker, cache_bytes: int) -> None:
        self._tracker = tracker = tracker.with_cache(cache_bytes / 2**20)
        self._under = lru_cache(KEPT_BINDINGS)(lambda text: tracker.with_schema(json.loads(text)))

    @property
    def cached_bytes(self) -> float:
        return self._tracker.cache.size

    def __call__(self, request: TrackRequest) -> Replayed:
        values = request.model_dump(include={"values"})["values"]
        schema = None if request.slots is None else json.dumps(request.slots)
        tracker = self._under(schema) if schema else self._tracker
        replay = tracker.replay(request.messages, values=values, today=request.today)
        if (size := replay.characters) > MAX_TEXT:
            raise SlotwiseError(
                f"The conversation has {size:,} characters, and the limit is {MAX_TEXT:,}."
            )
        return Replayed(_answer(replay.finish()), replay.computed, replay.reused)


def _answer(turn: Turn) -> dict[str, Any]:
    return {
        "changes": turn.changes,
        "state": turn.state,
        "slots": {name: belief.to_dict() for name, belief in turn.slots.items()},
        "confidence": round(turn.confidence, 4),
        "missing": turn.missing,
        "invalid": turn.invalid,
    }
