"""Checking the values that an LLM gives against the schema and the conversation."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from slotwise.core.dialogue import Exchange
from slotwise.core.labels import MAX_ITEMS, Value, as_many, as_text, label_text
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.tracking.given_values import checked
from slotwise.values.mentions import Mentions
from slotwise.values.readings import Context, Mention
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE, is_unset, spelling_key

NOT_IN_SCHEMA, NOT_IN_TEXT = "outside the schema", "not in the text"
UNAMBIGUOUS = 0.9  # the weight from which a phrase has one reading


class Unfounded(Exception):
    """A value fails a check. Its argument is `NOT_IN_SCHEMA` or `NOT_IN_TEXT`."""


class _Side(NamedTuple):
    """One speaker's text in a turn."""

    text: str
    mentions: Mentions
    context: Context


class Transcript:
    """A conversation so far. A value must be listed, or else said in it.

    With `keeps_doubt`, "after six" and a "7" that may be morning or evening stay in words, from
    which `set` takes the qualifier or the doubt. A label has neither.
    """

    def __init__(self, ontology: Ontology, today: date | None, keeps_doubt: bool = False) -> None:
        self.ontology, self._today, self._keeps_doubt = ontology, today, keeps_doubt
        self._sides: list[_Side] = []

    def hear(self, exchange: Exchange) -> None:
        """Add the next turn."""
        system, user = exchange
        self._sides.append(_Side(system, Mentions(system), Context(None, "", self._today, True)))
        self._sides.append(_Side(user, Mentions(user), Context(None, system, self._today)))

    def value(self, name: str, given: object, held: Value | None = None) -> Value | None:
        """What an LLM gave for a slot, in the form that a tracker answers in. None is unset."""
        if name not in self.ontology.types:
            raise Unfounded(NOT_IN_SCHEMA)
        texts = self._texts(name, given)
        if not texts:
            return None
        if self.ontology.schema.slots[name].many:
            return as_many(self._one(name, text, None) for text in texts)
        if len(texts) > 1:
            raise Unfounded(NOT_IN_SCHEMA)
        return self._one(name, texts[0], as_text(held) if held else None)

    def _texts(self, name: str, given: object) -> list[str]:
        members = given if isinstance(given, list) else [given]
        if len(members) > MAX_ITEMS:
            raise Unfounded(NOT_IN_SCHEMA)
        texts = []
        for member in members:
            if not isinstance(member, str | int | float | None):
                raise Unfounded(NOT_IN_SCHEMA)
            text = "" if member is None else label_text(name, member).strip()
            if not is_unset(text, self.ontology.schema.lists_none(name)):
                texts.append(text)
        return texts

    def _one(self, name: str, text: str, held: str | None) -> str:
        slot_type = self.ontology.types[name]
        if spelling_key(text) == DONTCARE:
            return DONTCARE
        if slot_type.choices:
            if listed := self.ontology.resolve(name, text):
                return listed
            raise Unfounded(NOT_IN_SCHEMA)
        reason = NOT_IN_TEXT
        for side in reversed(self._sides):
            for value in self._said(slot_type, text, side, side.context._replace(held=held)):
                if self._fits(name, value):
                    return value
                reason = NOT_IN_SCHEMA
        raise Unfounded(reason)

    def _said(self, slot_type: SlotType, text: str, side: _Side, context: Context) -> Iterator[str]:
        """What the words mean where this side spells them, or says the same in other words."""
        for start, end in reversed(side.mentions.of(text)):
            if mention := slot_type.at(side.text, start, end, context):
                if self._keeps_doubt and mention.readings[0].weight < UNAMBIGUOUS:
                    yield _qualified(side.text[start:end], mention)
                yield self._worded(self._anchored(slot_type, mention.value), mention)
        if not slot_type.has_grammar or not (value := slot_type.normalise(text)):
            return
        value = self._anchored(slot_type, value)
        for mention in side.mentions.expressions(slot_type):
            in_context = slot_type.in_context(mention, side.text, context)
            for reading in (*mention.readings, *in_context.readings):
                if self._anchored(slot_type, reading.value) == value:
                    yield self._worded(value, in_context)

    def _worded(self, value: str, mention: Mention) -> str:
        return _qualified(value, mention) if self._keeps_doubt else value

    def _anchored(self, slot_type: SlotType, value: str) -> str:
        return slot_type.anchor(value, self._today) if self._today else value

    def _fits(self, name: str, value: str) -> bool:
        """`min` and `max` are not asked, since a label says what the user said."""
        slot_type = self.ontology.types[name]
        if not slot_type.has_grammar:
            return any(map(str.isalnum, value)) and not slot_type.fault(value)
        try:
            return checked(self.ontology, name, value, {}, self._today) is not None
        except SlotwiseError:
            return False


def _qualified(words: str, mention: Mention) -> str:
    if mention.qualifier and not words.lower().startswith(mention.qualifier):
        return f"{mention.qualifier} {words}"
    return words
