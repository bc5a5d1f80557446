"""What makes invented conversations differ. Left to itself, an LLM writes one polite booking."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from slotwise.core.schema import Schema, Slot
from slotwise.teaching import questions
from slotwise.teaching.questions import Question

_FIRST_DAY = date(2027, 1, 1)  # not the clock's, so that a run asks the same on the next day

_TASK = """\
You write a realistic conversation between a user and a business's assistant, to train a model \
that tracks what the user wants. In each turn the assistant speaks first, and then the user. \
Users give values unasked and in any order, seldom say a slot's name, and often imply a listed \
value in words of their own. Use fresh names, places and numbers. After each user's message, \
list in "changes" the slots that it changes, and no others.

An example, with the slots of another business:
{"turn_1": {"assistant": "City Cabs, where to?", "user": "Elm Road please, for two.", \
"changes": [{"destination": "Elm Road"}, {"riders": "two"}]}, \
"turn_2": {"assistant": "At 6 pm or 8 pm?", "user": "The later one.", \
"changes": [{"pickup_time": "8 pm"}]}}"""

SPOKEN = (
    "It is a transcript of a phone call. The user's words are in lower case with no punctuation, "
    "with fillers and restarts, and with numbers, codes and addresses in words."
)
WORDY = (
    "The assistant is a wordy chatbot, with lists of options in markdown, prices, opening hours "
    "and read-backs, and so with dates and numbers that are not the user's."
)
TYPED = "It is a typed chat with a brief assistant. The user {}."
_MANNERS = (
    "is terse, and often answers with one word",
    "makes typos and uses emoji",
    "rambles",
    "is formal",
    "is annoyed",
    "is not a native speaker",
    "gives several values in one message",
)
_REGIONS = (
    *("West Africa", "East Africa", "South Asia", "East Asia", "Southeast Asia", "Latin America"),
    *("the Middle East", "Eastern Europe", "Southern Europe", "Northern Europe", "North America"),
)


def _any(slot: Slot) -> bool:
    return True


def _is_open(slot: Slot) -> bool:
    return not slot.choices


# Each with the slots that it can happen to.
_TWISTS: dict[str, Callable[[Slot], bool]] = {
    "The assistant lists options for {}, and the user picks by position or property.": _any,
    "The assistant offers a value for {}, and the user accepts without repeating it.": _any,
    "The assistant offers a value for {}, and the user refuses it.": _any,
    "The assistant offers a value for {}, and the user takes it only two turns later.": _any,
    "The user corrects {} within one message.": _any,
    "The user changes {} some turns after giving it.": _any,
    "The user changes {}, and then goes back to the first value.": _any,
    "The user gives {}, and later withdraws it.": _any,
    "The user has no preference for {}.": _any,
    "Asked for {}, the user does not know yet.": _any,
    "The user says only what {} must not be.": _any,
    "Asked for {}, the user ignores the question and gives another slot.": _any,
    "The user asks about an option for {} without choosing it.": _any,
    "The assistant reads {} back wrongly, and the user mends it.": _any,
    "The assistant reads {} back rightly, and the user confirms.": _any,
    "After {} is given, the assistant asks for something with no slot, and is answered.": _any,
    "In an aside, the user mentions something that looks like {} and belongs to no slot.": _is_open,
    "The user wants something for {} that is not listed.": lambda slot: bool(slot.values),
    "The user implies {} without using its words.": lambda slot: bool(slot.choices),
    "The user adds to {}, and later removes or replaces an item.": lambda slot: slot.many,
}
_SIBLINGS = (
    "The user gives {} and {} in one message, in that order.",
    "The user says that {} is the same as {}.",
)


class Brief(NamedTuple):
    """The order for one conversation."""

    today: date
    turns: int
    lines: list[str]

    def question(self, schema: Schema) -> Question:
        """The request that has it written."""
        instructions = "\n\n".join([_TASK, questions.RULES, questions.described(schema)])
        text = {"type": "string"}
        turn = {"assistant": text, "user": text, "changes": questions.CHANGES}
        fields = dict.fromkeys(questions.turn_keys(self.turns), questions.strict_object(turn))
        return Question(instructions, "\n".join(self.lines), questions.shape(schema, fields), 1)


def brief(schema: Schema, seed: int, number: int) -> Brief:
    """The same arguments give the same brief. Of four in a row, one is spoken and one wordy."""
    random = Random(f"{seed} {number}")
    today, turns = _FIRST_DAY + timedelta(random.randrange(730)), random.choice([3, 4, 4, 5, 5, 7])
    typed = TYPED.format(random.choice(_MANNERS))
    names = list(schema.slots)
    given = random.sample(names, random.randint(min(2, len(names)), min(len(names), 2 * turns)))
    lines = [
        f"Write a conversation of {turns} turns. Today is {today:%A}, {today.isoformat()}.",
        (typed, SPOKEN, typed, WORDY)[number % 4],
        random.choice(
            ["The assistant opens it.", 'The user opens it: the first "assistant" is "".']
        ),
        f"The user's family comes from {random.choice(_REGIONS)}.",
        "These slots come up, and no others. Change a suggested value that makes no sense.",
    ]
    for name in given:
        lines.append(f"- {name}{_suggestion(schema, name, today, random)}")
    lines += _twists(schema, given, random)
    if schema.locale:
        lines.append(f"Use the language and the conventions of the locale {schema.locale}.")
    return Brief(today, turns, lines)


def _suggestion(schema: Schema, name: str, today: date, random: Random) -> str:
    """An LLM has favourite values, so any that needs no knowledge of the business is drawn."""
    slot = schema.slots[name]
    slot_type = slot.build_type(schema.locale)
    if slot_type.choices:
        return f", such as {random.choice(slot_type.choices)}"
    needs_no_knowledge = slot_type.needs_today or slot.pattern or (slot.min and slot.max)
    if slot_type.has_grammar and needs_no_knowledge:
        value = slot_type.invent("", (), random, today)
        return f", such as {slot_type.speak(value, random, today=today)}"
    return ""


def _twists(schema: Schema, given: list[str], random: Random) -> list[str]:
    """One or two of the things that trackers get wrong, and often two slots of one kind."""
    twists = []
    for twist, suits in _TWISTS.items():
        if suited := [name for name in given if suits(schema.slots[name])]:
            twists.append(twist.format(random.choice(suited)))
    chosen = random.sample(twists, random.randint(1, 2))
    kinds = {name: (schema.slots[name].type, schema.slots[name].values) for name in given}
    pairs = [(a, b) for a in given for b in given if a != b and kinds[a] == kinds[b]]
    if pairs and random.random() < 0.4:
        chosen.append(random.choices(_SIBLINGS, [4, 1])[0].format(*random.choice(pairs)))
    return chosen
