"""Which slots the two selectors' scores select (Eq. 19), and the thresholds that do best."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

# Each list starts with the paper's value.
FIRST_THRESHOLDS = (0.0, -0.2, 0.2, -0.4, 0.4, -0.6, -0.8, -0.9)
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
        if first is None:
            return 1.0 if second is None else second
        if second is None:
            return first
        return self.beta * first + (1 - self.beta) * second

    def passes_first(self, preliminary: float | None) -> bool:
        """Whether the slot is in U_1."""
        return preliminary is None or preliminary > self.preliminary_threshold

    def selects(self, scores: SlotScores) -> bool:
        """Whether the slot is in U_2."""
        passes_second = scores.ultimate is None or self.total(scores) > self.delta
        return self.passes_first(scores.preliminary) and passes_second

    def loosened(self) -> "Thresholds":
        """Thresholds that select whatever these, or any that tuning tries, would."""
        return Thresholds(min(self.preliminary_threshold, *FIRST_THRESHOLDS), self.beta, -math.inf)


class Trial(NamedTuple):
    """The slots of one turn whose selection decides whether the turn is right."""

    needed: list[SlotScores]
    harmful: list[SlotScores]


def best_thresholds(trials: Sequence[Trial], given: Thresholds) -> Thresholds:
    """Those that get the most turns right. The `given` ones stay unless others do better."""

    def right_turns(thresholds: Thresholds) -> int:
        selects = thresholds.selects
        return sum(all(map(selects, t.needed)) and not any(map(selects, t.harmful)) for t in trials)

    others = map(Thresholds._make, product(FIRST_THRESHOLDS, BETAS, DELTAS))
    return max([given, *others], key=right_turns)
