"""Figures from counts that add up over dialogues, and their spread when dialogues are resampled."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from slotwise.scoring.verdicts import Verdict

RESAMPLES = 1000
FIGURES = ("joint_goal_accuracy", "slot_accuracy", "slot_f1", "change_accuracy")

Floats = NDArray[np.float64]


def counts(dialogues: Sequence[Sequence[Verdict]], slots: Sequence[Collection[str]]) -> Floats:
    """[labelled dialogues, figures, 2]: each figure's numerator and denominator."""
    rows = []
    for verdicts, names in zip(dialogues, slots, strict=True):
        if not verdicts:
            continue
        joint = [score for verdict in verdicts for score in verdict.joint]
        right_slots, found, known_slots, set_slots = 0.0, 0.0, 0, 0
        for verdict in verdicts:
            known = max(1, len(names))
            if verdict.gap:
                known = sum(name not in verdict.gap for name in names)
            earned = sum(verdict.credits.values())
            right_slots += max(0, known - len(verdict.credits) + earned) * verdict.predicted
            found += earned
            known_slots += known
            set_slots += len(verdict.scored(verdict.labels)) + len(verdict.scored(verdict.state))
        changes = [each.changes_credit for each in verdicts if each.changes_credit is not None]
        rows.append(
            [
                (sum(joint), len(joint)),
                (right_slots, known_slots),
                (2 * found, set_slots),
                (sum(changes), len(changes)),
            ]
        )
    return np.array(rows, np.float64)


def figures(totals: Floats) -> Floats:
    """From [..., 2] totals. Where there was nothing to get right, the figure is 1."""
    part, whole = totals[..., 0], totals[..., 1]
    return np.divide(part, whole, out=np.ones_like(part), where=whole > 0)


def resampled(table: Floats) -> Floats:
    """The figures of each resample. Tables of the same length are resampled alike."""
    random, size = np.random.default_rng(0), len(table)
    flat = table.reshape(size, -1)
    totals = [
        np.bincount(random.integers(size, size=size), minlength=size) @ flat
        for _ in range(RESAMPLES)
    ]
    return figures(np.array(totals).reshape(RESAMPLES, *table.shape[1:]))


def intervals(table: Floats) -> list[tuple[float, float]]:
    """Each figure's 95% interval. One dialogue tells nothing of the spread, so it gets 0 to 1."""
    if len(table) == 1:
        return [(0.0, 1.0)] * len(FIGURES)
    return [interval(samples) for samples in resampled(table).T]


def interval(samples: Floats) -> tuple[float, float]:
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)
