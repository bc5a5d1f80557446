"""Turns that corpora are short of, written into training dialogues from their own values.

The wording is English and names no domain. Each change keeps the labels true.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from slotwise.core.dialogue import Example, Exchange
from slotwise.core.labels import Label, Labels, is_update
from slotwise.core.ontology import Ontology
from slotwise.models.incremental import wording
from slotwise.values.mentions import Mentions
from slotwise.values.text import DONTCARE, name_in_words

_BEFORE = re.compile(r"\b(?:to|from|by|after|before|at|on|for|in the)\s$", re.IGNORECASE)
_UNIT = re.compile(r"[ -][a-z]{4,}\b", re.IGNORECASE)
_AN_ANSWER = re.compile(r"\W*(?:no|not|yes|any|that|it|i don|either|sure)", re.IGNORECASE)
_YES_OR_NO = ("yes", "no", "true", "false")
_NO_PREFERENCE = Label.of(DONTCARE)


class Said(NamedTuple):
    """A turn that gives a slot its value, and the one place where a speaker spells it."""

    turn: int
    name: str
    value: str
    start: int
    end: int


class EverydayTalk:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._questions: dict[str, list[str]] = defaultdict(list)

    def observe(self, example: Example) -> None:
        """Collect the questions to which users answered that they did not care."""
        for t, exchange in enumerate(example.exchanges):
            for name in _updates(example, t):
                if example.labels[t][name] == _NO_PREFERENCE and exchange.system.endswith("?"):
                    self._questions[name].append(exchange.system)

    def __call__(self, example: Example, random: Random) -> Example:
        changes = [self._correct] * 4 + [self._contrast] * 2
        changes += [self._withdraw, self._chat, self._leave_unanswered, self._refuse]
        return random.choice(changes)(example, random) or example

    def _said(self, example: Example, by_user: bool = True) -> Iterator[Said]:
        """The changes that the user, or else only the assistant, spells in exactly one place."""
        for t, exchange in enumerate(example.exchanges):
            changes = {name: example.labels[t][name].value for name in _updates(example, t)}
            system, user = Mentions(exchange.system), Mentions(exchange.user)
            for name, value in changes.items():
                shared = list(changes.values()).count(value) > 1
                if shared or value.lower() in _YES_OR_NO:
                    continue
                slot_type = self.ontology.types[name]
                spans = user.of(value, slot_type)
                if not by_user:
                    spans = [] if spans else system.of(value, slot_type)
                if len(spans) == 1:
                    yield Said(t, name, value, *spans[0])

    def _mistake(self, example: Example, random: Random) -> tuple[Said, str] | None:
        """Something that the user said, and another value that they might have said."""
        if not (options := list(self._said(example))):
            return None
        said = random.choice(options)
        other = random.choice(self.ontology.seen[said.name] or [said.value])
        return None if other == said.value else (said, other)

    def _correct(self, example: Example, random: Random) -> Example | None:
        """The user gives another value first, and then changes it to the dialogue's own."""
        if not (mistake := self._mistake(example, random)):
            return None
        said, old = mistake
        t, name, _, start, end = said
        exchanges, labels = example
        system, user = exchanges[t]
        new, phrase = user[start:end], self._phrase(said, user, random)
        reply = random.choice(wording.REPLIES).format(old=old)
        if t + 1 < len(exchanges) and random.random() < 0.4:
            reply = exchanges[t + 1].system.replace(new, old)
        correction = random.choice(wording.OPENERS) + random.choice(wording.CORRECTIONS)
        turns = [
            Exchange(system, user[:start] + old + user[end:]),
            Exchange(reply, correction.format(new=phrase, old=old)),
        ]
        return Example(
            [*exchanges[:t], *turns, *exchanges[t + 1 :]],
            [*labels[:t], {**labels[t], name: Label.of(old)}, *labels[t:]],
        )

    def _phrase(self, said: Said, user: str, random: Random) -> str:
        """The value's words, with those around it that a correction would repeat."""
        slot_type = self.ontology.types[said.name]
        words = phrase = user[said.start : said.end]
        unit = _UNIT.match(user, said.end)
        if unit and (slot_type.takes_unit or said.value.isdigit()):
            phrase += unit[0]
        if phrase.endswith("people") and random.random() < 0.4:
            return f"{words} of us"
        lead = _BEFORE.search(user[: said.start])
        needs_lead = not (slot_type.has_grammar or slot_type.choices)
        if lead and (random.random() < 0.5 or needs_lead):
            return lead[0].lower() + phrase
        return phrase

    def _contrast(self, example: Example, random: Random) -> Example | None:
        """The user rules out another value, or slips and mends it, within the same message."""
        if not (mistake := self._mistake(example, random)):
            return None
        (t, _, _, start, end), old = mistake
        system, user = example.exchanges[t]
        parts = {"before": user[:start], "new": user[start:end], "after": user[end:], "old": old}
        exchanges = list(example.exchanges)
        exchanges[t] = Exchange(system, random.choice(wording.CONTRASTS).format(**parts))
        return Example(exchanges, example.labels)

    def _withdraw(self, example: Example, random: Random) -> Example | None:
        options = [said for said in self._said(example) if self._questions.get(said.name)]
        if not options:
            return None
        t, name, value, _, _ = random.choice(options)
        named = name_in_words(name.split("-")[-1])
        slot = random.choice([named, self.ontology.schema.slots[name].description or named])
        user = random.choice(wording.OPENERS) + random.choice(wording.WITHDRAWALS)
        turn = Exchange(random.choice(wording.SETBACKS), user.format(slot=slot, old=value))
        return _ending(example, t + 1, turn, {**example.labels[t], name: _NO_PREFERENCE})

    def _chat(self, example: Example, random: Random) -> Example:
        exchanges, labels = example
        t = random.randrange(len(exchanges)) if random.random() < 0.7 else 0
        turn = Exchange(exchanges[t].system, random.choice(wording.SMALL_TALK))
        following = (
            exchanges[t] if t else Exchange(random.choice(wording.GREETINGS), exchanges[t].user)
        )
        return Example(
            [*exchanges[:t], turn, following, *exchanges[t + 1 :]],
            [*labels[:t], labels[t - 1] if t else {}, *labels[t:]],
        )

    def _leave_unanswered(self, example: Example, random: Random) -> Example | None:
        """The assistant asks about one slot, and the user speaks only of others."""
        exchanges, labels = example
        said = list(self._said(example))
        options = []
        for t, name, *_ in said:
            user = exchanges[t].user
            if t == 0 or _AN_ANSWER.match(user) or user.count(" ") >= 25:
                continue
            if sum(each.turn == t for each in said) != len(_updates(example, t)):
                continue  # some change may rest on the assistant's text, which will be replaced
            for other in self._questions:
                if other not in labels[t] and _domain(other) == _domain(name):
                    options.append((t, other))
        if not options:
            return None
        t, other = random.choice(options)
        question = re.split(r"(?<=[.!])\s+", random.choice(self._questions[other]))[-1]
        return _ending(example, t, Exchange(question, exchanges[t].user), labels[t])

    def _refuse(self, example: Example, random: Random) -> Example | None:
        """The user turns down an offer that the dialogue's user took."""
        offers = []
        for said in self._said(example, by_user=False):
            if said.turn > 0 and not self.ontology.types[said.name].choices:
                offers.append(said.turn)
        if not offers:
            return None
        t = random.choice(offers)
        turn = Exchange(
            example.exchanges[t].system, " ".join(map(random.choice, wording.REFUSALS)).strip()
        )
        return _ending(example, t, turn, example.labels[t - 1])


def _domain(name: str) -> str:
    return name.rpartition("-")[0]


def _updates(example: Example, t: int) -> list[str]:
    before, state = example.labels[t - 1] if t else {}, example.labels[t]
    return [name for name in state if is_update(name, before, state)]


def _ending(example: Example, t: int, turn: Exchange, state: Labels) -> Example:
    """The dialogue up to turn t, then this turn. What came after would no longer follow."""
    return Example([*example.exchanges[:t], turn], [*example.labels[:t], state])
