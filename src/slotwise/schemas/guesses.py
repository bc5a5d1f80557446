"""The slot type that a field's description, pattern or name plainly says. See docs/schemas.md."""

import re

from slotwise.values import patterns
from slotwise.values.phones import SHORTEST
from slotwise.values.text import name_in_words

MOMENT = "date-time"  # no slot type: a date slot and a time slot

_PERSON = (
    "first|last|full|given|family|middle|legal|customer|client|caller|patient|guest|passenger"
    "|traveler|traveller|contact|driver|owner|recipient|sender|holder|cardholder|policyholder"
    "|member|student|parent|child|employee|applicant|tenant|attendee|visitor|person|doctor"
)
_NUMBERED = (
    "order|booking|reservation|confirmation|reference|tracking|account|policy|claim|case|ticket"
    "|invoice|member|membership|customer|patient|employee|student|loyalty|flight|serial|passport"
    "|license|licence|registration|transaction|promo|coupon|discount|voucher|verification"
)
_NAME_ENDINGS = {
    "email": r"e ?mail(?: address)?",
    "phone": r"(?:tele|cell)?phone|mobile|tel"
    r"|(?:(?:tele)?phone|mobile|cell|contact|callback) ?(?:number|num|no)",
    "name": rf"(?:{_PERSON}) ?name|surname|forename",
    "code": r"zip|(?:zip|post|postal) ?code|sku|vin|iban|licen[cs]e plate|plate number"
    r"|ssn|(?:^|(?:card|account|security) )pin|last ?(?:4|four)(?: digits)?"
    rf"|(?:{_NUMBERED}) (?:id|number|num|no|code|ref|reference)",
    "date": r"date|dob|birthday|birthdate|date of \w+",
    "time": r"time",
}
_NO_CLOCK_TIME = re.compile(
    r"\b(?:date|lead|response|wait|waiting|prep|cook|cooking|travel|processing|turnaround|full"
    r"|part|first) time$"
)
_NAME_OF_PERSON = re.compile(
    rf"(?:the )?(?:(?:full )?name of the (?:{_PERSON})|(?:{_PERSON})'s (?:full )?name)\W*$"
)
_MONEY = re.compile(
    r"\b(?:price|cost|fee|fare|budget|salary|income|rent|deposit|tip|payment|balance|amount)"
    r"(?: (?:min|max|limit|usd|eur|gbp|per \w+))?$"
)
_WRITTEN_AS = {
    MOMENT: r"YYYY-MM-DDT",
    "date": r"YYYY-MM-DD(?! HH)",
    "time": r"(?<!DD )HH:MM(?!:| ?\(?AM)",
}
_OTHER_DATE = re.compile(r"\b(?:MM([-/.])DD\1|DD([-/.])MM\2)YY(?:YY)?\b", re.IGNORECASE)
_NOT_ONE_DATE = re.compile(r"YY.*\bDD\b|\bHH\b|\b(?:dates|range)\b", re.IGNORECASE)
_WITH_SECONDS = re.compile(r"(?<!DD )\bHH:MM:SS\b(?! ?\(?AM)", re.IGNORECASE)
_DIRECTIVES = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d"}
_FREE = re.compile(r"\\[wWSDp]|(?<!\\)\.|\[\^|@")  # in a pattern: any letter or character


def _words(key: str) -> str:
    return name_in_words(key).lower()


def stated_type(key: str, description: str, pattern: str | None) -> str | None:
    """The type of a string whose description or pattern gives the form of a date or a time."""
    for name, form in _WRITTEN_AS.items():
        if re.search(form, description, re.IGNORECASE):
            return name
    if re.search(r"ISO[ -]?8601|RFC[ -]?3339", description, re.IGNORECASE):
        if re.search(r"\b(?:date ?time|timestamp|at)$", _words(key)):
            return MOMENT
        if _words(key).endswith("date"):
            return "date"
    if pattern and not _FREE.search(pattern):
        matches = patterns.matcher(pattern)
        if matches("2024-01-31") and not matches("31-2024-01"):
            return "date"
        if matches("14:30") and not matches("1:4:30"):
            return "time"
    return None


def stated_layout(named: str | None, description: str) -> tuple[str, str] | None:
    """The type and `strftime` format of a string described by another form than the type's own.

    `HH:MM:SS` may be a length of time, so the name has to say a time too.
    """
    form = _OTHER_DATE.search(description)
    if form and not _NOT_ONE_DATE.search(description):
        return "date", re.sub("YYYY|YY|MM|DD", lambda part: _DIRECTIVES[part[0]], form[0].upper())
    if named == "time" and not form and _WITH_SECONDS.search(description):
        return "time", "%H:%M:%S"
    return None


def is_code(pattern: str) -> bool:
    """Whether a pattern spells out a whole value, in capitals and digits."""
    is_whole = "{" in pattern or (pattern.startswith("^") and pattern.endswith("$"))
    if not is_whole or _FREE.search(pattern):
        return False
    unescaped = re.sub(r"\\.", "", pattern)
    has_digits = "\\d" in pattern or "0-9" in pattern
    if re.search("[a-z]", unescaped):
        return has_digits and "A-Z" in pattern and " " not in pattern and "\\s" not in pattern
    return has_digits or "A-Z" in pattern


def is_short_number(pattern: str) -> bool:
    """Whether a pattern takes only an extension, or a phone number without its area code."""
    samples = ["555-5555", *("5" * length for length in range(1, 16))]
    lengths = [sample.count("5") for sample in filter(patterns.matcher(pattern), samples)]
    return bool(lengths) and max(lengths) <= SHORTEST


def named_type(key: str, description: str) -> str | None:
    """The type that the last words of a string's name say, or that it is a person's name."""
    words = _words(key)
    if _NO_CLOCK_TIME.search(words):
        return None
    for name, ending in _NAME_ENDINGS.items():
        if re.search(rf"\b(?:{ending})$", words):
            return name
    if words == "name" and (
        not description or re.search(rf"\b(?:{_PERSON}|user)", description.lower())
    ):
        return "name"
    return "name" if _NAME_OF_PERSON.match(description.lower()) else None


def is_money(key: str) -> bool:
    """Whether a number's name says that it is a sum of money."""
    return bool(_MONEY.search(_words(key)))
