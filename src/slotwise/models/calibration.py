"""Turning a model's own confidence into the chance that a value is right (Platt scaling)."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from slotwise.core.beliefs import Alternative, Item, SlotBelief

_EDGE = 1e-4
_PRIOR = 2.0  # pulls the fit towards no change, so that a small dev set cannot distort it


def _logit(chance: float) -> float:
    chance = min(max(chance, _EDGE), 1 - _EDGE)
    return math.log(chance / (1 - chance))


class Calibration(BaseModel):
    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, belief: SlotBelief) -> SlotBelief:
        """Rescale the confidence. The alternatives shrink if needed to fit beside it."""
        if belief.items:
            return belief.by_item(self._item)
        confidence = self._chance(belief.confidence)
        share = min(1.0, (1 - confidence) / max(1 - belief.confidence, _EDGE))
        others = tuple(
            Alternative(value, min(chance * share, confidence))
            for value, chance in belief.alternatives
            if chance * share >= 0.005
        )
        return replace(belief, confidence=confidence, alternatives=others)

    def _item(self, item: Item) -> Item:
        return replace(item, confidence=self._chance(item.confidence))

    def _chance(self, confidence: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _logit(confidence) - self.offset))


def fit_calibration(outcomes: Sequence[tuple[float, float]]) -> Calibration:
    """Logistic regression of rightness on the confidence's logit, by majorised Newton steps."""
    inputs = np.array([[_logit(confidence), 1.0] for confidence, _ in outcomes]).reshape(-1, 2)
    right = np.array([is_right for _, is_right in outcomes], float)
    identity = np.array([1.0, 0.0])
    step = np.linalg.inv(inputs.T @ inputs / 4 + _PRIOR * np.eye(2))
    weights = identity
    for _ in range(500):
        errors = 1 / (1 + np.exp(-inputs @ weights)) - right
        weights = weights - step @ (inputs.T @ errors + _PRIOR * (weights - identity))
    return Calibration(slope=max(float(weights[0]), 0.0), offset=float(weights[1]))
