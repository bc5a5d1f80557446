"""The `name` type: a person's name as it was given, with any letters spelt out."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from slotwise.values import repairs, spelling
from slotwise.values.grammar import Grammar, folded
from slotwise.values.identifiers import Identifier
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure, weighed

_CAPITALISED = re.compile(
    r"(?<![\w'])(?:[A-ZÀ-ÞĀ-Ž][^\W\d_A-Z][\w'\u2019-]*(?: (?=[A-ZÀ-ÞĀ-Ž]))?)+"
)
_LETTER = r"(?:double~)?[a-z](?:~(?:as~in|for)~[a-z]{2,12})?(?![\w'])"
_LETTERS = Grammar(rf"(?<![\w']){_LETTER}(?:(?:[-.,]~?|~){_LETTER}){{1,40}}")
_LEAD_IN = Grammar(
    r"[\s,.:(-]{0,4}(?:(?:that'?s|that~is|it'?s|spel(?:t|led)|which~is|you~spell~it)[\s,:]{1,3}){0,2}"
)
_HINT = Grammar(  # "Ann with an E"
    r"""[ ,(]{0,3}(?:(?:no|that'?s|it'?s|spel(?:t|led)),?~){0,2}
    \bwith~(?:an?~)?(?:(?P<single>one|single)~|(?P<double>two|double)~)?
    (?P<letter>ph|[a-z](?<!with[ ]a))(?:'?s)?(?=[.,!?)]|\Z|~(?:and|not|please|at|on|for)\b)"""
)
# For a letter that a name is said to have, what it may have been heard with instead.
_HEARD_AS = {"c": "k", "k": "c(?!k)", "y": "i", "i": "y", "z": "s", "s": "z", "ph": "v|ff?"}
_HEARD_AS |= {"v": "ph", "f": "ph", "e": r"(?<=[^\We])\b", "h": r"(?<=a)\b|(?<=jo)(?=n)"}
_SOUNDS = (
    "b br ch d f g gr h j k kr l m n p r s sh st t th v w y z".split(),
    "a a e e i i o o u ai ea ie ou".split(),
    ["", "", "", *"n n l r s m k tt son ski ez ov ton ng".split()],
)
ALIKE = 50  # the least similarity, of 100, between a name as heard and as spelt


class Name(Identifier):
    name = "name"
    wanted = "a name"
    has_grammar = False

    def scan(self, text: str) -> Iterator[Mention]:
        """Only hints, since any word may be a name: capitalised words, and letters spelt out."""
        found = [
            Mention(word.start(), word.start() + len(word[0].rstrip()), sure(word[0].rstrip()))
            for word in _CAPITALISED.finditer(text)
        ]
        for letters in _LETTERS.regex.finditer(folded(text)):
            if len(word := _spelt(letters[0])) > 2:
                found.append(Mention(*letters.span(), sure(word.capitalize())))
        reached = 0
        for mention in sorted(found):
            if mention.start >= reached:
                reached = mention.end
                yield mention

    def at(self, text: str, start: int, end: int, context: Context = NO_CONTEXT) -> Mention | None:
        """These very characters as a name, in the spelling of any letters in or after them."""
        hint = _HINT.regex.search(folded(text[: end + 30]), start + 1)
        if hint and hint.start() < end:
            end = hint.start()
        shift = max(0, start - 80)
        near = folded(text[shift : end + 200])
        given, spelt = text[start:end], []
        for letters in _LETTERS.regex.finditer(near):
            first, last = shift + letters.start(), shift + letters.end()
            word = _spelt(letters[0])
            follows = first >= end and _LEAD_IN.regex.fullmatch(near, end - shift, letters.start())
            are_initials = len(word) < 3 or (
                len(word) == 3 and any(map(str.isalpha, text[last:end]))
            )
            if first < end and start < last and not are_initials:
                given = given.replace(text[max(start, first) : min(end, last)], "\0", 1)
                spelt.append(word)
                start, end = min(start, first), max(end, last)
            elif follows and _respelt(given, word):
                spelt.append(word)
                end = last
        name = _with_spellings(given, spelt)
        return self.in_context(Mention(start, end, sure(name)), text) if name else None

    def read(self, text: str, context: Context = NO_CONTEXT) -> Mention | None:
        return self.at(text, 0, len(text), context)

    def amend(self, text: str, context: Context) -> Readings:
        """The held name, as a later message spells or repairs it."""
        if not context.held:
            return ()
        name = context.held
        for letters in _LETTERS.regex.finditer(folded(text[:300])):
            if len(word := _spelt(letters[0])) > 2:
                name = _respelt(name, word) or name
        return sure(name) if name != context.held else self._repaired(name, text)

    def _repaired(self, value: str, text: str) -> Readings:
        hint = _HINT.after(folded(text[:60]), 0)
        if hint and (spellings := _hinted(value, hint)):
            return weighed([*((each, 1) for each in spellings), (value, 0.3)])
        return weighed((each, 1) for each in repairs.repaired(value, text) if self.is_value(each))

    def is_value(self, text: str) -> bool:
        return len(text) <= 200 and any(map(str.isalpha, text)) and not re.search(r"[\d@]", text)

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        many = len(like.split()) or random.choice([1, 2, 2, 2])
        return " ".join(invented_word(random).capitalize() for _ in range(many))

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        last = value.split()[-1]
        if spoken and last.isascii() and last.isalpha() and random.random() < 0.2:
            return f"{value} {' '.join(last)}".lower()
        return value.lower() if spoken else value


def invented_word(random: Random) -> str:
    """Something that sounds like a name."""
    onsets, vowels, endings = _SOUNDS
    syllables = [
        random.choice(onsets) + random.choice(vowels) for _ in range(random.choice([2, 2, 3]))
    ]
    return "".join(syllables) + random.choice(endings)


def spells(text: str, name: str) -> bool:
    """Whether the text is only the letters of this name or of a word of it, one by one."""
    letters = folded(text)
    words = [re.sub(r"[\W_]", "", word) for word in name.lower().split()]
    return bool(_LETTERS.regex.fullmatch(letters)) and _spelt(letters) in (*words, "".join(words))


def _spelt(letters: str) -> str:
    pieces = [piece.characters for run in spelling.runs(letters) for piece in run]
    return "".join(pieces).replace(spelling.OH, "o")


def _respelt(name: str, spelt: str) -> str | None:
    """The name with the word, or the words, that these letters spell. None if they spell none."""
    words = name.split()
    letters = [re.sub(r"[\W_]", "", word).lower() for word in words]
    if spelt in (*letters, "".join(letters)):
        return name
    likeness = [fuzz.ratio(spelt, each) for each in letters]
    if not words or max(likeness) < ALIKE:
        return None
    at = likeness.index(max(likeness))
    spells_both = len(words) == 2 and fuzz.ratio(spelt, "".join(letters)) > max(likeness)
    if spells_both:
        cut = min(
            range(1, len(spelt)),
            key=lambda n: OSA.distance(spelt[:n], letters[0]) + OSA.distance(spelt[n:], letters[1]),
        )
        return f"{_cased(spelt[:cut], words[0])} {_cased(spelt[cut:], words[1])}"
    if len(spelt) < len(letters[at]) - 2 or (len(spelt) < 4 and spelt in letters[at]):
        return name  # only the doubtful part of it was spelt
    words[at] = _cased(spelt, words[at])
    return " ".join(words)


def _hinted(name: str, hint: re.Match[str]) -> list[str]:
    """How the name may be spelt "with a K" or "with two Ls". Nothing if it already is."""
    letter, lower = hint["letter"], folded(name)
    if hint["single"]:
        heard, meant = 2 * letter, letter
    elif hint["double"] and 2 * letter not in lower:
        heard, meant = rf"\B{letter}", 2 * letter
    elif letter in _HEARD_AS and letter not in lower:
        heard, meant = _HEARD_AS[letter], letter
    else:
        return []
    spellings = []
    for place in re.finditer(heard, lower):
        start, end = place.span()
        new = meant.capitalize() if name[start:end].istitle() else meant
        spellings.append(name[:start] + new + name[end:])
    return spellings


def _cased(word: str, like: str) -> str:
    return word if like.islower() else word.capitalize()


def _with_spellings(given: str, spelt: list[str]) -> str:
    """The name, in which NUL marks where letters were spelt out."""
    parts = given.split("\0")
    for at in range(len(parts) - 1):
        parts[at] = re.sub(r"(?i)\b(?:that'?s|it'?s|spel(?:t|led))\W*$", "", parts[at])
    name = " ".join(" ".join(part.strip(" ,:;(-)") for part in parts).split())
    for word in spelt:
        name = _respelt(name, word) or f"{name} {_cased(word, name)}".strip()
    return name
