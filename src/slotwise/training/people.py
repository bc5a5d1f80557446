"""Telling from the conversations which values are people's names, where the schema does not say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slotwise.core.dialogue import Example, Exchange
from slotwise.core.ontology import Ontology
from slotwise.values import personal
from slotwise.values.mentions import Mentions
from slotwise.values.text import DONTCARE, name_in_words, spelling_key

TELLING = 0.2  # the share of uses that settles it. It is low, since a leak is the worse mistake


class People(NamedTuple):
    """The slots that hold people's names, and the names in other slots, by spelling key."""

    slots: set[str]
    values: set[tuple[str, str]]


class _Use(NamedTuple):
    """A value of one conversation, and whether it was given as a person's name is."""

    value: str
    is_introduced: bool


def find_people(ontology: Ontology, examples: Sequence[Example]) -> People:
    """What the conversations show of the open slots whose values are any words."""
    people = People(set(), set())
    for name, slot_type in ontology.types.items():
        if slot_type.choices or slot_type.has_grammar or ontology.is_personal(name):
            continue
        uses = [use for example in examples for use in _uses(name, example)]
        if not uses:
            continue
        counts = Counter(spelling_key(use.value) for use in uses)
        introduced = Counter(spelling_key(use.value) for use in uses if use.is_introduced)
        is_described = bool(ontology.schema.slots[name].description)
        are_introduced = introduced.total() >= TELLING * len(uses)
        if are_introduced or (not is_described and _look_like_people(name, uses, counts)):
            people.slots.add(name)
        for key, count in introduced.items():
            if count >= TELLING * counts[key]:
                people.values.add((name, key))
    return people


def _uses(name: str, example: Example) -> Iterator[_Use]:
    """Each of the slot's values, at the turn that first has it."""
    met = {DONTCARE}
    for exchange, state in zip(example.exchanges, example.labels, strict=True):
        for value in state[name].accepted if name in state else ():
            if spelling_key(value) not in met:
                met.add(spelling_key(value))
                yield _Use(value, _is_introduced(value, exchange))


def _is_introduced(value: str, exchange: Exchange) -> bool:
    for text in exchange:
        for start, end in Mentions(text).of(value):
            if personal.introduces_person(text, start, end):
                return True
    return personal.asks_for_name(exchange.system) and personal.may_be_name(value)


def _look_like_people(name: str, uses: list[_Use], counts: Counter[str]) -> bool:
    """Whether the values have the shape of names, and nothing else speaks for them."""
    values = {spelling_key(use.value): use.value for use in uses}.values()
    names = [value for value in values if personal.may_be_name(value)]
    if 2 * len(names) < len(values):
        return False
    once = sum(count == 1 for count in counts.values())
    if 2 * once >= len(counts) and once >= max(2, TELLING * len(uses)):
        return True
    proper = [each for each in names if " " in each or not each.islower()]
    return personal.says_nothing(name_in_words(name)) and 2 * len(proper) >= len(values)
