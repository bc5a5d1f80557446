"""A person's name among several slots: its first and last parts, and its letters spelt out."""

import re
from collections.abc import Iterator
from functools import lru_cache

from slotwise.models.belief import BARELY, Belief, Guess, updated, value_key
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Source
from slotwise.values.names import spells
from slotwise.values.text import name_in_words

DIVIDED = 0.7  # the chance that a whole name has one first name, and the rest is the last
_FIRST = re.compile(r"\b(?:(?:first|given) ?name|forename)\b", re.IGNORECASE)
_LAST = re.compile(r"\b(?:(?:last|family) ?name|surname)\b", re.IGNORECASE)
_BOTH = re.compile(r"\b(?:first and last|full name)\b", re.IGNORECASE)
_SPELL = re.compile(r"\bspel[lt]", re.IGNORECASE)
_PARTICLES = frozenset("al bin da de del della di dos du el la le mac st st. van von".split())
_TITLE = re.compile(r"(?:mr|mrs|ms|miss|mx|dr|doctor|prof|professor|rev)\.? ", re.IGNORECASE)


def share_names(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """Change the `beliefs` that the network gave for the user's `message`."""
    _return_spellings(quoting, beliefs, message)
    ontology = quoting.quoter.ontology
    for first, last in _pairs(tuple(ontology.names)):
        if not any(ontology.schema.slots[ontology.names[j]].many for j in (first, last)):
            _keep_parts_apart(quoting, beliefs, first, last)
            _keep_parts_apart(quoting, beliefs, last, first)
            _divide(quoting, beliefs, message, first, last)


def _return_spellings(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """The letters of "Smyth, S-M-Y-T-H" are no code or free text, unless that was asked for."""
    ontology = quoting.quoter.ontology
    kinds = [ontology.types[name].name for name in ontology.names]
    people = [k for k, kind in enumerate(kinds) if kind == "name"]
    if "?" in message.answers and not _SPELL.search(f"{message.answers} {message.text}"):
        people = [k for k in people if _new(quoting, beliefs, k)]
    for j, kind in enumerate(kinds):
        is_new = kind in ("text", "code") and _new(quoting, beliefs, j)
        if is_new and any(_spells(beliefs[j], beliefs[k]) for k in people):
            beliefs[j] = quoting.beliefs[j]


def _spells(letters: Belief, name: Belief) -> bool:
    return bool(name[0].value and spells(letters[0].evidence.text or "", name[0].value))


def _keep_parts_apart(quoting: Quoting, beliefs: list[Belief], own: int, other: int) -> None:
    """The letters of the last name do not replace the first, nor the other way round."""
    held = quoting.beliefs[own]
    is_replaced = held[0].value and _new(quoting, beliefs, own)
    is_same = value_key(beliefs[own][0].value) == value_key(beliefs[other][0].value)
    if is_replaced and is_same and _spells(beliefs[own], beliefs[other]):
        beliefs[own] = held


@lru_cache(maxsize=64)
def _pairs(names: tuple[str, ...]) -> list[tuple[int, int]]:
    """The places of the slots for each person's first and last name."""
    firsts, lasts = dict(_by_owner(names, _FIRST)), dict(_by_owner(names, _LAST))
    return [(j, lasts[owner]) for owner, j in firsts.items() if owner in lasts]


def _by_owner(names: tuple[str, ...], part: re.Pattern[str]) -> Iterator[tuple[str, int]]:
    for j, name in enumerate(names):
        owner, found = part.subn("", name_in_words(name))
        if found:
            yield owner, j


def _new(quoting: Quoting, beliefs: list[Belief], j: int) -> str | None:
    value = beliefs[j][0].value
    return None if value == quoting.beliefs[j][0].value else value


def _divide(
    quoting: Quoting, beliefs: list[Belief], message: Source, first: int, last: int
) -> None:
    """Give each of the two slots its part of a whole name that either has taken from the user."""
    given, family = _new(quoting, beliefs, first), _new(quoting, beliefs, last)
    taker, other = (first, last) if given else (last, first)
    if beliefs[taker][0].evidence.role != "user":
        return
    if given and family and given != family:
        if family.startswith(f"{given} "):
            _cut(quoting, beliefs, last, beliefs[last][0], family.removeprefix(f"{given} "))
        elif given.endswith(f" {family}"):
            _cut(quoting, beliefs, first, beliefs[first][0], given.removesuffix(f" {family}"))
        return
    whole = given or family or ""
    may_be_one_part = beliefs[other][0].value or _speaks_of_one_part(message)
    if "," in whole or (given != family and may_be_one_part):
        return
    title = _TITLE.match(whole)
    head, _, rest = whole[title.end() if title else 0 :].partition(" ")
    if rest and head.lower() not in _PARTICLES:
        guess = beliefs[taker][0]
        _cut(quoting, beliefs, first, guess, head)
        _cut(quoting, beliefs, last, guess, rest)


def _speaks_of_one_part(message: Source) -> bool:
    """After "Your first name?", "Mary Ann" is one name."""
    text = f"{message.answers}\n{message.text}"
    return not _BOTH.search(text) and bool(_FIRST.search(text)) != bool(_LAST.search(text))


def _cut(quoting: Quoting, beliefs: list[Belief], j: int, whole: Guess, part: str) -> None:
    """Slot j takes a part of a name, with the whole name as its evidence."""
    guess = Guess(part, max(BARELY, min(DIVIDED, whole.chance)), whole.evidence)
    beliefs[j] = updated(quoting.beliefs[j], [guess], quoting.turn)
