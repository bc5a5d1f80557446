"""Putting each gold turn beside its prediction."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from slotwise.dialogue import Dialogue, Labels, Message, State, unique
from slotwise.errors import SlotwiseError
from slotwise.values.text import is_unset

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pair:
    """One dialogue. A predicted state is None for a turn that was not predicted."""

    gold: Dialogue
    labels: list[Labels]
    predicted: list[State | None]
    details: list[dict[str, Any]]  # each turn's "slots", where the system gave them
    today: date | None = None


def gold_dialogues(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    gold = list(unique(dialogues))
    if any(_is_undivided(dialogue) for dialogue in gold):
        raise SlotwiseError(f"{gold[0].place} holds predictions. Give the gold dialogues first.")
    if not any(dialogue.user_messages for dialogue in gold):
        raise SlotwiseError("The gold data has no user turns, so there is nothing to score.")
    return gold


def pair_up(
    gold: Sequence[Dialogue], predictions: Iterable[Dialogue], missing_as_wrong: bool = False
) -> list[Pair]:
    """By id where both sides have ids, and otherwise by order."""
    return [
        _pair(dialogue, predicted, missing_as_wrong)
        for dialogue, predicted in zip(gold, counterparts(gold, predictions), strict=True)
    ]


def counterparts(
    gold: Sequence[Dialogue], predictions: Iterable[Dialogue]
) -> list[Dialogue | None]:
    """The predicted dialogue for each gold one."""
    predicted = list(unique(predictions))
    if len(predicted) == 1 and _is_undivided(predicted[0]):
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


def _is_undivided(dialogue: Dialogue) -> bool:
    return bool((dialogue.model_extra or {}).get("undivided"))


def _by_order(gold: Sequence[Dialogue], predicted: list[Dialogue]) -> list[Dialogue | None]:
    if len(predicted) != len(gold):
        raise SlotwiseError(
            f"There are {len(gold)} gold dialogues and {len(predicted)} predicted ones, and "
            "without ids they cannot be matched. Predict every dialogue, or give each an id."
        )
    for right, other in zip(gold, predicted, strict=True):
        ids_differ = None not in (right.id, other.id) and str(right.id) != str(other.id)
        if ids_differ:
            raise SlotwiseError(
                f"{other.place} stands where the gold data has {right.id!r}. "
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
    own = [(message.model_extra or {}).get("gold_slots") for message in run.messages]
    differing = sum(
        slots is not None and set(slots) != set(state)
        for slots, state in zip(own, states, strict=True)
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


def _pair(gold: Dialogue, predicted: Dialogue | None, missing_as_wrong: bool) -> Pair:
    labels = gold.labels()
    messages = predicted.user_messages if predicted else []
    if len(messages) > len(labels):
        raise SlotwiseError(
            f"{gold.place} has {len(labels)} turns, but {len(messages)} were predicted. "
            "Give one state for each user message."
        )
    missing = len(labels) - len(messages)
    states = [_state(message, gold) for message in messages] + [None] * missing
    if None in states and not missing_as_wrong:
        raise SlotwiseError(
            f"{gold.place}: turn {states.index(None) + 1} of {len(labels)} has no prediction. "
            "Predict every turn, or pass --missing-as-wrong to count such turns as wrong."
        )
    details = [_details(message) for message in messages] + [{}] * missing
    return Pair(gold, labels, states, details, gold.today)


def _details(message: Message) -> dict[str, Any]:
    slots = (message.model_extra or {}).get("slots")
    return (
        {k: v for k, v in slots.items() if isinstance(v, dict)} if isinstance(slots, dict) else {}
    )


def _state(message: Message, gold: Dialogue) -> State | None:
    if message.state is None:
        return None
    state = {}
    for name, value in message.state.items():
        if not isinstance(value, str):
            raise SlotwiseError(
                f"The prediction for {gold.place} gives {name} a list, {value}. "
                "A prediction holds one string for each slot."
            )
        if not is_unset(value):
            state[name] = value
    return state
