"""A number said in another unit than its slot's: "two hours", for a length in minutes."""

import re
from decimal import Decimal

from slotwise.values.amounts import plain
from slotwise.values.durations import Duration, lengths_of
from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.readings import Context, Mention, sure, weighed
from slotwise.values.slot_type import Options

# Each unit's kind, its size, and its words. Only units of one kind convert exactly.
_UNITS = {
    "second": ("clock", "1", "seconds secs"),
    "minute": ("clock", "60", "minutes mins"),
    "hour": ("clock", "3600", "hours hrs"),
    "day": ("days", "1", "days nights"),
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
_IN_DESCRIPTION = re.compile(rf"(?:\b(?:in|number of|how many) |\()({_WORD})\b")
_NO_PLAIN_UNIT = re.compile(r"\b(?:per|square|sq|cubic|(?:a|each) (?:day|week|month|year))\b")
_SAID = Grammar(
    rf"(?:-|~?)(?P<unit>{_WORD})\b(?P<rest>~(?:and~)?(?:\d+|one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|thirteen|a~half)\b)?"
)
_NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,8})?")


def unit_of(name: str, description: str) -> str | None:
    """The one unit that a slot's name or description gives. Both are in lower case words."""
    if _NO_PLAIN_UNIT.search(f"{name} {description}") or " or " in description:
        return None
    words = _IN_NAME.findall(name) + _IN_DESCRIPTION.findall(description)
    units = {_BY_WORD[word] for word in words}
    return units.pop() if len(units) == 1 else None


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
    converted = []
    for value, weight in said.readings:
        lengths = lengths_of(value)
        if any(_KINDS[each] != _KINDS[unit] for each in lengths):  # "ten weeks", in years
            return said._replace(readings=sure(folded(text[said.start : said.end])))
        worth = sum((length * _SIZES[each] for each, length in lengths.items()), Decimal(0))
        converted.append((_in_unit(worth, unit), weight))
    return said._replace(readings=weighed(converted))


def measure(options: Options, text: str, number: Mention) -> Mention | None:
    """The number in the slot's unit, if another unit of weight or length follows it."""
    unit, said = options.unit, _SAID.after(folded(text), number.end)
    if not (unit and said) or _KINDS[unit] in _OF_TIME:
        return None
    other = _BY_WORD[said["unit"]]
    if other == unit or _KINDS[other] != _KINDS[unit]:
        return None
    whole = number._replace(end=said.end())
    if said["rest"] or not all(_NUMBER.fullmatch(value) for value, _ in number.readings):
        return whole._replace(readings=sure(folded(text[whole.start : whole.end])))  # "5 foot 10"
    converted = []
    for value, weight in number.readings:
        converted.append((_in_unit(Decimal(value) * _SIZES[other], unit), weight))
    return whole._replace(readings=weighed(converted))


def _in_unit(worth: Decimal, unit: str) -> str:
    return plain(round(worth / _SIZES[unit], 2))
