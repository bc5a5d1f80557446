"""Whether a value that an LLM passed to a tool came from the user, and its label if so."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Slot
from slotwise.teaching.arguments import bare
from slotwise.values.mentions import Mentions
from slotwise.values.readings import Context, Mention
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE, match_key, name_in_words

# Tools have these as defaults, and people say them in passing: "one moment", "no problem".
_COMMONPLACE = frozenset("0 1 true false yes no none any all other unknown dontcare".split())
# The least chance that the tracker must give a value, which the user's words do not settle:
_IF_NAMED = 0.3  # an open value that the conversation names, or a date that fits its words
_IF_IMPLIED = 0.8  # a choice or a commonplace. A tracker leans to the same ones as a default does
_DAYS_AROUND = range(-31, 32)  # how far from a date the conversation that names it is looked for
_LEAST_DIGITS = 7  # of a phone number
_WITH_NUMBERS = (Slot(type="date").build_type(), Slot(type="time").build_type())

_Message = tuple[str, Context]


class Said:
    """A conversation up to the turn before a call.

    `chance` says how likely a tracker finds a slot's value there. It is asked where the
    user's words do not settle it: for a choice that is implied, or an offer that is taken up.
    """

    def __init__(
        self,
        ontology: Ontology,
        exchanges: Sequence[Exchange],
        today: date | None,
        chance: Callable[[str, str], float],
    ) -> None:
        self._ontology, self._today, self._chance = ontology, today, chance
        self._user = [(user, Context(said=system, today=today)) for system, user in exchanges]
        self._assistant = [(system, Context(today=today, offer=True)) for system, _ in exchanges]

    def user_spells(self, text: str) -> bool:
        """Whether the user's messages hold these very words."""
        if match_key(text) in _COMMONPLACE:
            return False
        return any(Mentions(message).of(text) for message, _ in self._user)

    def user_gives(self, name: str, text: str) -> bool:
        """Whether the user's messages hold the value, in whichever words and about anything."""
        return self._gives(self._user, name, self._ontology.resolve(name, text) or text)

    def label(self, name: str, text: str, is_default: bool = False) -> str | None:
        """The value as a label holds it, or None if the user did not give it.

        The words of a default settle nothing: the 2 of "floor 2" is no number of porters.
        """
        is_closed, value = self._ontology.types[name].choices, self._ontology.resolve(name, text)
        if value is None:
            return None
        is_usual = is_default or match_key(value) in _COMMONPLACE
        start = -1 if self._ontology.schema.slots[name].per_turn else 0
        user, assistant = self._user[start:], self._assistant[start:]
        is_users = self._gives(user, name, value)
        if is_users and not is_usual:
            return value
        if not is_users and (shorter := self._shorter_form(user, name, value)):
            return shorter
        if not is_users and self._ontology.is_personal(name, value):  # it was looked up
            return None
        is_offered = self._gives(assistant, name, value)
        if is_users or is_offered or is_closed or value == DONTCARE:
            least = _IF_IMPLIED if is_closed or is_usual else _IF_NAMED
            return value if self._chance(name, value) >= least else None
        return self._shorter_form(assistant, name, value)

    def _gives(self, messages: Sequence[_Message], name: str, value: str) -> bool:
        slot_type = self._ontology.types[name]
        if slot_type.has_grammar:
            for mention in self._phrases(messages, slot_type):
                if any(reading.value == value for reading in mention.readings):
                    return True
            return False
        spellings = {value}
        if slot_type.choices:  # such as check_up
            words = name_in_words(value)
            spellings |= {words, words.replace(" ", "-")}
        return any(any(map(Mentions(text).of, spellings)) for text, _ in messages)

    def _phrases(self, messages: Sequence[_Message], slot_type: SlotType) -> Iterator[Mention]:
        """Each phrase as it reads alone, and in context."""
        for text, context in messages:
            for mention in slot_type.find(text):
                if not self._is_part_of_another(mention, text):
                    yield mention
                    yield slot_type.in_context(mention, text, context)

    def _is_part_of_another(self, mention: Mention, text: str) -> bool:
        """The 2 of "2 pm" is no number of people."""
        for slot_type in (*_WITH_NUMBERS, *self._ontology.types.values()):
            for other in slot_type.find(text) if slot_type.has_grammar else ():
                is_inside = other.start <= mention.start and mention.end <= other.end
                if is_inside and other.end - other.start > mention.end - mention.start:
                    return True
        return False

    def _shorter_form(self, messages: Sequence[_Message], name: str, value: str) -> str | None:
        """What was said, where the LLM knew the country, the day's date or a code's hyphens."""
        slot_type = self._ontology.types[name]
        said = {mention.value for mention in self._phrases(messages, slot_type)}
        fitting = []
        if value.startswith("+"):
            long_enough = [words for words in said if len(words) >= _LEAST_DIGITS]
            fitting = [words for words in long_enough if value.endswith(words.lstrip("0"))]
        elif slot_type.personal and slot_type.has_grammar:
            fitting = [words for words in said if bare(words) == bare(value)]
        elif slot_type.needs_today and not self._today and slot_type.is_value(value):
            # Words such as "tomorrow" fit any date, so the tracker must agree.
            tracked = [words for words in said if self._chance(name, words) >= _IF_NAMED]
            fitting = [words for words in tracked if _may_name(slot_type, words, value)]
        return fitting[0] if len(fitting) == 1 else None


def _may_name(slot_type: SlotType, words: str, value: str) -> bool:
    """Whether there is a day on which these words stand for this date."""
    day = slot_type.to_python(value)
    if not 1 < day.year < 9999:
        return False
    return any(slot_type.anchor(words, day + timedelta(days)) == value for days in _DAYS_AROUND)
