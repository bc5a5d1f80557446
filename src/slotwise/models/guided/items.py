"""The belief of a `many` slot: its items, each with the chance that it belongs."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import NamedTuple

from slotwise.core.beliefs import Evidence, Item, SlotBelief
from slotwise.core.labels import MAX_ITEMS
from slotwise.models.belief import BARELY, KEPT, NEGLIGIBLE, Guess, value_key
from slotwise.values.text import DONTCARE

SLIGHT = 0.2  # a lower chance of removal is no sign that the user spoke of the item


class Items(NamedTuple):
    held: tuple[Guess, ...] = ()  # each likelier than not, oldest first
    doubted: tuple[Guess, ...] = ()  # the likeliest few that may belong after all
    doubt: float = 0.0  # about the list as a whole, since the user rejected it

    @property
    def complete(self) -> float:
        """The chance that nothing else belongs."""
        return (1 - self.doubt) * prod(1 - guess.chance for guess in self.doubted)

    def answer(self) -> SlotBelief | None:
        """What the caller is told, or None if the list is empty."""
        if not self.held:
            return None
        first = self.held[0]
        if first.value == DONTCARE:
            return SlotBelief(DONTCARE, first.chance * self.complete, (), first.evidence)
        items = [Item(str(each.value), each.chance, each.evidence) for each in self.held]
        return SlotBelief.of_items(items, self.complete)


def with_changes(items: Items, additions: Iterable[Guess], removals: Mapping[str, float]) -> Items:
    """The list after a window. `removals` has the chance that each held item is taken out."""
    candidates = {}
    for guess in items.held:
        candidates[value_key(guess.value)] = _after(guess, removals.get(str(guess.value), 0))
    were_held = set(candidates)
    for guess in _apart(additions):
        key = value_key(guess.value)
        if key not in candidates:
            candidates[key] = guess
        elif key not in were_held:  # training teaches nothing about adding a held item again
            candidates[key] = _either(candidates[key], guess)

    for guess in items.doubted:
        candidates.setdefault(value_key(guess.value), guess)

    ranked = sorted(candidates.values(), key=lambda guess: -guess.chance)
    held = [
        each for each in candidates.values() if each.chance > 0.5 and each in ranked[:MAX_ITEMS]
    ]
    doubted = [each for each in ranked if NEGLIGIBLE <= each.chance <= 0.5]
    is_same = {value_key(each.value) for each in held} == were_held
    return Items(_without_clash(held), tuple(doubted[:KEPT]), items.doubt if is_same else 0.0)


def _after(item: Guess, removal: float) -> Guess:
    """Slight chances of removal add up over a long talk, and must not take an item out."""
    left = item.chance * (1 - removal)
    return item._replace(chance=max(left, BARELY) if removal < SLIGHT else left)


def _apart(additions: Iterable[Guess]) -> list[Guess]:
    """In the order said, without any whose words overlap those of a likelier, other item."""
    taken: list[Guess] = []
    for guess in sorted(additions, key=lambda guess: -guess.chance):
        rivals = [other for other in taken if _overlap(guess.evidence, other.evidence)]
        if guess.value is not None and all(other.value == guess.value for other in rivals):
            taken.append(guess)
    return sorted(taken, key=lambda guess: guess.evidence.start or 0)


def _overlap(one: Evidence, other: Evidence) -> bool:
    if one.text is None or (one.quoted_turn, one.role) != (other.quoted_turn, other.role):
        return False
    return (one.start or 0) < (other.end or 0) and (other.start or 0) < (one.end or 0)


def _either(one: Guess, other: Guess) -> Guess:
    likelier = max(one, other, key=lambda guess: guess.chance)
    return likelier._replace(chance=1 - (1 - one.chance) * (1 - other.chance))


def _without_clash(held: list[Guess]) -> tuple[Guess, ...]:
    """`dontcare` and a list rule each other out, and the later one wins."""
    if held and held[-1].value == DONTCARE:
        return (held[-1],)
    return tuple(guess for guess in held if guess.value != DONTCARE)
