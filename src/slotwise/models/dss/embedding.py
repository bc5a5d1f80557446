"""Section 3.1 of DSS-DST: the encoder over a dialogue's last turns and the previous state.

Shapes: B inputs, N dialogue tokens, J slots, d width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotwise.models.dss.features import PLAIN, Input
from slotwise.models.encoder import Encoder, padded


class Encoded(NamedTuple):
    inputs: Sequence[Input]
    dialogue: Tensor  # H_t: [B, N, d]
    slots: Tensor  # h_t^[SLOT]: [B, J, d]

    @property
    def real(self) -> Tensor:
        """[B, N]: which positions are the dialogue's."""
        places = torch.arange(self.dialogue.shape[1], device=self.dialogue.device)
        return places < places.new_tensor([each.dialogue_length for each in self.inputs])[:, None]

    def only(self, rows: list[int], turns: int) -> "Encoded":
        """Some of the inputs, without their older turns."""
        inputs = [self.inputs[row].latest(turns) for row in rows]
        longest = max(each.dialogue_length for each in inputs)
        return Encoded(inputs, self.dialogue[rows, :longest], self.slots[rows])


class Embedding(nn.Module):
    folded_names: Tensor

    def __init__(
        self, encoder: Encoder, unk: int, word_dropout: float, folded_names: list[list[int]]
    ) -> None:
        super().__init__()
        self.encoder, self.unk, self.word_dropout = encoder, unk, word_dropout
        self.markers = nn.Embedding(4, encoder.embedding_width, padding_idx=PLAIN)
        # Sentence encoders give short vectors, between which Eq. 2 could only be flat.
        self.norm = nn.LayerNorm(encoder.width)
        names = padded(folded_names, self.norm.weight.device, fill=-1)
        self.register_buffer("folded_names", names, persistent=False)
        with torch.no_grad():
            self.markers.weight *= 0.02

    def forward(self, inputs: Sequence[Input], seen_turns: int | None = None) -> Encoded:
        """With `seen_turns`, older turns change nothing in the vectors of these and the state."""
        device = self.markers.weight.device
        ids = padded([each.ids for each in inputs], device, fill=-1)
        markers = padded([each.markers for each in inputs], device)
        lengths = torch.tensor([each.dialogue_length for each in inputs], device=device)
        places = torch.arange(ids.shape[1], device=device)
        in_dialogue = places < lengths[:, None]
        visible, positions = (ids >= 0)[:, None], None
        if seen_turns:
            ends = lengths.new_tensor([each.latest(seen_turns).dialogue_length for each in inputs])
            older = in_dialogue & (places >= ends[:, None])
            visible = visible & (older[..., None] | ~older[:, None])
            positions = _counted_last(older, ids >= 0)
        ids = ids.clamp(min=0)
        if self.training:
            words = in_dialogue & (markers == PLAIN) & (places > 0)
            ids = ids.masked_fill(
                words & (torch.rand_like(ids.float()) < self.word_dropout), self.unk
            )

        rows = torch.arange(len(inputs), device=device)[:, None]
        at_slots = padded([each.slot_positions for each in inputs], device)
        added = self.markers(markers).index_put((rows, at_slots), self._names(), accumulate=True)
        output = self.norm(self.encoder(ids, in_dialogue.long(), visible, positions, added))
        return Encoded(inputs, output[:, : int(lengths.max())], output[rows, at_slots])

    def _names(self) -> Tensor:
        """What each [SLOT] gains from the words of its name that the input leaves out."""
        ids = self.folded_names
        return (self.encoder.words(ids.clamp(min=0)) * (ids >= 0)[..., None]).sum(1)


def _counted_last(older: Tensor, real: Tensor) -> Tensor:
    """Each token's position, if the older turns came after the state."""
    others = (real & ~older).cumsum(1)
    return torch.where(older, others[:, -1:] + older.cumsum(1), others) - 1
