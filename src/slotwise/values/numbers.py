"""The `number` type: counts and measures, as digits or words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random
from typing import Self

from slotwise.values import units
from slotwise.values.amounts import Amount, find_amounts, plain, short_scale, unread_end
from slotwise.values.grammar import Grammar, folded
from slotwise.values.locales import conventions
from slotwise.values.number_words import SMALL, in_words
from slotwise.values.ordered import Ordered
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure, weighed

_VALUE = re.compile(r"(?!-0\Z)-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{0,30}[1-9])?")
_HALF_MORE = Grammar(r"~[a-z]+~and~a~half\b")  # "two kilos and a half"
_YEAR = re.compile(r"\byear$|^year (?:built|made|of birth)")
_NO_CALENDAR_YEAR = re.compile(
    r"\b(?:per|a|each|every|this|last|next|past|previous|prior|the|in|one|first|school|study) year$"
)
_TWO_DIGITS = re.compile(r"\b(?:(?:two|2)[ -]digits?|yy)\b")
_PAST_YEAR = re.compile(r"\b(?:birth|built|made)\b")
_NO_YEAR_AFTER = Grammar(r"~(?:years?\b|yrs?\b|\d)|'?s\b")  # "20 years ago", "20 19", "the 90s"
_SHORT_YEAR = Grammar(r"(?:\b(?:0|(?:oh?|zero)[ -])|')\w+\Z")  # "oh eight", "'08"
GRADES = 13  # "year 8" may be a class at school


class Number(Ordered):
    name = "number"
    wanted = "a number"
    takes_unit = True

    def described(self, name: str, description: str) -> Self:
        is_year = bool(_YEAR.search(name))
        if _NO_CALENDAR_YEAR.search(name) or _TWO_DIGITS.search(description):
            is_year = False
        is_past = is_year and bool(_PAST_YEAR.search(name))
        unit = units.unit_of(name, description)
        options = replace(self.options, unit=unit, is_year=is_year, is_past=is_past)
        return replace(self, options=options)

    def scan(self, text: str) -> Iterator[Mention]:
        text, reached = folded(text), 0
        for amount in find_amounts(text, conventions(self.options.locale).decimal_mark):
            if amount.start < reached:
                continue
            if end := unread_end(text, amount):
                reached = end
                yield Mention(amount.start, end, sure(text[amount.start : end]))
                continue
            if more := _HALF_MORE.after(text, amount.end):
                amount.options, amount.end = [(amount.worth + Decimal("0.5"), 1)], more.end()
            elif short := short_scale(text, amount):
                chance = _chance_of_scale(text, amount)
                amount.options = [(amount.worth, 1 - chance), (amount.worth * short[0], chance)]
            reached = amount.end
            yield Mention(amount.start, amount.end, amount.readings())

    def at(self, text: str, start: int, end: int, context: Context = NO_CONTEXT) -> Mention | None:
        """A length of time need not have a number: "an hour"."""
        number = super().at(text, start, end, context)
        return number or units.length_of_time(self.options, text, start, end, context)

    def in_context(self, mention: Mention, text: str, context: Context = NO_CONTEXT) -> Mention:
        number = super().in_context(mention, text, context)
        return units.converted(self, text, mention, number, context)

    def weigh(self, text: str, found: tuple[Mention, ...], at: int, context: Context) -> Readings:
        """A year of two digits gets its century."""
        if not (self.options.is_year and _is_short_year(text, found[at])):
            return super().weigh(text, found, at, context)
        value, this_year = found[at].value, context.today.year if context.today else 2025
        latest = this_year if self.options.is_past else this_year + 15
        year = latest - (latest - int(value)) % 100
        years = weighed([(str(year), 1), (str(year - 100), 0.1), (value, 0.1)])
        return self.within_limits(years, context.today)

    def is_value(self, text: str) -> bool:
        return bool(_VALUE.fullmatch(text))

    def to_python(self, value: str) -> int | float | Decimal:
        return float(value) if "." in value else int(value)

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        least, most = Decimal(self.options.min or 1), Decimal(self.options.max or 10**6)
        if not self.options.min:
            least = min(least, most)
        reach = min(most - least, Decimal(random.choice([8, 8, 8, 30, 30, 100, 1000, 20000])))
        worth = least + random.randint(0, max(0, int(reach)))
        if not (self.options.min or self.options.max) and random.random() < 0.06:
            worth += Decimal(random.choice([5, 5, random.randint(1, 9)])) / 10
        return plain(worth)

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        worth = Decimal(value)
        if spoken or (abs(worth) <= 12 and random.random() < 0.35):
            return amount_in_words(worth, random)
        return amount_in_digits(worth, random, self.options.locale)


def _chance_of_scale(text: str, amount: Amount) -> float:
    """That the letters after an amount are no metres, minutes or litres."""
    if text.endswith(tuple("$£€₹"), 0, amount.start):
        return 0.97
    return 0 if text.startswith(("mm", "b"), amount.end) else 0.3


def amount_in_words(worth: Decimal, random: Random) -> str:
    if worth < 0:
        return f"minus {amount_in_words(-worth, random)}"
    whole, _, decimals = plain(worth).partition(".")
    said = in_words(int(whole))
    if decimals == "5" and 0 < int(whole) < 100 and random.random() < 0.6:
        return f"{said} and a half"
    if decimals:
        return f"{said} point {' '.join(SMALL[int(digit)] for digit in decimals)}"
    if 1100 <= worth < 10000 and worth % 100 == 0 and worth % 1000 and random.random() < 0.5:
        return f"{in_words(int(worth) // 100)} hundred"
    if random.random() < 0.5:
        said = said.replace(" and ", " ")
    return re.sub("^one(?= hundred| thousand)", random.choice(["a", "one"]), said)


def amount_in_digits(worth: Decimal, random: Random, locale: str | None) -> str:
    if worth >= 5000 and worth % 1000 == 0 and worth < 10**6 and random.random() < 0.3:
        return f"{plain(worth / 1000)}k"
    if conventions(locale).decimal_mark == ",":
        return f"{worth:f}".replace(".", ",")
    return f"{worth:,f}" if random.random() < 0.5 else f"{worth:f}"


def _is_short_year(text: str, mention: Mention) -> bool:
    value = mention.value
    if not value.isdecimal() or len(value) > 2 or _NO_YEAR_AFTER.after(text, mention.end):
        return False
    return int(value) > GRADES or bool(_SHORT_YEAR.before(text, mention.end))
