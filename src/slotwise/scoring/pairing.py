"""Putting each gold turn beside its prediction."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeVar

from slotwise.core.beliefs import Reported
from slotwise.core.dialogue import WITH_NONE, Dialogue, unique
from slotwise.core.labels import Gap, Labels, State, items_of
from slotwise.core.message import Message
from slotwise.core.ontology import labels_under
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, suggest
from slotwise.formats.labels import REPAIRS, slot_name
from slotwise.values.text import is_unset, match_key

log = logging.getLogger(__name__)

Held = TypeVar("Held")


@dataclass(frozen=True)
class Pair:
    """One dialogue. A predicted state is None for a turn that was not predicted."""

    gold: Dialogue
    labels: list[Labels]
    predicted: list[State | None]
    details: list[dict[str, Reported]]  # each turn's "slots", where the system gave them
    today: date | None = None
    with_spellings: frozenset[str] = frozenset()  # slots for which several were predicted
    gaps: Sequence[Gap] = ()  # of each turn, if any has one
    untyped: Sequence[Labels] = ()  # the labels as written, if `labels` has gained typed forms

    def within_labels(self, schema: Schema | None) -> "Pair":
        """The pair with its gaps, and without the predictions that no label can judge."""
        gaps = self.gold.gaps(schema)
        if not any(gaps):
            return self
        predicted: list[State | None] = []
        for state, gap in zip(self.predicted, gaps, strict=True):
            predicted.append({} if gap.is_whole else state and gap.removed_from(state))
        return replace(self, predicted=predicted, gaps=gaps)


def gold_dialogues(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    gold = list(unique(dialogues))
    if any(dialogue.is_undivided for dialogue in gold):
        raise SlotwiseError(f"{gold[0].place} holds predictions. Give the gold dialogues first.")
    if not any(dialogue.user_messages for dialogue in gold):
        raise SlotwiseError("The gold data has no user turns, so there is nothing to score.")
    if not any(dialogue.is_labelled for dialogue in gold):
        raise SlotwiseError(
            f'{gold[0].place}: no user message has a "state", here or in any other gold dialogue. '
            "Label the turns to score; {} means that no slot is set."
        )
    return gold


def pair_up(
    gold: Sequence[Dialogue],
    predictions: Iterable[Dialogue],
    missing_as_wrong: bool = False,
    schema: Schema | None = None,
    keeps_none: bool = False,
) -> list[Pair]:
    """By id where both sides have ids, and otherwise by order.

    With `keeps_none`, `None` is a value of any slot, in a file of any version.
    """
    predicted = list(predictions)
    if keeps_none:
        gold, predicted = list(map(_keeping_none, gold)), list(map(_keeping_none, predicted))
    pairs = []
    for dialogue, other in zip(gold, _counterparts(gold, predicted), strict=True):
        pairs.append(_pair(dialogue, other, None if keeps_none else schema))
    if not missing_as_wrong:
        fix = "Predict every turn, or pass --missing-as-wrong to count such turns as wrong."
        for pair in pairs:
            _refuse_missing(pair, fix)
    respelt = any(each.repairs == REPAIRS for each in predicted)
    return _under_one_name(pairs, None if gold[0].own_schema else schema, respelt)


def _keeping_none(dialogue: Dialogue) -> Dialogue:
    if not dialogue.none_is_value:
        for message in dialogue.user_messages:
            if any("None" in items_of(value) for value in (message.state or {}).values()):
                return dialogue.model_copy(update={"format_version": WITH_NONE})
    return dialogue


def labelled_slots(pairs: Iterable[Pair]) -> set[str]:
    """The slots that the gold data sets at any turn."""
    names: set[str] = set()
    for pair in pairs:
        names.update(*pair.labels)
    return names


def _predicted_slots(pairs: Iterable[Pair]) -> set[str]:
    names: set[str] = set()
    for pair in pairs:
        names.update(*filter(None, pair.predicted))
    return names


def _under_one_name(pairs: list[Pair], schema: Schema | None, respelt: bool) -> list[Pair]:
    """Use the schema's letter case, and undo a reader's respelling of the gold data's own names."""
    gold, predicted = labelled_slots(pairs), _predicted_slots(pairs)
    before_respelling = _before_respelling(gold) if respelt else {}
    names = {}
    for name in gold | predicted:
        new = name
        if name not in gold:
            new = before_respelling.get(name, name)
        if schema:
            new = schema.own_name(new)
        names[name] = new
    _warn_of_strays(gold, predicted, names)
    if all(name == new for name, new in names.items()):
        return pairs
    return [_renamed(pair, names) for pair in pairs]


def _before_respelling(gold: set[str]) -> dict[str, str]:
    """The gold data's names, by what a MultiWOZ reader makes of them."""
    return {slot_name(*name.split("-", 1)): name for name in gold if "-" in name}


def _warn_of_strays(gold: set[str], predicted: set[str], names: dict[str, str]) -> None:
    used = {names[name] for name in gold}
    stray = sorted({names[name] for name in predicted} - used)
    if not stray:
        return
    hint = suggest(stray[0], used) if len(stray) == len(predicted) else ""
    log.warning(
        "%d predicted slot(s) are not in the gold data, and count as wrong, such as %r. %s",
        len(stray),
        stray[0],
        hint,
    )


def _renamed(pair: Pair, names: dict[str, str]) -> Pair:
    def renamed(state: dict[str, Held]) -> dict[str, Held]:
        return {names.get(name, name): held for name, held in state.items()}

    return replace(
        pair,
        labels=[renamed(state) for state in pair.labels],
        predicted=[None if state is None else renamed(state) for state in pair.predicted],
        details=[renamed(state) for state in pair.details],
    )


def complete_counterparts(
    gold: Sequence[Dialogue], predictions: Iterable[Dialogue]
) -> list[Dialogue]:
    """The predicted dialogues in the gold order. A turn without a prediction is refused."""
    found = _counterparts(gold, predictions)
    for dialogue, other in zip(gold, found, strict=True):
        _refuse_missing(_pair(dialogue, other), "Predict every turn.")
    return [each for each in found if each]


def _counterparts(
    gold: Sequence[Dialogue], predictions: Iterable[Dialogue]
) -> list[Dialogue | None]:
    """The predicted dialogue for each gold one."""
    predicted = list(unique(predictions))
    if len(predicted) == 1 and predicted[0].is_undivided:
        return list(_divided(gold, predicted[0]))
    if any(dialogue.id is None for dialogue in (*gold, *predicted)):
        return _by_order(gold, predicted)
    by_id = {str(dialogue.id): dialogue for dialogue in predicted}
    gold_ids = {str(dialogue.id) for dialogue in gold}
    any_case = {name.casefold(): each for name, each in by_id.items() if name not in gold_ids}
    found = [by_id.get(str(d.id)) or any_case.get(str(d.id).casefold()) for d in gold]
    used = {dialogue.id for dialogue in found if dialogue}
    if extra := [dialogue.id for dialogue in predicted if dialogue.id not in used]:
        log.warning(
            "Left out %d predicted dialogue(s) that the gold data lacks, such as %r.",
            *(len(extra), extra[0]),
        )
    return found


def _by_order(gold: Sequence[Dialogue], predicted: list[Dialogue]) -> list[Dialogue | None]:
    if len(predicted) != len(gold):
        raise SlotwiseError(
            f"There are {len(gold)} gold dialogues and {len(predicted)} predicted ones, and "
            "without ids they cannot be matched. Predict every dialogue, or give each an id."
        )
    for right, other in zip(gold, predicted, strict=True):
        ids_differ = None not in (right.id, other.id) and str(right.id) != str(other.id)
        texts = [[match_key(m.text) for m in each.user_messages[:1]] for each in (right, other)]
        if ids_differ or (all(map(any, texts)) and texts[0] != texts[1]):
            raise SlotwiseError(
                f"{other.place} stands where the gold data has {right.place}. "
                "Give every dialogue an id, or keep the same order."
            )
    return list(predicted)


def _divided(gold: Sequence[Dialogue], run: Dialogue) -> Iterable[Dialogue]:
    """ConvLab-3's flat list of turns, cut where the gold dialogues end."""
    states = [state for dialogue in gold for state in dialogue.labels()]
    if len(states) != len(run.messages):
        raise SlotwiseError(
            f"{run.place} has {len(run.messages)} turns and the gold data {len(states)}. "
            "This format has no ids, so it must hold exactly the gold turns, in their order."
        )
    own = [message.slots_in_gold for message in run.messages]
    gaps = [gap for dialogue in gold for gap in dialogue.gaps()]
    differing = sum(
        slots is not None and not gap and set(slots) != set(state)
        for slots, state, gap in zip(own, states, gaps, strict=True)
    )
    if differing > 0.6 * len(states):
        raise SlotwiseError(
            f"{run.place} holds gold states too, and {differing} of {len(states)} differ from the "
            "gold data's. Score against the same dialogues, in the same order."
        )
    at = 0
    for dialogue in gold:
        size = len(dialogue.user_messages)
        yield Dialogue(id=dialogue.id, messages=run.messages[at : at + size])
        at += size


def _refuse_missing(pair: Pair, fix: str) -> None:
    if None in (states := pair.predicted):
        raise SlotwiseError(
            f"{pair.gold.place}: turn {states.index(None) + 1} of {len(states)} has no prediction. "
            + fix
        )


def _pair(gold: Dialogue, predicted: Dialogue | None, schema: Schema | None = None) -> Pair:
    labels = labels_under(gold.own_schema, gold) if gold.own_schema else gold.labels(schema)
    schema = gold.own_schema or schema
    if predicted and schema:
        predicted = predicted.shaped_by(schema)
    messages = predicted.user_messages if predicted else []
    if len(messages) > len(labels):
        raise SlotwiseError(
            f"{gold.place} has {len(labels)} turns, but {len(messages)} were predicted. "
            "Give one state for each user message."
        )
    missing = len(labels) - len(messages)
    none_is_value = predicted is not None and predicted.none_is_value
    states = [_state(message, none_is_value, schema) for message in messages] + [None] * missing
    details = [message.details for message in messages] + [{}] * missing
    return Pair(gold, labels, states, details, gold.today).within_labels(schema)


def _state(message: Message, none_is_value: bool, schema: Schema | None) -> State | None:
    """As in the labels, a schema lets `none` be a value only of the slots that list it."""
    if message.state is None:
        return None
    state: State = {}
    for name, value in message.state.items():
        takes_none = none_is_value and (schema is None or schema.lists_none(name))
        if items := [item for item in items_of(value) if not is_unset(item, takes_none)]:
            state[name] = value if isinstance(value, str) else items
    return state
