"""Labels that are written as people say them, where a tracker answers in the type's own form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from slotwise.core.labels import Label
from slotwise.core.schema import Schema
from slotwise.formats import sheets
from slotwise.scoring.pairing import Pair
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE

RAW_SHARE = 0.25


def declared_types(schema: Schema) -> dict[str, SlotType]:
    """The types of the slots that declare one."""
    return {name: own for name, own in schema.build_types().items() if schema.slots[name].type}


def raw_slots(pairs: Sequence[Pair], schema: Schema) -> dict[str, SlotType]:
    """The slots that declare a type and whose labels are not in its form, with their types."""
    return {name: own for name, own in declared_types(schema).items() if _is_raw(name, own, pairs)}


def _is_raw(name: str, slot_type: SlotType, pairs: Sequence[Pair]) -> bool:
    """A stray "9:15" in a benchmark does not count: there, nothing is forgiven."""
    if slot_type.needs_today and any(pair.today for pair in pairs):
        return True
    values: set[str] = set()
    for pair in pairs:
        for state in pair.labels:
            if name in state:
                values.update(state[name].accepted)
    differing = sum(slot_type.normalise(value) not in (value, None) for value in values)
    if differing and pairs[0].gold.repairs == sheets.REPAIRS:  # Excel writes 9:15
        return True
    return differing > RAW_SHARE * len(values - {DONTCARE})


def with_typed_labels(pair: Pair, raw: Mapping[str, SlotType]) -> Pair:
    """The pair, with each raw value's typed form accepted before it."""
    labels = []
    for state in pair.labels:
        typed = dict(state)
        for name, label in state.items():
            if name in raw:
                typed[name] = label.by_item(partial(_typed, raw[name], pair.today))
        labels.append(typed)
    return replace(pair, labels=labels, untyped=pair.labels)


def _typed(slot_type: SlotType, today: date | None, label: Label) -> Label:
    forms = [slot_type.normalise(value) or value for value in label.accepted]
    if today:
        forms = [slot_type.anchor(form, today) for form in forms]
    return Label.of(*forms, *label.accepted)
