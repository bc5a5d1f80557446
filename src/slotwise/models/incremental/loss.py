"""The belief update, differentiable, over the few values that one dialogue's labels use.

Shapes: T turns, J slots, M tokens, U values. Value 0 is unset.
"""

import torch
from torch import Tensor

from slotwise.models.encoder import MASKED
from slotwise.models.incremental.settings import (
    COPY,
    KEEP,
    KNOWN,
    SPAN,
)
from slotwise.models.incremental.targets import Targets

FLOOR = 1e-8


def known_chances(logits: Tensor, targets: Targets) -> Tensor:
    """From logits over each slot's known list, [T, J, V], the chance of each value: [T, J, U]."""
    place = targets.known.clamp(min=0)
    penalty = torch.zeros_like(logits[0]).scatter_add(
        1, place, MASKED * (targets.hidden & (targets.known >= 0))
    )
    chances = torch.softmax(logits + penalty, -1)
    return chances.gather(2, place.expand(len(logits), -1, -1)) * (targets.known >= 0)


def span_chances(starts: Tensor, lengths: Tensor, targets: Targets) -> Tensor:
    """From start logits [T, J, M] and length logits [M, MAX_SPAN]: [T, J, U]."""
    slot, first, length, value = targets.spans.unbind(1)
    by_length = torch.nn.functional.pad(torch.softmax(lengths, -1), (0, 1), value=1.0)
    each = torch.softmax(starts, -1)[:, slot, first] * by_length[first, length]  # [T, spans]
    _, slots, values = targets.gold.shape
    total = each.new_zeros(len(each), slots * values).index_add(1, slot * values + value, each)
    return total.unflatten(1, (slots, values))


def update(previous: Tensor, gate: Tensor, copy: Tensor, known: Tensor, span: Tensor) -> Tensor:
    """One step of the belief, [..., J, U]. Every argument is a probability."""
    return (
        gate[..., KEEP, None] * previous
        + gate[..., COPY, None] * (copy @ previous)
        + gate[..., KNOWN, None] * known
        + gate[..., SPAN, None] * span
    )


def belief_loss(
    gate: Tensor, copy: Tensor, known: Tensor, span: Tensor, targets: Targets, pointer_weight: float
) -> Tensor:
    """Minus the log belief in the labels, summed over turns and slots.

    It is the mean of two runs: on the model's own beliefs, and from the gold previous state.
    A third term teaches the span head whichever move the gate prefers, so that it can quote.
    """
    gold = targets.gold
    empty = torch.zeros_like(gold[0])
    empty[:, 0] = 1
    beliefs = [empty]
    for step in zip(gate, copy, known, span, strict=True):
        beliefs.append(update(beliefs[-1], *step))
    previous = torch.cat([empty[None], (gold / gold.sum(-1, keepdim=True))[:-1]])
    guided = update(previous, gate, copy, known, span)

    def surprise(belief: Tensor) -> Tensor:
        return -torch.log((belief * gold).sum(-1) + FLOOR) * targets.taught

    tracking = (surprise(torch.stack(beliefs[1:])) + surprise(guided)).sum() / 2
    return tracking + pointer_weight * (surprise(span) * targets.spelt).sum()
