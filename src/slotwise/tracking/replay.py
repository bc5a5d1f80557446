"""Tracking a whole history at the cost of its new turns alone."""

import hashlib
import json
from collections.abc import Iterator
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
    """

    def __init__(
        self, timeline: Timeline, events: list[Event], cache: PointCache, rules: bytes
    ) -> None:
        self.timeline, self.events = timeline, events
        self.computed = self.reused = 0
        self._cache, self._rules = cache, rules
        self.point = timeline.start()
        self._steps = self._work()

    @property
    def characters(self) -> int:
        """How much text the history's turns have."""
        turns = [event for event in self.events if isinstance(event, Exchange)]
        return sum(len(system) + len(user) for system, user in turns)

    def step(self) -> bool:
        """Apply one more turn or correction, and say whether any work is left."""
        return next(self._steps, False)

    def finish(self) -> Turn:
        """Do whatever work is left, and give the last turn. It asks no fallback."""
        while self.step():
            pass
        return self.point.turn

    def _work(self) -> Iterator[bool]:
        turns = [at for at, event in enumerate(self.events) if isinstance(event, Exchange)]
        spoken = turns[-1] + 1 if turns else 0  # the events up to the last turn
        keys = _keys(self._rules, self.events[:spoken])
        done = self._resume(keys)
        self.reused = sum(at < done for at in turns)
        for at in range(done, len(self.events)):
            if at > done:
                yield True
            event = self.events[at]
            self.point = self._after(event)
            self.computed += isinstance(event, Exchange)
            if at + 1 == spoken and self.point.sentence:
                origin_key = keys[turns[self.point.sentence.origin.turns]]
                footprint = self.timeline.footprint(self.point)
                self._cache.keep(keys[-1], self.point, footprint, origin_key, keys[done])

    def _resume(self, keys: list[bytes]) -> int:
        """Go to the furthest point that is cached, and give the number of events before it."""
        answered = set()
        for at, event in enumerate(self.events):
            if isinstance(event, Exchange) and event.system:
                answered.add(at)
        found = self._cache.furthest(keys, answered)
        if found is None:
            return 0
        done, point = found
        self.point = point.under(self.timeline.ontology)
        return done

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
