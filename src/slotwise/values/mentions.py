"""Where a text spells a value."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from slotwise.values import booleans, dates, numbers, times
from slotwise.values.text import spelling_key, words

SlotType = Literal["time", "number", "date", "boolean"]
Span = tuple[int, int]

SCANNERS: dict[SlotType, Callable[[str], Iterator[tuple[int, int, str]]]] = {
    "time": times.scan,
    "number": numbers.scan,
    "date": dates.scan,
    "boolean": booleans.scan,
}


_SPACES = str.maketrans("\u00a0\u2009\u202f", "   ")  # phones put one of these before "PM"


def normalise(slot_type: SlotType, text: str) -> str | None:
    """The one value of this type that the text holds, in its documented form."""
    found = [value for _, _, value in SCANNERS[slot_type](text.translate(_SPACES))]
    return found[0] if len(found) == 1 else None


class Mentions:
    """An index of one text, for looking up many values."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._typed: dict[SlotType, list[tuple[int, int, str]]] = {}

    @cached_property
    def _index(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """The words' keys run together, and where in the text each starts and ends."""
        keys, starts, ends = "", {}, {}
        for start, end in words(self._text):
            if key := spelling_key(self._text[start:end]):
                starts[len(keys)] = start
                keys += key
                ends[len(keys)] = end
        return keys, starts, ends

    def expressions(self, slot_type: SlotType) -> list[tuple[int, int, str]]:
        """Every whole expression of this type. "7:30" inside "7:30 pm" is not one."""
        if slot_type not in self._typed:
            self._typed[slot_type] = list(SCANNERS[slot_type](self._text.translate(_SPACES)))
        return self._typed[slot_type]

    def of(self, value: str, slot_type: SlotType | None = None) -> list[Span]:
        """The runs of whole words that spell the value, from first to last."""
        if slot_type:
            return [(a, b) for a, b, found in self.expressions(slot_type) if found == value]
        keys, starts, ends = self._index
        key, spans, at = spelling_key(value), [], -1
        while key and (at := keys.find(key, at + 1)) >= 0:
            if at in starts and at + len(key) in ends:
                spans.append((starts[at], ends[at + len(key)]))
        return spans
