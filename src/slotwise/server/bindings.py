"""The schemas that requests bring, kept ready within a size."""

import json
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from cachetools import LRUCache

from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError
from slotwise.schemas.sources import read_schema
from slotwise.server.settings import MAX_SCHEMA_TEXT, MAX_SLOTS
from slotwise.server.sharing import Steps
from slotwise.tracking.tracker import Tracker

# Both count the characters of a schema as JSON, with every default written out.
_LARGE = 16_000  # about 60 slots
_BYTES_A_CHARACTER = 100  # for its types, lists and text in Python


class Binding(NamedTuple):
    tracker: Tracker
    is_large: bool  # so that each turn is a long step, and takes much memory


class Bindings:
    """The least recently used schema goes first."""

    def __init__(self, tracker: Tracker, limit: int) -> None:
        self._own = Binding(tracker, _characters(tracker.schema) > _LARGE)
        self._kept: LRUCache[str, tuple[Binding, int]] = LRUCache(limit, lambda kept: kept[1])
        self._lock = threading.Lock()

    @property
    def size(self) -> float:
        """In bytes, as the limit is."""
        return self._kept.currsize

    def find(self, given: Mapping[str, Any] | None) -> Steps[Binding]:
        """The tracker for a request's schema, or the server's own if it has none."""
        if given is None:
            return self._own
        text = json.dumps(given, ensure_ascii=False, separators=(",", ":"))
        with self._lock:
            if kept := self._kept.get(text):
                return kept[0]

        schema = _read_within_limits(given, text)
        characters = _characters(schema)
        is_large = characters > _LARGE
        yield is_large
        with self._lock:
            if kept := self._kept.get(text):  # another request bound it while this one waited
                return kept[0]

        binding = Binding(self._own.tracker.with_schema(schema), is_large)
        arrays = binding.tracker.timeline().engine.bound_bytes()
        size = arrays + _BYTES_A_CHARACTER * max(characters, len(text))
        if size <= self._kept.maxsize:
            with self._lock:
                self._kept[text] = binding, size
        return binding


def _characters(schema: Schema) -> int:
    return len(schema.model_dump_json())


def _read_within_limits(given: Mapping[str, Any], text: str) -> Schema:
    """What can be counted is refused before anything is built from it."""
    if len(text) > MAX_SCHEMA_TEXT:
        raise SlotwiseError(
            f"The schema has {len(text):,} characters, and the limit is {MAX_SCHEMA_TEXT:,}. "
            'Shorten it, or give long lists as "values".'
        )
    if isinstance(given.get("slots"), dict):
        _check_count(len(given["slots"]))
    schema = read_schema(given)
    _check_count(len(schema.slots))
    return schema


def _check_count(slots: int) -> None:
    if slots > MAX_SLOTS:
        raise SlotwiseError(
            f"The schema has {slots:,} slots, and the limit is {MAX_SLOTS}. "
            "Split it into one schema for each task."
        )
