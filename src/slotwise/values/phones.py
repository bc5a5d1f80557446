"""The `phone` type: numbers in E.164, typed or said digit by digit."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby
from random import Random

from slotwise.values import repairs, spelling
from slotwise.values.grammar import Grammar, folded
from slotwise.values.identifiers import Identifier
from slotwise.values.locales import conventions
from slotwise.values.readings import Context, Mention, Readings, sure, weighed
from slotwise.values.spelling import OH, Piece, Run

SHORTEST, LONGEST = 7, 15  # digits
SHORTEST_WITH_AREA = 9  # where a zero leads
_VALUE = re.compile(r"\+?[0-9]{7,15}")
_SOME_DIGITS = Grammar(
    r"\d\W{0,3}\d\W{0,3}\d|\b(?:oh|zero|one|two|three|four|five|six|seven|eight|nine)\W"
)
_OPENING = Grammar(r"(?:\(?(?P<plus>\+|\bplus)~?)?\(?\Z")
_NO_PHONE = re.compile(r"\d{4}([-/.])\d\d\1\d\d|\d\d?([-/.])\d\d?\2\d{4}|[\d,]+,\d{3}(\.\d+)?")


class Phone(Identifier):
    name = "phone"
    wanted = "a whole phone number"

    def scan(self, text: str) -> Iterator[Mention]:
        plain = folded(text)
        if not _SOME_DIGITS.regex.search(plain):
            return
        digit_runs = [
            list(pieces)
            for run in spelling.runs(text, over_commas=bool(self._region))
            for are_digits, pieces in groupby(run, _is_digits)
            if are_digits
        ]
        for run in repairs.mended(text, digit_runs):
            digits = _digits(run)
            if len(digits) < 3 or _NO_PHONE.fullmatch(plain, run[0].start, run[-1].end):
                continue
            parts = list(spelling.fitting_parts(run, lambda part: self._fits(plain, part)))
            if not parts and (len(digits) >= SHORTEST or len(run) > 2):
                parts = [run]
            for part in parts:
                start, number = _dialled(plain, part)
                end = part[-1].end
                value = _number(number, self._region) or " ".join(text[start:end].split())
                yield Mention(start, end, sure(value))

    def amend(self, text: str, context: Context) -> Readings:
        """An area code goes before a number that lacked one, though it was said after it."""
        return self._with_named_part(context.held or "", text) or super().amend(text, context)

    def _repaired(self, value: str, text: str) -> Readings:
        return self._with_named_part(value, text) or super()._repaired(value, text)

    def _with_named_part(self, value: str, text: str) -> Readings:
        """The number after "the area code is 425", unless the text has a number of its own."""
        named = repairs.named_part(text) if _VALUE.fullmatch(value) else None
        if not named or any(_VALUE.fullmatch(each.value) for each in self.find(text)):
            return ()
        part, digits = named
        country, area, local = _parts(value, len(digits))
        is_middle = part in ("prefix", "exchange", "middle")  # people differ on where it starts
        if is_middle:
            dialled = country + area + digits + local[len(digits) :]
        elif part == "country":
            dialled = f"+{digits.lstrip('0')}{(area + local).lstrip('0')}"
        else:
            dialled = country + (digits.lstrip("0") if country else digits) + local
        number = _number(dialled, self._region) or dialled
        if is_middle or self.fault(number):
            return weighed([(number, 1), (value, 0.6)])
        return sure(number)

    @property
    def _region(self) -> str | None:
        return conventions(self.options.locale).region

    def _fits(self, text: str, run: Run) -> bool:
        return self.is_value(_number(_dialled(text, run)[1], self._region))

    def is_value(self, text: str) -> bool:
        """Where the locale tells the country, digits alone lack their area code."""
        if not _VALUE.fullmatch(text):
            return False
        return (text[0] == "+" or not self._region) and _number(text, self._region) == text

    def other_forms(self, value: str) -> Iterator[str]:
        """Itself, as it is dialled in the locale's country, and without its plus.

        A foreign number keeps the plus if it would pass for a local one without it.
        """
        import phonenumbers

        yield value
        country = phonenumbers.country_code_for_region(self._region) if self._region else None
        if value.startswith(f"+{country}"):
            number = phonenumbers.parse(value)
            national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            yield re.sub(r"\D", "", national)
            yield national
        digits = value.removeprefix("+")
        local = _number(digits, self._region)
        if local in (value, digits) or not self.is_value(local):
            yield digits

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        import phonenumbers

        kind = phonenumbers.PhoneNumberType.MOBILE
        example = phonenumbers.example_number_for_type(self._region or "US", kind)
        example = example or phonenumbers.parse("+12015550123")
        digits = str(example.national_number)
        if example.country_code == 1:
            digits = str(random.randrange(201, 990)) + str(random.randrange(2, 10)) + digits[4:]
        kept = 4 if example.country_code == 1 else 2
        digits = digits[:kept] + "".join(random.choices("0123456789", k=len(digits) - kept))
        return f"+{example.country_code}{digits}" if self._region else digits

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        import phonenumbers

        written = f"{value[:3]} {value[3:6]} {value[6:]}"
        if value.startswith("+"):
            number, formats = phonenumbers.parse(value), phonenumbers.PhoneNumberFormat
            written = phonenumbers.format_number(number, formats.NATIONAL)
            if random.random() < 0.1 or self.normalise(written) != value:
                written = phonenumbers.format_number(number, formats.INTERNATIONAL)
        groups = re.findall(r"\+?\d+", written)
        if spoken:
            return spelling.spell("".join(groups), random).replace("+", "plus")
        return random.choice([written, written, *(mark.join(groups) for mark in ("", " ", "-"))])


def _is_digits(piece: Piece) -> bool:
    return piece.characters.replace(OH, "0").isdigit() or piece.characters == "-"


def _digits(run: Run) -> str:
    return "".join(piece.characters for piece in run).replace(OH, "0").replace("-", "")


def _dialled(text: str, run: Run) -> tuple[int, str]:
    """Where a number starts, and its digits after any plus."""
    opening = _OPENING.before(text, run[0].start, reach=8)
    if not opening:
        return run[0].start, _digits(run)
    return opening.start(), "+" * bool(opening["plus"]) + _digits(run)


def _parts(value: str, usual_area: int) -> tuple[str, str, str]:
    """A number's country code, area code and the rest. The first two may be empty."""
    if not value.startswith("+"):
        trunk = "1" if len(value) == 11 and value[0] == "1" else ""
        digits = value.removeprefix(trunk)
        area = usual_area if len(digits) >= SHORTEST_WITH_AREA else 0
        return trunk, digits[:area], digits[area:]
    import phonenumbers

    try:
        number = phonenumbers.parse(value)
    except phonenumbers.NumberParseException:
        return "", "", value
    digits = phonenumbers.national_significant_number(number)
    area = phonenumbers.length_of_national_destination_code(number) or usual_area
    return f"+{number.country_code}", digits[:area], digits[area:]


@lru_cache(maxsize=256)
def _number(dialled: str, region: str | None) -> str:
    """E.164, or the digits if the country or the area is not told. Empty if it is no number."""
    if not SHORTEST <= len(dialled.lstrip("+")) <= LONGEST + 3:
        return ""
    if not (region or dialled.startswith("+")):
        shortest = SHORTEST_WITH_AREA if dialled.startswith("0") else SHORTEST
        return dialled if shortest <= len(dialled) <= LONGEST else ""
    import phonenumbers

    is_american = region and phonenumbers.country_code_for_region(region) == 1
    if is_american and len(dialled) == 11 and dialled.startswith("1"):
        dialled = f"+{dialled}"  # or a made-up area code such as 123 would lose its own 1 as well
    try:
        number = phonenumbers.parse(dialled, region)
    except phonenumbers.NumberParseException:
        return ""
    result = phonenumbers.is_possible_number_with_reason(number)
    if result == phonenumbers.ValidationResult.IS_POSSIBLE:
        # A country has a few numbers of many lengths, so most halves of a number are "possible".
        length = len(phonenumbers.national_significant_number(number))
        is_usual = length in _usual_lengths(number.country_code or 0)
        if not (is_usual or phonenumbers.is_valid_number(number)):
            return ""
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    is_local = result == phonenumbers.ValidationResult.IS_POSSIBLE_LOCAL_ONLY
    return dialled if is_local and not dialled.startswith(("+", "0")) else ""


def _usual_lengths(country_code: int) -> set[int]:
    """How many digits an ordinary mobile or fixed number has there."""
    import phonenumbers

    region = phonenumbers.region_code_for_country_code(country_code)
    lengths = set()
    for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
        if example := phonenumbers.example_number_for_type(region, kind):
            lengths.add(len(phonenumbers.national_significant_number(example)))
    return lengths
