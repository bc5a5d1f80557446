"""A list of names, searched so as to forgive a slip but never to swap one name for another."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from slotwise.errors import SlotwiseError
from slotwise.values.text import spelling_key, words

REACH = 4  # how many words a name may extend beyond the span that the model chose
_ARTICLE = re.compile(r"^\s*the\s+(?=\S)", re.IGNORECASE)


def _key(name: str) -> str:
    return spelling_key(_ARTICLE.sub("", name).replace("&", "and"))


def _words(name: str) -> list[str]:
    return [spelling_key(word) for word in _ARTICLE.sub("", name).replace("&", "and").split()]


class Catalogue:
    """`entries` pairs each spelling, a name or an alias, with the value that it stands for."""

    def __init__(self, entries: Iterable[tuple[str, str]], is_word: Callable[[str], bool]) -> None:
        self._is_word = is_word
        self._entries: dict[str, tuple[str, str]] = {}
        self._twins: dict[str, str] = {}  # such as "Eagle" and "The Eagle", by their exact spelling
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for spelling, value in entries:
            key = _key(spelling)
            if key not in self._entries:
                self._entries[key] = spelling, value
                self._by_length[len(key)].append(key)
            elif self._entries[key][1] != value:
                self._add_twin(self._entries[key], (spelling, value))
        self._nearest = lru_cache(maxsize=1024)(self._search)

    def _add_twin(self, *pair: tuple[str, str]) -> None:
        for spelling, value in pair:
            other = self._twins.setdefault(spelling_key(spelling), value)
            if spelling_key(other) != spelling_key(value):
                raise SlotwiseError(
                    f"{spelling!r} stands for both {other!r} and {value!r}. Keep it for one."
                )

    def exact(self, text: str) -> str | None:
        entry = self._entries.get(_key(text))
        return entry and self._twins.get(spelling_key(text), entry[1])

    def match(self, text: str) -> str | None:
        """The listed value that the text spells, or misspells slightly."""
        return self.exact(text) or self._nearest(text)

    def find(self, text: str, start: int, end: int) -> tuple[str, int, int] | None:
        """The longest listed name that covers this range of the text, and the range it takes."""
        low = max(0, start - 100)
        bounds = [(low + a, low + b) for a, b in words(text[low : end + 100])]
        starts = [start, *[a for a, _ in reversed(bounds) if a < start][:REACH]]
        ends = [end, *[b for _, b in bounds if b > end][:REACH]]
        for a, b in sorted(((a, b) for a in starts for b in ends), key=lambda r: r[0] - r[1]):
            if value := self.exact(text[a:b]):
                return value, a, b
        for a, b in ((a, b) for a in starts[:2] for b in ends[:2]):
            if value := self._nearest(text[a:b]):
                return value, a, b
        return None

    def _search(self, text: str) -> str | None:
        key = _key(text)
        edits = 0 if len(key) < 5 else 1 if len(key) < 10 else 2
        found: dict[str, int] = {}
        for length in range(len(key) - edits, len(key) + edits + 1) if edits else ():
            for near, distance, _ in process.extract(
                key,
                self._by_length.get(length, ()),
                scorer=OSA.distance,
                score_cutoff=edits,
                limit=20,
            ):
                spelling, value = self._entries[near]
                if self._is_slip(text, spelling):
                    found[value] = min(found.get(value, edits), int(distance))
        nearest = [value for value, distance in found.items() if distance == min(found.values())]
        return nearest[0] if len(nearest) == 1 else None

    def _is_slip(self, text: str, spelling: str) -> bool:
        """Whether each word that differs looks mistyped, and not like another word or number."""
        typed, listed = _words(text), _words(spelling)
        # In one short word, another letter makes another name: Marios is not Marias.
        if len(listed) == 1 and len(typed[0]) == len(listed[0]) < 8:
            return sorted(typed[0]) == sorted(listed[0]) and self._mistyped(typed[0], listed[0])
        if len(typed) != len(listed):  # a space lost or added, as well as one slip at most
            typed, listed = ["".join(typed)], ["".join(listed)]
            if OSA.distance(typed[0], listed[0]) > 1:
                return False
        return all(a == b or self._mistyped(a, b) for a, b in zip(typed, listed, strict=True))

    def _mistyped(self, typed: str, listed: str) -> bool:
        if re.findall(r"\d+", typed) != re.findall(r"\d+", listed) or len(listed) < 3:
            return False
        if OSA.distance(typed, listed) > (1 if len(listed) < 9 else 2):
            return False
        plural = typed.removesuffix("s") == listed.removesuffix("s")
        return plural or not self._is_word(typed)
