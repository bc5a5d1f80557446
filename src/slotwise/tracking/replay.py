"""Tracking a whole history at the cost of its new turns alone."""

import hashlib
import json
from dataclasses import replace

from slotwise.core.dialogue import Exchange
from slotwise.core.turn import Turn
from slotwise.tracking.cache import PointCache
from slotwise.tracking.events import Correction, Event
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline


class Replay:
    """Made by `Tracker.replay`. Its steps may be taken on any thread, one at a time.

    `computed` counts the turns that it has tracked, and `reused` those that the cache spared.
    `point` is where the first `done` events lead, and `turns` has the turns' places among them.
    """

    def __init__(
        self, timeline: Timeline, events: list[Event], cache: PointCache, rules: bytes
    ) -> None:
        self.timeline, self.events, self._cache = timeline, events, cache
        self.turns = [at for at, event in enumerate(events) if isinstance(event, Exchange)]
        self._spoken = self.turns[-1] + 1 if self.turns else 0  # the events up to the last turn
        self._keys = _keys(rules, events)
        self.done, self.point = self._furthest()
        self._resumed_from = self.key
        self.computed, self.reused = 0, sum(at < self.done for at in self.turns)

    @property
    def key(self) -> bytes:
        """A name for `point`, which any replay that comes to it shares."""
        return self._keys[self.done]

    @property
    def characters(self) -> int:
        """How much text the history's turns have."""
        turns = [event for event in self.events if isinstance(event, Exchange)]
        return sum(len(system) + len(user) for system, user in turns)

    def step(self) -> bool:
        """Apply one more turn or correction, and say whether any work is left."""
        if self.done == len(self.events):
            return False
        event = self.events[self.done]
        self.point = self._after(event)
        self.done += 1
        self.computed += isinstance(event, Exchange)
        if self.done == self._spoken and self.point.sentence:
            origin_key = self._keys[self.turns[self.point.sentence.origin.turns]]
            footprint = self.timeline.footprint(self.point)
            self._cache.keep(self.key, self.point, footprint, origin_key, self._resumed_from)
        return self.done < len(self.events)

    def finish(self) -> Turn:
        """Do whatever work is left, and give the last turn. It asks no fallback."""
        while self.step():
            pass
        return self.point.turn

    def _furthest(self) -> tuple[int, Point]:
        """The furthest point that is cached, after the number of events before it."""
        answered = set()
        for at, event in enumerate(self.events):
            if isinstance(event, Exchange) and event.system:
                answered.add(at)
        found = self._cache.furthest(self._keys[: self._spoken + 1], answered)
        if found is None:
            return 0, self.timeline.start()
        done, point = found
        return done, point.under(self.timeline.ontology)

    def _after(self, event: Event) -> Point:
        """A correction's changes are told with those of the turn before it."""
        point = self.timeline.after(self.point, event)
        if not isinstance(event, Correction):
            return point
        return replace(point, changes={**self.point.changes, **point.changes})


def _keys(rules: bytes, events: list[Event]) -> list[bytes]:
    """The name of the point before the events, and of that after each."""
    keys = [rules]
    for event in events:
        content = json.dumps([type(event).__name__, *event]).encode()
        keys.append(hashlib.sha256(keys[-1] + content).digest())
    return keys
