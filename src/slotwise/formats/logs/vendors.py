"""Whose logs can be read, and giving each of a log's items to the module that knows it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from slotwise.errors import SlotwiseError, located, shorten
from slotwise.formats.logs import (
    anthropic,
    gemini,
    langchain,
    livekit,
    openai_chat,
    openai_realtime,
    openai_responses,
    shape,
    sharegpt,
)
from slotwise.formats.logs.shape import Item

SIGN = re.compile(
    r'"(?:role|from)"\s*:\s*"(?i:user|assistant|system|developer|model|human|gpt)"'
    r'|"type"\s*:\s*"(?:human|ai|agent_handoff|session\.created|conversation\.item\.\w+)"'
    r'|"type"\s*:\s*"system",\s*"data"|"lc"\s*:\s*1\b|"parts"\s*:\s*\[\s*\{\s*"text"'
)


class Vendor(Protocol):
    def claims(self, item: Item) -> bool:
        """Whether the item has this vendor's shape."""

    def convert(self, item: Item) -> list[Item]:
        """The item as Chat messages: none, if it is no part of the conversation."""


# The first to claim an item converts it, so the most particular shapes come first.
_VENDORS: tuple[Vendor, ...] = (
    gemini,
    sharegpt,
    langchain,
    anthropic,
    livekit,
    openai_responses,
    openai_chat,
)
FIELDS = {
    "chat": openai_chat.FIELDS,
    "responses": openai_responses.FIELDS,
    "realtime": openai_realtime.FIELDS,
    "anthropic": anthropic.FIELDS,
    "gemini": gemini.FIELDS,
    "langchain": langchain.FIELDS,
    "livekit": livekit.FIELDS,
    "sharegpt": sharegpt.FIELDS,
}
"""By the name that `--format` takes: the fields of a record that may hold the conversation."""
_REPLIES = (openai_chat.reply, openai_responses.reply, anthropic.reply, gemini.reply)


def check_format(name: str) -> None:
    """Refuse a name that is no vendor's."""
    if name not in FIELDS:
        raise SlotwiseError(
            f"--format names the kind of log to read, and {name!r} is none. "
            f"Choose from: {', '.join(FIELDS)}. For the format to write, use --to."
        )


def is_item(item: object) -> bool:
    """Whether this is a piece of a conversation in any known log."""
    return openai_realtime.is_event(item) or _vendor_of(item) is not None


def messages(history: list[Item], response: Item, field: str) -> list[Item]:
    """The history and then any reply in the response, as Chat messages. `field` is for errors."""
    converted = []
    if any(map(openai_realtime.is_event, history)):
        with whole(field):
            history = openai_realtime.items(history)
        for item in history:
            converted += as_chat([item], f"item {item['id']!r}")
    else:
        for index, item in enumerate(history):
            converted += as_chat([item], f"{field}[{index}]")
    for reply in _REPLIES:
        with whole("the response"):
            items = reply(response)
        converted += as_chat(items, "the response")
    with whole(field):
        converted = shape.with_calls_joined(converted)
        shape.link_results(converted)
    return converted


def _vendor_of(item: object) -> Vendor | None:
    if isinstance(item, dict):
        for vendor in _VENDORS:
            if vendor.claims(item):
                return vendor
    return None


def as_chat(items: Sequence[Item], place: str) -> list[Item]:
    """The items as Chat messages, each on its own. `place` is for errors."""
    converted = []
    with whole(place):
        for item in items:
            vendor = _vendor_of(item)
            if vendor is None:
                raise SlotwiseError(f"not a message of any known log: {shorten(item)}.")
            for message in vendor.convert(item):
                if message["role"] == "user" and isinstance(item.get("state"), dict):
                    message["state"] = item["state"]
                converted.append(message)
    return converted


@contextmanager
def whole(place: str) -> Iterator[None]:
    """Word the ways in which a damaged item fails."""
    with located(place):
        try:
            yield
        except SlotwiseError:
            raise
        except KeyError as error:
            raise SlotwiseError(f"it lacks {error}.") from None
        except (TypeError, AttributeError, IndexError, ValueError, RecursionError) as error:
            raise SlotwiseError(f"not as its library writes it ({error}).") from None
