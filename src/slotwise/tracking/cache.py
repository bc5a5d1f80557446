"""The latest points of recent conversations, within a size."""

import threading
from collections import OrderedDict
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from slotwise.core.ontology import Ontology
from slotwise.core.schema import NO_SCHEMA
from slotwise.tracking.point import Point

_OVERHEAD = 32_768  # bytes: a point's beliefs and bookkeeping
_NO_ONTOLOGY = Ontology(NO_SCHEMA, {})


class _Entry(NamedTuple):
    point: Point
    size: int
    origin_key: bytes  # of the point before its sentence


class PointCache:
    """Points by a hash of everything that led to them. The least recently used go first.

    They are kept without their ontology, which may be large, and may name one caller's class.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0  # in bytes, as the limit is
        self._entries: OrderedDict[bytes, _Entry] = OrderedDict()
        self._origins: dict[bytes, bytes] = {}  # for an `origin_key`, the key of an entry with it
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process starts with an empty one."""
        return PointCache, (self.limit,)

    def furthest(self, keys: Sequence[bytes], answered: Container[int]) -> tuple[int, Point] | None:
        """The place of the last of these keys whose point is known, and that point.

        A kept point also holds the one before its sentence, which spares a replay when the last
        message is edited. No message can go on from that one's sentence, so it serves only at
        the `answered` places, where the assistant speaks next.
        """
        with self._lock:
            for at in reversed(range(len(keys))):
                if keys[at] in self._entries:
                    self._entries.move_to_end(keys[at])
                    return at, self._entries[keys[at]].point
                if at in answered and keys[at] in self._origins:
                    sentence = self._entries[self._origins[keys[at]]].point.sentence
                    if sentence:
                        return at, sentence.origin
        return None

    def keep(
        self, key: bytes, point: Point, footprint: int, origin_key: bytes, moved_from: bytes
    ) -> None:
        """Keep a conversation's point in place of its earlier one."""
        entry = _Entry(point.under(_NO_ONTOLOGY), _OVERHEAD + footprint, origin_key)
        if entry.size > self.limit:
            return
        with self._lock:
            self._drop(moved_from)
            self._drop(key)
            while self.size + entry.size > self.limit:
                self._drop(next(iter(self._entries)))
            self._entries[key], self._origins[origin_key] = entry, key
            self.size += entry.size

    def _drop(self, key: bytes) -> None:
        entry = self._entries.pop(key, None)
        if entry:
            self.size -= entry.size
            if self._origins.get(entry.origin_key) == key:
                del self._origins[entry.origin_key]
