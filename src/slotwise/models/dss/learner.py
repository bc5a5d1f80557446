"""Training DSS-DST on single turns, from the gold previous state (section 3.4)."""

import logging
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from slotwise.core.dialogue import Dialogue, Example
from slotwise.core.labels import Labels, as_state, as_texts, is_update, right_values
from slotwise.core.ontology import Ontology
from slotwise.models.dss.engine import DssEngine
from slotwise.models.dss.features import Input
from slotwise.models.dss.model import DssDst, Encodings, Turn
from slotwise.models.dss.network import NO_VALUE, Reading, ValueReader, preliminary_score
from slotwise.models.dss.settings import DssSettings
from slotwise.models.dss.tuning import tuned_thresholds
from slotwise.models.encoder import MASKED, Encoder
from slotwise.models.learner import Learner, Part, encoder_and_heads, similar_lengths
from slotwise.models.tokens import Tokenizer
from slotwise.values.text import DONTCARE

log = logging.getLogger(__name__)


class LabelledTurn(NamedTuple):
    turn: Turn
    size: int  # of its longest input, in tokens
    targets: dict[int, Sequence[str | None]]  # the right values of each slot that is updated


class DssLearner(Learner[DssSettings, LabelledTurn]):
    def __init__(
        self, settings: DssSettings, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__(settings, ontology, tokenizer, encoder)
        self.model = DssDst(settings, ontology, tokenizer, encoder)

    def items(self, example: Example) -> list[LabelledTurn]:
        selecting = self.model.preliminary or self.model.ultimate
        turns = []
        before: Labels = {}
        for t, state in enumerate(example.labels):
            previous = as_texts(as_state(before))
            targets = {
                j: right_values(state.get(name))
                for j, name in enumerate(self.ontology.names)
                if is_update(name, before, state) or not selecting
            }
            # The generator, which may read further back, learns only from updates.
            needed = self.model.most_turns if targets else self.model.selector_turns
            turn = Turn(example.exchanges[: t + 1][-needed:], previous)
            size = len(self.model.build(*turn).ids)  # which refuses what cannot fit
            turns.append(LabelledTurn(turn, size, targets))
            before = state
        return turns

    def batches(self, items: Sequence[LabelledTurn], random: Random) -> list[list[LabelledTurn]]:
        return similar_lengths(items, lambda item: item.size, self.settings.batch_size, random)

    def parts(self) -> list[Part]:
        model, settings = self.model, self.settings
        rates = settings.encoder_rate, settings.head_rate
        if model.shared:
            return [encoder_and_heads(model, model.shared.encoder, *rates)]
        parts = [
            encoder_and_heads(part, part.embedding.encoder, *rates)
            for part in (model.ultimate, model.generator)
            if part and part.embedding
        ]
        if (first := model.preliminary) and first.embedding:
            rates = settings.preliminary_encoder_rate, settings.preliminary_head_rate
            share = settings.preliminary_share
            parts.append(encoder_and_heads(first, first.embedding.encoder, *rates, share))
        return parts

    def forward(self, batch: list[LabelledTurn], random: Random, progress: float) -> Tensor:
        model, settings, slots = self.model, self.settings, range(len(self.ontology.names))
        encodings = model.encodings([item.turn for item in batch])
        updated = torch.tensor([[j in t.targets for j in slots] for t in batch], device=self.device)
        # A batch may give no part any work, and must still have a gradient.
        total = 0 * model.generator.start.bias.sum()
        judged = torch.ones_like(updated)
        if model.preliminary:
            learns = settings.shared_encoder or progress < settings.preliminary_share
            with torch.set_grad_enabled(learns):
                logits = model.preliminary(encodings(model.preliminary, [*range(len(batch))]))
            # Eq. 25. As a mean over the slots, it would count for nothing in a shared encoder.
            loss = F.cross_entropy(logits.flatten(0, 1), updated.flatten().long())
            total = total + loss * (len(slots) if settings.shared_encoder else 1)
            judged = updated | (preliminary_score(logits) > settings.preliminary_threshold)
        if model.ultimate:
            chosen = [row.nonzero()[:, 0].tolist() for row in judged]
            total = total + self._reader_loss(model.ultimate, batch, encodings, chosen)
        chosen = [[*item.targets] for item in batch]
        return total + self._reader_loss(model.generator, batch, encodings, chosen)

    def _reader_loss(
        self,
        reader: ValueReader,
        batch: list[LabelledTurn],
        encodings: Encodings,
        chosen: list[list[int]],
    ) -> Tensor | float:
        """Eq. 26-27, averaged over each turn's slots, then over the turns that have any."""
        busy = [n for n, own in enumerate(chosen) if own]
        if not busy:
            return 0.0
        encoded = encodings(reader, busy)
        readings = reader(encoded, [chosen[n] for n in busy])
        losses = [
            self._slot_loss(j, reading, made, batch[n].targets.get(j)) / len(chosen[n])
            for n, made, own in zip(busy, encoded.inputs, readings, strict=True)
            for j, reading in zip(chosen[n], own, strict=True)
        ]
        return torch.stack(losses).sum() / len(busy)

    def _slot_loss(
        self, j: int, reading: Reading, made: Input, values: Sequence[str | None] | None
    ) -> Tensor:
        """`values` is None for a slot that inherits."""
        slot_type = self.ontology.types[self.ontology.names[j]]
        candidates = self.model.candidates[j]
        classes = [1 + candidates.index(v) for v in values or () if v in candidates]
        loss = reading.classes.new_zeros(())
        if classes or values is None:
            loss = loss - reading.classes[classes or [NO_VALUE]].logsumexp(0)
        if not self.settings.extraction:
            return loss
        spellable = [value for value in values or () if value is not None and value != DONTCARE]
        spans = [reading.spans[at] for value in spellable for at in made.spans(value, slot_type)]
        if possible := [chance for chance in spans if chance > MASKED / 2]:
            return loss - torch.stack(possible).logsumexp(0)
        # An open slot would accept any span, so it must learn to give the null one.
        return loss if spellable and slot_type.choices else loss - reading.spans[0, 0]

    def engine(self) -> DssEngine:
        return DssEngine(self.model, self.settings, self.tokenizer)

    def tune(self, dev: Sequence[Dialogue]) -> None:
        if self.settings.tune_thresholds:
            whole = [self.ontology.example(each) for each in dev if not any(each.gaps())]
            thresholds = tuned_thresholds(self.engine(), whole)
            self.settings = self.settings.model_copy(update=thresholds._asdict())
            log.info("Chosen on dev: preliminary_threshold %g, beta %g, delta %g.", *thresholds)

    def inherit(self, weights: dict[str, Tensor], source: Ontology) -> None:
        """The classifiers belong to their values, so on other values they start afresh."""
        if [source.candidates(name) for name in source.names] != self.model.candidates:
            fresh = {k: v for k, v in self.state_dict().items() if ".classifiers." in k}
            weights = {k: v for k, v in weights.items() if ".classifiers." not in k} | fresh
        self.load_state_dict(weights)


LEARNER = DssLearner
