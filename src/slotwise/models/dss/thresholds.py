"""Which slots the two selectors' scores select (Eq. 19), and the thresholds that do best."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

FIRST_THRESHOLDS = (0.0, -0.2, 0.2, -0.4, 0.4, -0.6, -0.8, -0.9)  # each with the paper's first
BETAS = (0.55, 0.4, 0.7, 0.25, 0.85)
DELTAS = (0.0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.4, 0.4)


class SlotScores(NamedTuple):
    """Pre_score and Ult_score. A selector that the model lacks gives None."""

    preliminary: float | None
    ultimate: float | None


class Thresholds(NamedTuple):
    """Named as the settings are."""

    preliminary_threshold: float
    beta: float
    delta: float

    def total(self, scores: SlotScores) -> float:
        """Total_score, from -1 to 1."""
        first, second = scores
        if first is None or second is None:
            return next((score for score in scores if score is not None), 1.0)
        return self.beta * first + (1 - self.beta) * second

    def passes_first(self, preliminary: float | None) -> bool:
        """Whether the slot is in U_1."""
        return preliminary is None or preliminary > self.preliminary_threshold

    def selects(self, scores: SlotScores) -> bool:
        """Whether the slot is in U_2."""
        passes_second = scores.ultimate is None or self.total(scores) > self.delta
        return self.passes_first(scores.preliminary) and passes_second


LOOSEST = Thresholds(min(FIRST_THRESHOLDS), 0.5, -1.0)


class Trial(NamedTuple):
    """The slots of one turn whose selection decides whether the turn is right."""

    needed: list[SlotScores]
    harmful: list[SlotScores]


def best_thresholds(trials: Sequence[Trial]) -> Thresholds:
    """Those that get the most turns right. A tie goes to the ones nearest the paper's."""

    def right_turns(thresholds: Thresholds) -> int:
        selects = thresholds.selects
        return sum(all(map(selects, t.needed)) and not any(map(selects, t.harmful)) for t in trials)

    return max(map(Thresholds._make, product(FIRST_THRESHOLDS, BETAS, DELTAS)), key=right_turns)
