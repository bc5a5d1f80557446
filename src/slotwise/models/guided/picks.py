"""Which of the assistant's options "the second one" would mean. It is a hint to the network."""

import re
from collections import Counter

from slotwise.values.mentions import Span
from slotwise.values.text import FUNCTION_WORDS

_PLACES = {
    0: r"first|1st|former|earlier|earliest|sooner|soonest|top|(?:small|short)e(?:r|st)"
    r"|(?:option|number|#)\s?(?:1|one|a)",
    1: r"second|2nd|middle|(?:option|number|#)\s?(?:2|two|b)",
    2: r"third|3rd|(?:option|number|#)\s?(?:3|three|c)",
    3: r"fourth|4th|(?:option|number|#)\s?(?:4|four|d)",
    4: r"fifth|5th|(?:option|number|#)\s?(?:5|five)",
    -1: r"last|latter|later|latest|final|bottom|(?:bigg|larg|long)e(?:r|st)",
}
_PLACE = re.compile(rf"(?<!\w)(?:{'|'.join(f'({each})' for each in _PLACES.values())})\b", re.I)
_BARE_NUMBER = re.compile(r"\W*([1-5])\W*(?:please|pls)?\W*", re.I)
_BY_PRICE = re.compile(r"\b(?:(cheap|least expensive)|dear|pric|most expensive)(?:i?er|i?est)?\b")
_PRICE = re.compile(r"[$£€₹](\d[\d,]{0,12}(?:\.\d\d)?)")
_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d[.)]|[A-E][.)])[ \t]+(.+)$", re.MULTILINE)
_SENTENCE = re.compile(r"(?:[^.?!:\n]|[.:](?=\S)|(?<=Dr)\.|(?<=St)\.)+")
_LAST_OF_A_LIST = re.compile(r"\s(?:or|and)\s")
_WORD = re.compile(r"[^\W\d_]{3,}|\d+")
_COMMON = FUNCTION_WORDS | {"one", "like", "please", "yes", "not", "but", "how", "there"}
_BETWEEN = re.compile(r",?\s(?:or|and)\s|[,;]\s")


class Picks:
    """The options that the assistant gave, and what the user's message says to pick one."""

    def __init__(self, system: str, user: str) -> None:
        self._system = system
        self._places = _places_in(user)
        self._by_price = _BY_PRICE.search(user.lower())
        self._stems = _stems(user)
        self._items = [match.span(1) for match in _ITEM.finditer(system)]
        self._inline = [] if len(self._items) > 1 else _inline_options(system)
        options = self._items if len(self._items) > 1 else self._inline
        self._described = self._priced(options) or self._named(options)

    def among(self, mentions: list[Span]) -> list[Span]:
        """What is picked, for a slot whose possible values the assistant said at `mentions`."""
        if len(self._items) > 1:
            options = self._items
        elif len(mentions) > 1:
            options = sorted(mentions)
        else:
            options = self._inline
        picked = [options[place] for place in self._places if -len(options) <= place < len(options)]
        return picked or self._described

    def _named(self, options: list[Span]) -> list[Span]:
        """The one option with the most words of the user's that no other has: "the April one"."""
        stems = [_stems(self._system[start:end]) & self._stems for start, end in options]
        uses = Counter(stem for own in stems for stem in own)
        counts = [sum(uses[stem] == 1 for stem in own) for own in stems]
        best = [span for span, count in zip(options, counts, strict=True) if count == max(counts)]
        return best if len(best) == 1 and max(counts) else []

    def _priced(self, options: list[Span]) -> list[Span]:
        if not self._by_price:
            return []
        prices = {}
        for option in options:
            if price := _PRICE.search(self._system, *option):
                prices[option] = float(price[1].replace(",", ""))
        if len(prices) < 2:
            return []
        choose = min if self._by_price[1] else max
        return [choose(prices, key=prices.__getitem__)]


def _stems(text: str) -> set[str]:
    words = _WORD.findall(text.lower())
    return {word.removesuffix("s")[:5] for word in words if word not in _COMMON}


def _places_in(user: str) -> list[int]:
    if number := _BARE_NUMBER.fullmatch(user[:40]):
        return [int(number[1]) - 1]
    places = list(_PLACES)
    return [places[(match.lastindex or 1) - 1] for match in _PLACE.finditer(user)]


def _inline_options(text: str) -> list[Span]:
    """The parts of the sentence that lists the most, as in "A, B or C"."""
    longest: list[Span] = []
    for sentence in _SENTENCE.finditer(text):
        if not _LAST_OF_A_LIST.search(sentence[0]):
            continue
        parts, start = [], sentence.start()
        for gap in _BETWEEN.finditer(text, *sentence.span()):
            parts.append((start, gap.start()))
            start = gap.end()
        parts.append((start, sentence.end()))
        if len(parts) > len(longest):
            longest = parts
    return longest
