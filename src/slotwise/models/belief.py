"""A slot's belief at tracking time: its few likeliest values, each with its evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from slotwise.core.beliefs import Alternative, Evidence, SlotBelief
from slotwise.core.labels import State, as_text
from slotwise.values.readings import Qualifier
from slotwise.values.text import spelling_key

KEPT = 6  # values
BARELY = 0.51  # the chance of a value or an item that is only just held
NEGLIGIBLE = 0.01


class Guess(NamedTuple):
    value: str | None  # None for the chance that the slot is unset
    chance: float
    evidence: Evidence
    qualifier: Qualifier | None = None

    def scaled(self, factor: float) -> "Guess":
        return Guess(self.value, self.chance * factor, self.evidence, self.qualifier)


Belief = tuple[Guess, ...]
"""The answer, and then the other guesses, likeliest first."""

UNSET: Belief = (Guess(None, 1.0, Evidence(0)),)


def value_key(value: str | None) -> str | None:
    """What two guesses share if they are spellings of one value."""
    return None if value is None else spelling_key(value)


def updated(previous: Belief, proposals: Iterable[Guess], turn: int) -> Belief:
    """Add the proposals' chances. What they leave goes to the previous belief.

    That is the keep move's share, plus that of any negligible choice or one the slot cannot take.
    """
    proposals = list(proposals)
    keep = max(0.0, 1 - sum(guess.chance for guess in proposals))
    kept = [guess.scaled(keep) for guess in previous]
    best, *others = _led_by_a_phrase(_ranked(kept + proposals)[:KEPT])
    if value_key(best.value) != value_key(previous[0].value):  # this is the turn that set it
        best = best._replace(evidence=replace(best.evidence, turn=turn))
    likely = [best, *(guess for guess in others if guess.chance >= NEGLIGIBLE)]
    total = sum(guess.chance for guess in likely)
    return tuple(guess.scaled(1 / total) for guess in likely)


def _ranked(guesses: list[Guess]) -> list[Guess]:
    """One guess for each value, likeliest first."""
    by_value: dict[str | None, list[Guess]] = {}
    for guess in guesses:
        by_value.setdefault(value_key(guess.value), []).append(guess)
    return sorted(map(_pooled, by_value.values()), key=lambda guess: -guess.chance)


def _led_by_a_phrase(ranked: list[Guess]) -> list[Guess]:
    """Doubt about what a phrase means is no reason to ignore it, so its readings count together."""
    for at, guess in enumerate(ranked[1:3], 1):
        if _of_one_phrase(guess, ranked) > _of_one_phrase(ranked[0], ranked):
            return [guess, *ranked[:at], *ranked[at + 1 :]]
    return ranked


def _of_one_phrase(guess: Guess, ranked: list[Guess]) -> float:
    if guess.evidence.text is None:
        return guess.chance
    return sum(other.chance for other in ranked if other.evidence == guess.evidence)


def _pooled(guesses: list[Guess]) -> Guess:
    """The sum of their chances, with the spelling and evidence of the likeliest."""
    if len(guesses) == 1:
        return guesses[0]
    largest = max(guesses, key=lambda guess: guess.chance)
    return largest._replace(chance=sum(guess.chance for guess in guesses))


def answer(belief: Belief) -> SlotBelief | None:
    """What the caller is told of a slot, or None if it is likeliest to be unset."""
    best = belief[0]
    if best.value is None:
        return None
    return SlotBelief(best.value, best.chance, _others(belief), best.evidence, (), best.qualifier)


def _others(belief: Belief) -> tuple[Alternative, ...]:
    return tuple(Alternative(guess.value, guess.chance) for guess in belief[1:])


def answers(names: Iterable[str], beliefs: Iterable[Belief]) -> dict[str, SlotBelief]:
    """The answer of each slot that is set."""
    found = {}
    for name, belief in zip(names, beliefs, strict=True):
        if belief[0].value is not None and (own := answer(belief)):
            found[name] = own
    return found


def suspicions(names: Sequence[str], beliefs: Sequence[Belief]) -> dict[str, float]:
    """For each slot that is likeliest to be unset but may not be, the chance that it is set."""
    found = {}
    for name, belief in zip(names, beliefs, strict=True):
        if len(belief) > 1 and belief[0].value is None:
            found[name] = 1 - belief[0].chance
    return found


def suspects(names: Sequence[str], beliefs: Sequence[Belief]) -> dict[str, tuple[Alternative, ...]]:
    """For each slot that is likeliest to be unset, the values that it may have instead."""
    found = {}
    for name, belief in zip(names, beliefs, strict=True):
        if belief[0].value is None:
            found[name] = _others(belief)
    return found


def certain(names: Iterable[str], state: State, turn: int) -> tuple[Belief, ...]:
    """Each slot's belief, had that turn ended in this state beyond doubt."""
    values = {name: as_text(value) for name, value in state.items()}
    return tuple((Guess(values.get(name), 1.0, Evidence(turn)),) for name in names)
