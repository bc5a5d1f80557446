"""From a window's logits to the values that its moves propose for each slot."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slotwise.core.beliefs import Evidence
from slotwise.models.belief import BARELY, NEGLIGIBLE, Guess
from slotwise.models.guided.arrays import ANY, CLEAR, KEEP, YES, Columns, Moves
from slotwise.models.guided.features import ASSISTANT, USER, Features
from slotwise.models.guided.items import SLIGHT
from slotwise.models.guided.list_wording import UNLIKELY, keeps, names_only
from slotwise.models.guided.outline import Outline
from slotwise.models.guided.settings import MAX_SPAN
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Window
from slotwise.values.grammar import Grammar, folded
from slotwise.values.text import DONTCARE, spelling_key

Floats = NDArray[np.float32]

LEAST = NEGLIGIBLE / 2  # of one move; several may add up to one value
MOST_MOVES = 40  # of one slot at one window
_ANY = r"\b(?:any[a-z]*(?:~[a-z]+)?|whenever)(?:,?~(?:but|just))?(?:~not?)?"
_ANY_TIME = Grammar(rf"{_ANY}~(?:after|before|from|by|(?:later|earlier)~than)~(?:the~)?\Z")
_ANY_AMOUNT = Grammar(rf"{_ANY}~(?:under|over|below|above|up~to|(?:less|more)~than)~[$£€]?\Z")
_NO_PREFERENCE = frozenset(
    "any either nopreference no_preference no-preference dont_care doesnt_matter".split()
)


class ReadWindow(NamedTuple):
    """What is kept of a window for as long as a span can be taken from it."""

    turn: int
    text: Window
    fits: Floats
    keys: Floats
    lengths: Floats
    ends: Floats


class Proposer:
    """Proposes values at the last of the windows in sight."""

    def __init__(
        self,
        outline: Outline,
        features: Features,
        moves: Moves[Any],
        windows: Sequence[ReadWindow],
        quoting: Quoting,
    ) -> None:
        self.outline, self.features, self.moves = outline, features, moves
        self.windows, self.quoting = windows, quoting
        self.columns = Columns.of(len(features.seen.rows), len(outline.slots))
        self.offsets = [0, *accumulate(len(window.keys) for window in windows)]

    def changes(self) -> dict[str, list[Guess]]:
        """The guesses for each slot of one value that may not keep it."""
        chances = _softmax(self.moves.logits)
        proposals = {}
        for j, keep in enumerate(chances[:, KEEP].tolist()):
            slot = self.outline.slots[j]
            if keep < 1 - NEGLIGIBLE and not slot.many:
                moves = self._guesses(j, chances[j])
                proposals[slot.name] = [guess for guesses in moves for guess in guesses]
        return proposals

    def additions(self, j: int) -> list[Guess]:
        """The items that each move would add to a `many` slot: only the likeliest of a move's."""
        additions = []
        for guesses in self._guesses(j, _sigmoid(self.moves.logits[j])):
            if guesses:
                best = max(guesses, key=lambda guess: guess.chance)
                whole = sum(each.chance for each in guesses if each.evidence == best.evidence)
                if best.chance <= 0.5 < whole:  # doubt about its reading does not drop a phrase
                    best = best._replace(chance=BARELY)
                if best.chance > UNLIKELY and self._is_passed_over(j, best):
                    best = best._replace(chance=UNLIKELY)
                additions.append(best)
        return additions

    def _is_passed_over(self, j: int, item: Guess) -> bool:
        """Whether the assistant has just listed this choice, and the user named only others."""
        offer, marker = self.features.offers.get(j), self.features.marker_of(j, str(item.value))
        if not offer or offer.age > 1 or marker not in offer.markers:
            return False
        named = [each for each in offer.markers if self.features.spelt[each][0] == USER]
        choices = [value for value, own in self.outline.slots[j].choices.items() if own in named]
        return bool(named) and marker not in named and names_only(self._user, choices)

    @property
    def _user(self) -> str:
        return self.windows[-1].text.sides[USER].text

    def removal(self, j: int, item: str) -> float:
        """The chance that an item leaves a `many` slot."""
        marker = self.features.marker_of(j, item)
        chance = 0.0 if marker is None else float(_sigmoid(self.moves.removals[marker]))
        system = self.windows[-1].text.sides[ASSISTANT].text
        return 0.0 if chance >= SLIGHT and keeps(system, self._user, item) else chance

    def _guesses(self, j: int, chances: Floats) -> Iterator[list[Guess]]:
        """What each of the likelier moves proposes, apart from keeping."""
        columns = np.flatnonzero(chances >= LEAST).tolist()
        columns.sort(key=lambda column: -chances[column])
        for column in columns[:MOST_MOVES]:
            if column != KEEP:
                yield self._made_by(j, column, float(chances[column]))

    def _made_by(self, j: int, column: int, chance: float) -> list[Guess]:
        slot, columns = self.outline.slots[j], self.columns
        if column >= columns.starts:
            return self._quotes(j, column - columns.starts, chance)
        if column >= columns.copies:
            other = self.outline.slots[column - columns.copies]
            return list(self.quoting.copied(slot.name, other.name, chance))
        if column >= columns.choices:
            return [self._choice(j, column - columns.choices, chance)]
        if column == ANY:
            return self._indifference(j, chance)
        values: dict[int, str | None] = {CLEAR: None}
        values |= dict(enumerate(slot.answers or (), YES))
        return [Guess(values[column], chance, Evidence(self.quoting.turn))]

    def _indifference(self, j: int, chance: float) -> list[Guess]:
        """`dontcare`, unless the slot lists a value for that, or it is "any time after six"."""
        slot, turn = self.outline.slots[j], self.quoting.turn
        for choice in slot.choices:
            if spelling_key(choice) in _NO_PREFERENCE:
                return [Guess(choice, chance, Evidence(turn))]
        message = self.windows[-1].text.source(USER, turn)
        leading = _ANY_TIME if slot.kind in ("time", "date") else _ANY_AMOUNT
        for start, end, *_ in slot.type.find(message.text) if slot.type.has_grammar else ():
            if leading.before(folded(message.text), start):
                phrase = self.quoting.quoted(slot.name, message, start, end, chance)
                if phrase.qualifier in ("before", "after") and phrase.readings:
                    return phrase.guesses()
        return [Guess(DONTCARE, chance, Evidence(turn))]

    def _choice(self, j: int, marker: int, chance: float) -> Guess:
        """It quotes the words that spell it, if this window has any."""
        value = next(v for v, own in self.outline.slots[j].choices.items() if own == marker)
        turn = self.quoting.turn
        if marker not in self.features.spelt:
            return Guess(value, chance, Evidence(turn))
        side, span = self.features.spelt[marker]
        return Guess(value, chance, self.windows[-1].text.source(side, turn).evidence(*span, turn))

    def _quotes(self, j: int, place: int, chance: float) -> list[Guess]:
        at = bisect_right(self.offsets, place) - 1
        window, first = self.windows[at], place - self.offsets[at]
        lengths = _lengths(window, j, first, chance)
        name = self.outline.slots[j].name
        phrases = self.quoting.pointed(name, window.text, window.turn, first, chance, lengths)
        return [guess for phrase in phrases for guess in phrase.guesses()]


def _lengths(window: ReadWindow, j: int, first: int, chance: float) -> Iterator[tuple[int, float]]:
    """Each likely number of further tokens in slot j's span, with its part of the chance."""
    ends = window.ends[j, first : first + MAX_SPAN]
    shares = _softmax(window.lengths[first, : len(ends)] + ends)
    for length, share in enumerate(shares.tolist()):
        if share * chance >= LEAST:
            yield length, share * chance


def _softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def _sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2
