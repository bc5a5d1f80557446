"""One step of the guided tracker, on either the torch network or its ONNX export."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, Protocol

import numpy as np

from slotwise.core.beliefs import Alternative, Evidence, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import State, items_of
from slotwise.core.ontology import Ontology
from slotwise.models.belief import UNSET, Belief, Guess, answer, suspects, suspicions
from slotwise.models.corrections import Corrections, is_stale, put_in
from slotwise.models.engine import Engine
from slotwise.models.guided.arrays import Bound, Kept, Moves, Past, SchemaWords, Seen
from slotwise.models.guided.choices import Offers
from slotwise.models.guided.features import Features, Held
from slotwise.models.guided.items import Items, with_changes
from slotwise.models.guided.outline import Outline
from slotwise.models.guided.proposals import Proposer, ReadWindow
from slotwise.models.guided.rejection import (
    doubted,
    is_bare_no,
    is_rejection,
    lists_after_read_back,
)
from slotwise.models.guided.settings import POINTER_WIDTH, WINDOW
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import revised
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Window, windows_of_turn
from slotwise.values.catalogue import Catalogue


class Runner(Protocol):
    """The network's weights. They hold no schema, so engines share them."""

    row: int

    def bind(self, schema: SchemaWords[Any]) -> Bound[Any]: ...

    def step(
        self, bound: Bound[Any], seen: Seen[Any], past: Past[Any]
    ) -> tuple[Moves[Any], Kept[Any]]: ...


class Memory(NamedTuple):
    turns: int
    beliefs: tuple[Belief, ...]  # a `many` slot's is always unset
    lists: Mapping[int, Items]  # of the `many` slots
    windows: tuple[ReadWindow, ...]
    last: Kept[Any] | None
    offers: Offers
    corrections: Corrections


class GuidedEngine(Engine[Memory]):
    def __init__(self, runner: Runner, ontology: Ontology, tokenizer: Tokenizer) -> None:
        self.runner, self.ontology, self.tokenizer = runner, ontology, tokenizer
        self.quoter = Quoter(ontology, tokenizer)
        if ontology.names:  # a model of many schemas has none until it is given one
            self.outline = Outline(ontology, tokenizer)
            self.bound = runner.bind(self.outline.words)

    def bound_to(self, ontology: Ontology) -> "GuidedEngine":
        return GuidedEngine(self.runner, ontology, self.tokenizer)

    def with_choices(self, ontology: Ontology) -> "GuidedEngine":
        return self.bound_to(ontology)

    def start(self) -> Memory:
        lists = {j: Items() for j, slot in enumerate(self.outline.slots) if slot.many}
        return Memory(0, (UNSET,) * len(self.ontology.names), lists, (), None, {}, {})

    def step(
        self,
        memory: Memory,
        exchange: Exchange,
        lists: Mapping[str, Catalogue],
        today: date | None = None,
    ) -> Memory:
        for j, slot in enumerate(self.outline.slots):
            if slot.per_turn:
                memory = _holding(memory, j, UNSET)
        windows = windows_of_turn(exchange, self.tokenizer, self.runner.row)
        for window in windows:
            features, moves, memory = self.read(memory, window, today)
            if window.sides[1].text or window is windows[-1]:  # not before the user has spoken
                quoting = Quoting(self.quoter, memory.beliefs, memory.turns, lists, today)
                proposer = Proposer(self.outline, features, moves, memory.windows, quoting)
                memory = self._updated(memory, proposer)
        return memory._replace(turns=memory.turns + 1)

    def read(
        self, memory: Memory, window: Window, today: date | None = None
    ) -> tuple[Features, Moves[Any], Memory]:
        """Run the network, and remember the window. The beliefs stay as they were."""
        holdings = []
        for j, belief in enumerate(memory.beliefs):
            guesses = memory.lists[j].held if j in memory.lists else belief[:1]
            holdings.append(_held(guesses, memory.turns))
        features = Features(self.outline, window, holdings, memory.offers, today)
        earlier = memory.windows[1 - WINDOW :]
        moves, kept = self.runner.step(self.bound, features.seen, self._past(memory.last, earlier))
        pointers = kept.fits, kept.pointer_keys, moves.lengths, moves.ends
        windows = (*earlier, ReadWindow(memory.turns, window, *pointers))
        return features, moves, memory._replace(windows=windows, last=kept, offers=features.offers)

    def _updated(self, memory: Memory, proposer: Proposer) -> Memory:
        message = memory.windows[-1].text.source(1, memory.turns)
        beliefs = revised(proposer.quoting, proposer.changes(), message, memory.corrections)
        lists = {}
        for j, items in memory.lists.items():
            additions = proposer.additions(j)
            if j in memory.corrections:
                additions = [
                    each for each in additions if not is_stale(each, memory.corrections[j])
                ]
            removals = {
                str(each.value): proposer.removal(j, str(each.value)) for each in items.held
            }
            lists[j] = items if is_bare_no(message) else with_changes(items, additions, removals)
        today = proposer.quoting.today
        are_kept = all(_values(lists[j]) == _values(items) for j, items in memory.lists.items())
        is_rejected = are_kept and is_rejection(self.outline, memory.beliefs, beliefs, message)
        if is_rejected:
            beliefs = doubted(self.outline, beliefs, message, today)
        lists = lists_after_read_back(self.outline, lists, message, today, is_rejected)
        return memory._replace(beliefs=beliefs, lists=lists)

    def _past(self, last: Kept[Any] | None, earlier: Sequence[ReadWindow]) -> Past[Any]:
        last = last or self._nothing_kept()
        sizes = [len(window.keys) for window in earlier]
        return Past(
            past_owners=last.next_owners,
            past_keys=last.next_keys,
            past_values=last.next_values,
            earlier_fits=np.concatenate([last.fits[:, :0], *(each.fits for each in earlier)], 1),
            earlier_keys=np.concatenate([last.pointer_keys[:0], *(each.keys for each in earlier)]),
            distance=np.repeat(np.arange(len(earlier), 0, -1, dtype=np.int64), sizes),
        )

    def _nothing_kept(self) -> Kept[Any]:
        layers, _, width = self.bound.word_keys.shape
        empty = np.zeros((layers - layers // 2, 0, width), np.float32)
        fits = np.zeros((len(self.outline.slots), 0), np.float32)
        keys = np.zeros((0, POINTER_WIDTH), np.float32)
        return Kept(np.zeros(0, np.int64), empty, empty, fits, keys)

    def corrected(self, memory: Memory, name: str, belief: Belief) -> Memory:
        j = self.ontology.places[name]
        beliefs = list(memory.beliefs)
        if j in memory.lists:
            beliefs[j] = memory.lists[j].held
        _, corrections = put_in(beliefs, memory.corrections, j, belief, memory.turns)
        if corrections[j].values and not self.outline.slots[j].quotes:
            # A choice quotes no words by which to tell that it only repeats the last window.
            memory = memory._replace(last=None, offers={})
        return _holding(memory, j, belief)._replace(corrections=corrections)

    def beliefs(self, memory: Memory) -> dict[str, SlotBelief]:
        found = {}
        for j, name in enumerate(self.ontology.names):
            belief = memory.lists[j].answer() if j in memory.lists else answer(memory.beliefs[j])
            if belief:
                found[name] = belief
        return found

    def suspicions(self, memory: Memory) -> dict[str, float]:
        found = suspicions(self.ontology.names, memory.beliefs)
        for j, items in memory.lists.items():
            if not items.held and items.complete < 1:
                found[self.ontology.names[j]] = 1 - items.complete
        return found

    def suspects(self, memory: Memory) -> dict[str, tuple[Alternative, ...]]:
        return suspects(self.ontology.names, memory.beliefs)

    def bound_bytes(self) -> int:
        return sum(array.nbytes for array in self.bound)

    def footprint(self, memory: Memory) -> int:
        texts = sum(len(side.text) for each in memory.windows for side in each.text.sides)
        tokens = sum(len(each.keys) for each in memory.windows)
        last = sum(array.nbytes for array in memory.last or ())
        return last + (1024 + 8 * len(memory.beliefs)) * tokens + 64 * texts

    def assume(self, memory: Memory, state: State) -> Memory:
        evidence = Evidence(memory.turns - 1)
        for j, name in enumerate(self.ontology.names):
            values = items_of(state[name]) if name in state else ()
            belief = tuple(Guess(value, 1.0, evidence) for value in values)
            memory = _holding(memory, j, belief or UNSET)
        return memory


def _holding(memory: Memory, j: int, belief: Belief) -> Memory:
    """The memory with this belief in slot j. For a `many` slot, it has a guess for each item."""
    if j in memory.lists:
        items = Items(tuple(guess for guess in belief if guess.value is not None))
        return memory._replace(lists={**memory.lists, j: items})
    return memory._replace(beliefs=(*memory.beliefs[:j], belief, *memory.beliefs[j + 1 :]))


def _values(items: Items) -> list[str | None]:
    return [guess.value for guess in items.held]


def _held(guesses: Sequence[Guess], turn: int) -> list[Held]:
    held = []
    for guess in guesses:
        if guess.value is not None:
            words = guess.evidence.text or guess.value
            held.append(Held(guess.value, words, is_new=guess.evidence.turn >= turn - 1))
    return held
