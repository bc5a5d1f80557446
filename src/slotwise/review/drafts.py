"""A person's work on one conversation, and what it asks of each turn's state."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Label, State, Value
from slotwise.core.ontology import labels_under
from slotwise.core.schema import Schema


class Mend(BaseModel):
    """One action on a turn: slots that it sets or clears, and slots that the turn leaves alone."""

    model_config = ConfigDict(frozen=True)

    turn: int
    set: dict[str, Value | None] = {}
    keep: list[str] = []


class Draft(BaseModel):
    """`states` are those of an accept that was taken back. They stand in for the input's labels."""

    mends: list[Mend] = []
    states: list[State] | None = None
    is_skipped: bool = False


class Wish(NamedTuple):
    """What a slot should hold after a turn, whatever the model says. No label means unset."""

    by: Literal["person", "file"]
    label: Label | None = None
    keeps: bool = False  # what it held before the turn, in place of a label


Wishes = dict[str, Wish]
_Told = Mapping[str, Label | None]  # a slot that is not there is unlabelled


def wishes(dialogue: Dialogue, draft: Draft, schema: Schema) -> Iterator[Wishes]:
    """For each turn. A correction outlasts the file's labels until they change for that slot."""
    latest: dict[str, Label | None] = {}
    overruled: set[str] = set()
    for turn, told in enumerate(_starting_labels(dialogue, draft, schema)):
        wished = {}
        for name, label in told.items():
            if label != latest.get(name) or schema.slots[name].per_turn:
                overruled.discard(name)
            wished[name] = Wish("file", label, keeps=name in overruled)
        latest |= told
        mended = _mended(draft, turn, schema)
        overruled |= mended.keys()
        yield wished | mended


def _starting_labels(dialogue: Dialogue, draft: Draft, schema: Schema) -> Iterator[_Told]:
    if draft.states is not None:
        for state in draft.states:
            yield {name: _label_of(state.get(name)) for name in schema.slots}
        return
    for labels, gap in zip(labels_under(schema, dialogue), dialogue.gaps(schema), strict=True):
        yield {name: labels.get(name) for name in schema.slots if name not in gap}


def _mended(draft: Draft, turn: int, schema: Schema) -> Wishes:
    mended = {}
    for mend in draft.mends:
        if mend.turn == turn:
            for name in mend.keep:
                mended[name] = Wish("person", keeps=True)
            for name, value in mend.set.items():
                mended[name] = Wish("person", _label_of(value))
    return {name: wish for name, wish in mended.items() if name in schema.slots}


def _label_of(value: Value | None) -> Label | None:
    if isinstance(value, list):
        return Label.of_items(map(Label.of, value))
    return None if value is None else Label.of(value)
