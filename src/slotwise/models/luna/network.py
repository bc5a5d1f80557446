"""The modules of LUNA, with the paper's equation numbers.

Shapes: B histories, L tokens, J slots, S segments ([BLANK], then the turns), V values, d width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotwise.models.attention import attend, split_heads
from slotwise.models.encoder import MASKED, Encoder, padded
from slotwise.models.luna.features import BLANK, FRAME, History
from slotwise.models.luna.settings import LunaSettings


class MultiHead(nn.Module):
    """Multi-head attention, with a residual connection and layer norm."""

    def __init__(self, width: int, settings: LunaSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.query = nn.Linear(width, width)
        self.keys = nn.Linear(width, 2 * width)
        self.output = nn.Sequential(nn.Linear(width, width), nn.Dropout(settings.dropout))
        self.norm = nn.LayerNorm(width)

    def forward(self, queries: Tensor, context: Tensor, visible: Tensor | None = None) -> Tensor:
        key, value = split_heads(self.keys(context), 2 * self.heads).chunk(2, 1)
        bias = None if visible is None else torch.where(visible, 0.0, MASKED)[:, None]
        attended = attend(split_heads(self.query(queries), self.heads), key, value, bias)
        return self.norm(queries + self.output(attended))


class UtteranceEncoder(nn.Module):
    """Eq. 2. The turn embeddings also tell [BLANK] from the [SEP] whose token it borrows."""

    def __init__(self, encoder: Encoder, settings: LunaSettings) -> None:
        super().__init__()
        self.encoder, self.causal = encoder, settings.causal
        self.turn_embedding = nn.Embedding(settings.max_turns + 2, encoder.embedding_width)
        nn.init.normal_(self.turn_embedding.weight, std=0.01)

    def forward(self, histories: Sequence[History]) -> tuple[Tensor, Tensor, Tensor]:
        """H_t, which of its tokens are real, and each token's segment."""
        device = self.turn_embedding.weight.device
        ids = padded([history.ids for history in histories], device, fill=-1)
        speakers = padded([history.speakers for history in histories], device)
        segments = padded([history.segments for history in histories], device, fill=FRAME)
        real = ids >= 0
        numbers, visible = segments, real[:, None]
        if self.causal:  # turns are counted from the first, since the latest is not known yet
            counts = segments.new_tensor([history.turns for history in histories])
            numbers = torch.where(segments > BLANK, counts[:, None] + 1 - segments, segments)
            visible = visible & (numbers[:, None] <= numbers.clamp(min=BLANK)[..., None])
        turns = self.turn_embedding(numbers - FRAME)
        return self.encoder(ids.clamp(min=0), speakers, visible, added=turns), real, segments


@torch.no_grad()
def fixed_encodings(encoder: Encoder, texts: Sequence[Sequence[int]]) -> Tensor:
    """Eq. 3-4: the [CLS] vector of each text, from an encoder that has not been fine-tuned."""
    encoder.eval()
    vectors = []
    for at in range(0, len(texts), 128):
        ids = padded(texts[at : at + 128], encoder.words.weight.device, fill=-1)
        vectors.append(encoder(ids.clamp(min=0), torch.zeros_like(ids), (ids >= 0)[:, None])[:, 0])
    return torch.cat(vectors)


class SlotSelfAttention(nn.Module):
    """Eq. 6-7: one layer of Slot SA."""

    def __init__(self, width: int, settings: LunaSettings) -> None:
        super().__init__()
        self.attention = MultiHead(width, settings)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.Dropout(settings.dropout),
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, slots: Tensor) -> Tensor:
        slots = self.attention(slots, slots)
        return self.norm(slots + self.feed_forward(slots))


class SingleSlotToTurn(nn.Module):
    """Eq. 8: what each segment says about each slot: [B, J, S, d]."""

    def __init__(self, width: int, settings: LunaSettings) -> None:
        super().__init__()
        self.attention = MultiHead(width, settings)

    def forward(self, slots: Tensor, tokens: Tensor, inside: Tensor) -> Tensor:
        count, segments = slots.shape[1], inside.shape[1]  # inside: [B, S, L]
        queries = slots.repeat_interleave(segments, 1)
        turns: Tensor = self.attention(queries, tokens, inside.repeat(1, count, 1))
        return turns.unflatten(1, (count, segments))


class OverallSlotToTurn(nn.Module):
    """Eq. 9-11: each segment takes in the last alignment, all slots, and the other segments."""

    def __init__(self, width: int, settings: LunaSettings) -> None:
        super().__init__()
        self.alignment_embedding = nn.Embedding(2, width)
        nn.init.normal_(self.alignment_embedding.weight, std=0.02)
        self.slot_attention = MultiHead(width, settings)
        self.turn_attention = nn.ModuleList(
            MultiHead(width, settings) for _ in range(settings.turn_layers)
        )

    def forward(self, turns: Tensor, slots: Tensor, previous: Tensor, present: Tensor) -> Tensor:
        shape = turns.shape
        turns = turns + self.alignment_embedding(nn.functional.one_hot(previous, shape[2]))  # Eq. 9
        turns = self.slot_attention(turns.flatten(1, 2), slots).view(-1, *shape[2:])  # Eq. 10
        visible = present.repeat_interleave(shape[1], 0)[:, None]
        for layer in self.turn_attention:
            turns = layer(turns, turns, visible)  # Eq. 11
        return turns.view(shape)


class Aligned(NamedTuple):
    turns: Tensor  # D: [B, J, S, d]
    alignment: Tensor  # Eq. 12, as logs: [B, J, S]


class AlignmentModule(nn.Module):
    """Section 3.2, after the attention of Eq. 5."""

    def __init__(self, width: int, settings: LunaSettings) -> None:
        super().__init__()
        self.slot_sa = nn.Sequential(
            *(SlotSelfAttention(width, settings) for _ in range(settings.slot_layers))
        )
        self.single = SingleSlotToTurn(width, settings)
        self.overall = OverallSlotToTurn(width, settings) if settings.overall_slot_to_turn else None
        self.align = nn.Linear(width, 1)
        self.rank = nn.Linear(width, 1)
        self.recency = None
        if settings.causal:  # a causal encoder cannot say how long ago a turn was
            self.recency = nn.Parameter(0.2 * torch.randn(settings.max_turns + 1, width))

    def forward(self, turns: Tensor, present: Tensor, slots: Tensor, previous: Tensor) -> Aligned:
        """Eq. 9-12, from the outputs of Eq. 8 and 7. `present` says which segments have tokens."""
        if self.recency is not None:
            turns = turns + self.recency[: turns.shape[2]]
        if self.overall:
            turns = self.overall(turns, slots, previous, present)
        logits = self.align(turns)[..., 0].float().masked_fill(~present[:, None], MASKED)
        return Aligned(turns, logits.log_softmax(-1))

    def ranks(self, slots: Tensor) -> Tensor:
        """Eq. 14: [B, J]."""
        return self.rank(slots)[..., 0].float().sigmoid()


class ValuePrediction(nn.Module):
    """Eq. 18-19: the log probability of each slot's candidates, by L2 distance: [B, J, V]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))

    def forward(self, chosen: Tensor, values: Tensor, index: Tensor) -> Tensor:
        """`index` is [J, V]: each candidate's row of `values`, or -1."""
        with torch.autocast(chosen.device.type, enabled=False):
            distances = torch.cdist(self.output(chosen.float()), values[None])
        own = distances.gather(2, index.clamp(min=0).expand(len(chosen), -1, -1))
        return torch.where(index < 0, MASKED, -own).log_softmax(-1)


def list_mle(scores: Tensor, order: Tensor) -> Tensor:
    """Eq. 15-16: minus the log likelihood of the order, for each row of [B, J] scores."""
    ranked = scores.gather(1, order)
    return (ranked.flip(1).logcumsumexp(1).flip(1) - ranked).sum(1)
