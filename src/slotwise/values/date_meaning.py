"""The days that a date's phrase may stand for, each with a weight."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from slotwise.values import calendar_days as days
from slotwise.values.date_grammar import GRAMMARS, OFFSETS, ROMAN, SHIFT
from slotwise.values.locales import Conventions
from slotwise.values.number_words import count

Found = dict[str, str]
Options = list[tuple[date, float]]

RECENT = 45  # days: a date without a year that is no longer ago may well be the past one
LIKELY = 0.1  # the least weight at which a weekday that fits settles the day
_LENGTH = re.compile(
    r"(.+?) ?(business |working )?(hour|hr|day|night|week|wk|fortnight|month|year)s?\b"
)


class Unsettled(Exception):
    """The phrase needs a reference date that is missing, or names no one day."""


class Setting(NamedTuple):
    reference: date | None
    conventions: Conventions

    @property
    def today(self) -> date:
        if self.reference is None:
            raise Unsettled
        return self.reference


def meanings(phrase: str, setting: Setting) -> Options:
    """Nothing for a phrase that is not settled, or that names a day such as 30 February."""
    try:
        return _meanings(phrase, setting)
    except (Unsettled, ValueError, OverflowError):
        return []


def _meanings(phrase: str, setting: Setting) -> Options:
    for kind, grammar in GRAMMARS.items():
        if match := grammar.regex.fullmatch(phrase):
            return _MEANINGS[kind](match.groupdict(""), setting)
    shift = SHIFT.after(phrase, 0)
    if not shift:
        raise Unsettled
    starts = _meanings(phrase[shift.end() :], setting)
    if shift["ago"]:  # "a week ago Friday" counts from the last one
        starts = [(day, weight) for day, weight in starts if day <= setting.today]
    return [(_shifted(day, shift.groupdict("")), weight) for day, weight in starts]


def _shifted(day: date, found: Found) -> date:
    way = found["way"] or found["side"]
    back = found["ago"] or way.startswith(("before", "prior", "ahead", "earlier"))
    sign = -1 if back else 1
    if found["weekday"]:
        gap = sign * (days.weekday_number(found["weekday"]) - day.weekday()) % 7
        return day + timedelta(sign * (gap or 7))
    if found["unit"] not in ("", "day", "night"):
        raise Unsettled  # "the week after Easter"
    return _moved(day, found["length"] or "a day", sign)


def _moved(day: date, length: str, sign: int) -> date:
    if re.search("half", length):
        raise Unsettled
    for said, working, unit in _LENGTH.findall(length):
        said = re.sub(r"^,? (?:and )?", "", said)
        many = sign * _many(said)
        if working:
            day = _working_days_on(day, many)
        elif unit in ("hour", "hr"):
            if many % 24:  # the day depends on the time of day
                raise Unsettled
            day += timedelta(hours=many)
        elif unit in ("month", "year"):
            day = days.add_months(day, many * (12 if unit == "year" else 1))
        else:
            day += timedelta(many * {"week": 7, "wk": 7, "fortnight": 14}.get(unit, 1))
    return day


def _many(said: str) -> int:
    if "few" in said or "several" in said:
        raise Unsettled
    if "couple" in said:
        return 2
    return count(said.removesuffix(" more")) or int(said.startswith("a"))


def _working_days_on(day: date, many: int) -> date:
    step = timedelta(1 if many > 0 else -1)
    for _ in range(abs(many)):
        day += step
        while day.weekday() > 4:
            day += step
    return day


def _existing(make: Callable[[int], date], numbers: Iterable[int]) -> list[date]:
    found = []
    for number in numbers:
        with suppress(ValueError):
            found.append(make(number))
    return found


def _next_or_last(candidates: list[date], today: date, recent: int) -> Options:
    """Of a day that recurs: the next, which may be today, and less likely the last."""
    options = [(day, 1.0) for day in candidates if day >= today][:1]
    for day in [day for day in candidates if day < today][-1:]:
        if options and options[0][0] == today:
            break
        options.append((day, 0.4 if (today - day).days <= recent else 0.03))
    return options


def _yearly(make: Callable[[int], date], year: str, setting: Setting) -> Options:
    """A day that each year has, in the year that was said, if one was."""
    if not year:
        now = setting.today.year
        return _next_or_last(_existing(make, range(now - 4, now + 5)), setting.today, RECENT)
    if year.endswith("year"):
        return [(make(setting.today.year + _step(year)), 1)]
    number = _year(year.lstrip("'"))
    if number >= 100:
        return [(make(number), 1)]
    latest = setting.today.year + 15  # further ahead, a birth is likelier than a plan
    number = latest - (latest - number) % 100
    other = number - 100 if number >= setting.today.year else number + 100
    return [(make(number), 1), *((day, 0.01) for day in _existing(make, [other]))]


def _year(said: str) -> int:
    century = re.match(r"(nineteen|twenty)[ -]+(.+)", said)
    return 100 * count(century[1]) + count(century[2]) if century else count(said)


def _step(which: str) -> int:
    return {"next": 1, "last": -1}.get(which[:4], 0)


def _on_weekday(options: Options, name: str) -> Options:
    """A weekday chooses among the days. If it fits none, either it or the day is a slip."""
    if not name or not options:
        return options
    weekday = days.weekday_number(name)
    fitting = [(day, weight) for day, weight in options if day.weekday() == weekday]
    if fitting and fitting[0][1] >= LIKELY:
        return fitting + [(day, w / 50) for day, w in options if day.weekday() != weekday]
    day, weight = options[0]
    nearest = day + timedelta((weekday - day.weekday() + 3) % 7 - 3)
    return [*options, (nearest, 0.4 * weight)]


def _calendar_day(found: Found, setting: Setting) -> Options:
    said, day = found["month"], ROMAN.get(found["day"]) or count(found["day"])
    month = count(said) or days.month_number(said)
    options = _yearly(lambda year: date(year, month, day), found["year"], setting)
    if found["year"] and len(options) == 1:
        return options
    if found.get("which") == "last" and not found["year"]:
        return [(each, 1) for each, _ in options if each < setting.today]
    return _on_weekday(options, found.get("weekday", ""))


def _numeric(found: Found, setting: Setting) -> Options:
    first, second = found["first"], found["second"]
    orders = {"day": (first, second), "month": (second, first)}
    possible = {order: pair for order, pair in orders.items() if 1 <= count(pair[1]) <= 12}
    if setting.conventions.first_in_dates in possible:
        possible = {"": orders[setting.conventions.first_in_dates or ""]}
    options = []
    for day, month in dict.fromkeys(possible.values()):
        said = {"day": day, "month": month, "year": found["year"]}
        options += _calendar_day(said, setting)
    return _on_weekday(options, found.get("weekday", ""))


def _in_a_month(make: Callable[[int, int], date], found: Found, setting: Setting) -> Options:
    """A day of the month that is named, or of this, next or last month."""
    if found["month"]:
        month = days.month_number(found["month"])
        return _yearly(lambda year: make(year, month), found["year"], setting)
    then = days.add_months(setting.today, _step(found["which"]))
    day = make(then.year, then.month)
    if day < setting.today and found["which"].startswith("the"):
        then = days.add_months(then, 1)
        return [(make(then.year, then.month), 1), (day, 0.2)]
    return [(day, 1)]


def _nth_weekday(found: Found, setting: Setting) -> Options:
    nth = count(found["nth"]) or -1

    def make(year: int, month: int) -> date:
        if found["weekday"]:
            return days.nth_weekday(year, month, days.weekday_number(found["weekday"]), nth)
        return date(year, month, nth) if nth > 0 else days.last_day(year, month)

    return _in_a_month(make, found, setting)


def _day_of_month(found: Found, setting: Setting) -> Options:
    day, today = count(found["day"].removeprefix("the ")), setting.today

    def make(ahead: int) -> date:
        return days.add_months(today, ahead).replace(day=day)

    which = found["which"] or found["which_before"]
    if which and not which.startswith("the"):
        return [(make(_step(which)), 1)]
    options = [
        (d, w / 3 if d < today else w)
        for d, w in _next_or_last(_existing(make, range(-2, 3)), today, 14)
    ]
    if found["side"]:
        return [(each, 1) for each, _ in options if (each < today) == (found["side"] == "last")]
    if found["weekday"]:
        weekday = days.weekday_number(found["weekday"])
        fitting = [each for each in _existing(make, range(5)) if each.weekday() == weekday]
        fits_already = any(each.weekday() == weekday and w >= LIKELY for each, w in options)
        if fitting and fitting[0] > today and not fits_already:
            return [(fitting[0], 3), *options]
    return _on_weekday(options, found["weekday"])


def _holiday(found: Found, setting: Setting) -> Options:
    name = found["name"].replace("'", "")
    make = days.HOLIDAYS.get(name) or days.REGIONAL[name].get(setting.conventions.region or "US")
    if not make:
        raise Unsettled
    options = _yearly(make, found["year"], setting)
    if found["which"] == "last":
        return [(day, 1) for day, _ in options if day < setting.today]
    return options[:1] if found["which"] else options


def _weekday(found: Found, setting: Setting) -> Options:
    """Weeks start on Monday."""
    today, which = setting.today, found["which"].rpartition(" ")[2]
    in_week = days.weekday_number(found["weekday"]) - today.weekday()
    coming, past = in_week % 7 or 7, in_week % 7 - 7
    week, skip = found["week"] or found["week_before"], found["skip"]
    if found["unknown"]:  # "the Friday after"
        raise Unsettled
    if "to" in found["which"].split():  # "next to next Monday"
        skip = "after next" if which == "next" else "before last"
    ahead: list[tuple[int, float]]
    if many := found["weeks"] or found["weeks_off"]:
        ahead = [(in_week + (-7 if found["way"] == "ago" else 7) * _many(many), 1)]
    elif week:
        weeks = 2 if "after" in week else _step(week.replace("following", "next"))
        ahead = [(in_week + 7 * weeks, 1)]
    elif skip in ("after next", "week", "fortnight"):
        ahead = [(coming + (14 if skip == "fortnight" else 7), 1)]
    elif skip == "before last":
        ahead = [(past - 7, 1)]
    elif which in ("next", "nxt", "following") or skip == "next":  # to some, that is the coming one
        ahead = [(in_week + 7, 1), (coming, 0.4)]
    elif which == "last" or skip == "last":
        ahead = [(past, 1), (in_week - 7, 0.3)]
    elif which in ("past", "previous") or skip.endswith("gone"):
        ahead = [(past, 1)]
    elif which in ("coming", "upcoming") or skip == "coming":
        ahead = [(coming, 1)]
    elif in_week == 0:
        ahead = [(0, 1), (7, 0.2 if which else 0.8)]
    else:
        ahead = [(coming, 1), (past, 0.03)]
    return [(today + timedelta(gap), weight) for gap, weight in ahead]


def _week_after(found: Found, setting: Setting) -> Options:
    return _meanings(f"{found['weekday']} after next", setting)


def _weekdays_on(found: Found, setting: Setting) -> Options:
    sign = -1 if found["way"] == "ago" else 1
    first = sign * (days.weekday_number(found["weekday"]) - setting.today.weekday()) % 7 or 7
    return [(setting.today + sign * timedelta(first + 7 * (_many(found["weeks"]) - 1)), 1)]


def _named(found: Found, setting: Setting) -> Options:
    later = {"week": 7, "fortnight": 14}.get(found["skip"], 0)
    return [(setting.today + timedelta(OFFSETS[found["name"]] + later), 1)]


def _ahead(found: Found, setting: Setting) -> Options:
    return [(_moved(setting.today, found["length"] or found["length_too"], 1), 1)]


def _ago(found: Found, setting: Setting) -> Options:
    return [(_moved(setting.today, found["length"], -1), 1)]


def _month_end(found: Found, setting: Setting) -> Options:
    return _in_a_month(days.last_day, found, setting)


def _vague(found: Found, setting: Setting) -> Options:
    raise Unsettled


_MEANINGS: dict[str, Callable[[Found, Setting], Options]] = {
    "year_first": _calendar_day,
    "numeric": _numeric,
    "spoken_numeric": _numeric,
    "nth_weekday": _nth_weekday,
    "month_first": _calendar_day,
    "day_first": _calendar_day,
    "two_ranks": _calendar_day,
    "unread": _vague,
    "week_after": _week_after,
    "in_month": _day_of_month,
    "holiday": _holiday,
    "weekday": _weekday,
    "weekdays_on": _weekdays_on,
    "named": _named,
    "ahead": _ahead,
    "ago": _ago,
    "month_end": _month_end,
    "vague": _vague,
}
