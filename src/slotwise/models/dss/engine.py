"""One turn of DSS-DST: select the slots to update, then generate their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import torch

from slotwise.core.beliefs import SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Labels, State, as_text, is_update
from slotwise.models.belief import UNSET, Belief, Guess, answers, certain
from slotwise.models.corrections import Corrections, put_in
from slotwise.models.dss.features import Input, Passage
from slotwise.models.dss.model import DssDst, Encodings, Turn
from slotwise.models.dss.network import Reading, best_class, best_span, preliminary_score
from slotwise.models.dss.settings import DssSettings
from slotwise.models.dss.thresholds import SlotScores, Thresholds
from slotwise.models.engine import Engine
from slotwise.models.evidence import classified
from slotwise.models.quoting import Phrase, Quoter, Quoting
from slotwise.models.revision import heeding, settled
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Source
from slotwise.values.catalogue import Catalogue


@dataclass(frozen=True)
class Memory:
    beliefs: tuple[Belief, ...]
    count: int = 0
    recent: tuple[Exchange, ...] = ()
    extracted: Mapping[str, bool] = field(default_factory=dict)  # for each slot just updated
    corrections: Corrections = field(default_factory=dict)
    scores: Mapping[int, SlotScores] = field(default_factory=dict)  # of this turn's U_1


class Found(NamedTuple):
    reliability: float  # Ult_score, Eq. 15 or 18
    phrase: Phrase | None  # None if the value is classified


class DssEngine(Engine[Memory]):
    def __init__(self, model: DssDst, settings: DssSettings, tokenizer: Tokenizer) -> None:
        self.model, self.settings, self.ontology = model, settings, model.ontology
        self.thresholds = Thresholds(settings.preliminary_threshold, settings.beta, settings.delta)
        self.open_vocabulary = self.settings.extraction
        self.quoter = Quoter(self.ontology, tokenizer)

    def start(self) -> Memory:
        return Memory((UNSET,) * len(self.ontology.names))

    @torch.inference_mode()
    def step(
        self,
        memory: Memory,
        exchange: Exchange,
        lists: Mapping[str, Catalogue],
        today: date | None = None,
    ) -> Memory:
        model = self.model
        recent = (*memory.recent, exchange)[-model.most_turns :]
        state = {name: as_text(belief.value) for name, belief in self.beliefs(memory).items()}
        quoting = Quoting(self.quoter, memory.beliefs, memory.count, lists, today)
        encodings = model.encodings([Turn(recent, state)])
        scores = self._scores(encodings, quoting)
        beliefs, extracted = list(memory.beliefs), {}
        if selected := [j for j, own in scores.items() if self.thresholds.selects(own)]:
            encoded = encodings(model.generator, [0])
            [made], [readings] = encoded.inputs, model.generator(encoded, [selected])
            for j, reading in zip(selected, readings, strict=True):
                sureness = (1 + self.thresholds.total(scores[j])) / 2
                name, phrase = self.ontology.names[j], self._value(j, reading, made, quoting).phrase
                extracted[name] = phrase is not None
                if phrase:
                    guesses = phrase.guesses(sureness)
                else:
                    guesses = self._classified(j, reading, sureness, memory.count, exchange)
                heeded = tuple(heeding(quoting, name, guesses[:1], memory.corrections))
                if heeded and heeded[0].value != state.get(name):
                    beliefs[j] = (*heeded, *guesses[1:])
        message = Source(exchange.user, "user", memory.count, exchange.system)
        after = settled(quoting, beliefs, message)
        return Memory(after, memory.count + 1, recent, extracted, memory.corrections, scores)

    def _scores(self, encodings: Encodings, quoting: Quoting) -> dict[int, SlotScores]:
        """The Dual Slot Selector: the scores of each slot in U_1."""
        model, firsts = self.model, [None] * len(self.ontology.names)
        if model.preliminary:
            logits = model.preliminary(encodings(model.preliminary, [0]))
            firsts = preliminary_score(logits)[0].tolist()
        passed = [j for j, score in enumerate(firsts) if self.thresholds.passes_first(score)]
        if not (model.ultimate and passed):
            return {j: SlotScores(firsts[j], None) for j in passed}
        encoded = encodings(model.ultimate, [0])
        [made], [readings] = encoded.inputs, model.ultimate(encoded, [passed])
        return {
            j: SlotScores(firsts[j], self._value(j, reading, made, quoting).reliability)
            for j, reading in zip(passed, readings, strict=True)
        }

    def _value(self, j: int, reading: Reading, made: Input, quoting: Quoting) -> Found:
        """The extractive method if its span beats the null one and fits the slot; else classify."""
        first, last, margin = best_span(reading.spans)
        if self.settings.extraction and margin > 0:
            passage, start, end = made.locate(first, last)
            source = _source(passage, made, quoting.turn)
            chance = float(reading.spans[first, last].exp())
            phrase = quoting.quoted(self.ontology.names[j], source, start, end, chance)
            if phrase.readings:
                return Found(margin, phrase)
        return Found(best_class(reading.classes)[1], None)

    def _classified(
        self, j: int, reading: Reading, sureness: float, turn: int, exchange: Exchange
    ) -> list[Guess]:
        name, candidates = self.ontology.names[j], self.model.candidates[j]
        chances = (reading.classes[1:].exp() * sureness).tolist()[: len(candidates)]
        best = best_class(reading.classes)[0] - 1
        return classified(self.ontology, name, candidates, chances, best, turn, exchange)

    def corrected(self, memory: Memory, name: str, belief: Belief) -> Memory:
        j = self.ontology.places[name]
        beliefs, corrections = put_in(memory.beliefs, memory.corrections, j, belief, memory.count)
        return replace(memory, beliefs=beliefs, corrections=corrections)

    def beliefs(self, memory: Memory) -> dict[str, SlotBelief]:
        return answers(self.ontology.names, memory.beliefs)

    def assume(self, memory: Memory, state: State) -> Memory:
        return replace(memory, beliefs=certain(self.ontology.names, state, memory.count - 1))

    def diagnose(self, memories: list[Memory], labels: list[Labels]) -> dict[str, tuple[int, int]]:
        both = differ = 0
        for memory, state, before in zip(memories, labels, [{}, *labels], strict=False):
            updated = {name for name in self.ontology.names if is_update(name, before, state)}
            both += len(updated & set(memory.extracted))
            differ += len(updated ^ set(memory.extracted))
        neither = len(memories) * len(self.ontology.names) - both - differ
        ways = [way for memory in memories for way in memory.extracted.values()]
        return {
            "inherit_f1": (2 * neither, 2 * neither + differ),
            "update_f1": (2 * both, 2 * both + differ),
            "extracted_share": (sum(ways), len(ways)),
        }


def _source(passage: Passage, made: Input, now: int) -> Source:
    said = ""
    for other in made.passages:
        if passage.role != other.role == "assistant" and other.turns_back == passage.turns_back:
            said = other.text
    return Source(passage.text, passage.role, now - passage.turns_back, said)
