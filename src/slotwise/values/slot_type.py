"""What every slot type supplies. Code outside this package asks a type, and never tests which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from random import Random
from typing import Any, ClassVar, Self

from slotwise.values import patterns
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure
from slotwise.values.text import DONTCARE


@dataclass(frozen=True)
class Options:
    """What a schema says of one slot's values."""

    values: tuple[str, ...] | None = None
    locale: str | None = None
    min: str | None = None
    max: str | None = None
    pattern: str | None = None
    unit: str | None = None  # of a number
    is_year: bool = False  # a number that names a year
    is_past: bool = False  # a date or a year of something that has happened


@dataclass(frozen=True)
class SlotType:
    """How one slot's values are found, put in context, checked, made up and spoken.

    Reading has two steps. `find` reads each phrase by its own words, and is cheap. `in_context`
    weighs one phrase's readings by everything else that is known.

    A subclass overrides what it needs. Two types are equal if their class and options are, so
    their slots share one scan of a text.
    """

    options: Options = Options()

    name: ClassVar[str]
    """What a schema writes after `type:`."""

    wanted: ClassVar[str] = "a value"
    """What a value is, to end the sentence "... is not"."""

    personal: ClassVar[bool] = False
    """Whether a value identifies someone, so that it is never stored in a model or snapped."""

    has_grammar: ClassVar[bool] = False
    """Whether `find` finds the values. If not, a value is whichever words the model points at."""

    needs_context: ClassVar[bool] = False
    """Whether `in_context` can change a value, so that its words alone do not give it."""

    needs_today: ClassVar[bool] = False
    """Whether `anchor` can change a value."""

    recurs: ClassVar[bool] = True
    """Whether an open slot's values recur, so that a model should choose among those it saw."""

    takes_unit: ClassVar[bool] = False
    """Whether the word after a value says what it counts, as in "3 nights"."""

    @property
    def choices(self) -> tuple[str, ...] | None:
        """The only values that the slot can take, or None if it is open."""
        return self.options.values

    def described(self, name: str, description: str) -> Self:
        """The type, knowing what its slot's name and description say. Both are lower case words."""
        return self

    def scan(self, text: str) -> Iterator[Mention]:
        """The grammar, which `find` runs."""
        return iter(())

    def find(self, text: str) -> tuple[Mention, ...]:
        """Every whole phrase, from first to last. "7:30" inside "7:30 pm" is not one."""
        return _found(self, text)

    def in_context(self, mention: Mention, text: str, context: Context = NO_CONTEXT) -> Mention:
        """One of `find`'s mentions, with its final readings and its qualifier."""
        return mention

    def at(self, text: str, start: int, end: int, context: Context = NO_CONTEXT) -> Mention | None:
        """What a model means that points at these characters: their whole phrase, in context."""
        for mention in self.find(text):
            if mention.start < end and start < mention.end:
                return self.in_context(mention, text, context)
        return None

    def read(self, text: str, context: Context = NO_CONTEXT) -> Mention | None:
        """The one phrase that the text holds, in context. None for none or several."""
        found = self.find(text)
        if not found:
            return None
        first = self.in_context(found[0], text, context)
        return first if found[-1].end <= first.end else None

    def normalise(self, text: str) -> str | None:
        """The likeliest value of a label or a correction. One in the type's form stays as it is."""
        if self.has_grammar and self.is_value(text):
            return text
        mention = self.read(text)
        return mention.value if mention else None

    def amend(self, text: str, context: Context) -> Readings:
        """The held value as changed by a message that gives no whole one: "p m", "B, not D".

        Empty if the message does nothing of the kind.
        """
        return ()

    def anchored(self, value: str, today: date | None) -> Readings:
        """What the value may stand for, given the day of the conversation."""
        return sure(value)

    def anchor(self, value: str, today: date) -> str:
        """The likeliest of `anchored`."""
        return self.anchored(value, today)[0].value

    def is_value(self, text: str) -> bool:
        """Whether the text is in the type's form, as opposed to words that were left as said."""
        return True

    def fault(self, value: str, today: date | None = None) -> str | None:
        """Why the schema would refuse this value, or None if it would not."""
        if value == DONTCARE:
            return None
        pattern = self.options.pattern
        if pattern and not patterns.matcher(pattern)(value):
            return f"{value!r} does not match the pattern {pattern}"
        if self.choices:
            return None if value in self.choices else f"{value!r} is not one of the listed values"
        if not self.is_value(value):
            return f"{value!r} is not {self.wanted}"
        return self.outside(value, today)

    def outside(self, value: str, today: date | None) -> str | None:
        """Which of `min` and `max` a value in the type's form breaks, in words."""
        return None

    def limit(self, text: str) -> str:
        """A schema's `min` or `max` in the type's form. Raises ValueError if it cannot be one."""
        raise ValueError("min and max need the type date, time, number, money or duration")

    def to_python(self, value: str) -> Any:
        """A value without a fault, other than `dontcare`, as Python holds it."""
        return value

    def other_forms(self, value: str) -> Iterator[str]:
        """Other ways to write a value, for a string field whose limits refuse the type's form."""
        return iter(())

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        """A made-up value for training, given a real one and some ordinary words to draw on."""
        return like

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        """A value in the type's form as someone might type it, or as it is transcribed.

        `read` gives the value back as the likeliest reading.
        """
        return value


@lru_cache(maxsize=128)  # a mention is put in context by its neighbours, which are found again
def _found(slot_type: SlotType, text: str) -> tuple[Mention, ...]:
    return tuple(slot_type.scan(text))
