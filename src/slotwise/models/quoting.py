"""From the characters that a model points at to guesses at a slot's value.

No network is known here. An engine keeps one `Quoter`, and makes a `Quoting` for each window.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from rapidfuzz import fuzz

from slotwise.core.beliefs import Evidence
from slotwise.core.ontology import Ontology
from slotwise.models.belief import NEGLIGIBLE, Belief, Guess, value_key
from slotwise.models.grounding import Grounder
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Source, Window
from slotwise.values.catalogue import Catalogue, name_words
from slotwise.values.readings import Context, Mention, Qualifier, Reading, Readings, sure
from slotwise.values.text import DONTCARE, before_emoji, spelling_key

SEARCHED = 0.05  # the least chance for which a span is looked up in a live list
UNREAD = 0.6  # how much of its chance a span keeps if the slot's type cannot read it
MANY_VALUES = 8  # an open slot that knows fewer may be a category, which people paraphrase
_SENTENCE_START = re.compile(r"(?:\A|[.?!\n])\W*\Z")


class Phrase(NamedTuple):
    """Words that a model points at, with the values that the slot can take from them, if any."""

    chance: float
    evidence: Evidence
    readings: Sequence[tuple[str | None, float]]
    qualifier: Qualifier | None = None
    is_proper: bool = False  # it has a capital letter that starts no sentence

    def guesses(self, share: float = 1.0) -> list[Guess]:
        """A guess for each reading, with the phrase's chance times `share` between them."""
        chance = self.chance * share
        return [
            Guess(value, chance * weight, self.evidence, self.qualifier)
            for value, weight in self.readings
        ]


class Quoter:
    """What holds for every conversation: the slots, and the values that a slip may mean."""

    def __init__(self, ontology: Ontology, tokenizer: Tokenizer) -> None:
        self.ontology, self.is_word = ontology, tokenizer.is_word
        self.grounder = Grounder(ontology)
        self.mendable = {}
        for name in ontology.names:
            if values := ontology.mendable(name):
                self.mendable[name] = Catalogue(zip(values, values, strict=True), self.is_word)


class Quoting(NamedTuple):
    """Makes guesses at one turn. `beliefs` is the state before it, in the schema's order."""

    quoter: Quoter
    beliefs: Sequence[Belief]
    turn: int
    lists: Mapping[str, Catalogue]
    today: date | None

    def pointed(
        self,
        name: str,
        window: Window,
        turn: int,
        first: int,
        chance: float,
        lengths: Iterable[tuple[int, float]],
    ) -> list[Phrase]:
        """What it means that the slot points at the token `first` of a window of that turn.

        `lengths` gives each number of further tokens, with its part of `chance`. It is not read
        if the token is in a phrase of the slot's type, so it may be a generator.
        """
        side, start, end = window.characters(first, first)
        source = window.source(side, turn)
        if self.quoter.ontology.types[name].has_grammar:
            mention = self._typed(name, source, start, end)
            if mention:
                return [self._phrase(name, source, mention, chance)]
        phrases = []
        for length, part in lengths:
            last = first + length
            if last < len(window.closes) and window.closes[last] == window.opens[first]:
                phrases.append(self.quoted(name, source, *window.characters(first, last)[1:], part))
        return phrases

    def quoted(self, name: str, source: Source, start: int, end: int, chance: float) -> Phrase:
        """What it means that the slot points at these characters."""
        slot_type, listed = self.quoter.ontology.types[name], self.lists.get(name)
        start, end = before_emoji(source.text, start, end)
        mention = self._typed(name, source, start, end) if start < end else None
        if mention and slot_type.has_grammar:
            return self._phrase(name, source, mention, chance)
        if listed and chance >= SEARCHED and (grown := listed.find(source.text, start, end)):
            is_spelt_out = mention and mention.value != source.text[start:end]
            return self._phrase(
                name, source, mention if mention and is_spelt_out else grown, chance
            )
        if mention:
            if not listed and name in self.quoter.mendable:
                mended = self.quoter.mendable[name].readings(mention.value)
                mention = mention._replace(readings=mended or mention.readings)
            return self._phrase(name, source, mention, chance)
        return self._unread(name, source, start, end, chance)

    def _typed(self, name: str, source: Source, start: int, end: int) -> Mention | None:
        ontology = self.quoter.ontology
        held = self.beliefs[ontology.places[name]][0].value
        context = Context(held, source.answers, self.today, offer=source.role == "assistant")
        return ontology.types[name].at(source.text, start, end, context)

    def _phrase(self, name: str, source: Source, mention: Mention, chance: float) -> Phrase:
        evidence = source.evidence(mention.start, mention.end, self.turn)
        words, listed = evidence.text or "", self.lists.get(name)
        readings: Readings = mention.readings
        slot_type = self.quoter.ontology.types[name]
        if listed and (value := listed.exact(words)):
            readings = sure(value)
        elif slot_type.personal and slot_type.has_grammar and not slot_type.is_value(mention.value):
            readings = (Reading(mention.value, UNREAD),)  # half a phone number, say
        taken = [(each, weight) for text, weight in readings for each in self._taken(name, text)]
        opens_sentence = _SENTENCE_START.search(
            source.text, max(0, mention.start - 4), mention.start
        )
        is_proper = words.istitle() and not (opens_sentence or mention.start == 0)
        return Phrase(chance, evidence, taken, mention.qualifier, is_proper)

    def _unread(self, name: str, source: Source, start: int, end: int, chance: float) -> Phrase:
        """Words that are no value of the slot's type come back as they are, with some doubt."""
        ontology = self.quoter.ontology
        evidence = source.evidence(start, end, self.turn)
        words = " ".join(source.text[start:end].split())
        if ontology.unsets(name, words):
            return Phrase(chance, evidence, [(None, 1.0)])
        if ontology.types[name].choices or not any(map(str.isalnum, words)):
            return Phrase(chance, evidence, [])
        return Phrase(chance, evidence, [(words, UNREAD)])

    def _taken(self, name: str, text: str) -> list[str | None]:
        """A reading in the slot's own form, alone in a list. The list is empty if it has none."""
        ontology, listed = self.quoter.ontology, self.lists.get(name)
        slot_type = ontology.types[name]
        if listed and (value := listed.exact(text)):
            return [value]
        if ontology.unsets(name, text):
            return [None]
        if slot_type.needs_context and not slot_type.choices:  # its type has read it already
            return [text]
        value = ontology.resolve(name, text)
        return [value] if value else []

    def copied(self, name: str, other: str, share: float) -> Iterator[Guess]:
        """Another slot's guesses times `share`, as far as this slot can take them."""
        for guess in self.beliefs[self.quoter.ontology.places[other]]:
            if guess.chance * share >= NEGLIGIBLE:
                evidence = replace(guess.evidence, turn=self.turn)
                yield from self.fitted(name, guess._replace(evidence=evidence).scaled(share))

    def fitted(self, name: str, guess: Guess) -> list[Guess]:
        """Another slot's guess in this slot's form, alone in a list, or nothing if it has none."""
        ontology, text = self.quoter.ontology, guess.value
        slot_type = ontology.types[name]
        takes_any_words = not (slot_type.has_grammar or slot_type.choices)
        was_given = guess.evidence.role in ("application", "fallback")
        if text is None or (takes_any_words and was_given):
            return [guess]
        if slot_type.has_grammar and not (text := ontology.resolve(name, text)):
            return []
        return [guess._replace(value=value) for value in self._taken(name, text)]

    def chosen(
        self, name: str, value: str | None, chance: float, phrases: Sequence[Phrase]
    ) -> list[Guess]:
        """A value that a model picked from those it knows, given the phrases that it points at.

        Those come likeliest first, with chances that add up to 1 at most. If the first spells
        another name, the chance goes to that: a head can only pick the nearest that it knows.
        """
        if value is None or value == DONTCARE:
            return [Guess(value, chance, Evidence(self.turn))]
        if name in self.lists:
            value = self.lists[name].match(value) or value
        quoting = _quoting(value, phrases)
        is_clear = bool(phrases) and _is_pointed_at(phrases[0], phrases)
        if is_clear and self._is_spelt_otherwise(name, value, phrases[0], quoting is not None):
            return phrases[0].guesses(chance / phrases[0].chance)
        if quoting:
            return [Guess(value, chance, quoting.evidence, quoting.qualifier)]
        if self.quoter.ontology.is_personal(name, value):  # which only an older model knows
            return []
        for phrase in phrases:
            if fuzz.ratio(spelling_key(phrase.evidence.text or ""), spelling_key(value)) >= 75:
                return [Guess(value, chance, phrase.evidence)]
        return [Guess(value, chance, Evidence(self.turn))]

    def _is_spelt_otherwise(self, name: str, value: str, phrase: Phrase, is_quoted: bool) -> bool:
        """Whether the phrase gives another value, which the head could not have picked."""
        ontology, listed = self.quoter.ontology, self.lists.get(name)
        said = phrase.readings[0][0] if phrase.readings else None
        if said is None:
            return False
        if listed and listed.exact(said):
            return True
        if is_quoted or ontology.types[name].choices or ontology.knows(name, said):
            return False
        if ontology.is_personal(name, value):
            return True
        is_new = (phrase.evidence.quoted_turn, phrase.evidence.role) == (self.turn, "user")
        if ontology.types[name].has_grammar:
            return is_new and ontology.types[name].is_value(said)
        key, words = "".join(name_words(value)), name_words(said)
        if all(word in key for word in words):  # "the Acorn" is short for "acorn guest house"
            return False
        if not phrase.is_proper and all(map(self.quoter.is_word, words)):  # it may be a paraphrase
            return False
        is_alike = fuzz.ratio("".join(words), key) >= 50
        return is_alike or (is_new and len(ontology.seen[name]) >= MANY_VALUES)


def _is_pointed_at(phrase: Phrase, phrases: Sequence[Phrase]) -> bool:
    """Whether these words have much of the chance. Each token of a typed phrase has its part."""
    return sum(each.chance for each in phrases if each.evidence == phrase.evidence) >= 0.4


def _quoting(value: str, phrases: Sequence[Phrase]) -> Phrase | None:
    """The first phrase whose likeliest reading is this value."""
    for phrase in phrases:
        if phrase.readings and value_key(phrase.readings[0][0]) == value_key(value):
            return phrase
    return None
