"""Telling a list that means "all of these" from one that means "any of these"."""

from collections.abc import Sequence
from dataclasses import replace

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State, as_many, items_of
from slotwise.core.schema import Schema
from slotwise.formats.labels import REPAIRS
from slotwise.scoring.pairing import Pair
from slotwise.scoring.protocols import Strict


def with_lists(pairs: Sequence[Pair], schema: Schema | None, protocol: Strict) -> Sequence[Pair]:
    """The pairs, with lists on both sides for the `many` slots.

    Those are the schema's, and any slot that it lacks and a prediction gives a list. Other
    predicted lists are spellings of one value, and the protocol chooses what counts of them.
    """
    given: set[str] = set()
    for pair in pairs:
        given |= _given_lists(pair)
    many = set(schema.list_slots if schema else ())
    if protocol.knows_many and not _has_single_values(pairs[0].gold):
        many |= given.difference(schema.slots if schema else ())
    if many:
        pairs = [_with_items(pair, many) for pair in pairs]
    if given - many:
        pairs = [_with_chosen(pair, _given_lists(pair) - many, protocol) for pair in pairs]
    return pairs


def _has_single_values(gold: Dialogue) -> bool:
    """Whether it is from MultiWOZ or in SGD's format, where no slot has several items."""
    return gold.repairs == REPAIRS or any(m.framed_services is not None for m in gold.messages)


def _given_lists(pair: Pair) -> set[str]:
    names: set[str] = set()
    for state in filter(None, pair.predicted):
        names.update(name for name, value in state.items() if isinstance(value, list))
    return names


def _with_items(pair: Pair, many: set[str]) -> Pair:
    labels = []
    for gold in pair.labels:
        labels.append(gold | {name: gold[name].for_many() for name in many & gold.keys()})
    predicted: list[State | None] = []
    for state in pair.predicted:
        if state:
            state = state | {name: as_many(items_of(state[name])) for name in many & state.keys()}
        predicted.append(state)
    return replace(pair, labels=labels, predicted=predicted)


def _with_chosen(pair: Pair, spelt: set[str], protocol: Strict) -> Pair:
    predicted: list[State | None] = []
    for gold, state in zip(pair.labels, pair.predicted, strict=True):
        if state:
            state = dict(state)
            for name in spelt:
                if isinstance(spellings := state.get(name), list):
                    state[name] = protocol.chosen(spellings, gold.get(name))
        predicted.append(state)
    return replace(pair, predicted=predicted, with_spellings=frozenset(spelt))
