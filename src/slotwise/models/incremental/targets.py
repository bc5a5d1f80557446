"""One dialogue's labels as the arrays that the loss needs.

Shapes: T turns, J slots, U values that the dialogue's labels use. Value 0 is unset.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from slotwise.core.labels import NO_GAP, Gap, Labels, right_values
from slotwise.core.ontology import Ontology
from slotwise.models.belief import value_key
from slotwise.models.incremental.settings import MAX_SPAN, IncrementalSettings
from slotwise.models.windows import Window
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE

ANY_LENGTH = MAX_SPAN

History = Sequence[Sequence[str | None]]
"""One slot's right values at each turn."""


class Targets(NamedTuple):
    gold: Tensor  # [T, J, U]: 1 for each accepted value
    known: Tensor  # [J, U]: the value's place in the slot's known list, or -1
    hidden: Tensor  # [J, U]: hidden from the known head, so that the span head must learn
    spelt: Tensor  # [T, J]: the slot changes here, to a value that the text in sight spells
    spans: Tensor  # [spans, 4]: slot, then a `Pointer`'s first and length, then value
    taught: Tensor  # [T, J]: the label is no mere guess


class Pointer(NamedTuple):
    """A way to point at a value in the text."""

    turn: int
    first: int  # a token, counted through the whole dialogue
    length: int  # tokens after the first, or ANY_LENGTH


def labels_by_window(
    turns: Sequence[Sequence[Window]], labels: Sequence[Labels], ontology: Ontology
) -> list[Labels]:
    """In a turn of several windows, a change falls where the user spells it, or else at the end."""
    spread = []
    so_far: Labels = {}
    for windows, state in zip(turns, labels, strict=True):
        for window in windows[:-1]:
            so_far = dict(so_far)
            _, user = window.mentions
            for name, label in state.items():
                if user.of(label.value, ontology.types[name]):
                    so_far[name] = label
            spread.append(so_far)
        spread.append(state)
        so_far = state
    return spread


def gaps_by_window(turns: Sequence[Sequence[Window]], gaps: Sequence[Gap]) -> list[Gap]:
    """Each turn's gap, for every one of its windows."""
    spread = []
    for t, windows in enumerate(turns):
        spread += [gaps[t] if any(gaps) else NO_GAP] * len(windows)
    return spread


def make_targets(
    turns: Sequence[Window],
    labels: Sequence[Labels],
    gaps: Sequence[Gap],
    ontology: Ontology,
    places: Sequence[Mapping[str | None, int]],
    settings: IncrementalSettings,
    random: Random,
) -> Targets:
    """`places` gives, for each slot, each known value's place by its `value_key`."""
    numbers = _number_values(labels)
    gold = np.zeros((len(turns), len(places), len(numbers)), np.float32)
    known = np.zeros((len(places), len(numbers)), np.int64)
    hidden = np.zeros((len(places), len(numbers)), bool)
    spelt = np.zeros((len(turns), len(places)), bool)
    spans = []
    for j, (name, slot_type) in enumerate(ontology.types.items()):
        known[j] = [places[j].get(key, -1) for key in numbers]
        history = [right_values(state.get(name)) for state in labels]
        for t, values in enumerate(history):
            for value in values:
                gold[t, j, numbers[value_key(value)]] = 1

        for value in _spellable_values(history):
            u = numbers[value_key(value)]
            pointers = _pointers_to(value, slot_type, turns, history)
            spans += [(j, pointer.first, pointer.length, u) for pointer in pointers]
            set_at = _turns_that_set(value, history)
            spelt_at = [t for t in set_at if _in_sight(pointers, t, settings.window)]
            spelt[spelt_at, j] = True
            if spelt_at == set_at and not slot_type.choices:
                hidden[j, u] = random.random() < settings.hide_known
    taught = np.array([[name not in gap for name in ontology.names] for gap in gaps])
    arrays = (gold, known, hidden, spelt, np.array(spans, np.int64).reshape(-1, 4), taught)
    return Targets(*map(torch.from_numpy, arrays))


def _number_values(labels: Sequence[Labels]) -> dict[str | None, int]:
    """Each value's place along U, by its `value_key`."""
    numbers: dict[str | None, int] = {None: 0}
    for state in labels:
        for label in state.values():
            for value in label.accepted:
                numbers.setdefault(value_key(value), len(numbers))
    return numbers


def _spellable_values(history: History) -> list[str]:
    distinct = dict.fromkeys(chain.from_iterable(history))
    return [value for value in distinct if value is not None and value != DONTCARE]


def _pointers_to(
    value: str, slot_type: SlotType, turns: Sequence[Window], history: History
) -> list[Pointer]:
    pointers = []
    shift, held = 0, None
    for t, turn in enumerate(turns):
        for first, last in turn.spans(value, slot_type, held):
            if slot_type.has_grammar:  # pointing anywhere in a time or number takes all of it
                for token in range(first, last + 1):
                    pointers.append(Pointer(t, shift + token, ANY_LENGTH))
            elif last - first < MAX_SPAN:
                pointers.append(Pointer(t, shift + first, last - first))
        shift += len(turn.ids)
        held = history[t][0]
    return pointers


def _turns_that_set(value: str, history: History) -> list[int]:
    turns = []
    before: Sequence[str | None] = ()
    for t, values in enumerate(history):
        if value in values and value not in before:
            turns.append(t)
        before = values
    return turns


def _in_sight(pointers: Sequence[Pointer], turn: int, window: int) -> bool:
    return any(0 <= turn - pointer.turn < window for pointer in pointers)
