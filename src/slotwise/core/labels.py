"""What a slot should hold after a turn. A slot that should be unset has no label."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from slotwise.errors import shorten
from slotwise.values.text import DONTCARE, is_none, is_unset, match_key

MAX_ITEMS = 100  # of a `many` slot

Held = TypeVar("Held")

Value = str | list[str]
"""A `many` slot's value is a list that is never empty, or `dontcare`. Any other's is a string."""

State = dict[str, Value]
"""The value of each slot that is set."""


def items_of(value: Value) -> list[str]:
    """A list's items, or a lone value as the only one."""
    return [value] if isinstance(value, str) else value


def as_text(value: Value) -> str:
    """A value on one line, as a sheet writes it."""
    return value if isinstance(value, str) else "; ".join(value)


def as_many(texts: Iterable[str]) -> Value:
    """The value of a `many` slot. Semicolons part items too, and a repeated one counts once."""
    items: dict[str, str] = {}
    for text in texts:
        for item in filter(match_key, text.split(";")):
            items.setdefault(match_key(item), item.strip())
    return DONTCARE if list(items) == [DONTCARE] else list(items.values())


def value_keys(value: Value | None) -> set[str]:
    """What two values share if they are the same, in whichever order and letter case."""
    return set(map(match_key, items_of(value or [])))


@dataclass(frozen=True, slots=True)
class Label:
    """The right value of a slot that is set. Any one of `accepted`, never empty, counts.

    A list's label has `items`, which must all be there. `accepted` then holds the value of each.
    """

    accepted: tuple[str, ...]
    items: tuple["Label", ...] = ()

    @staticmethod
    def of(*values: str) -> "Label":
        """A label that accepts each of these once. The first is its canonical value."""
        return Label(tuple(dict.fromkeys(values)))

    @staticmethod
    def of_items(items: Iterable["Label"]) -> "Label":
        """The label of a list. Of items with the same value, the first stays."""
        distinct: dict[str, Label] = {}
        for item in items:
            distinct.setdefault(item.value, item)
        return Label(tuple(distinct), tuple(distinct.values()))

    @property
    def value(self) -> str:
        """The canonical value, for wherever only one can stand."""
        return self.accepted[0]

    @property
    def answer(self) -> Value:
        """What a state that is right holds."""
        return list(self.accepted) if self.items else self.value

    def for_many(self) -> "Label":
        """The label as a `many` slot means it: all of these, and not any one of them."""
        if self.items:
            return self
        value = as_many(self.accepted) or self.value
        if isinstance(value, str):
            return Label.of(value)
        return Label.of_items(map(Label.of, value))

    def by_item(self, change: Callable[["Label"], "Label"]) -> "Label":
        """The label changed, or a list's label with each item's changed."""
        if self.items:
            return Label.of_items(map(change, self.items))
        return change(self)

    def rewritten(self, change: Callable[[str], str]) -> "Label":
        """The label with each of its values changed."""
        return self.by_item(lambda label: Label.of(*map(change, label.accepted)))

    def to_json(self) -> list[str]:
        """The label as a message's "state" can hold it."""
        return list(self.accepted)


Labels = dict[str, Label]
"""A gold state: the label of each slot that is set."""


@dataclass(frozen=True, slots=True)
class Gap:
    """The slots of which a turn's labels say nothing. It is false if there are none."""

    slots: frozenset[str] = frozenset()  # case folded
    is_whole: bool = False  # the turn is unlabelled

    @staticmethod
    def of(slots: Iterable[str]) -> "Gap":
        """The gap of a turn that is labelled, but not for these slots."""
        return Gap(frozenset(map(str.casefold, slots)))

    def __contains__(self, slot: str) -> bool:
        return self.is_whole or slot.casefold() in self.slots

    def __bool__(self) -> bool:
        return self.is_whole or bool(self.slots)

    def removed_from(self, state: dict[str, Held]) -> dict[str, Held]:
        """The part of a state that the labels can judge."""
        if not self:
            return state
        return {slot: held for slot, held in state.items() if slot not in self}


NO_GAP, UNLABELLED = Gap(), Gap(is_whole=True)


def as_labels(state: Mapping[str, str | list[str]], none_is_value: bool = False) -> Labels:
    """The labels that a message's "state" gives. A value that means unset gives none."""
    labels = {}
    for slot, value in state.items():
        accepted = [member for member in items_of(value) if not is_unset(member, none_is_value)]
        if accepted:
            labels[slot] = Label(tuple(accepted))
    return labels


def holds_none(state: Mapping[str, str | list[str]]) -> bool:
    """Whether the word `none` is among a state's values."""
    labels = as_labels(state, none_is_value=True)
    return any(is_none(value) for label in labels.values() for value in label.accepted)


def as_state(labels: Labels) -> State:
    """Each slot's canonical value."""
    return {slot: label.answer for slot, label in labels.items()}


def as_texts(state: Mapping[str, Value]) -> dict[str, str]:
    """A state for a model that has no `many` slots."""
    return {slot: as_text(value) for slot, value in state.items()}


def right_values(label: Label | None) -> Sequence[str | None]:
    """What a model may answer for a slot. With no label that is None, which stands for unset."""
    if label is None:
        return (None,)
    return label.accepted


def is_update(slot: str, before: Labels, after: Labels) -> bool:
    """Whether a slot's value changes. A list of spellings that only grows is no change."""
    old, new = before.get(slot), after.get(slot)
    if old is None or new is None:
        return old is not new
    if old.items or new.items:
        return value_keys(old.answer) != value_keys(new.answer)
    return old.accepted != new.accepted and set(old.accepted).isdisjoint(new.accepted)


def label_text(slot: str, value: object) -> str:
    """A JSON string, number or boolean as the text of a value."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # as data frames write whole numbers and empty cells
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, str | int):
        return str(value)
    raise ValueError(
        f"slot {slot!r} should hold a string or a list of strings, found {shorten(value)}"
    )
