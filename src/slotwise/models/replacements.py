"""A correction that names the value held: "swap A for B", "from A to B", "it was B, not A".

The network decides that B is wished for. These rules only see to the slot that it goes to.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from slotwise.models.belief import Belief, Guess, updated, value_key
from slotwise.models.hearing import ARTICLE, DOUBTED, OPENING, Hearing
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Source
from slotwise.values.grammar import Grammar
from slotwise.values.mentions import Span

REPLACED = 0.85  # the chance that B belongs in the slot that held A
_CUE = re.compile(r"\b(?:swap|switch|change|replace|move|not|instead|rather)\b", re.IGNORECASE)
_SWAP = Grammar(rf"\b(?:swap|switch|change|replace)~(?:out~)?{ARTICLE}\Z")
_CHANGE_FROM = Grammar(
    rf"\b(?P<verb>switch|change|move)~(?P<what>(?:(?!to\b)[\w'-]+~){{0,4}})from~{ARTICLE}\Z"
)
_FOR = Grammar(rf"~(?:for|with|to)~{ARTICLE}")
_NOT = Grammar(rf",?~(?:and~)?(?:not|instead~of|rather~than)~{ARTICLE}")
_BUT = Grammar(rf"(?:,?~but|[,;](?:~it's|~i~(?:said|meant))?)~{ARTICLE}")
_ONLY_NOT = Grammar(rf"{OPENING}(?:(?:it|that)(?:'s|~is|~was)~)?not~{ARTICLE}")
_ORIGIN = Grammar(r"\b(?:from\b|source|origin|depart|pick.?up|start|begin|check.?in|sender)")
_NAMES_NO_SLOT = Grammar(
    rf"""{OPENING}(?:(?:it|that)(?:'s|~is|~was|~should~be)~|i~(?:said|meant?)~|make~(?:it|that)~)?
    {ARTICLE}"""
)


class Wording(Enum):
    """How surely the words put B in the place of A."""

    PLAIN = auto()
    UNSURE = auto()


class Replacement(NamedTuple):
    holder: int  # the slot that had A
    old: Span
    taker: int  # the slot that the network gave B, which may be the same
    new: Span


def replace_named(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """Change the `beliefs` that the network gave for the user's `message`."""
    if not _CUE.search(message.text):
        return
    hearing = Hearing(quoting, beliefs, message)
    found: dict[int, tuple[int, Guess, bool]] = {}
    for pair in _pairs(hearing):
        wording = _swap(hearing, pair) or _change_from(hearing, pair) or _contrast(hearing, pair)
        if wording and (pair.holder not in found or pair.taker == pair.holder):
            is_plain = wording is Wording.PLAIN and hearing.ends_clause(max(pair.old, pair.new))
            found[pair.holder] = pair.taker, beliefs[pair.taker][0], is_plain
    for holder, (taker, new, is_plain) in found.items():
        _replace(hearing, holder, taker, new, is_plain)


def _pairs(hearing: Hearing) -> Iterator[Replacement]:
    """Each value said once that one slot alone held, with each new value that none held."""
    news = []
    for k, belief in enumerate(hearing.beliefs):
        if hearing.is_new(k) and not hearing.holders(belief[0].value):
            news += [(k, place) for place in hearing.places(k, belief[0])]
    for j, held in enumerate(hearing.before if news else ()):
        olds = hearing.places(j, held[0])
        is_alone = len(olds) == 1 and hearing.holders(held[0].value) == [j]
        if is_alone and not hearing.takes_the_unwanted(j):
            for old, (k, new) in product(olds, news):
                yield Replacement(j, old, k, new)


def _swap(hearing: Hearing, pair: Replacement) -> Wording | None:
    """Reads "swap A for B". An empty slot that takes B may be meant for the replacement."""
    lead = hearing.lead(pair.old)
    if not (_joins(hearing, pair.old, _FOR, pair.new) and _SWAP.before(lead, len(lead))):
        return None
    return Wording.UNSURE if _was_empty(hearing, pair) else Wording.PLAIN


def _change_from(hearing: Hearing, pair: Replacement) -> Wording | None:
    """Reads "change it from A to B", which may also give both ends of a journey or a stay."""
    lead, name = hearing.lead(pair.old), hearing.ontology.names[pair.holder]
    change = _CHANGE_FROM.before(lead, len(lead), reach=80)
    if not (change and _joins(hearing, pair.old, _FOR, pair.new)):
        return None
    if change["verb"] == "move" and not hearing.ontology.types[name].has_grammar:
        return None  # money and furniture are moved from one place to another
    what = change["what"].strip()
    if hearing.quoting.quoter.grounder.is_named(name, what):
        return Wording.PLAIN
    if _was_empty(hearing, pair):
        return None
    may_be_route = pair.taker != pair.holder and hearing.is_described(pair.holder, _ORIGIN)
    return Wording.PLAIN if what in ("", "it", "that") and not may_be_route else Wording.UNSURE


def _contrast(hearing: Hearing, pair: Replacement) -> Wording | None:
    """Reads "B, not A" and "not A but B". Other words before them may name another slot."""
    if _joins(hearing, pair.new, _NOT, pair.old):
        if not _NAMES_NO_SLOT.regex.fullmatch(hearing.lead(pair.new)):
            return Wording.UNSURE
    else:
        opens_with_not = _ONLY_NOT.regex.fullmatch(hearing.lead(pair.old))
        if not (opens_with_not and _joins(hearing, pair.old, _BUT, pair.new)):
            return None
    # To "Back on Monday too?", "Friday, not Monday" leaves the outward day alone.
    may_answer = "?" in hearing.message.answers and _was_empty(hearing, pair)
    return Wording.UNSURE if may_answer else Wording.PLAIN


def _joins(hearing: Hearing, first: Span, words: Grammar, second: Span) -> bool:
    return bool(words.regex.fullmatch(hearing.text, first[1], second[0]))


def _was_empty(hearing: Hearing, pair: Replacement) -> bool:
    return hearing.before[pair.taker][0].value is None


def _replace(hearing: Hearing, holder: int, taker: int, new: Guess, is_plain: bool) -> None:
    """Put B in the holder, and take A and B back from other slots. If unsure, doubt them all."""
    beliefs, held = hearing.beliefs, hearing.before[holder]
    if taker != holder:
        if hearing.is_new(holder) and beliefs[holder][0].value is not None:
            return  # the network has found the holder some other value
        moved = _fitted(hearing, holder, taker, new)
        if not moved:
            return
        if is_plain:
            beliefs[holder] = updated(held, moved, hearing.quoting.turn)
        elif not hearing.is_new(holder):
            hearing.lower(holder, DOUBTED)
    named = value_key(held[0].value), value_key(new.value)
    for j, belief in enumerate(beliefs):
        is_stray = j != holder and hearing.is_new(j) and value_key(belief[0].value) in named
        if not is_stray or hearing.takes_the_unwanted(j):
            continue
        if is_plain:
            beliefs[j] = hearing.before[j]
        else:
            hearing.lower(j, DOUBTED)


def _fitted(hearing: Hearing, holder: int, taker: int, new: Guess) -> list[Guess]:
    """The taker's new value as a guess for the holder, if it is a thing of the same kind."""
    ontology, value = hearing.ontology, str(new.value)
    name = ontology.names[holder]
    own, other = ontology.types[name], ontology.types[ontology.names[taker]]
    if own.choices:
        is_alike = value in own.choices
    elif own.has_grammar:
        is_alike = own.name == other.name
    else:  # any words would fit, but "switch Dr Lee to Elm Street" names no new doctor
        considered = [value_key(guess.value) for guess in hearing.beliefs[holder]]
        is_alike = ontology.knows(name, value) or value_key(value) in considered
    chance = max(DOUBTED, REPLACED * new.chance)
    return hearing.quoting.fitted(name, new._replace(chance=chance)) if is_alike else []
