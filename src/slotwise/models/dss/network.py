"""The modules of DSS-DST, with the paper's equation numbers.

Shapes: B inputs, N dialogue tokens, J slots, C classes, d width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotwise.models.dss.embedding import Embedding, Encoded
from slotwise.models.dss.features import Input
from slotwise.models.encoder import MASKED, padded

MAX_SPAN = 16  # tokens
NO_VALUE = 0  # the classifier's "None": this turn gives the slot nothing


class SlotAwareMatching(nn.Module):
    """Eq. 2: how each position bears on each slot, as log probabilities: [B, J, N]."""

    def forward(self, positions: Tensor, slots: Tensor, real: Tensor) -> Tensor:
        scores = (slots @ positions.transpose(1, 2)).float() * slots.shape[-1] ** -0.5
        return scores.masked_fill(~real[:, None], MASKED).log_softmax(-1)


class Stage(nn.Module):
    """One of the three parts. It has no embedding of its own if they share one."""

    def __init__(self, embedding: Embedding | None, turns: int) -> None:
        super().__init__()
        self.embedding, self.turns = embedding, turns
        self.matching = SlotAwareMatching()


class PreliminarySelector(Stage):
    """Eq. 3-5: the logits of (fail, selected) for each slot: [B, J, 2]."""

    def __init__(self, embedding: Embedding | None, turns: int, width: int) -> None:
        super().__init__(embedding, turns)
        self.fc = nn.Linear(width, 2)

    def forward(self, encoded: Encoded) -> Tensor:
        matched = self.matching(encoded.dialogue, encoded.slots, encoded.real)
        logits: Tensor = self.fc(matched.exp() @ encoded.dialogue)
        return logits.float()


def preliminary_score(logits: Tensor) -> Tensor:
    """Pre_score: the chance of selected less the chance of fail."""
    fail, selected = logits.softmax(-1).unbind(-1)
    return selected - fail


class Reading(NamedTuple):
    """One slot's possible values, as log probabilities."""

    spans: Tensor  # [N, N], by first and last position; [0, 0] is the null span
    classes: Tensor  # [C]


class ValueReader(Stage):
    """Eq. 6-17: the extractive and the classification-based method."""

    def __init__(
        self, embedding: Embedding | None, turns: int, width: int, class_counts: Sequence[int]
    ) -> None:
        super().__init__(embedding, turns)
        self.start = nn.Linear(width, width)  # Eq. 6
        self.end = nn.Linear(width, width)  # Eq. 7
        self.classifiers = nn.ModuleList(nn.Linear(width, count) for count in class_counts)

    def forward(self, encoded: Encoded, chosen: Sequence[Sequence[int]]) -> list[list[Reading]]:
        """For each input, a reading of each of its chosen slots. The others cost nothing."""
        (inputs, dialogue, slots), real = encoded, encoded.real
        picks = padded(chosen, slots.device)
        slots = slots[torch.arange(len(inputs), device=slots.device)[:, None], picks]
        starts = self.matching(self.start(dialogue), slots, real)  # Eq. 8
        ends = self.matching(self.end(dialogue), slots, real)  # Eq. 9
        pooled = self.matching(dialogue, slots, real).exp() @ dialogue  # Eq. 4
        readings = []
        for b, (each, own) in enumerate(zip(inputs, chosen, strict=True)):
            allowed = possible_spans(each, slots.device)
            size = each.dialogue_length
            spans = span_chances(starts[b, : len(own), :size], ends[b, : len(own), :size], allowed)
            # Eq. 16
            classes = [self.classifiers[j](pooled[b, n]).float() for n, j in enumerate(own)]
            readings.append(
                [Reading(s, c.log_softmax(-1)) for s, c in zip(spans, classes, strict=True)]
            )
        return readings


class UltimateSelector(ValueReader):
    """Judges a slot by how reliably this turn gives it a value."""


class SlotValueGenerator(ValueReader):
    """Eq. 20-24: gives each selected slot its value, from the last k turns."""


def possible_spans(made: Input, device: torch.device) -> Tensor:
    """[N, N]: runs of whole words inside one message, and the null span."""
    opens, closes = (torch.tensor(side, device=device) for side in made.boundaries())
    allowed = ((opens[:, None] == closes) & (closes > 0)).triu().tril(MAX_SPAN - 1)
    allowed[0, 0] = True
    return allowed


def span_chances(starts: Tensor, ends: Tensor, allowed: Tensor) -> Tensor:
    """Eq. 13-14: each span's share of all possible spans, as a log: [..., N, N]."""
    pairs = (starts[..., :, None] + ends[..., None, :]).masked_fill(~allowed, MASKED)
    return pairs.flatten(-2).log_softmax(-1).view_as(pairs)


def best_span(spans: Tensor) -> tuple[int, int, float]:
    """Eq. 10-15: the likeliest span but for the null one, and its chance less the null span's."""
    chances = spans.exp().flatten()
    at = int(chances[1:].argmax()) + 1
    return *divmod(at, len(spans)), float(chances[at] - chances[0])


def best_class(classes: Tensor) -> tuple[int, float]:
    """Eq. 17-18: the likeliest class but for "None", and its chance less that of "None"."""
    chances = classes.exp()
    at = int(chances[1:].argmax()) + 1
    return at, float(chances[at] - chances[NO_VALUE])
