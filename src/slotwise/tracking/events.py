"""What can happen in a conversation."""

from typing import NamedTuple

from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Value
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, shorten

MAX_CHARACTERS = 10_000  # of a user message, and of the assistant's text before it


class Correction(NamedTuple):
    """The application sets a slot, or clears it with None."""

    slot: str
    value: Value | None

    def fits(self, schema: Schema) -> bool:
        """Whether the schema has the slot, and for a list whether that takes one."""
        slot = schema.slots.get(self.slot)
        return slot is not None and (slot.many or not isinstance(self.value, list))


Event = Exchange | Correction


def check_exchange(exchange: Exchange) -> None:
    """Refuse a turn whose sides are not text, or are too long."""
    for who, text in zip(("assistant's text", "user's message"), exchange, strict=True):
        if not isinstance(text, str):
            raise SlotwiseError(f"The {who} should be a string, and is {shorten(text)}.")
        if len(text) > MAX_CHARACTERS:
            raise SlotwiseError(
                f"The {who} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
                "Shorten it, or send it as several turns."
            )
