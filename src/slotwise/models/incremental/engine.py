"""One step of the incremental tracker, on either the torch network or its ONNX export."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from slotwise.core.beliefs import Alternative, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import State
from slotwise.core.ontology import Ontology
from slotwise.models.belief import (
    NEGLIGIBLE,
    UNSET,
    Belief,
    Guess,
    answers,
    certain,
    suspects,
    suspicions,
)
from slotwise.models.corrections import Corrections, Overruled, put_in
from slotwise.models.engine import Engine
from slotwise.models.incremental.graph import Inputs, Outputs
from slotwise.models.incremental.proposals import (
    Floats,
    ReadWindow,
    known_values,
    likeliest,
    pointed_at,
    softmax,
)
from slotwise.models.incremental.settings import (
    COPY,
    KNOWN,
    POINTER_WIDTH,
    SPAN,
    IncrementalSettings,
)
from slotwise.models.incremental.speller import Speller
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import revised
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Side, Window, windows_of
from slotwise.values.catalogue import Catalogue

SURELY_KEPT = 3  # if keep's logit leads every other by this, a slot costs no further work
WORTH_QUOTING = 0.2  # the least chance of a known value for which its words are looked for
_NO_KEYS = np.zeros((0, POINTER_WIDTH), np.float32)


Proposals = dict[str, list[Guess]]


class Logits(NamedTuple):
    gate: Floats  # [J, 4]
    known: Floats  # [J, V]
    copy: Floats  # [J, J]
    starts: Floats  # [J, tokens in sight]


class Memory(NamedTuple):
    turns: int
    beliefs: tuple[Belief, ...]
    windows: tuple[ReadWindow, ...]
    pasts: tuple[Floats, ...]
    corrections: Corrections


class IncrementalEngine(Engine[Memory]):
    def __init__(
        self,
        run: Callable[[Inputs[Any]], Outputs[Floats]],
        settings: IncrementalSettings,
        ontology: Ontology,
        tokenizer: Tokenizer,
        row: int,
    ) -> None:
        self.run, self.settings, self.ontology = run, settings, ontology
        self.tokenizer, self.row = tokenizer, row
        self.known = known_values(ontology)
        self.quoter = Quoter(ontology, tokenizer)
        self.speller = Speller(ontology, tokenizer)

    def start(self) -> Memory:
        slots, settings = len(self.ontology.names), self.settings
        empty = np.zeros(settings.past_shape(slots, 0), np.float32)
        return Memory(0, (UNSET,) * slots, (), (empty,) * settings.turn_layers, {})

    def step(
        self,
        memory: Memory,
        exchange: Exchange,
        lists: Mapping[str, Catalogue],
        today: date | None = None,
    ) -> Memory:
        system, user = exchange
        mended = self.speller.tokens(user, self.tokenizer(user), lists.values())
        sides = Side(system, self.tokenizer(system)), Side(user, mended)
        windows = windows_of(*sides, self.tokenizer.special, self.row)
        for window in windows:
            logits, memory = self.read(memory, window)
            if window.sides[1].text or window is windows[-1]:  # not before the user has spoken
                quoting = Quoting(self.quoter, memory.beliefs, memory.turns, lists, today)
                memory = memory._replace(beliefs=self._updated(memory, logits, quoting))
        return memory._replace(turns=memory.turns + 1)

    def read(self, memory: Memory, window: Window) -> tuple[Logits, Memory]:
        """Run the network, and remember the window. The beliefs stay as they were."""
        in_sight = slice(1 - self.settings.window, None)
        earlier = memory.windows[in_sight]
        outputs = self.run(_inputs(window, earlier, memory.pasts))
        pasts = tuple(each[:, :, in_sight] for each in outputs.seen)
        windows = (*earlier, ReadWindow(memory.turns, window, outputs.keys, outputs.lengths))
        logits = Logits(outputs.gate, outputs.known, outputs.copy, outputs.starts)
        return logits, memory._replace(windows=windows, pasts=pasts)

    def _updated(self, memory: Memory, logits: Logits, quoting: Quoting) -> tuple[Belief, ...]:
        proposals = self._proposals(memory, logits, quoting)
        for j, overruled in memory.corrections.items():
            name = self.ontology.names[j]
            if guesses := proposals.get(name):
                proposals[name] = self._said_afresh(name, guesses, overruled, memory, quoting)
        message = memory.windows[-1].text.source(1, memory.turns)
        return revised(quoting, proposals, message, memory.corrections)

    def _proposals(self, memory: Memory, logits: Logits, quoting: Quoting) -> Proposals:
        proposals, bias = {}, self.settings.keep_bias
        for j, (keep, known, span, copy) in enumerate(logits.gate.tolist()):
            if keep + bias - max(known, span, copy) < SURELY_KEPT:
                gate = softmax([keep + bias, known, span, copy])
                guesses = self._propose(j, gate, logits, memory, quoting)
                proposals[self.ontology.names[j]] = list(guesses)
        return proposals

    def _said_afresh(
        self,
        name: str,
        guesses: list[Guess],
        overruled: Overruled,
        memory: Memory,
        quoting: Quoting,
    ) -> list[Guess]:
        """A corrected slot's guesses, without an old value that the network only remembers.

        A value such as "yes" quotes no words to tell by, so the window is read again with no past.
        """
        others = [guess for guess in guesses if guess.evidence.text or not overruled.holds(guess)]
        if _total(guesses) - _total(others) < WORTH_QUOTING:
            return others
        blank = self.start()._replace(turns=memory.turns)
        logits, alone = self.read(blank, memory.windows[-1].text)
        afresh = self._proposals(alone, logits, quoting).get(name, [])
        return guesses if _total(list(filter(overruled.holds, afresh))) >= WORTH_QUOTING else others

    def _propose(
        self, j: int, gate: list[float], logits: Logits, memory: Memory, quoting: Quoting
    ) -> Iterator[Guess]:
        """What the span, known and copy moves each propose for slot j."""
        names = self.ontology.names
        stake = gate[SPAN]
        if gate[KNOWN] >= WORTH_QUOTING:
            stake = max(stake, gate[KNOWN])
        phrases = pointed_at(names[j], logits.starts[j], stake, memory.windows, quoting)
        for phrase in phrases:
            if phrase.chance * gate[SPAN] >= NEGLIGIBLE:
                yield from phrase.guesses(gate[SPAN])
        if gate[KNOWN] >= NEGLIGIBLE:
            values = self.known.by_slot[j]
            known = logits.known[j][self.known.index[j, : len(values)]]
            for at, chance in likeliest(known, gate[KNOWN]):
                yield from quoting.chosen(names[j], values[at], chance, phrases)
        for k, chance in likeliest(logits.copy[j], gate[COPY]):
            yield from quoting.copied(names[j], names[k], chance)

    def corrected(self, memory: Memory, name: str, belief: Belief) -> Memory:
        j = self.ontology.places[name]
        beliefs, corrections = put_in(memory.beliefs, memory.corrections, j, belief, memory.turns)
        return memory._replace(beliefs=beliefs, corrections=corrections)

    def beliefs(self, memory: Memory) -> dict[str, SlotBelief]:
        return answers(self.ontology.names, memory.beliefs)

    def suspicions(self, memory: Memory) -> dict[str, float]:
        return suspicions(self.ontology.names, memory.beliefs)

    def suspects(self, memory: Memory) -> dict[str, tuple[Alternative, ...]]:
        return suspects(self.ontology.names, memory.beliefs)

    def footprint(self, memory: Memory) -> int:
        texts = sum(len(side.text) for each in memory.windows for side in each.text.sides)
        tokens = sum(len(each.keys) for each in memory.windows)
        return sum(past.nbytes for past in memory.pasts) + 1024 * tokens + 64 * texts

    def assume(self, memory: Memory, state: State) -> Memory:
        return memory._replace(beliefs=certain(self.ontology.names, state, memory.turns - 1))


def _total(guesses: list[Guess]) -> float:
    return sum(guess.chance for guess in guesses)


def _inputs(window: Window, earlier: Sequence[ReadWindow], pasts: Sequence[Floats]) -> Inputs[Any]:
    in_sight = [*(each.text for each in earlier), window]
    distance = range(len(earlier), -1, -1)
    reach = []
    for text, back in zip(in_sight, distance, strict=True):
        reach += [back if opens else -1 for opens in text.opens]
    # One array costs less to make than four.
    marks = np.array([window.ids, window.segments, window.opens, window.closes], np.int64)
    return Inputs(
        ids=marks[0:1],
        segments=marks[1:2],
        opens=marks[2],
        closes=marks[3],
        distance=np.array([distance], np.int64),
        earlier_keys=np.concatenate([_NO_KEYS, *(each.keys for each in earlier)]),
        reach=np.array([reach], np.int64),
        pasts=pasts,
    )
