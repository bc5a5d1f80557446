"""Numbers in English, as digits or words."""

import re
from collections.abc import Iterator
from decimal import Decimal

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORTH = {word: n for n, word in enumerate(SMALL)} | {w: 20 + 10 * n for n, w in enumerate(TENS)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}

UNIT = f"(?:{'|'.join(SMALL[1:10])})"
BELOW_100 = rf"(?:(?:{'|'.join(TENS)})(?:[\s-]{UNIT})?|{'|'.join(reversed(SMALL))})\b"
_BELOW_1000 = rf"(?:(?:a|{BELOW_100})\shundred\b(?:\s(?:and\s)?{BELOW_100})?|{BELOW_100})"
_SPOKEN = rf"(?:a|{_BELOW_1000})\sthousand\b(?:\s(?:and\s)?{_BELOW_1000})?|{_BELOW_1000}"
_WRITTEN = r"(?<!\d[:.,])(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?![:.,]?\d)"
_NUMBER = re.compile(
    rf"(?<!\w)(?P<minus>-(?=\d)|minus\s)?(?:(?P<digits>{_WRITTEN})|(?P<words>{_SPOKEN}|a(?=\sdozen|\smillion)))"
    rf"(?:\s(?P<scale>{'|'.join(_SCALES)})\b)?",
    re.IGNORECASE | re.ASCII,
)


def count(spoken: str) -> int:
    """The worth of digits or of number words: "two hundred and five" is 205."""
    if spoken.isdigit():
        return int(spoken)
    thousands = rest = 0
    for word in re.split(r"[\s-]+", spoken.lower()):
        if word == "hundred":
            rest = max(rest, 1) * 100
        elif word == "thousand":
            thousands, rest = max(rest, 1) * 1000, 0
        else:
            rest += _WORTH.get(word, 0)
    return thousands + rest


def in_words(number: int) -> str:
    """A number below 100 as it is spoken."""
    if number < 20:
        return SMALL[number]
    tens, unit = divmod(number, 10)
    return TENS[tens - 2] + (f" {SMALL[unit]}" if unit else "")


def scan(text: str) -> Iterator[tuple[int, int, str]]:
    """Each number in the text: its start, its end, and its value in plain digits."""
    for match in _NUMBER.finditer(text):
        words = (match["words"] or "").lower()
        digits = (match["digits"] or str(1 if words == "a" else count(words))).replace(",", "")
        plain = re.sub(r"^0+(?=\d)", "", f"0{digits}")
        if match["scale"]:
            plain = f"{(Decimal(plain) * _SCALES[match['scale'].lower()]).normalize():f}"
        yield *match.span(), f"-{plain}" if match["minus"] else plain
