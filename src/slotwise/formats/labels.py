"""The slot names and label repairs that the corpus readers share."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from slotwise.values.text import DONTCARE, is_unset, spelling_key

REPAIRS = "multiwoz.1"
"""Names the repairs below in a score's signature. Raise its number when they change."""

DOMAINS = ("attraction", "hotel", "restaurant", "taxi", "train")
OTHER_DOMAINS = ("bus", "hospital", "police")

_ALIASES = {"leave": "leaveat", "arrive": "arriveby", "price": "pricerange"}
_BOOKING = ("day", "people", "stay", "time")
_DONTCARE = {"dontcare", "donotcare", "doesntcare", "doesnotcare"}
_UNSET = {"notmentioned", "notgiven"}

Slots = dict[str, str | list[str]]


@lru_cache(maxsize=1024)
def slot_name(domain: str, slot: str) -> str:
    """`<domain>-<slot>`, with MultiWOZ's many spellings brought to those of version 2.2."""
    if domain.lower() not in DOMAINS + OTHER_DOMAINS:
        return f"{domain}-{slot}" if domain else slot
    domain = domain.lower()
    slot = "".join(filter(str.isalnum, slot.lower())).removeprefix("semi")
    if slot in _BOOKING and not (slot == "day" and domain in ("train", "bus")):
        slot = f"book{slot}"
    return f"{domain}-{_ALIASES.get(slot, slot)}"


def is_wanted(name: str, all_domains: bool) -> bool:
    return all_domains or not (name.split("-")[0] in OTHER_DOMAINS or name == "train-bookticket")


@lru_cache(maxsize=8192)
def plain_value(value: str) -> str | None:
    """The value with one spelling of `dontcare`, or None if it means unset."""
    key = spelling_key(value).replace("_", "")
    if is_unset(value) or key in _UNSET:
        return None
    return DONTCARE if key in _DONTCARE else value.strip()


def gold_state(slots: Iterable[tuple[str, str | list[str]]], all_domains: bool) -> Slots:
    """A corpus's labels as a state. `a|b` becomes a list, so that either counts."""
    state: Slots = {}
    for name, value in slots:
        members = [part for each in _listed(value) for part in each.split("|")]
        values = list(dict.fromkeys(filter(None, map(plain_value, members))))
        if values and is_wanted(name, all_domains):
            state[name] = values[0] if len(values) == 1 else values
    return state


def predicted_state(nested: dict[str, dict[str, Any]], all_domains: bool) -> dict[str, Any]:
    """A system's output, nested by domain, as a state. Nothing in it is split or forgiven."""
    named = ((slot_name(d, s), value) for d, slots in nested.items() for s, value in slots.items())
    return {
        name: plain
        for name, value in named
        if (plain := plain_value(value) if isinstance(value, str) else value) is not None
        and (all_domains or name.split("-")[0] not in OTHER_DOMAINS)
    }


def nested_state(state: Slots) -> dict[str, dict[str, str]]:
    """A state nested by domain, with the first of any listed values."""
    nested: dict[str, dict[str, str]] = {}
    for name, value in state.items():
        domain, slot = name.split("-", 1) if "-" in name else ("", name)
        if members := _listed(value):
            nested.setdefault(domain, {})[slot] = members[0]
    return nested


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def user(text: str | None, state: dict[str, Any] | None, **extra: Any) -> dict[str, Any]:
    return {"role": "user", "content": text, "state": state, **extra}


def assistant(text: str) -> dict[str, Any]:
    return {"role": "assistant", "content": text}


def multiwoz_id(name: object) -> str:
    return str(name).removesuffix(".json")
