"""What a date such as "Friday" or "the 12th" is short for, going by the words around it."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from slotwise.values import qualifiers
from slotwise.values.calendar_days import MONTHS, WEEKDAYS, month_number, weekday_number
from slotwise.values.date_grammar import DAY, GRAMMARS, LINK, OFFSETS, SHIFT, WEEKDAY
from slotwise.values.grammar import TAKING_BACK, Grammar
from slotwise.values.number_words import count
from slotwise.values.readings import Context, Mention, Readings, sure, weighed

_ISO = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
_LINK = Grammar(LINK)
_WEEKDAY = Grammar(WEEKDAY)
_BARE_DAY = Grammar(rf"(?:{WEEKDAY},?~)?(?:the~)?(?P<day>{DAY})")
_OTHER_YEAR = Grammar(rf"{TAKING_BACK}(?P<year>(?:19|20)\d\d)\b(?![-/:])")
_YEAR_BEFORE = Grammar(r"\b(?P<year>(?:next|last)~year|(?:19|20)\d\d),?~(?:on~)?(?:the~)?\Z")
_YEAR_AFTER = Grammar(r"~\((?P<year>(?:19|20)\d\d)\)")
_IN_OR_ON = Grammar(r",?~(?:(?:in|on)~)?(?:the~)?")
_FOLLOWING = Grammar(rf"following~(?P<weekday>{WEEKDAY})")
_LASTING = Grammar(r"(?:\b(?:for|every|pounds|dollars)|\d)~\Z")
_HAPPENED = Grammar(
    r"""\b(?:born|happened|bought|purchased|ordered|paid|charged|started|began|since|arrived|came
    |noticed|placed|stolen|lost|broke|went|sent|received|expired|took|occurred)\b
    (?:~(?!(?:and|but|so|can|could|need|want|for|by|until)\b)[\w']+){0,4}~\Z
    |\b(?:crashed|(?:was|were|got)~(?:broken(?:~into)?|damaged|hit|injured))~on~(?:the~)?\Z"""
)


class Scene(NamedTuple):
    """A date, which is `found[at]` of a folded text, and the dates around it."""

    text: str
    found: Sequence[Mention]
    at: int
    context: Context
    offered: Sequence[str]  # the dates of the assistant's message
    anchor: Callable[[str], str]  # a phrase's likeliest day, or its words

    def day_of(self, phrase: str) -> date | None:
        value = self.anchor(phrase)
        try:
            return date.fromisoformat(value) if _ISO.fullmatch(value) else None
        except ValueError:
            return None


def has_happened(text: str, mention: Mention) -> bool:
    """Whether a verb puts the date in the past: "it was stolen on Monday"."""
    return bool(_HAPPENED.before(text, mention.start, reach=60))


def completed(scene: Scene) -> Readings:
    """The fuller phrases that the date may be short for, itself among them."""
    text, mention = scene.text, scene.found[scene.at]
    phrase = mention.value
    if slip := _OTHER_YEAR.after(text, mention.end):
        return sure(re.sub(r"\d{4}", slip["year"], phrase))
    if shift := SHIFT.after(" ".join(text[mention.start : mention.end].split()), 0):
        fuller = _start_instead(text, mention, shift)
    elif _WEEKDAY.regex.fullmatch(phrase):
        fuller = _which_week(scene, phrase)
    elif bare := _BARE_DAY.regex.fullmatch(phrase):
        fuller = _which_month(scene, count(bare["day"]))
    elif following := _FOLLOWING.regex.fullmatch(phrase):
        fuller = _following_what(scene, following["weekday"])
    else:
        fuller = _which_year(scene, phrase)
    return weighed([fuller, (phrase, 1 - fuller[1])]) if fuller else sure(phrase)


def _start_instead(text: str, mention: Mention, shift: re.Match[str]) -> tuple[str, float] | None:
    """In "for two weeks from Friday" the weeks may be a length, and Friday its start."""
    if shift["way"] != "from":
        return None
    start = shift.string[shift.end() :]
    is_idiom = start in ("today", "tomorrow") or _WEEKDAY.regex.fullmatch(start)
    if _LASTING.before(text, mention.start):
        return start, 0.4 if is_idiom and "week" in shift["length"] else 0.75
    return start, 0.1 if is_idiom else 0.35


def _which_week(scene: Scene, name: str) -> tuple[str, float] | None:
    """A weekday ends a range, takes up an offer, or moves the held date within its week."""
    text, found, at, (held, _, today, _) = scene[:4]
    weekday = weekday_number(name)
    if at and qualifiers.is_range(text, found[at - 1], found[at]):
        return f"{WEEKDAYS[weekday]} after {found[at - 1].value}", 0.95
    same = set()
    for other in scene.offered:
        day = scene.day_of(other)
        if name[:3] in other or (day and day.weekday() == weekday and other not in OFFSETS):
            same.add(other)
    if len(same) == 1:
        return same.pop(), 0.95
    held_day = scene.day_of(held) if held else None
    if today and held_day and 7 < (held_day - today).days < 1000:
        return (held_day + timedelta(weekday - held_day.weekday())).isoformat(), 0.65
    return None


def _following_what(scene: Scene, weekday: str) -> tuple[str, float] | None:
    """In "the following Monday", the weekday comes after the date that was named last."""
    earlier = [scene.context.held, *scene.offered, *(m.value for m in scene.found[: scene.at])]
    for other in reversed(earlier):
        if other and scene.day_of(other):
            return f"{weekday} after {other}", 0.8
    return None


def _which_year(scene: Scene, phrase: str) -> tuple[str, float] | None:
    """The year may stand apart: "next year, on the 5th of April", "5 April (2028)"."""
    text, (start, end) = scene.text, scene.found[scene.at][:2]
    before = _YEAR_BEFORE.before(text, start, reach=24)
    apart = _YEAR_AFTER.after(text, end) or before
    if not apart or not _parts(scene, f"{phrase} {apart['year']}"):
        return None
    may_be_other_number = apart is before and apart["year"].isdigit()  # "flight 1990, May 5"
    return f"{phrase} {apart['year']}", 0.6 if may_be_other_number else 0.95


def _month_beside(scene: Scene) -> str | None:
    """The month of "in June, on the 5th" or "the 5th, in June"."""
    for first, second in pairwise(scene.found[max(0, scene.at - 1) : scene.at + 2]):
        if _IN_OR_ON.regex.fullmatch(scene.text, first.end, second.start):
            for mention in (first, second):
                if mention.value in MONTHS:
                    return mention.value
    return None


def _which_month(scene: Scene, day: int) -> tuple[str, float] | None:
    """A day of the month takes up an offer, or shares the month of the nearest fuller date."""
    text, found, at = scene[:3]
    if month := _month_beside(scene):
        return f"{month} {day}", 0.95
    same = {other for other in scene.offered if (parts := _parts(scene, other)) and parts[2] == day}
    if len(same) == 1:
        return same.pop(), 0.95
    parts = _parts(scene, found[at + 1].value) if at + 1 < len(found) else None
    if parts and _LINK.regex.fullmatch(text, found[at].end, found[at + 1].start):
        is_earlier = not qualifiers.is_choice(text, found[at], found[at + 1])
        return _in_month(day, parts, step=-(is_earlier and day > parts[2])), 0.97
    if at and (parts := _parts(scene, found[at - 1].value)):
        is_later = not qualifiers.is_choice(text, found[at - 1], found[at])
        is_linked = _LINK.regex.fullmatch(text, found[at - 1].end, found[at].start)
        return _in_month(day, parts, step=is_later and day < parts[2]), 0.97 if is_linked else 0.8
    for other in [scene.context.held or "", *scene.offered[-1:]]:
        if parts := _parts(scene, other):
            whole, today = _in_month(day, parts, step=0), scene.context.today
            if today:
                has_passed = scene.anchor(whole) < today.isoformat() <= scene.anchor(other)
            else:
                has_passed = day < parts[2]  # for all that is known
            return whole, 0.3 if has_passed else 0.8
    return None


Parts = tuple[int | None, int, int]  # a year if it is known, a month and a day


def _parts(scene: Scene, phrase: str) -> Parts | None:
    """Of a date that names its month."""
    if match := _ISO.fullmatch(phrase):
        return int(match["year"]), int(match["month"]), int(match["day"])
    for kind in ("month_first", "day_first"):
        if match := GRAMMARS[kind].regex.fullmatch(phrase):
            day = scene.day_of(phrase)
            return day.year if day else None, month_number(match["month"]), count(match["day"])
    return None


def _in_month(day: int, parts: Parts, step: int) -> str:
    """A day of that month, or of the one before or after it."""
    year, month, _ = parts
    years, month = divmod(month - 1 + step, 12)
    return f"{MONTHS[month]} {day} {year + years}" if year else f"{MONTHS[month]} {day}"
