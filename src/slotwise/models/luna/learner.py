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

    labels: Labels
    gold: list[int]  # the segment that each slot aligns with
    previous: list[int]  # the one that it aligned with a turn before, as numbered now
    order: list[int]  # the slots, as Algorithm 1 ranks them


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
        build, names = self.model.build, self.ontology.names
        turns = [build.tokenise(exchange) for exchange in example.exchanges]
        aligned = [{}, *alignment_labels(example.labels)]

        def asked(t: int, dropped: int) -> Asked:
            before, after, in_sight = aligned[t], aligned[t + 1], t + 1 - dropped
            gold = [segment_of(after.get(name), t, in_sight) for name in names]
            previous = [segment_of(before.get(name), t, in_sight) for name in names]
            return Asked(example.labels[t], gold, previous, slot_order(names, after))

        items = []
        for run in build.stretches(turns):
            so_far = turns[: run.stop]
            dropped = len(so_far) - build.fitting(so_far)
            items.append(LabelledHistory(so_far, [asked(t, dropped) for t in run]))
        return items

    def batches(
        self, items: Sequence[LabelledHistory], random: Random
    ) -> list[list[LabelledHistory]]:
        def length(item: LabelledHistory) -> int:
            return sum(len(side) for turn in item.turns for side in turn)

        if not self.settings.causal:
            return similar_lengths(items, length, self.settings.batch_size, random)
        turns = sum(len(item.asked) for item in items)  # `batch_size` counts these, on average
        size = max(1, round(self.settings.batch_size * len(items) / turns))
        return chunks(random.sample(items, len(items)), size)

    def parts(self) -> list[Part]:
        encoder, settings = self.model.utterance_encoder.encoder, self.settings
        return [encoder_and_heads(self, encoder, settings.encoder_rate, settings.head_rate)]

    def forward(self, batch: list[LabelledHistory], random: Random, progress: float) -> Tensor:
        if not self.settings.causal:
            return self._loss(batch) / len(batch)
        losses = [self._loss([item]) for item in batch]  # each has its own number of turns to learn
        return torch.stack(losses).sum() / self.settings.batch_size

    def _loss(self, batch: list[LabelledHistory]) -> Tensor:
        """Summed over the turns that are asked, of which every history has as many."""
        model = self.model
        by_turn = list(zip(*(item.asked for item in batch), strict=True))
        reads = model.read([model.build(item.turns) for item in batch], len(by_turn))
        previous = torch.tensor([each.previous for each in by_turn[0]], device=self.device)
        loss, chosen = torch.zeros((), device=self.device), []
        for read, asked in zip(reads, by_turn, strict=True):
            picked = gold = previous.new_tensor([each.gold for each in asked])
            if aligned := model.align(read, previous):
                loss = loss + self._alignment_loss(read, aligned, gold, asked)
                is_own = torch.rand(gold.shape, device=self.device) < self.settings.own_alignments
                picked = torch.where(is_own, aligned.alignment.argmax(-1), gold)
            chosen.append(model.chosen(read, aligned, picked))
            previous = picked + (picked != BLANK)  # each turn is then one segment further back

        accepted = self._accepted([each for asked in by_turn for each in asked])
        values = model.values_of(torch.cat(chosen)).masked_fill(~accepted, MASKED).logsumexp(-1)
        return loss - (values * accepted.any(-1)).sum()  # Eq. 20

    def _alignment_loss(
        self, read: Read, aligned: Aligned, gold: Tensor, asked: Sequence[Asked]
    ) -> Tensor:
        # A turn with no tokens is no segment, so nothing can be aligned with it.
        chances = aligned.alignment.gather(2, gold[..., None])
        loss = -(chances * (chances > MASKED / 2)).sum()  # Eq. 13
        if self.model.alignment and self.settings.ranking_task:
            order = gold.new_tensor([each.order for each in asked])
            loss = loss + list_mle(self.model.alignment.ranks(read.slots), order).sum()
        return loss

    def _accepted(self, batch: list[Asked]) -> Tensor:
        """[B, J, V]: the candidates that the labels accept, but none from a dropped turn."""
        places = []
        for b, asked in enumerate(batch):
            for j, name in enumerate(self.ontology.names):
                label, own = asked.labels.get(name), self.model.candidates[j]
                if label is None or asked.gold[j] != BLANK:
                    places += [(b, j, own.index(v)) for v in right_values(label) if v in own]
        accepted = torch.zeros(len(batch), *self.model.value_index.shape, dtype=torch.bool)
        accepted[torch.tensor(places, dtype=torch.long).view(-1, 3).unbind(1)] = True
        return accepted.to(self.device)

    def engine(self) -> LunaEngine:
        return LunaEngine(self.model, self.tokenizer)


LEARNER = LunaLearner
