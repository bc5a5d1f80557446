"""One turn of LUNA: align each slot with a turn of the history, and read its value there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import torch

from slotwise.core.beliefs import Evidence, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Labels, State, as_text
from slotwise.models.belief import UNSET, Belief, Guess, answers
from slotwise.models.corrections import Corrections, put_in
from slotwise.models.engine import Engine
from slotwise.models.evidence import classified, found_in
from slotwise.models.luna.features import BLANK, TurnTokens, alignment_labels, segment_of
from slotwise.models.luna.model import Luna
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import heeding
from slotwise.models.tokens import Tokenizer
from slotwise.values.catalogue import Catalogue


@dataclass(frozen=True)
class Memory:
    read: tuple[Belief, ...]  # what the model reads from the history, which holds no corrections
    beliefs: tuple[Belief, ...]
    count: int = 0
    exchanges: tuple[Exchange, ...] = ()  # the turns in the encoder's window
    tokens: tuple[TurnTokens, ...] = ()
    aligned: Mapping[str, int] = field(default_factory=dict)  # the others align with [BLANK]
    alignment: list[list[float]] = field(default_factory=list)  # Eq. 12, by slot and segment
    assumed: Mapping[str, Guess] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=dict)


class LunaEngine(Engine[Memory]):
    open_vocabulary = False

    def __init__(self, model: Luna, tokenizer: Tokenizer) -> None:
        self.model, self.ontology = model, model.ontology
        self.quoter = Quoter(self.ontology, tokenizer)

    def start(self) -> Memory:
        unset = (UNSET,) * len(self.ontology.names)
        return Memory(unset, unset)

    @torch.inference_mode()
    def step(
        self,
        memory: Memory,
        exchange: Exchange,
        lists: Mapping[str, Catalogue],
        today: date | None = None,
    ) -> Memory:
        model, names, now = self.model, self.ontology.names, memory.count
        tokens = (*memory.tokens, model.build.tokenise(exchange))
        history = model.build(tokens)
        exchanges = (*memory.exchanges, exchange)[-history.turns :]
        previous = [segment_of(memory.aligned.get(name), now, history.turns) for name in names]
        values, output = model([history], torch.tensor([previous], device=model.value_index.device))
        alignment = output.alignment[0].exp().tolist() if output else []

        read, aligned = list(memory.read), {}
        for j, (name, chances) in enumerate(zip(names, values[0].exp().tolist(), strict=True)):
            segment = alignment[j].index(max(alignment[j])) if output else BLANK
            out_of_sight = name in memory.aligned and previous[j] == BLANK
            if out_of_sight and segment != 1:  # only the newest turn can overrule a dropped one
                aligned[name] = memory.aligned[name]
                continue
            if segment != BLANK:
                aligned[name] = now + 1 - segment
            read[j] = self._belief(j, chances, read[j][0], aligned.get(name), now, exchanges)

        quoting = Quoting(self.quoter, memory.beliefs, now, lists, today)
        beliefs = [self._heeded(j, own, memory, exchange, quoting) for j, own in enumerate(read)]
        return replace(
            memory,
            read=tuple(read),
            beliefs=tuple(beliefs),
            count=now + 1,
            exchanges=exchanges,
            tokens=tokens[-history.turns :],
            aligned=aligned,
            alignment=alignment,
        )

    def _belief(
        self,
        j: int,
        chances: list[float],
        old: Guess,
        turn: int | None,
        now: int,
        exchanges: tuple[Exchange, ...],
    ) -> Belief:
        name, values = self.ontology.names[j], self.model.candidates[j]
        best = chances.index(max(chances[: len(values)]))
        at = now if turn is None else turn
        guesses = classified(
            self.ontology, name, values, chances, best, at, exchanges[at - now - 1]
        )
        if old.value == values[best] and turn in (None, old.evidence.turn):
            guesses[0] = old._replace(chance=chances[best])
        return tuple(guesses)

    def _heeded(
        self, j: int, read: Belief, memory: Memory, exchange: Exchange, quoting: Quoting
    ) -> Belief:
        """What the model reads, unless that is still what the application overruled."""
        name, held, best = self.ontology.names[j], memory.beliefs[j], read[0]
        if not memory.corrections:
            return read
        is_overruled = held is not memory.read[j]
        if is_overruled and best.value == memory.read[j][0].value:
            if best.value is None:
                return held
            said = found_in(quoting.turn, exchange, best.value, self.ontology.types[name])
            return (said.scaled(best.chance), *read[1:]) if said.evidence.role == "user" else held
        heeded = tuple(heeding(quoting, name, [best], memory.corrections))
        if heeded == (best,):
            return read
        return heeded or held

    def corrected(self, memory: Memory, name: str, belief: Belief) -> Memory:
        j = self.ontology.places[name]
        beliefs, corrections = put_in(memory.beliefs, memory.corrections, j, belief, memory.count)
        return replace(memory, beliefs=beliefs, corrections=corrections)

    def beliefs(self, memory: Memory) -> dict[str, SlotBelief]:
        return answers(self.ontology.names, memory.beliefs)

    def assume(self, memory: Memory, state: State) -> Memory:
        """LUNA sees the previous state only as the alignment that it implies."""
        assumed = {}
        for name, value in state.items():
            old = memory.assumed.get(name)
            new = Guess(as_text(value), 1.0, Evidence(memory.count - 1))
            assumed[name] = old if old and old.value == value else new
        aligned = {name: guess.evidence.turn for name, guess in assumed.items()}
        read = tuple((assumed[name],) if name in assumed else UNSET for name in self.ontology.names)
        return replace(memory, read=read, beliefs=read, aligned=aligned, assumed=assumed)

    def diagnose(self, memories: list[Memory], labels: list[Labels]) -> dict[str, tuple[int, int]]:
        if not self.model.alignment:
            return {}
        names = self.ontology.names
        right = [
            sum(memory.aligned.get(name) == gold.get(name) for name in names)
            for memory, gold in zip(memories, alignment_labels(labels), strict=True)
        ]
        return {
            "alignment_accuracy_per_slot": (sum(right), len(right) * len(names)),
            "alignment_accuracy_per_turn": (right.count(len(names)), len(right)),
        }
