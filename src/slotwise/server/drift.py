"""Counting how often each slot is filled, doubted and corrected."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from cachetools import LRUCache
from prometheus_client import CollectorRegistry, Counter

from slotwise.core.beliefs import SURE
from slotwise.tracking.point import Point

MAX_NAMES = 200  # of the slots that requests' schemas bring
OTHER = "(other)"

_PLAIN_NAME = re.compile(r"[\w.-]{1,64}")
_REMEMBERED = 10_000  # corrections


@dataclass
class News:
    """What a request's newest turn did, and the corrections since the turn before it."""

    filled: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    corrected: dict[bytes, str] = field(default_factory=dict)  # by the key of the point after it

    def add_turn(self, earlier: Point, point: Point) -> None:
        """Note the turn that led from one point to the other."""
        before, after = point.setting.before, point.setting.after
        goes_on = point.steps == earlier.steps  # with a sentence, whose changes are told again
        for name, value in point.changes.items():
            if goes_on and earlier.setting.after.answer(name) == after.answer(name):
                continue
            if value is not None:
                self.filled.append(name)
                if after.chance(name) < SURE:
                    self.doubted.append(name)
            is_lost = not before.answer(name) <= after.answer(name)  # a list may only have grown
            if is_lost and not point.setting.ontology.schema.slots[name].per_turn:
                self.replaced.append(name)

    def add_correction(self, name: str, before: Point, after: Point, key: bytes) -> None:
        """Note a `set`, unless it only confirms a value, or comes before anything was said."""
        if before.turns and before.setting.after.answer(name) != after.setting.after.answer(name):
            self.corrected[key] = name


class SlotCounts:
    """The server's own slots always have their names. Of others, only so many plain ones do."""

    def __init__(self, own: Iterable[str], registry: CollectorRegistry) -> None:
        self._filled = Counter(
            "slotwise_slot_filled", "New values that turns gave.", ["slot"], registry=registry
        )
        self._doubted = Counter(
            "slotwise_slot_doubted", f"New values under {SURE}.", ["slot"], registry=registry
        )
        self._corrected = Counter(
            "slotwise_slot_corrected", "Values overruled.", ["slot", "by"], registry=registry
        )
        self._named: set[str] = set()
        for name in own:
            self._add(name)
        self._room = len(self._named) + MAX_NAMES
        self._counted: LRUCache[bytes, None] = LRUCache(_REMEMBERED)

    def count(self, news: News) -> None:
        """A correction after a turn comes again with the next one, and counts once."""
        for name in news.filled:
            self._filled.labels(self._label(name)).inc()
        for name in news.doubted:
            self._doubted.labels(self._label(name)).inc()
        for name in news.replaced:
            self._corrected.labels(self._label(name), "user").inc()
        for key, name in news.corrected.items():
            if key not in self._counted:
                self._counted[key] = None
                self._corrected.labels(self._label(name), "application").inc()

    def _label(self, name: str) -> str:
        if name not in self._named:
            if len(self._named) >= self._room or not _PLAIN_NAME.fullmatch(name):
                return OTHER
            self._add(name)
        return name

    def _add(self, name: str) -> None:
        """Its series all start at 0, so that a ratio of two has a value."""
        self._named.add(name)
        self._filled.labels(name)
        self._doubted.labels(name)
        for by in "user", "application":
            self._corrected.labels(name, by)
