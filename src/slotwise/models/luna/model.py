"""LUNA's encoders, alignment module and value prediction, together."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.models.encoder import Encoder
from slotwise.models.known import KnownValues
from slotwise.models.luna.features import BLANK, History, HistoryBuilder
from slotwise.models.luna.network import (
    Aligned,
    AlignmentModule,
    MultiHead,
    UtteranceEncoder,
    ValuePrediction,
    fixed_encodings,
)
from slotwise.models.luna.settings import LunaSettings
from slotwise.models.tokens import Tokenizer
from slotwise.values.text import name_in_words

LONGEST_VALUE = 30  # tokens


class Read(NamedTuple):
    """Histories at one turn, before they are aligned."""

    slots: Tensor  # Eq. 7, or Eq. 5 if there is no alignment module: [B, J, d]
    turns: Tensor | None = None  # Eq. 8: [B, J, S, d]
    present: Tensor | None = None  # whether each segment has tokens: [B, S]


class Luna(nn.Module):
    slot_vectors: Tensor
    value_vectors: Tensor
    value_index: Tensor

    def __init__(
        self, settings: LunaSettings, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__()
        width = encoder.width
        if width % settings.heads:
            raise SlotwiseError(f"heads must divide the encoder's width, which is {width}.")
        self.settings, self.ontology, self.tokenizer = settings, ontology, tokenizer
        limit = min(settings.max_tokens, encoder.max_tokens)
        self.build = HistoryBuilder(tokenizer, limit, settings.max_turns, settings.causal)
        known = KnownValues([ontology.candidates(name) for name in ontology.names])
        self.candidates, self.values = known.by_slot, known.texts
        self.register_buffer("value_index", torch.from_numpy(known.index), persistent=False)
        self.register_buffer("slot_vectors", torch.zeros(len(ontology.names), width))
        self.register_buffer("value_vectors", torch.zeros(len(self.values), width))

        self.utterance_encoder = UtteranceEncoder(encoder, settings)
        self.turn_to_slot = MultiHead(width, settings)  # Eq. 5
        self.alignment = AlignmentModule(width, settings) if settings.alignment_module else None
        self.value_prediction = ValuePrediction(width)

    def encode_ontology(self, pretrained: Encoder) -> None:
        """The frozen slot and value encoders. They run once, and their vectors are saved."""
        special, names = self.tokenizer.special, self.ontology.names
        texts = [*map(name_in_words, names), *self.values]
        ids = [[special.cls, *self.tokenizer(t).ids[:LONGEST_VALUE], special.sep] for t in texts]
        vectors = fixed_encodings(pretrained, ids)
        if self.settings.standardise:
            vectors = nn.functional.layer_norm(vectors - vectors.mean(0), vectors.shape[1:])
        self.slot_vectors.copy_(vectors[: len(names)])
        self.value_vectors.copy_(vectors[len(names) :])

    def forward(
        self, histories: Sequence[History], previous: Tensor
    ) -> tuple[Tensor, Aligned | None]:
        """Each slot's values, and its alignment. `previous` is segments: [B, J]."""
        [read] = self.read(histories)
        aligned = self.align(read, previous)
        return self.values_of(self.chosen(read, aligned)), aligned

    def read(self, histories: Sequence[History], last: int = 1) -> list[Read]:
        """The histories as they stood at each of their `last` turns, oldest first.

        Only a causal encoder can give more than the latest.
        """
        tokens, real, segments = self.utterance_encoder(histories)
        fixed = self.slot_vectors.expand(len(histories), -1, -1)
        count, backs = fixed.shape[1], range(last - 1, -1, -1)  # each is so many turns ago
        so_far = torch.stack([real & ((segments <= BLANK) | (segments > b)) for b in backs], 1)
        slots = self.turn_to_slot(
            fixed.repeat(1, last, 1), tokens, so_far.repeat_interleave(count, 1)
        ).unflatten(1, (last, count))
        if not self.alignment:
            return [Read(each) for each in slots.unbind(1)]

        slots = self.alignment.slot_sa(slots.flatten(0, 1)).view_as(slots)
        numbers = torch.arange(1 + max(each.turns for each in histories), device=segments.device)
        inside = segments[:, None] == numbers[:, None]
        turns, present = self.alignment.single(fixed, tokens, inside), inside.any(-1)
        reads = []
        for back, own in zip(backs, slots.unbind(1), strict=True):
            in_sight = [BLANK, *range(back + 1, len(numbers))]
            reads.append(Read(own, turns[:, :, in_sight], present[:, in_sight]))
        return reads

    def align(self, read: Read, previous: Tensor) -> Aligned | None:
        """Eq. 9-12, or None if there is no alignment module."""
        if not self.alignment:
            return None
        aligned: Aligned = self.alignment(read.turns, read.present, read.slots, previous)
        return aligned

    def chosen(self, read: Read, aligned: Aligned | None, picked: Tensor | None = None) -> Tensor:
        """Eq. 17: what each slot reads its value from. `picked` overrules the likeliest turn."""
        if not aligned:
            return read.slots
        weights = aligned.alignment.exp()
        if self.settings.alignment == "hard":
            picked = weights.argmax(-1) if picked is None else picked
            weights = nn.functional.one_hot(picked, weights.shape[-1])
        return (aligned.turns * weights[..., None]).sum(2)

    def values_of(self, chosen: Tensor) -> Tensor:
        """Eq. 18-19."""
        values: Tensor = self.value_prediction(chosen, self.value_vectors, self.value_index)
        return values
