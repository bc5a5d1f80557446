"""Where a system is right and wrong: by domain, slot, depth, kind of value and confidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from statistics import fmean
from typing import Any

from slotwise.core.labels import Label, as_text
from slotwise.core.schema import Schema
from slotwise.scoring.verdicts import KINDS, Verdict
from slotwise.values.text import DONTCARE, match_key

BINS = 10


def _share(outcomes: Sequence[float], unit: str, name: str = "accuracy") -> dict[str, Any]:
    return {name: sum(outcomes) / len(outcomes) if outcomes else None, unit: len(outcomes)}


def by_domain(turns: Iterable[Verdict]) -> dict[str, Any]:
    """Joint accuracy over a domain's slots, in the turns where either side sets one of them.

    In a corpus of many schemas, each is a domain. Where frames are scored, each service is.
    """
    outcomes: dict[str, list[float]] = defaultdict(list)
    for turn in turns:
        if turn.schema_id is not None:
            outcomes[turn.schema_id] += turn.joint
        elif turn.frames is not None:
            for service, score in zip(turn.frames, turn.joint, strict=True):
                outcomes[service].append(score)
        else:
            credits = defaultdict(list)
            for slot, credit in turn.credits.items():
                if "-" in slot:
                    credits[slot.split("-")[0]].append(credit)
            for domain, own in credits.items():
                outcomes[domain].append(prod(own))
    return {d: _share(outcomes[d], "turns", "joint_goal_accuracy") for d in sorted(outcomes)}


def by_slot(turns: Iterable[Verdict]) -> dict[str, Any]:
    """Each slot's figures, over the turns of its own schema."""
    by_schema = defaultdict(list)
    for turn in turns:
        by_schema[turn.schema_id].append(turn)
    figures: dict[str, Any] = {}
    for own in by_schema.values():
        figures |= _by_slot(own)
    return dict(sorted(figures.items()))


def _by_slot(turns: Sequence[Verdict]) -> dict[str, Any]:
    gold = Counter(slot for turn in turns for slot in turn.scored(turn.labels))
    predicted = Counter(slot for turn in turns for slot in turn.scored(turn.state))
    found: dict[str, float] = defaultdict(float)
    wrong: dict[str, float] = defaultdict(float)
    for turn in turns:
        for slot, credit in turn.credits.items():
            found[slot] += credit
            wrong[slot] += (1 - credit) * turn.predicted
    answered = sum(turn.predicted for turn in turns)
    partial = [turn for turn in turns if turn.gap]
    figures = {}
    for slot in gold | predicted:
        unknown = [turn.predicted for turn in partial if slot in turn.gap]
        figures[slot] = {
            "accuracy": (answered - sum(unknown) - wrong[slot]) / (len(turns) - len(unknown)),
            "f1": 2 * found[slot] / (gold[slot] + predicted[slot]),
            "gold": gold[slot],
            "predicted": predicted[slot],
        }
    return figures


def by_depth(dialogues: Iterable[Sequence[Verdict]]) -> list[dict[str, Any]]:
    outcomes: dict[int, list[float]] = defaultdict(list)
    for verdicts in dialogues:
        for verdict in verdicts:
            outcomes[verdict.turn + 1] += verdict.joint
    return [
        {"turn": depth, **_share(scores, "turns", "joint_goal_accuracy")}
        for depth, scores in sorted(outcomes.items())
    ]


def by_closedness(turns: Sequence[Verdict], schema: Schema) -> dict[str, Any] | None:
    """None unless the schema has both kinds of slot."""
    closed = {name for name, slot in schema.slots.items() if slot.choices}
    if not 0 < len(closed) < len(schema.slots):
        return None
    of_closed, of_others = [], []
    for turn in turns:
        of_closed += turn.joint_without(turn.errors.keys() - closed)
        of_others += turn.joint_without(closed)
    if not of_closed:  # no turn has a frame
        return None
    return {"categorical": fmean(of_closed), "non_categorical": fmean(of_others)}


def listed_in(values: Mapping[str, Iterable[str]]) -> Callable[[str, Label], bool]:
    """A test of whether a slot's list holds one of a label's accepted values, or every item."""
    keys = {slot: {DONTCARE, *map(match_key, own)} for slot, own in values.items()}

    def is_listed(slot: str, label: Label) -> bool:
        if label.items:
            return all(is_listed(slot, item) for item in label.items)
        return not keys.get(slot, {DONTCARE}).isdisjoint(map(match_key, label.accepted))

    return is_listed


def by_novelty(turns: Iterable[Verdict], seen: Mapping[str, Iterable[str]]) -> dict[str, Any]:
    """The share of gold values found, for those that training had and those that it lacked."""
    is_seen = listed_in(seen)
    outcomes: dict[bool, list[float]] = {True: [], False: []}
    for turn in turns:
        for slot in turn.scored(turn.labels):
            outcomes[is_seen(slot, turn.labels[slot])].append(turn.credits[slot])
    return {"seen": _share(outcomes[True], "values"), "unseen": _share(outcomes[False], "values")}


def out_of_reach(turns: Iterable[Verdict], candidates: Mapping[str, Iterable[str]]) -> int:
    """How many gold values are missing from the only values that their slot can take."""
    is_listed = listed_in(candidates)
    return sum(
        slot in candidates and not is_listed(slot, turn.labels[slot])
        for turn in turns
        for slot in turn.scored(turn.labels)
    )


def confidences(turns: Iterable[Verdict]) -> list[tuple[float, float]]:
    """Each filled slot's confidence, where it has one, and its credit."""
    return [
        (confidence, turn.credits[slot])
        for turn in turns
        for slot in turn.scored(turn.state)
        if slot in turn.details and 0 <= (confidence := turn.details[slot].confidence) <= 1
    ]


def calibration(outcomes: Sequence[tuple[float, float]]) -> dict[str, Any] | None:
    """Expected calibration error over equal-width bins, and what asking below each would catch."""
    if not outcomes:
        return None
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[min(int(outcome[0] * BINS), BINS - 1)].append(outcome)
    bins = [
        {
            "from": at / BINS,
            "confidence": sum(confidence for confidence, _ in group) / len(group),
            **_share([right for _, right in group], "values"),
        }
        for at, group in sorted(groups.items())
    ]
    error = sum(abs(b["confidence"] - b["accuracy"]) * b["values"] for b in bins) / len(outcomes)
    wrong = [(confidence, 1 - right) for confidence, right in outcomes if right < 1]
    lost = sum(own for _, own in wrong)
    thresholds = [
        {
            "threshold": threshold,
            "asked": sum(confidence < threshold for confidence, _ in outcomes) / len(outcomes),
            "errors_caught": sum(own for c, own in wrong if c < threshold) / lost
            if wrong
            else None,
        }
        for threshold in (0.5, 0.7, 0.8, 0.9, 0.95)
    ]
    return {"expected_calibration_error": error, "bins": bins, "thresholds": thresholds}


def errors(dialogues: Iterable[Sequence[Verdict]]) -> dict[str, Any]:
    """Errors by kind. One that lasts for several turns counts once."""
    found: dict[str, Counter[tuple[str, str | None, str | None]]] = {k: Counter() for k in KINDS}
    for verdicts in dialogues:
        before: set[tuple[str, str, str | None, str | None]] = set()
        for turn in verdicts:
            now: set[tuple[str, str, str | None, str | None]] = set()
            for slot, kind in turn.errors.items():
                label, value = turn.labels.get(slot), turn.state.get(slot)
                gold = as_text(label.answer) if label else None
                now.add((kind, slot, gold, as_text(value) if value else None))
            for kind, slot, gold, predicted in sorted(now - before, key=str):
                found[kind][slot, gold, predicted] += 1
            before = now
    return {
        kind: {
            "count": counter.total(),
            "commonest": [
                {"slot": slot, "gold": gold, "predicted": predicted, "count": count}
                for (slot, gold, predicted), count in counter.most_common(10)
            ],
        }
        for kind, counter in found.items()
    }
