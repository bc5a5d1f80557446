"""What can happen in a conversation."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from slotwise.core.dialogue import Dialogue, Exchange
from slotwise.core.labels import Value
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located, shorten

MAX_CHARACTERS = 10_000  # of a user message, and of the assistant's text before it


class Correction(NamedTuple):
    """The application, or a fallback, sets a slot, or clears it with None."""

    slot: str
    value: Value | None
    role: Literal["application", "fallback"] = "application"

    def fits(self, schema: Schema) -> bool:
        """Whether the schema has the slot, and for a list whether that takes one."""
        slot = schema.slots.get(self.slot)
        return slot is not None and (slot.many or not isinstance(self.value, list))


class Advice(NamedTuple):
    """A fallback's answer about the last turn: its state, and None for each slot it takes back."""

    values: Mapping[str, Value | None]


Event = Exchange | Correction | Advice


def as_messages(events: Iterable[Event]) -> list[dict[str, str]]:
    """What the two sides said, as chat messages."""
    messages = []
    for event in events:
        if isinstance(event, Exchange):
            if event.system:
                messages.append({"role": "assistant", "content": event.system})
            messages.append({"role": "user", "content": event.user})
    return messages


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


def check_turns(dialogue: Dialogue) -> None:
    """Refuse a dialogue with a turn that cannot be tracked, and say where it is."""
    with located(dialogue.place):
        for exchange in dialogue.exchanges():
            check_exchange(exchange)
