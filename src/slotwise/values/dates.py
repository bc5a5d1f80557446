"""The `date` type. A date that needs a reference date stays as words until it is given one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Self

from slotwise.values import date_context, date_wording, qualifiers
from slotwise.values.date_grammar import DAY, GRAMMARS, LINK, MONTH, PHRASE
from slotwise.values.date_meaning import Setting, meanings
from slotwise.values.grammar import Grammar, folded
from slotwise.values.locales import conventions
from slotwise.values.number_words import count, ordinal_in_digits
from slotwise.values.ordered import Ordered
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure, weighed

_VALUE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_DAY_BEFORE = Grammar(rf"(?<![\w:./-])(?P<day>{DAY}){LINK}\Z")  # the 3 of "3-5 May"
_DAY_AFTER = Grammar(rf"{LINK}(?P<day>{DAY})(?![\w/]|~(?:of~)?{MONTH})")  # the 5 of "May 3-5"
_OTHER_SENSE = Grammar(
    r"\b(?:the|a|i|we|he|she|they|just|was)~(?:sun|sat|wed)\Z|\b(?:a|one)~second\Z"
)
_EVENT = "(?:birth|incident|accident|loss|injury|onset)"
_PAST_NAME = re.compile(rf"\b(?:{_EVENT} ?date|date of {_EVENT}|dob|born)$")
_PAST_DESCRIPTION = re.compile(
    rf"^(?:the |\w+'s )?date of {_EVENT}\b"
    r"|^(?:the )?(?:when|(?:date|day)(?: when| that| on which)?) (?:it|(?:the|their)(?: \w+){1,2})"
    r" (?:happened|occurred|(?:was|were) (?:born|bought|purchased|placed|lost|stolen|last))\b"
)
_YET_TO_COME = re.compile(r"\b(?:due|expected|will)\b")
HAPPENED = 200  # how much more a past day weighs, for something that has happened
_SOME_DAY = date(2027, 6, 15)  # to invent from, without a reference date


class Date(Ordered):
    name = "date"
    wanted = "one day of the calendar"
    needs_today = True
    recurs = False

    def described(self, name: str, description: str) -> Self:
        is_past = _PAST_NAME.search(name) or _PAST_DESCRIPTION.search(description)
        if not is_past or _YET_TO_COME.search(f"{name} {description}"):
            return self
        return replace(self, options=replace(self.options, is_past=True))

    def scan(self, text: str) -> Iterator[Mention]:
        text, reached = folded(text), 0
        while match := PHRASE.regex.search(text, reached):
            start, end = match.span()
            phrase = " ".join(match[0].split())
            other = _DAY_BEFORE.before(text, start, min(30, start - reached))
            if other and GRAMMARS["day_first"].regex.fullmatch(phrase):
                yield from _bare_day(other)
            reached = end
            if not _OTHER_SENSE.before(text, end, reach=16):
                yield Mention(start, end, self.anchored(phrase, None))
            other = _DAY_AFTER.after(text, end)
            if other and GRAMMARS["month_first"].regex.fullmatch(phrase):
                reached = other.end()
                yield from _bare_day(other)

    def anchored(self, value: str, today: date | None) -> Readings:
        """The days that a value left as words stands for, or the words if it names no one day."""
        options = meanings(value, Setting(today, conventions(self.options.locale)))
        if not options:
            return sure(value)
        if today and self.options.is_past:
            options = [(day, w * HAPPENED if day <= today else w) for day, w in options]
        readings = self.within_limits(weighed((day.isoformat(), w) for day, w in options), today)
        if len(readings) > 1 and readings[0].weight == readings[1].weight:  # 01/02, with no locale
            return weighed([(value, 0.55), *readings]) if today else sure(value)
        return readings

    def in_context(self, mention: Mention, text: str, context: Context = NO_CONTEXT) -> Mention:
        whole, plain = super().in_context(mention, text, context), folded(text)
        if whole.qualifier == "after" and not qualifiers.is_between(plain, mention):
            # "From the 3rd to the 5th" starts on the 3rd, and not some time after it.
            return whole._replace(qualifier=qualifiers.qualifier(plain, mention))
        return whole

    def weigh(self, text: str, found: tuple[Mention, ...], at: int, context: Context) -> Readings:
        def anchor(phrase: str) -> str:
            return self.anchored(phrase, context.today)[0].value

        offered = [mention.value for mention in self.find(context.said)]
        scene = date_context.Scene(text, found, at, context, offered, anchor)
        options = []
        for phrase, share in date_context.completed(scene):
            for value, weight in self.anchored(phrase, context.today):
                options.append((value, share * weight))
        if context.today and date_context.has_happened(text, found[at]):
            now = context.today.isoformat()
            options = [(value, w * HAPPENED if value <= now else w) for value, w in options]
        return self.within_limits(weighed(options), context.today)

    def is_value(self, text: str) -> bool:
        try:
            return bool(_VALUE.fullmatch(text) and date.fromisoformat(text))
        except ValueError:
            return False

    def to_python(self, value: str) -> date:
        return date.fromisoformat(value)

    def limit(self, text: str) -> str:
        return "today" if text.lower() == "today" else super().limit(text)

    def _limits(self, today: date | None) -> list[date | None]:
        limits = {"today": today, None: None}
        return [
            limits[limit] if limit in limits else date.fromisoformat(limit or "")
            for limit in (self.options.min, self.options.max)
        ]

    def outside(self, value: str, today: date | None) -> str | None:
        (earliest, latest), day = self._limits(today), date.fromisoformat(value)
        if earliest and day < earliest:
            return f"{value} is before the earliest date, {self.options.min}"
        if latest and day > latest:
            return f"{value} is after the latest date, {self.options.max}"
        return None

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        today = today or _SOME_DAY
        earliest, latest = self._limits(today)
        if latest and not earliest:
            return (latest - timedelta(random.randrange(random.choice([8, 90, 30000])))).isoformat()
        start, reach = earliest or today, random.choice([8, 8, 30, 200])
        if latest:
            reach = max(1, min(reach, (latest - start).days + 1))
        return (start + timedelta(random.randrange(reach))).isoformat()

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        day = date.fromisoformat(value)
        in_full = date_wording.calendar_forms(
            day, spoken, conventions(self.options.locale).first_in_dates
        )
        year = date_wording.year_in_words(day.year) if spoken else str(day.year)
        forms = [f"{form}/{year}" if "/" in form else f"{form} {year}" for form in in_full]
        if today:
            short = in_full + 2 * date_wording.relative_forms(day, today, spoken)
            random.shuffle(short)
            for form in short:
                mention = self.read(form, Context(today=today))
                if mention and mention.value == value:
                    return form
        return random.choice(forms)


def _bare_day(match: re.Match[str]) -> Iterator[Mention]:
    """A number that is a day only by the date beside it, which `date_context` completes it from."""
    day = count(match["day"])
    if 1 <= day <= 31:
        yield Mention(*match.span("day"), sure(ordinal_in_digits(day)))
