"""Whether two systems really differ, by a paired bootstrap over dialogues."""

from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from slotwise.scoring import bootstrap
from slotwise.scoring.scores import Scores
from slotwise.scoring.verdicts import Verdict


@dataclass(frozen=True)
class Comparison:
    """Differences are B less A. Slots and dialogues are those that differ, the most first."""

    a: float
    b: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    slots: list[dict[str, Any]]
    dialogues: list[dict[str, Any]]
    signatures: tuple[str, str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare_scores(a: Scores, b: Scores) -> Comparison:
    """Both must be scores of the same gold dialogues."""
    difference = b.joint_goal_accuracy - a.joint_goal_accuracy
    samples = bootstrap.resampled(b.counts)[:, 0] - bootstrap.resampled(a.counts)[:, 0]
    # Centred on zero, the samples show how far chance alone would move the difference.
    as_far = int((abs(samples - difference) >= abs(difference) - 1e-12).sum())
    p_value = (as_far + 1) / (len(samples) + 1) if a.dialogues > 1 else 1.0
    slots = [
        {"slot": slot, "a": _accuracy(a, slot), "b": _accuracy(b, slot)}
        for slot in a.by_slot | b.by_slot
    ]
    dialogues: list[dict[str, Any]] = [
        {
            "id": number if dialogue.id is None else dialogue.id,
            "turns": len(ours),
            "a": _right_turns(ours),
            "b": _right_turns(theirs),
        }
        for number, ((dialogue, ours), (_, theirs)) in enumerate(
            zip(a.judged, b.judged, strict=True), 1
        )
    ]
    return Comparison(
        a.joint_goal_accuracy,
        b.joint_goal_accuracy,
        difference,
        bootstrap.interval(samples) if a.dialogues > 1 else (-1.0, 1.0),
        p_value,
        p_value < 0.05,
        _differing(slots),
        _differing(dialogues),
        (a.signature, b.signature),
    )


def _right_turns(turns: list[Verdict]) -> float:
    """A turn with part credit counts in part. Without any, this is a whole number."""
    total = round(sum(fmean(turn.joint or [1]) for turn in turns), 2)
    return int(total) if total == int(total) else total


def _accuracy(scores: Scores, slot: str) -> float:
    return float(scores.by_slot.get(slot, {"accuracy": 1.0})["accuracy"])


def _differing(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted((r for r in rows if r["a"] != r["b"]), key=lambda r: -abs(r["a"] - r["b"]))
