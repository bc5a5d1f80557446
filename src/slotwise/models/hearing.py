"""Where a user's message says the slots' values, and how a rule lowers its trust in one."""

import re

from slotwise.core.beliefs import Evidence
from slotwise.models.belief import Belief, Guess, updated, value_key
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Source
from slotwise.values.grammar import Grammar, folded
from slotwise.values.mentions import Mentions, Span
from slotwise.values.text import DONTCARE, name_in_words

DOUBTED = 0.55  # the chance left to a value that stays in the state, for the assistant to ask about
DROPPED = 0.25  # and to one that leaves it
ARTICLE = r"(?:(?:the|an?|any)~)?"
OPENING = r"(?:(?:no|nope|oh|um|uh|ok|okay|well|wait|sorry|actually|please)\W{1,4}){0,4}"
_UNSPELT = frozenset([None, DONTCARE, "yes", "no", "true", "false"])
_SENTENCE_END = re.compile(r"[.?!](?!\w)|\n|\Z")
_CLOSE = Grammar(
    r"""(?:~(?:ones?|food|place|any~?more|after~all|at~all|either|instead|though|please|thanks))*
    ~?(?:[.,;!?\n\u2014]|-~|\Z|(?<=[ ])(?:and|but|n?or|because)\b)"""
)
# A slot for what is to be avoided, given back or given up rightly takes what is not wanted.
_UNDOING = Grammar(r"\b(?:cancel|refund|remov|resched|exchang|(?:to|being)~return|returned)")
_UNWANTED = Grammar(
    r"""\b(?:avoid|exclu|allerg|dislik|unavail|unwanted
    |(?:not|without|old|current|original|existing|previous)\b)"""
)


class Hearing:
    """One message, with the beliefs `before` it. Its methods change the `beliefs` after it."""

    def __init__(self, quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
        self.quoting, self.ontology = quoting, quoting.quoter.ontology
        self.before, self.beliefs = quoting.beliefs, beliefs
        self.message, self.text = message, folded(message.text)
        self._mentions = Mentions(message.text)

    def is_new(self, j: int) -> bool:
        """Whether the message has changed the slot's value."""
        return value_key(self.beliefs[j][0].value) != value_key(self.before[j][0].value)

    def holders(self, value: str | None) -> list[int]:
        """The slots that had this value before the message."""
        key = value_key(value)
        return [j for j, belief in enumerate(self.before) if value_key(belief[0].value) == key]

    def places(self, j: int, guess: Guess, mentions: Mentions | None = None) -> list[Span]:
        """Where the message, or another text, spells a guess. A yes or no is spelt nowhere."""
        if guess.value in _UNSPELT:
            return []
        slot_type = self.ontology.types[self.ontology.names[j]]
        words = str(guess.value).replace("_", " ")
        return (mentions or self._mentions).in_context(words, slot_type, guess.value)

    def lead(self, place: Span) -> str:
        """The words of its sentence before a place."""
        return _SENTENCE_END.split(self.text[: place[0]])[-2].lstrip()

    def is_asked(self, place: Span) -> bool:
        """Whether the place is in a sentence that ends with a question mark."""
        end = _SENTENCE_END.search(self.text, place[1])
        return bool(end and end[0] == "?")

    def ends_clause(self, place: Span) -> bool:
        """The "Friday" of "not Friday morning" does not, and may still be wanted."""
        return bool(_CLOSE.after(self.text, place[1]))

    def is_described(self, j: int, grammar: Grammar) -> bool:
        """Whether the slot's name or description has such words."""
        return bool(grammar.regex.search(self.ontology.describe(self.ontology.names[j]).lower()))

    def takes_the_unwanted(self, j: int) -> bool:
        """Whether the slot says so, as `old_plan` does, or a choice such as the intent `cancel`."""
        for slot_type, belief in zip(self.ontology.types.values(), self.beliefs, strict=True):
            choice = belief[0].value if slot_type.choices else None
            if choice and _UNDOING.regex.search(name_in_words(choice).lower()):
                return True
        return self.is_described(j, _UNDOING) or self.is_described(j, _UNWANTED)

    def lower(self, j: int, chance: float) -> None:
        """Leave the slot's value this chance at most. The rest goes to what it had, or to unset."""
        belief, turn = self.beliefs[j], self.quoting.turn
        share = chance / belief[0].chance
        if share >= 1:
            return
        if self.is_new(j):
            self.beliefs[j] = updated(self.before[j], [each.scaled(share) for each in belief], turn)
        else:
            self.beliefs[j] = updated(belief, [Guess(None, 1 - share, Evidence(turn))], turn)
