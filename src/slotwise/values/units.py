"""A number said in another unit than its slot's: "two hours", for a length in minutes."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from slotwise.values.amounts import plain
from slotwise.values.durations import Duration, lengths_of
from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.readings import Context, Mention, sure, weighed
from slotwise.values.slot_type import Options, SlotType

# Each unit's kind, its size, and its words. Only units of one kind convert exactly.
_UNITS = {
    "second": ("clock", "1", "seconds secs"),
    "minute": ("clock", "60", "minutes mins"),
    "hour": ("clock", "3600", "hours hrs"),
    "day": ("days", "1", "days nights"),
    "workday": ("days", "1", ""),
    "week": ("days", "7", "weeks"),
    "month": ("months", "1", "months"),
    "year": ("months", "12", "years yrs"),
    "gram": ("weight", "1", "grams gram"),
    "kilogram": ("weight", "1000", "kg kgs kilo kilos kilogram kilograms"),
    "ounce": ("weight", "28.3495", "oz ounce ounces"),
    "pound": ("weight", "453.592", "lb lbs pound pounds"),
    "stone": ("weight", "6350.288", "stone"),
    "millimetre": ("length", "0.001", "mm millimetres millimeters"),
    "centimetre": ("length", "0.01", "cm centimetres centimeters"),
    "metre": ("length", "1", "metre metres meter meters"),
    "kilometre": ("length", "1000", "km kms kilometre kilometres kilometer kilometers"),
    "inch": ("length", "0.0254", "inch inches"),
    "foot": ("length", "0.3048", "ft foot feet"),
    "mile": ("length", "1609.344", "mile miles"),
}
_KINDS = {unit: kind for unit, (kind, _, _) in _UNITS.items()}
_SIZES = {unit: Decimal(size) for unit, (_, size, _) in _UNITS.items()}
_BY_WORD = {word: unit for unit, (_, _, words) in _UNITS.items() for word in words.split()}
_OF_TIME = ("clock", "days", "months")

_WORD = either(_BY_WORD)
_IN_NAME = re.compile(rf"\b({_WORD})$")
_IN_DESCRIPTION = re.compile(rf"(?:\b(?:in|number of|how many) |\((?=\w+\)))({_WORD})\b")
_OF_WORK = re.compile(r"\b(?:work|working|business|leave|sick|pto|vacation|holiday|off)\b")
_NO_PLAIN_UNIT = re.compile(r"\b(?:per|square|sq|cubic|(?:a|each) (?:day|week|month|year))\b")
_SAID = Grammar(rf"(?:-|~?)(?<![a-z])(?P<unit>{_WORD})\b")
_BETWEEN_PARTS = Grammar(rf"(?:-|~?){_WORD}(?:(?P<space>~)|,~|,?~and~)")
_WITH_BARE_REST = ("foot", "stone", "metre")  # "5 foot 10"
_NEXT_SMALLER = {"foot": "inch", "stone": "pound", "pound": "ounce"}
_NEXT_SMALLER |= {"metre": "centimetre", "kilogram": "gram"}
_NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,8})?")


def unit_of(name: str, description: str) -> str | None:
    """The one unit that a slot's name or description gives. Both are in lower case words."""
    if _NO_PLAIN_UNIT.search(f"{name} {description}") or " or " in description:
        return None
    words = _IN_NAME.findall(name) + _IN_DESCRIPTION.findall(description)
    units = {_BY_WORD[word] for word in words}
    if units == {"day"} and _OF_WORK.search(f"{name} {description}"):
        return "workday"
    return units.pop() if len(units) == 1 else None


def converted(
    slot_type: SlotType, text: str, own: Mention, number: Mention, context: Context
) -> Mention:
    """A number in its slot's unit. `own` is as it was found, and `number` is that in context."""
    options = slot_type.options
    if not options.unit:
        return number
    if _KINDS[options.unit] not in _OF_TIME:
        return _measure(options.unit, folded(text), slot_type.find(text), own, number)
    length = length_of_time(options, text, own.start, own.end, context)
    if not length or length.value in (own.value, number.value):
        return number
    if number.end > length.end:  # "2 hours, sorry, 3"
        return _as_words(text, length.start, number.end)
    return length


def length_of_time(
    options: Options, text: str, start: int, end: int, context: Context
) -> Mention | None:
    """The length of time at these characters, in the slot's unit, if that is one of time."""
    unit = options.unit
    if not unit or _KINDS[unit] not in _OF_TIME:
        return None
    duration = Duration(Options(locale=options.locale))
    said = duration.at(text, start, end, Context(offer=context.offer))
    if not (said and all(duration.is_value(value) for value, _ in said.readings)):
        return None
    readings = []
    for value, weight in said.readings:
        lengths = lengths_of(value)
        is_inexact = any(_KINDS[each] != _KINDS[unit] for each in lengths)  # weeks, in years
        if is_inexact or (unit == "workday" and "week" in lengths):
            return _as_words(text, said.start, said.end)
        worth = sum((length * _SIZES[each] for each, length in lengths.items()), Decimal(0))
        readings.append((_in_unit(worth, unit), weight))
    return said._replace(readings=weighed(readings))


def _measure(
    unit: str, text: str, found: Sequence[Mention], own: Mention, number: Mention
) -> Mention:
    """The number in this unit, if it was said with another one of weight or length."""
    at = found.index(own)
    for first, second in pairwise(found[max(0, at - 1) : at + 2]):
        if end := _end_of_parts(_KINDS[unit], text, first, second):
            return _as_words(text, first.start, end)
    said = _SAID.after(text, number.end) or _SAID.regex.search(text, number.start, number.end)
    other = _unit(said)
    if not (said and other) or other == unit or _KINDS[other] != _KINDS[unit]:
        return number
    end = max(number.end, said.end())
    if not all(_NUMBER.fullmatch(value) for value, _ in number.readings):
        return _as_words(text, number.start, end)
    readings = []
    for value, weight in number.readings:
        readings.append((_in_unit(Decimal(value) * _SIZES[other], unit), weight))
    return number._replace(end=end, readings=weighed(readings))


def _end_of_parts(kind: str, text: str, first: Mention, second: Mention) -> int | None:
    """Where a measure of this kind ends that has these two numbers: "7 pounds 4 ounces"."""
    link = _BETWEEN_PARTS.regex.fullmatch(text, first.end, second.start)
    large, last = _unit(_SAID.after(text, first.end)), _SAID.after(text, second.end)
    if not (link and large) or _KINDS[large] != kind:
        return None
    if not last:
        return second.end if link["space"] and large in _WITH_BARE_REST else None
    return last.end() if _BY_WORD[last["unit"]] == _NEXT_SMALLER.get(large) else None


def _unit(said: re.Match[str] | None) -> str | None:
    return _BY_WORD[said["unit"]] if said else None


def _as_words(text: str, start: int, end: int) -> Mention:
    return Mention(start, end, sure(folded(text[start:end])))


def _in_unit(worth: Decimal, unit: str) -> str:
    """To two decimals, or to two digits if it is small: 4 grams are not 0 kg."""
    exact = worth / _SIZES[unit]
    return plain(round(exact, max(2, 1 - exact.adjusted())))
