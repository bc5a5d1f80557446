"""Wrong states to train from, so that a tracker's mistake heals when the value is said again.

Training otherwise shows only right states, while an assistant's read-back often holds the very
value that the tracker missed.
"""

from random import Random
from typing import NamedTuple

from slotwise.models.guided.features import Held, Holdings
from slotwise.models.guided.outline import Outline
from slotwise.models.windows import Window
from slotwise.values.text import DONTCARE

MISSED = 0.6  # of the mistakes; the others are wrong values


class Mistakes(NamedTuple):
    share: float  # of the held values that a window says again
    random: Random

    def shown(self, outline: Outline, right: Holdings, j: int, window: Window) -> list[Held]:
        """What slot j is shown to hold: its value, nothing, another choice or a sibling's value."""
        slot, held = outline.slots[j], right[j][0]
        if slot.answers or held.value == DONTCARE or self.random.random() >= self.share:
            return [held]
        if not any(
            each.of(held.words) or each.of(held.value, slot.type) for each in window.mentions
        ):
            return [held]
        wrong = [Held(value, value, is_new=False) for value in slot.choices]
        for other, holding in zip(outline.slots, right, strict=True):
            if slot.quotes and other.kind == slot.kind:
                wrong += holding
        wrong = [each for each in wrong if each.value not in (held.value, DONTCARE)]
        if not wrong or self.random.random() < MISSED:
            return []
        return [self.random.choice(wrong)]
