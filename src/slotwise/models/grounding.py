"""Finding the words behind a value that a network chose without pointing at the right ones.

A network picks a yes, a `dontcare` or a paraphrased choice with no words at all, and is never
taught which of two places that spell a value is meant. The slot's own name and description tell.
Only evidence changes here, and never a value or its chance.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from slotwise.core.ontology import Ontology
from slotwise.models.belief import Belief, Guess, value_key
from slotwise.models.windows import Source
from slotwise.values.mentions import Mentions, Span
from slotwise.values.text import DONTCARE, FUNCTION_WORDS, name_in_words

NEAR = 60  # characters on either side of a value
_WORD = re.compile(r"[^\W_]+")
_CLAUSE_END = re.compile(r"[,.;:?!](?!\w)|\n|\b(?:and|but|so|then)\b|\s(?=with(?:out)?\b)", re.I)
_NO_WISH = re.compile(r"\b(?:any\w*|\w+ever|either|care|mind|matter|preference|important)\b", re.I)
_ANSWER = re.compile(r"\W*(?:yes|yeah|yep|sure|ok|okay|no|nope|nah)\b", re.I)


class Grounder:
    """Holds the words by which each slot of a schema is known."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    @cached_property
    def _owners(self) -> dict[str, set[str]]:
        """For each stem, the slots whose name or description has it."""
        owners = defaultdict(set)
        for name in self._ontology.names:
            for stem in _stems(self._ontology.describe(name)):
                owners[stem].add(name)
        return dict(owners)

    def grounded(
        self, before: Sequence[Belief], after: Sequence[Belief], message: Source
    ) -> tuple[Belief, ...]:
        """The beliefs `after` a user's message, with better words for the values that it set."""
        beliefs = list(after)
        for j, (old, new) in enumerate(zip(before, after, strict=True)):
            if new is old or value_key(new[0].value) in (None, value_key(old[0].value)):
                continue
            name, best = self._ontology.names[j], new[0]
            if best.evidence.text:
                span = self._better_place(name, best, beliefs, message)
            else:
                span = self._clause(name, best, message)
            if span:
                evidence = message.evidence(*span, message.turn)
                beliefs[j] = (best._replace(evidence=evidence), *new[1:])
        return tuple(beliefs)

    def is_named(self, name: str, text: str) -> bool:
        """Whether the text has a word that tells this slot from the others."""
        return any(self._singles_out(stem, name) for stem in _stems(text))

    def _clause(self, name: str, guess: Guess, message: Source) -> Span | None:
        """The clause that speaks of the slot, or else the one that answers the assistant."""
        if not (self._ontology.types[name].choices or guess.value == DONTCARE):
            return None
        meaning = self._ontology.schema.slots[name].meanings.get(guess.value or "", "")
        of_value = _stems(f"{name_in_words(guess.value or '')} {meaning}") - {"yes", "no"}

        def signs(text: str) -> int:
            return sum(stem in of_value or self._singles_out(stem, name) for stem in _stems(text))

        clauses = _clauses(message.text)
        if guess.value == DONTCARE:
            clauses = [each for each in clauses if _NO_WISH.search(message.text, *each)] or clauses
        best = max(reversed(clauses), key=lambda c: signs(message.text[c[0] : c[1]]), default=None)
        if best is None or len(clauses) == 1 or signs(message.text[best[0] : best[1]]):
            return best
        is_answer = signs(message.answers) and _ANSWER.match(message.text)
        return clauses[0] if is_answer else None

    def _singles_out(self, stem: str, name: str) -> bool:
        """For `hotel-area`, "area" does, though `restaurant-area` has it. "Hotel" does not."""
        owners = self._owners.get(stem, set())
        return name in owners and len({owner.rpartition("-")[2] for owner in owners}) == 1

    def _better_place(
        self, name: str, guess: Guess, beliefs: Sequence[Belief], message: Source
    ) -> Span | None:
        """Another place where the message says the value, if that is more plainly this slot's."""
        here, value = message.place_of(guess.evidence), guess.value or ""
        times_said = message.text.casefold().count((guess.evidence.text or "").casefold())
        if times_said <= (here is not None) or guess.qualifier:
            return None
        slot_type = self._ontology.types[name]
        places = Mentions(message.text).in_context(value.replace("_", " "), slot_type, None)
        rivals = self._rivals(name, value)
        best, least = None, self._nearness(name, here, message.text) if here else 0.0
        for place in places:
            own = self._nearness(name, place, message.text)
            if own > least and all(self._nearness(r, place, message.text) <= own for r in rivals):
                best, least = place, own
        if best or here:
            return best
        # The user's own words now are better than earlier ones, unless they are another slot's.
        taken = [span for belief in beliefs if (span := message.place_of(belief[0].evidence))]
        free = [(a, b) for a, b in places if all(end <= a or b <= start for start, end in taken)]
        return free[-1] if free else None

    def _rivals(self, name: str, value: str) -> list[str]:
        """The other slots that could take the value."""
        own = self._ontology.types[name]
        rivals = []
        for other, slot_type in self._ontology.types.items():
            fits = value in slot_type.choices if slot_type.choices else slot_type.name == own.name
            if fits and other != name:
                rivals.append(other)
        return rivals

    def _nearness(self, name: str, place: Span, text: str) -> float:
        """How near the slot's words are to a place, in its clause. A shared word counts less."""
        start, end = place
        before = _WORD.findall(_CLAUSE_END.split(text[max(0, start - NEAR) : start])[-1])[::-1]
        after = _WORD.findall(_CLAUSE_END.split(text[end : end + NEAR])[0])
        nearness = 0.0
        for words in (before, after):
            for distance, word in enumerate(words, 1):
                owners = self._owners.get(_stem(word), set())
                if name in owners:
                    nearness += 1 / (distance * len(owners))
        return nearness


def _stem(word: str) -> str:
    return word.lower().removesuffix("s")[:5]


def _stems(text: str) -> set[str]:
    return {_stem(word) for word in _WORD.findall(text) if word.lower() not in FUNCTION_WORDS}


def _clauses(text: str) -> list[Span]:
    """The text's parts between punctuation and conjunctions, each from its first word."""
    edges = [0, *(edge for cut in _CLAUSE_END.finditer(text) for edge in cut.span()), len(text)]
    clauses = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        if words:
            clauses.append((words[0][0], words[-1][1]))
    return clauses
