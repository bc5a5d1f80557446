"""A chat history as a framework holds it, read into the events of a timeline."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from pydantic import BaseModel

from slotwise.core.dialogue import Dialogue
from slotwise.core.message import Message
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.formats.logs import openai_chat, openai_realtime, vendors
from slotwise.tracking.events import Advice, Event, check_exchange
from slotwise.tracking.timeline import Timeline

History = Iterable[Any]
"""Messages: a vendor's dictionaries or Pydantic objects, or pairs of a role and a text."""


def events_of(history: History, timeline: Timeline) -> list[Event]:
    """The history's turns and corrections, in order and checked."""
    placed = list(_messages(history))
    dialogue = Dialogue.model_construct(messages=[message for _, message in placed])
    exchanges = iter(dialogue.exchanges())
    events: list[Event] = []
    for place, message in placed:
        with located(place):
            if message.is_turn:
                exchange = next(exchanges)
                check_exchange(exchange)
                events.append(exchange)
            events += _corrections(message, timeline)
    return events


def _messages(history: History) -> Iterator[tuple[str, Message]]:
    """Each message in slotwise's own shape, with the place that an error names."""
    if isinstance(history, str | bytes | Mapping | BaseModel) or not isinstance(history, Iterable):
        raise SlotwiseError(
            'messages should be a list, such as [{"role": "user", "content": "..."}], '
            f"and is {shorten(history)}."
        )
    name, items = "messages", [_as_item(each) for each in history]
    if any(map(openai_realtime.is_event, items)):
        name, items = "the events' items", _assembled(items)
    for at, item in enumerate(items):
        place = f"{name}[{at}]"
        for message in _converted(item, place):
            yield place, message


def _assembled(entries: list[Any]) -> list[Any]:
    """Realtime's events as the items that they add up to, with every `set` in its place.

    An entry that is no event, or an event's `set`, follows the latest item that was known by then.
    """
    events = list(filter(openai_realtime.is_event, entries))
    with vendors.whole("messages"):
        items = openai_realtime.items(events)
    ends = {item["id"]: at + 1 for at, item in enumerate(items)}
    groups: list[list[Any]] = [[], *([item] for item in items)]
    reached = 0
    for entry in entries:
        if not openai_realtime.is_event(entry):
            groups[reached].append(entry)
            continue
        reached = max(reached, ends.get((entry.get("item") or {}).get("id"), 0))
        if "set" in entry:
            correction = {"role": "system", "set": entry["set"], "set_by": entry.get("set_by")}
            groups[reached].append(correction)
    return list(chain.from_iterable(groups))


def _as_item(given: Any) -> Any:
    if isinstance(given, Message):
        return given
    if isinstance(given, tuple) and len(given) == 2:
        return {"role": given[0], "content": given[1]}
    item = _plain(given)
    if isinstance(item, dict):
        item.pop("state", None)  # a label, or a framework's field of the same name
        for field, held in item.items():
            if isinstance(held, list | tuple):  # an SDK's blocks may be put in a dictionary
                item[field] = [_plain(part) for part in held]
    return item


def _plain(given: Any) -> Any:
    """A dictionary of its own, for a mapping or a Pydantic object."""
    if isinstance(given, BaseModel):
        return given.model_dump(warnings=False)
    return dict(given) if isinstance(given, Mapping) else given


def _converted(item: Any, place: str) -> list[Message]:
    """One item may be no message, or several. Its `set` follows the last."""
    if isinstance(item, Message):
        return [item]
    corrections = {}
    if isinstance(item, dict) and item.get("set") is not None:
        corrections = {"set": item.pop("set"), "set_by": item.pop("set_by", None)}
    converted = vendors.as_chat([item], place)
    if corrections:
        converted.append({"role": "system", **corrections})
    messages = []
    with located(place):
        for fields in converted:
            message = Message.model_validate(fields)
            if message.role in ("user", "assistant") and not message.text:
                openai_chat.check_no_text_elsewhere(fields)
            messages.append(message)
    return messages


def _corrections(message: Message, timeline: Timeline) -> list[Event]:
    """A message's `set`: the application's, unless `set_by` says that it is a fallback's answer."""
    given, by = getattr(message, "set", None), getattr(message, "set_by", None)
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise SlotwiseError(f"set should be an object of slots and values, found {shorten(given)}.")
    corrections = [timeline.correction(slot, value) for slot, value in given.items()]
    if by == "fallback":
        return [Advice({each.slot: each.value for each in corrections})]
    if by not in (None, "application"):
        raise SlotwiseError(f'set_by should be "application" or "fallback", found {shorten(by)}.')
    return list(corrections)
