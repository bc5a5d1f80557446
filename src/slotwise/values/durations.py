"""The `duration` type: lengths of time, in ISO 8601."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import NamedTuple

from slotwise.values.amounts import Amount, find_amounts, plain
from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.locales import conventions
from slotwise.values.number_words import in_words
from slotwise.values.ordered import Ordered
from slotwise.values.readings import Context, Mention, Readings, sure, weighed

_UNITS = {
    word: unit
    for unit, words in {
        "year": "year years yr yrs",
        "month": "month months mo mos mth mths",
        "fortnight": "fortnight fortnights",
        "week": "week weeks wk wks",
        "day": "day days night nights",
        "hour": "hour hours hr hrs",
        "minute": "minute minutes min mins",
        "second": "second seconds sec secs",
    }.items()
    for word in words.split()
}
_LETTERS = {"y": "year", "w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}
_SECONDS |= {"fortnight": 14 * 86400, "month": 30 * 86400, "year": 365 * 86400}
_NEXT_SMALLER = {"year": ("month",), "month": ("week", "day"), "week": ("day",), "day": ("hour",)}
_NEXT_SMALLER |= {"hour": ("minute",), "minute": ("second",)}

_UNIT = Grammar(
    rf"""(?<![a-z])(?:(?P<word>{either(_UNITS)})|(?<=\d)(?P<letter>[ywdhms])|(?<=\d[ ])h)(?![a-z])
    (?:(?P<minutes>[0-5]\d)(?:mins?|m)?\b|(?P<more>~and~a~(?:half|quarter))\b(?!~(?:hour|day)))?"""
)
_FILLING = r"(?:(?:more|full|whole|extra|straight|business|working|calendar)~)?"
_BEFORE_UNIT = Grammar(rf"(?:-|~?)(?:of~)?(?:an?~)?{_FILLING}\Z")
_NO_NUMBER = Grammar(
    rf"""\b(?:(?P<vague>(?:a~)?few|several)~|(?<!twice[ ])(?<!times[ ])an?~
    |(?<=the[ ])(?=full|whole)){_FILLING}\Z"""
)
_OR_TWO = Grammar(r"~or~two\b(?!~(?:and|[a-z]+s)\b)")
_SUM = Grammar(r",?~(?:(?P<less>less|minus|take~away)|plus)~|~?\+~?")
_SHORT_OF = Grammar(r"~(?:(?:short|shy)~of|less~than)~")
_BARE_SUM = Grammar(r"~(?:less|minus|plus)~")
_SHARES_UNIT = re.compile(r" ?- ?| (?:to|or|and) ")
_ANOTHER_WORD = Grammar(r"~?(?!please|thanks|then|or\b|and\b)[a-z%]")
_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,8})?"
_VALUE = re.compile(
    rf"P(?!\Z)(?:(?P<year>{_NUMBER})Y)?(?:(?P<month>{_NUMBER})M)?(?:(?P<week>{_NUMBER})W)?"
    rf"(?:(?P<day>{_NUMBER})D)?(?:T(?!\Z)(?:(?P<hour>{_NUMBER})H)?(?:(?P<minute>{_NUMBER})M)?"
    rf"(?:(?P<second>{_NUMBER})S)?)?"
)
LONGEST = 10**5  # of any unit; more is no length of time, and would not fit a timedelta
SHORT_ANSWER = 30  # characters: in no longer a message is a bare number a length of time

Lengths = dict[str, Decimal]  # by unit


class _Term(NamedTuple):
    """An amount of one unit. Without lengths it is vague: "a few days"."""

    start: int
    end: int
    unit: str
    lengths: Lengths


class Duration(Ordered):
    name = "duration"
    wanted = "a length of time"
    recurs = False

    def scan(self, text: str) -> Iterator[Mention]:
        text = folded(text)
        units = list(_UNIT.regex.finditer(text))
        if not units and len(text) > SHORT_ANSWER:
            return
        amounts = find_amounts(text, conventions(self.options.locale).decimal_mark)
        if not units and len(amounts) == 1 and _stands_alone(text, amounts[0]):
            yield Mention(amounts[0].start, amounts[0].end, sure(plain(amounts[0].worth)))
        terms = _summed(text, _joined(text, _terms(text, units, amounts)))
        taken = {term.start for term in terms}
        loose = {amount.start: amount for amount in amounts if amount.start not in taken}
        for term in terms:
            yield _mention(text, term, loose)

    def weigh(self, text: str, found: tuple[Mention, ...], at: int, context: Context) -> Readings:
        """A bare number takes the one unit that the assistant named, or else the held value's."""
        value = found[at].value
        if not re.fullmatch(_NUMBER, value):
            return super().weigh(text, found, at, context)
        named = _UNIT.regex.finditer(folded(context.said))
        units = {_UNITS[each["word"]] for each in named if each["word"]}
        units = units or set(lengths_of(context.held or ""))
        if len(units) != 1:
            return sure(value)
        return sure(_iso({units.pop(): Decimal(value)}))

    def is_value(self, text: str) -> bool:
        return bool(_VALUE.fullmatch(text)) and max(lengths_of(text).values()) <= LONGEST

    def to_python(self, value: str) -> timedelta:
        """A month counts as 30 days and a year as 365, as in Pydantic."""
        seconds = sum(_SECONDS[unit] * length for unit, length in lengths_of(value).items())
        return timedelta(seconds=float(seconds))

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        usual = {"minute": range(5, 155, 5), "hour": range(1, 9), "day": range(1, 15)}
        usual |= {"week": range(1, 9), "month": range(1, 25), "year": range(1, 11)}
        for _ in range(50):
            unit = random.choice(["minute", "hour", *usual])
            value = _iso({unit: Decimal(random.choice(usual[unit]))})
            if not self.outside(value, today):
                return value
        return self.options.min or self.options.max or value

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        lengths, in_full = lengths_of(value), spoken or random.random() < 0.3
        if value in _IDIOMS and random.random() < 0.5:
            return random.choice(_IDIOMS[value])
        if list(lengths) == ["hour", "minute"] and random.random() < 0.5:
            lengths = {"minute": 60 * lengths["hour"] + lengths["minute"]}
        terms = []
        for unit, length in lengths.items():
            number = in_words(int(length)) if in_full and length % 1 == 0 else plain(length)
            if not in_full and random.random() < 0.3:
                unit = {"minute": "min", "hour": "hr", "year": "yr"}.get(unit, unit)
            terms.append(f"{number} {unit}{'s' * (length != 1)}")
        return random.choice([" ", " and "]).join(terms)


_IDIOMS = {
    "PT15M": ["a quarter of an hour"],
    "PT30M": ["half an hour", "a half hour"],
    "PT45M": ["three quarters of an hour"],
    "PT1H": ["an hour"],
    "PT1H30M": ["an hour and a half", "one and a half hours"],
    "PT2H": ["a couple of hours"],
    "PT2H30M": ["two and a half hours"],
    "P1W": ["a week"],
    "P2W": ["a fortnight", "a couple of weeks"],
    "P1M": ["a month"],
    "P1Y": ["a year"],
}


def _terms(text: str, units: list[re.Match[str]], amounts: list[Amount]) -> Iterator[_Term]:
    by_end = {amount.end: at for at, amount in enumerate(amounts)}
    reached = 0
    for match in units:
        unit = _UNITS.get(match["word"]) or _LETTERS.get(match["letter"], "hour")
        gap = _BEFORE_UNIT.before(text, match.start(), reach=20)
        at = by_end.get(gap.start()) if gap else None
        if at is not None and amounts[at].start >= reached and not amounts[at].is_rank:
            start, worth = amounts[at].start, amounts[at].worth
            if gap and {"a", "an"} & set(gap[0].split()) and worth >= 1:
                continue  # a rate: "40 an hour"
            if len(amounts[at].groups) == 2 and match["word"] == unit:
                worth = Decimal(amounts[at].groups[1])  # "two thirty minute lessons"
            earlier = amounts[at - 1]
            shares = earlier.start >= reached and _SHARES_UNIT.fullmatch(text, earlier.end, start)
            if shares and 0 < earlier.worth < worth <= LONGEST:
                yield _Term(earlier.start, earlier.end, unit, {unit: earlier.worth})
        elif (word := _NO_NUMBER.before(text, match.start(), reach=20)) and unit != "second":
            start, worth = word.start(), Decimal(0 if word["vague"] else 1)
        elif match["more"] or match["word"] == "fortnight":
            start, worth = match.start(), Decimal(1)
        else:
            continue
        if start < reached or not 0 <= worth <= LONGEST:
            continue
        if match["more"]:
            worth += Decimal("0.5" if match["more"].endswith("half") else "0.25")
        lengths = {unit: worth} if worth else {}
        if match["minutes"] and unit == "hour":
            lengths["minute"] = Decimal(match["minutes"])
        reached = match.end()
        yield _Term(start, match.end(), unit, lengths)


def _joined(text: str, terms: Iterator[_Term]) -> list[_Term]:
    """With "2 hours" and "15 minutes" as one, where they stand together."""
    joined: list[_Term] = []
    for term in terms:
        last = joined[-1] if joined else term
        together = text[last.end : term.start] in (" ", " and ", ", ") and last is not term
        if together and last.lengths and term.unit in _NEXT_SMALLER.get(last.unit, ()):
            joined[-1] = _Term(last.start, term.end, term.unit, last.lengths | term.lengths)
        else:
            joined.append(term)
    return joined


def _summed(text: str, terms: list[_Term]) -> list[_Term]:
    """With "an hour less ten minutes" and "five minutes short of an hour" as one term each."""
    summed = terms[:1]
    for term in terms[1:]:
        last = summed[-1]
        if link := _SUM.regex.fullmatch(text, last.end, term.start):
            lengths = _total(last.lengths, term.lengths, -1 if link["less"] else 1)
        elif _SHORT_OF.regex.fullmatch(text, last.end, term.start):
            lengths = _total(term.lengths, last.lengths, -1)
        else:
            summed.append(term)
            continue
        summed[-1] = _Term(last.start, term.end, term.unit, lengths)
    return summed


def _total(first: Lengths, second: Lengths, sign: int) -> Lengths:
    """Empty if either is vague, or nothing is left, or it depends on the length of a month."""
    units = first.keys() | second.keys()
    if not (first and second):
        return {}
    if units <= {"year", "month"}:
        unit, sizes = "month", {"year": 12, "month": 1}
    elif units <= {"fortnight", "week", "day"}:
        unit, sizes = "day", {"fortnight": 14, "week": 7, "day": 1}
    elif not units & {"year", "month"}:
        unit, sizes = "second", _SECONDS
    else:
        return {}
    total = sum(sizes[each] * (first.get(each, 0) + sign * second.get(each, 0)) for each in units)
    return {unit: Decimal(total)} if 0 < total <= LONGEST else {}


def _mention(text: str, term: _Term, loose: dict[int, Amount]) -> Mention:
    """The term, with any minutes that follow its hours without a unit. `loose` is by start."""
    start, end, unit, lengths = term
    if not lengths:
        return Mention(start, end, sure(" ".join(text[start:end].split())))
    if lengths == {unit: 1} and (more := _OR_TWO.after(text, end)):
        either_one = [(_iso(lengths), 1), (_iso({unit: Decimal(2)}), 0.9)]
        return Mention(start, more.end(), weighed(either_one))
    link = _BARE_SUM.after(text, end)
    if link and (other := loose.get(link.end())) and not _ANOTHER_WORD.after(text, other.end):
        return Mention(start, other.end, sure(" ".join(text[start : other.end].split())))
    gap = " and " if text.startswith(" and ", end) else " "
    minutes = loose.get(end + len(gap)) if text.startswith(gap, end) else None
    if not (unit == "hour" and minutes and _are_minutes(minutes)):
        return Mention(start, end, sure(_iso(lengths)))
    chance = 0.4 if _ANOTHER_WORD.after(text, minutes.end) else 1
    longer = _iso(lengths | {"minute": minutes.worth})
    return Mention(start, minutes.end, weighed([(longer, chance), (_iso(lengths), 1 - chance)]))


def _stands_alone(text: str, amount: Amount) -> bool:
    """Whether a number may answer "how many nights?"."""
    is_price = text.endswith(tuple("$£€"), 0, amount.start)
    counts_else = _ANOTHER_WORD.after(text, amount.end)
    return 0 < amount.worth < 1000 and not (amount.is_rank or is_price or counts_else)


def _are_minutes(amount: Amount) -> bool:
    """The "twenty" of "an hour twenty"."""
    return not amount.is_rank and 10 <= amount.worth < 60 and amount.worth % 5 == 0


def _iso(lengths: Lengths) -> str:
    """Minutes carry into hours. Nothing carries into days, months or years, which vary."""
    of: Lengths = defaultdict(Decimal, lengths)
    years, weeks, days = of["year"] // 1, of["week"] + 2 * of["fortnight"], of["day"]
    months = of["month"] + round(of["year"] % 1 * 12, 1)
    if days or months or years:
        weeks, days = Decimal(0), days + 7 * weeks
    seconds = round(3600 * of["hour"] + 60 * of["minute"], 0) + of["second"]
    calendar = {"Y": years, "M": months, "W": weeks, "D": days}
    clock = {"H": seconds // 3600, "M": seconds % 3600 // 60, "S": seconds % 60}
    written = [
        "".join(f"{plain(n)}{mark}" for mark, n in part.items() if n) for part in (calendar, clock)
    ]
    return f"P{written[0]}T{written[1]}".removesuffix("T") if any(written) else "PT0S"


def lengths_of(value: str) -> Lengths:
    """How much of each unit a value has. Empty for words that are no value."""
    match = _VALUE.fullmatch(value)
    parts = match.groupdict() if match else {}
    return {unit: Decimal(length) for unit, length in parts.items() if length}
