"""Each labelled turn judged once. Every figure, interval and report is then a sum over these."""

from collections.abc import Collection, Sequence
from math import prod
from typing import NamedTuple

from slotwise.core.beliefs import Reported
from slotwise.core.labels import NO_GAP, Gap, Labels, State, is_update, value_keys
from slotwise.scoring.pairing import Pair
from slotwise.scoring.protocols import Frames, Strict

KINDS = ("missed", "invented", "wrong value", "late")


class Verdict(NamedTuple):
    labels: Labels
    state: State
    details: dict[str, Reported]
    credits: dict[str, float]  # of each slot that either side sets, if the protocol scores it here
    frames: Frames | None
    errors: dict[str, str]  # each wrong slot's kind of error
    changes_credit: float | None  # None if the turn before is unlabelled
    predicted: bool
    turn: int  # counted from 0, with the unlabelled ones
    gap: Gap
    schema_id: str | None = None  # in a corpus of many schemas

    @property
    def right(self) -> bool:
        return self.predicted and not self.errors

    @property
    def joint(self) -> list[float]:
        """One score for the turn, or one for each frame."""
        return self.joint_without(())

    def joint_without(self, slots: Collection[str]) -> list[float]:
        """As `joint`, had these slots been right."""
        scores = []
        for own in [self.errors] if self.frames is None else self.frames.values():
            scores.append(self.predicted * prod(self.credits[s] for s in own if s not in slots))
        return scores

    def scored(self, slots: Collection[str]) -> list[str]:
        """Those of the slots that count at this turn."""
        return [slot for slot in slots if slot in self.credits]


def judge(pair: Pair, protocol: Strict) -> list[Verdict]:
    labels = list(map(protocol.gold, pair.labels, pair.gold.user_messages))
    states = [state or {} for state in pair.predicted]
    credits = [protocol.credits(gold, state) for gold, state in zip(labels, states, strict=True)]
    if pair.untyped:
        _credit_untyped(credits, pair, protocol)
    gaps = pair.gaps or [NO_GAP] * len(labels)
    verdicts = []
    for t, message in enumerate(pair.gold.user_messages):
        if gaps[t].is_whole:
            continue
        predicted = pair.predicted[t] is not None
        before = (labels[t - 1], states[t - 1]) if t else ({}, {})
        due, made = _changes(before, labels[t], states[t])
        for gap in filter(None, gaps[max(t - 1, 0) : t + 1]):  # a change needs both its ends
            due, made = ({slot for slot in slots if slot not in gap} for slots in (due, made))
        for slot in pair.with_spellings & (made - due):  # the first of the spellings may vary
            if t and credits[t - 1].get(slot) == credits[t].get(slot) == 1:
                made.remove(slot)

        scored, frames = credits[t], protocol.frames(credits[t], message)
        if frames is not None:
            scored = {slot: scored[slot] for own in frames.values() for slot in own}
            changed = protocol.frames(due | made, message) or {}
            framed = {slot for own in changed.values() for slot in own}
            due, made = due & framed, made & framed
        errors = {}
        for slot, credit in scored.items():
            if credit < 1:
                errors[slot] = _kind(slot, t, labels, states, credits, gaps)
        changes = None
        if not (t and gaps[t - 1].is_whole):
            changes = (predicted and due == made) * prod(scored.get(s, 1) for s in sorted(due))
        given = labels[t], states[t], pair.details[t]
        verdicts.append(Verdict(*given, scored, frames, errors, changes, predicted, t, gaps[t]))
    return verdicts


def _credit_untyped(credits: list[dict[str, float]], pair: Pair, protocol: Strict) -> None:
    """Let the labels as written count too, for a protocol that takes only a label's first form."""
    written = map(protocol.gold, pair.untyped, pair.gold.user_messages)
    for earned, gold, state in zip(credits, written, pair.predicted, strict=True):
        for slot, credit in protocol.credits(gold, state or {}).items():
            if slot in earned:
                earned[slot] = max(earned[slot], credit)


def _kind(
    slot: str,
    t: int,
    labels: list[Labels],
    states: list[State],
    credits: list[dict[str, float]],
    gaps: Sequence[Gap],
) -> str:
    if slot not in labels[t]:
        return "invented"
    for later in range(t + 1, len(labels)):
        if slot in gaps[later]:
            continue
        if is_update(slot, labels[t], labels[later]):
            break
        if credits[later][slot] == 1:
            return "late"
    return "wrong value" if slot in states[t] else "missed"


def _changes(
    before: tuple[Labels, State], labels: Labels, state: State
) -> tuple[set[str], set[str]]:
    """The slots that the turn should change, and those that it changes."""
    old_labels, old_state = before
    due = {slot for slot in {**old_labels, **labels} if is_update(slot, old_labels, labels)}
    made = {
        slot
        for slot in {**old_state, **state}
        if value_keys(old_state.get(slot)) != value_keys(state.get(slot))
    }
    return due, made
