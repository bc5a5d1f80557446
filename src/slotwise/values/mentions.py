"""Where a text spells a value."""

from functools import cached_property

from slotwise.values.readings import Context, Mention
from slotwise.values.slot_type import SlotType
from slotwise.values.text import spelling_key, words

Span = tuple[int, int]


class Mentions:
    """An index of one text, for looking up many values."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._typed: dict[SlotType, tuple[Mention, ...]] = {}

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

    @property
    def letters(self) -> str:
        """A string that holds the `spelling_key` of every value that the text spells."""
        return self._index[0]

    def expressions(self, slot_type: SlotType) -> tuple[Mention, ...]:
        """What the type finds in the text."""
        found = self._typed.get(slot_type)
        if found is None:
            found = self._typed[slot_type] = slot_type.find(self._text)
        return found

    def of(self, value: str, slot_type: SlotType | None = None) -> list[Span]:
        """The whole expressions, or else whole words, that give the value, from first to last."""
        if slot_type and slot_type.has_grammar:
            expressions = self.expressions(slot_type)
            return [(each.start, each.end) for each in expressions if each.value == value]
        return self._spelling(value)

    def in_context(self, value: str, slot_type: SlotType, held: str | None) -> list[Span]:
        """As `of`, but by any reading that an expression has, for a slot that holds `held`."""
        if not (slot_type.has_grammar and slot_type.needs_context):
            return self.of(value, slot_type)
        spans = []
        for mention in self.expressions(slot_type):
            readings = mention.readings
            if all(reading.value != value for reading in readings):
                readings = slot_type.in_context(mention, self._text, Context(held)).readings[:1]
            if any(reading.value == value for reading in readings):
                spans.append((mention.start, mention.end))
        return spans

    def _spelling(self, value: str) -> list[Span]:
        key = spelling_key(value)
        if not key:
            return []
        keys, starts, ends = self._index
        spans = []
        at = keys.find(key)
        while at >= 0:
            if at in starts and at + len(key) in ends:
                spans.append((starts[at], ends[at + len(key)]))
            at = keys.find(key, at + 1)
        return spans
