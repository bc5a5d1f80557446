"""Training LUNA on each turn's history, with the joint loss of section 3.4."""

import logging
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, Self

import torch
from torch import Tensor

from slotwise.core.dialogue import Example
from slotwise.core.labels import Labels, right_values
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.models.encoder import MASKED, Encoder, pretrained_encoder
from slotwise.models.learner import Learner, Part, chunks, encoder_and_heads, similar_lengths
from slotwise.models.luna.engine import LunaEngine
from slotwise.models.luna.features import (
    BLANK,
    TurnTokens,
    alignment_labels,
    segment_of,
    slot_order,
)
from slotwise.models.luna.model import Luna, Read
from slotwise.models.luna.network import Aligned, list_mle
from slotwise.models.luna.settings import LunaSettings
from slotwise.models.tokens import Tokenizer

log = logging.getLogger(__name__)


class Asked(NamedTuple):
    """A turn to learn."""

    number: int
    labels: Labels
    aligned: dict[str, int]
    aligned_before: dict[str, int]


class LabelledHistory(NamedTuple):
    turns: list[TurnTokens]
    asked: list[Asked]  # its last turn, or for a causal encoder its last several


class LunaLearner(Learner[LunaSettings, LabelledHistory]):
    def __init__(
        self, settings: LunaSettings, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__(settings, ontology, tokenizer, encoder)
        self.model = Luna(settings, ontology, tokenizer, encoder)

    @classmethod
    def from_encoder(cls, settings: LunaSettings, ontology: Ontology) -> Self:
        learner = super().from_encoder(settings, ontology)
        learner.model.encode_ontology(learner.model.utterance_encoder.encoder)
        return learner

    def inherit(self, weights: dict[str, Tensor], source: Ontology) -> None:
        """Other slots or values need the frozen encoder again, for their vectors."""
        candidates = [source.candidates(name) for name in source.names]
        if (source.names, candidates) != (self.ontology.names, self.model.candidates):
            self.model.encode_ontology(pretrained_encoder(self.settings)[0])
            weights |= {k: v for k, v in self.state_dict().items() if k.endswith("_vectors")}
        self.load_state_dict(weights)

    def study(self, examples: Sequence[Example]) -> None:
        """LUNA can give only the values that it stores, so say what it will never give."""
        for name, slot_type in self.ontology.types.items():
            if slot_type.personal and not slot_type.choices:
                raise SlotwiseError(
                    f"{name} has the type {slot_type.name}. LUNA can only choose among values "
                    "that it stores, and a model stores nobody's details. Leave out --arch, or "
                    "leave out this slot."
                )
        unknown: set[str] = set()
        for example in examples:
            for state in example.labels:
                unknown.update(n for n, v in state.items() if not self.ontology.knows(n, v.value))
        if unknown:
            log.warning(
                "LUNA gives only values that it stores. It will never give some values of %s, "
                "which identify someone or are in under %d conversations (min_value_count).",
                ", ".join(sorted(unknown)),
                self.settings.min_value_count,
            )

    def items(self, example: Example) -> list[LabelledHistory]:
        turns = [self.model.build.tokenise(exchange) for exchange in example.exchanges]
        aligned = [{}, *alignment_labels(example.labels)]
        asked = [Asked(t, s, aligned[t + 1], aligned[t]) for t, s in enumerate(example.labels)]
        return [
            LabelledHistory(turns[: run.stop], asked[run.start : run.stop])
            for run in self.model.build.stretches(turns)
        ]

    def batches(
        self, items: Sequence[LabelledHistory], random: Random
    ) -> list[list[LabelledHistory]]:
        def length(item: LabelledHistory) -> int:
            return sum(len(side) for turn in item.turns for side in turn)

        if not self.settings.causal:
            return similar_lengths(items, length, self.settings.batch_size, random)
        turns = sum(len(item.asked) for item in items)
        size = max(1, round(self.settings.batch_size * len(items) / turns))
        return chunks(random.sample(items, len(items)), size)

    def parts(self) -> list[Part]:
        encoder, settings = self.model.utterance_encoder.encoder, self.settings
        return [encoder_and_heads(self, encoder, settings.encoder_rate, settings.head_rate)]

    def forward(self, batch: list[LabelledHistory], random: Random, progress: float) -> Tensor:
        if self.settings.causal:  # each has its own number of turns to learn
            return (
                torch.stack([self._loss([item]) for item in batch]).sum() / self.settings.batch_size
            )
        return self._loss(batch) / len(batch)

    def _loss(self, batch: list[LabelledHistory]) -> Tensor:
        """Summed over the turns that are asked, of which every history has as many."""
        model, names, device = self.model, self.ontology.names, self.device
        histories = [model.build(item.turns) for item in batch]
        dropped = [len(item.turns) - h.turns for item, h in zip(batch, histories, strict=True)]
        by_turn = list(zip(*(item.asked for item in batch), strict=True))
        loss, chosen, learnable, picked = torch.zeros((), device=device), [], [], None
        for read, asked in zip(model.read(histories, len(by_turn)), by_turn, strict=True):
            gold = self._segments([each.aligned for each in asked], asked, dropped)
            if picked is None:
                previous = self._segments([each.aligned_before for each in asked], asked, dropped)
            else:
                previous = picked + (picked != BLANK)
            aligned = model.align(read, previous)
            if aligned:
                loss = loss + self._alignment_loss(read, aligned, gold, asked)
                is_own = torch.rand(gold.shape, device=device) < self.settings.own_alignments
                picked = torch.where(is_own, aligned.alignment.argmax(-1), gold)
            chosen.append(model.chosen(read, aligned, picked))
            is_set = torch.tensor([[n in a.labels for n in names] for a in asked], device=device)
            learnable.append(~(is_set & (gold == BLANK)))  # its turn may have been dropped

        accepted = self._accepted([each for asked in by_turn for each in asked])
        values = model.values_of(torch.cat(chosen)).masked_fill(~accepted, MASKED).logsumexp(-1)
        return loss - (values * (accepted.any(-1) & torch.cat(learnable))).sum()  # Eq. 20

    def _segments(
        self, alignments: list[dict[str, int]], asked: Sequence[Asked], dropped: list[int]
    ) -> Tensor:
        """[B, J]: the segment of each slot's aligned turn."""
        rows = [
            [segment_of(own.get(n), now.number, now.number + 1 - gone) for n in self.ontology.names]
            for own, now, gone in zip(alignments, asked, dropped, strict=True)
        ]
        return torch.tensor(rows, device=self.device)

    def _alignment_loss(
        self, read: Read, aligned: Aligned, gold: Tensor, asked: Sequence[Asked]
    ) -> Tensor:
        # A turn with no tokens is no segment, so nothing can be aligned with it.
        chances = aligned.alignment.gather(2, gold[..., None])
        loss = -(chances * (chances > MASKED / 2)).sum()  # Eq. 13
        if self.model.alignment and self.settings.ranking_task:
            order = gold.new_tensor([slot_order(self.ontology.names, a.aligned) for a in asked])
            loss = loss + list_mle(self.model.alignment.ranks(read.slots), order).sum()
        return loss

    def _accepted(self, batch: list[Asked]) -> Tensor:
        """[B, J, V]: the candidates that the labels accept."""
        accepted = torch.zeros(len(batch), *self.model.value_index.shape, dtype=torch.bool)
        places = [
            (b, j, own.index(value))
            for b, item in enumerate(batch)
            for j, (name, own) in enumerate(
                zip(self.ontology.names, self.model.candidates, strict=True)
            )
            for value in right_values(item.labels.get(name))
            if value in own
        ]
        accepted[torch.tensor(places, dtype=torch.long).view(-1, 3).unbind(1)] = True
        return accepted.to(self.device)

    def engine(self) -> LunaEngine:
        return LunaEngine(self.model, self.tokenizer)


LEARNER = LunaLearner
