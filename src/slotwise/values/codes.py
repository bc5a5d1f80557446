"""The `code` type: order numbers, postcodes and the like, typed or spelt out."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache, partial
from itertools import chain, combinations, islice, product
from random import Random

from slotwise.values import patterns, pauses, repairs, spelling
from slotwise.values.grammar import folded
from slotwise.values.identifiers import Identifier
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure, weighed
from slotwise.values.spelling import OH, Piece, Run

LONGEST = 40  # characters
_VALUE = re.compile(r"[A-Z0-9]+(?:[-_/.][A-Z0-9]+)*")
_NO_CODE = re.compile(r"\d+(?:st|nd|rd|th|[ap]m|k|kg|lbs?|mins?|hrs?)")
_LETTERS = re.compile(
    r"(?!go|pm|kg|lb|ft|mm|cm|km|st|dr|mr)[a-z]{2}|[b-df-hj-np-tv-xz]{3}"
)  # no word
# Letters before a long code may be its start, or say what it is.
_LABELLED = re.compile(
    r"(?P<label>[A-Z]/?[A-Z]{1,3}) (?P<rest>(?=[^ ]{5}|\d{3} \d{3}|\d{4})[-\w./ ]+)"
)
_LABELS = "ID NO PO SN S/N REF PIN SKU VIN ZIP NHS MRN SSN VAT AWB ISBN IMEI".split()
_SHORT_WORD = re.compile("[A-Za-z]{2,3} ")
_SPELT_GROUP = re.compile(r"(?<!\S)\w(?:-\w){2,}(?!\S)")  # the start of "B-S-5 8HN"
_CAPITALS = re.compile("[A-Z]{2}")
_USUAL = (
    r"[A-Z]{2}\d{6} [A-Z]\d{5} \d{4,9} [A-Z]{2,3}-\d{3,5} [A-Z]{2}\d{2}[A-Z]{3} \d{3}-\d{4} "
    r"[A-Z]{3,4}\d{2,4} [A-Z]\d[A-Z]{2}\d[A-Z]"
).split()


class Code(Identifier):
    name = "code"
    wanted = "a code"

    def scan(self, text: str) -> Iterator[Mention]:
        if not (_CAPITALS.search(text) or spelling.CHARACTERS.regex.search(folded(text))):
            return iter(())
        found = list(spelling.runs(text))
        fitting = self._in_the_pattern(text, found) if self.options.pattern else {}
        mentions = set(fitting.values())
        is_shouted = spelling.is_shouted(text)
        plain = [part for run in found for part in _without_words(text, run, is_shouted)]
        for run in repairs.mended(text, plain):
            start, end = run[0].start, run[-1].end
            inside = {fitting[piece.start] for piece in run if piece.start in fitting}
            readings = self._fits(run)
            if inside and readings and start < min(inside).start:  # it was mended
                mentions -= inside
            elif inside or not (readings or _looks_like_code(run)):
                continue
            mentions.add(Mention(start, end, readings or sure(" ".join(text[start:end].split()))))
        return iter(sorted(mentions))

    def _in_the_pattern(self, text: str, found: list[list[Piece]]) -> dict[int, Mention]:
        """The codes that match, by the start of each of their pieces.

        The pieces that are left over get a second chance, across pauses, which is a guess.
        """
        fitting: dict[int, Mention] = {}
        for run in found:
            fitting |= self._fitting(text, run)
        left = [piece for piece in chain(*found) if piece.start not in fitting]
        for run in pauses.rejoined(text, filter(partial(_is_no_word, text), left)):
            fitting |= self._fitting(text, run, doubt=0.35)
        return fitting

    def _fitting(self, text: str, run: Run, doubt: float = 0) -> dict[int, Mention]:
        fitting: dict[int, Mention] = {}
        for part in spelling.fitting_parts(run, partial(self._may_be, text)):
            start, end, readings = part[0].start, part[-1].end, self._fits(part)
            if doubt:
                readings = weighed([*readings, (text[start:end], doubt)])
            fitting |= dict.fromkeys((piece.start for piece in part), Mention(start, end, readings))
        return fitting

    def _may_be(self, text: str, run: Run) -> bool:
        """A pattern may take in a plain word or two, as in "save one five", but no sentence."""
        words = sum(
            each.kind == "word" and not text[each.start : each.end].isupper() for each in run
        )
        return words < min(3, len(run)) and bool(self._fits(run))

    def _fits(self, run: Run) -> Readings:
        """The codes that these pieces may spell, of those that the slot takes."""
        typed = _typed(run)
        if not 1 < len(typed) <= 2 * LONGEST:
            return ()
        if self.options.pattern:
            forms = _in_pattern(typed, self.options.pattern)
            return weighed((form, 0.6**at) for at, form in enumerate(forms))
        if not _looks_like_code(run):
            return ()
        if len(run) > 2 and all(len(each.characters) == 1 and each.joint != "." for each in run):
            typed = "".join(piece.characters for piece in run).upper()  # "K-X-4" is spelt out
        typed = _SPELT_GROUP.sub(lambda group: group[0].replace("-", ""), typed)
        code = _with_ohs(typed.replace(" ", ""))[0].strip("-/")
        labelled = _LABELLED.fullmatch(typed)
        if not labelled:
            return sure(code)
        rest = labelled["rest"].replace(" ", "")
        is_label = labelled["label"] in _LABELS or not re.sub(r"\W", "", rest).isdigit()
        return weighed([(code, 0.25 if is_label else 1.5), (rest, 1)])

    def at(self, text: str, start: int, end: int, context: Context = NO_CONTEXT) -> Mention | None:
        mention = super().at(text, start, end, context)
        if not mention:
            return self._of_words(text, start, end)
        if self.options.pattern or not _SHORT_WORD.fullmatch(text, start, mention.start):
            return mention
        longer = self._of_words(text, start, mention.end)  # "abc 123"
        if not longer:
            return mention
        return longer._replace(readings=weighed([*longer.readings, *mention.readings]))

    def read(self, text: str, context: Context = NO_CONTEXT) -> Mention | None:
        if self.find(text):
            return super().read(text, context)
        return self._of_words(text, 0, len(text))

    def _of_words(self, text: str, start: int, end: int) -> Mention | None:
        """A code that no scan could tell from ordinary words: "welcome", "summer twenty"."""
        said = text[start:end].strip()
        found = list(spelling.runs(said))
        if len(found) != 1 or found[0][-1].end - found[0][0].start < len(said):
            return None
        if sum(piece.kind == "word" and piece.joint != "-" for piece in found[0]) > 1:
            return None
        if self.options.pattern:
            return Mention(start, end, self._fits(found[0]) or sure(said))
        return Mention(start, end, sure(_with_ohs(_typed(found[0]).replace(" ", ""))[0]))

    def is_value(self, text: str) -> bool:
        if self.options.pattern:
            return patterns.matcher(self.options.pattern)(text)
        return bool(_VALUE.fullmatch(text))

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        value = patterns.example(self.options.pattern, random) if self.options.pattern else None
        return value or patterns.example(random.choice(_USUAL), random) or ""

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        if spoken:
            bare = value.replace("-", "") if self.options.pattern else value
            said = spelling.spell(random.choice([bare, bare, value]), random)
            if self.normalise(said) == value:
                return said
            said = spelling.spell(value, random, oh=False)  # an "o" may be a letter or a zero
            return re.sub(r"\bo\b(?! as| for)", "o for oscar", said)
        return value.lower() if random.random() < 0.1 and "-" not in value else value


def _typed(run: Run) -> str:
    """The run's characters, with the marks that were typed between them, or else spaces."""
    typed = ""
    for piece in run:
        typed += piece.joint if piece.joint in ("", "-", "_", "/", ".") else " "
        typed += piece.characters
    return typed.upper().lstrip("-_/. ")


def _is_no_word(text: str, piece: Piece) -> bool:
    said = text[piece.start : piece.end]
    return piece.kind != "word" or (said.isupper() and said not in ("OK", *_LABELS))


def _without_words(text: str, run: Run, is_shouted: bool) -> Iterator[list[Piece]]:
    """The parts of a run between its plain words. Capitals, or a hyphen, make a word belong."""
    part: list[Piece] = []
    for at, piece in enumerate(run):
        hyphenated = any(each.joint in ("-", "_") for each in run[at : at + 2])
        capitals = text[piece.start : piece.end].isupper() and not is_shouted
        belongs = piece.kind != "word" or capitals or (hyphenated and len(piece.characters) < 5)
        belongs = belongs or bool(_LETTERS.fullmatch(piece.characters))
        if part and (not belongs or _changes_manner(part[-1], piece)):
            yield from _trimmed(text, part)
            part = []
        if belongs:
            part.append(piece if part else piece._replace(joint=""))
    yield from _trimmed(text, part)


def _changes_manner(last: Piece, piece: Piece) -> bool:
    """A number word is no part of a typed code next to it: "M30956 two singles"."""
    for word, typed in ((last, piece), (piece, last)):
        is_word = word.kind == "spoken" and word.end - word.start > 1 and word.characters != "-"
        if is_word and typed.kind == "typed" and len(typed.characters) > 3:
            return True
    return False


def _trimmed(text: str, part: list[Piece]) -> Iterator[list[Piece]]:
    """Without an article or pronoun that stands next to a typed code."""
    if len(part) > 1 and text[part[0].start : part[0].end] == "a" and len(part[1].characters) > 3:
        part = [part[1]._replace(joint=""), *part[2:]]
    if (
        len(part) > 1
        and part[-1].characters == "i"
        and part[-2].kind == "typed"
        and part[-1].joint == " "
    ):
        part = part[:-1]
    if part:
        yield part


def _looks_like_code(run: Run) -> bool:
    characters = "".join(piece.characters for piece in run)
    if not 2 <= len(characters) <= LONGEST or _NO_CODE.fullmatch(characters):
        return False
    if characters.isalpha():
        return len(characters) > 3
    if len(run) == 1:
        return run[0].kind == "typed" and (len(characters) > 2 or not characters.isdigit())
    return len(characters) > 2 or (characters[0] not in "ai" + OH and not characters.isdigit())


def _with_ohs(code: str) -> list[str]:
    """Each way to read its "oh"s. In the first, one is a letter only among letters."""
    likeliest = re.sub(
        rf"(?<=[A-Z]){OH}+(?=[A-Z]|\Z)|\A{OH}+(?=[A-Z])", lambda m: "O" * len(m[0]), code
    )
    choices = [("0", "O") if each == OH else (each,) for each in code]
    others = ["".join(each) for each in product(*choices)] if 0 < code.count(OH) < 5 else []
    return [likeliest.replace(OH, "0"), *others]


@lru_cache(maxsize=1024)
def _in_pattern(typed: str, pattern: str) -> tuple[str, ...]:
    """Each reading of a code that matches, with its hyphens and spaces wherever they go."""
    matching: list[str] = []
    for code in dict.fromkeys(_with_ohs(typed)):
        bare = re.sub("[-_/. ]", "", code)
        forms = [code.replace(" ", ""), bare, code, code.replace(" ", "-"), code.replace("-", " ")]
        every_form = chain(forms, _separated(bare, pattern), [bare.lower()])
        matching += islice(filter(patterns.matcher(pattern), every_form), 1)
    return tuple(matching)


def _separated(bare: str, pattern: str) -> Iterator[str]:
    """The code with the pattern's separators in every place that they could take."""
    outside_classes = re.sub(r"\[[^]]*\]", lambda m: "-" * ("-]" in m[0] or "[-" in m[0]), pattern)
    marks = [
        {"\\s": " ", "\\.": "."}.get(m, m) for m in re.findall(r"[- /]|\\[s.]", outside_classes)
    ]
    if not marks or len(marks) > 3 or len(bare) > 20:
        return
    for places in combinations(range(1, len(bare)), len(marks)):
        form = bare
        for place, mark in reversed(list(zip(places, marks, strict=True))):
            form = form[:place] + mark + form[place:]
        yield form
