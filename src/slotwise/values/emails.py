"""The `email` type: addresses, typed or said as "dana at example dot org"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from slotwise.values import spelling
from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.identifiers import Identifier
from slotwise.values.names import invented_word
from slotwise.values.number_words import WORTH
from slotwise.values.readings import Mention, Readings, sure, weighed

_MARKS = {"dot": ".", "period": ".", "point": ".", "underscore": "_", "dash": "-", "hyphen": "-"}
_MARKS |= {"plus": "+"}
# Words that lead up to an address, and so are no part of it.
_LEADING = frozenset(
    """is it's its it to use email e-mail mail address me my at on and or yes yeah yep sure ok okay
    no sorry um uh er erm so that's thats that be the try was for please of with from under us
    mean actually just now it'll should send contact reach cc him her them one's mine's email's
    well right oh hi hello put then thanks instead not but i'm im too""".split()
)
_ENDINGS = frozenset(
    "com org net edu gov io co uk au nz za in ie ca sg ng us me info biz de fr app dev".split()
)
_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
_VALUE = re.compile(rf"[\w+'%-]+(?:\.[\w+'%-]+)*@(?:{_LABEL}\.)+[^\W\d_]{{2,24}}")
_AT = Grammar(r"~?@~?|,?~at(?:~sign|~the~rate(?:~of)?)?~|~?[(\[]at[)\]]~?")
_SAID_DOT = r"(?:~(?:dot|period|point)~|\.)"
_WORDS = r"(?:(?!(?:at|dot|and|the)\b)[\w-]{1,40}~){0,8}?(?!(?:dot|the)\b)[\w-]{1,63}"
_DOMAIN = Grammar(
    rf"""{_WORDS}(?:{_SAID_DOT}(?!(?:com|org|net)\.[a-z]{{3}})[\w-]{{1,63}}(?={_SAID_DOT}\w)){{0,4}}
    {_SAID_DOT}(?:{either(" ".join(each) for each in _ENDINGS)}|[^\W\d_]{{2,24}})(?![\w@])
    (?:~dot~(?:u~k|a~u|n~z|z~a)\b)?"""
)
_WORD = Grammar(r"[\w-]+")
_PROVIDER = Grammar(r"(?:g~?mail|hotmail|yahoo|outlook|icloud)\b")
_TYPED_NAME = Grammar(r"(?<![\w+%.-])\w[\w+'%.-]{0,63}\Z")
_ASIDE = Grammar(
    r""",?~(?:(?:all~)?(?:one~word|lower~?case)|no~spaces?)\b,?
    |(?<=\b([a-z]))~(?:for|as~in)~\1[a-z]+,?|,(?=~(?:dot|underscore)\b)|(?<=\bdot),"""
)
_OTHER_ENDING = Grammar(
    r"""\W*(?:(?:no|sorry|oops|i~mean|it'?s|that'?s|actually),?~){1,4}(?:dot~|\.)
    (?P<ending>com|org|net|edu|io)\b"""
)
_SPELT_OUT = re.compile(r"\b\w(?:-\w\b){2,}")  # "d-a-n-a", as speech recognition writes it
_HOSTS = "gmail.com outlook.com yahoo.com icloud.com hotmail.co.uk example.com example.org".split()


class Email(Identifier):
    name = "email"
    wanted = "an email address"

    def scan(self, text: str) -> Iterator[Mention]:
        if "@" not in text and "at" not in text.lower():
            return
        text, reached = folded(text), 0
        for sign in _AT.regex.finditer(text):
            if sign.start() < reached:
                continue
            typed = sign[0] == "@"
            domain = _domain(text, sign.end(), typed)
            host = domain or (_WORD if typed else _PROVIDER).after(text, sign.end())
            if not host:
                continue
            shift = max(reached, sign.start() - 200)
            before = _in_plain_words(text[shift : sign.start()])
            name = before[_start_of_name(before, typed) :]
            if name:
                start, reached = sign.start() - len(name), host.end()
                if domain:
                    yield Mention(start, reached, _addresses(name, domain[0], typed))
                else:  # it lacks its ending
                    yield Mention(start, reached, sure(text[start:reached]))

    def _repaired(self, value: str, text: str) -> Readings:
        if "@" in value and (ending := _OTHER_ENDING.after(folded(text), 0)):
            return sure(f"{value.rpartition('.')[0]}.{ending['ending']}")
        return super()._repaired(value, text)

    def is_value(self, text: str) -> bool:
        return len(text) <= 254 and text == text.lower() and bool(_VALUE.fullmatch(text))

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        first, last = invented_word(random), invented_word(random)
        name = random.choice([first, f"{first}.{last}", f"{first[0]}.{last}", first[0] + last])
        if random.random() < 0.25:
            name += str(random.randrange(1, 100))
        host = random.choice(
            [*_HOSTS, f"{invented_word(random)}.com", f"{invented_word(random)}.net"]
        )
        return f"{name}@{host}"

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        if not spoken:
            return value.capitalize() if random.random() < 0.05 else value
        marks = {".": "dot", "_": "underscore", "-": "dash", "+": "plus", "@": "at"}
        said = []
        for part in re.findall(r"\d+|[^\W\d_]+|.", value):
            if part.isdigit() or part in _LEADING - _ENDINGS or part in WORTH:
                part = spelling.spell(part, random, oh=False)
            said.append(marks.get(part, part))
        return " ".join(said)


def _domain(text: str, at: int, typed: bool) -> re.Match[str] | None:
    """After an "at" that is only a word, a domain needs a spoken "dot" or a common ending."""
    domain = _DOMAIN.after(text, at)
    if not domain or " dot " in domain[0]:
        return domain
    if typed:
        return None if " " in domain[0] else domain
    return domain if domain[0].rpartition(".")[2] in _ENDINGS else None


def _in_plain_words(said: str) -> str:
    """With one word for each mark, and spaces for what spells nothing. No character moves."""
    said = said.replace("under score", "underscore ").replace("full stop", "dot      ")
    return _ASIDE.regex.sub(lambda aside: " " * len(aside[0]), said)


def _start_of_name(text: str, typed: bool) -> int:
    """Where the name that ends this text starts. Said aloud, it is after the last leading word."""
    start, plain_words = len(text), 0
    if typed:
        name = _TYPED_NAME.before(text, len(text), reach=70)
        return name.start() if name else start
    words = list(re.finditer(r"\S+", text))
    for at in reversed(range(len(words))):
        word = words[at][0]
        following = words[at + 1][0] if at + 1 < len(words) else ""
        beside = {following, words[at - 1][0] if at else ""}
        if not re.fullmatch(r"[\w'.+-]*\w|\w[,.]", word) or word.endswith("'s"):
            break
        if word in _LEADING and not beside & {*_MARKS, "as"} and not _among_digits(word, beside):
            break
        if at and words[at - 1][0] == "dot" and word in ("com", "org", "net") and following:
            break  # the end of an address that is being said again
        plain_words = plain_words + 1 if _is_plain(word) and _is_plain(following) else 0
        if plain_words > 1:
            break
        start = words[at].start()
    return start


def _is_plain(word: str) -> bool:
    return len(word) > 2 and word not in _MARKS and word not in WORTH


def _among_digits(word: str, beside: set[str]) -> bool:
    return word == "oh" and bool(beside & set(WORTH))


def _addresses(name: str, domain: str, typed: bool) -> Readings:
    """Of two plain words before the "at", the first may belong to the sentence."""
    if not typed:
        name = _SPELT_OUT.sub(lambda letters: letters[0].replace("-", " "), name)
    words, host = name.split(), _written(domain)
    options = [(f"{_written(name)}@{host}", 1.0)]
    if len(words) > 1 and _is_plain(words[0]) and (_is_plain(words[1]) or len(words[1]) == 1):
        options.append((f"{_written(' '.join(words[1:]))}@{host}", 0.7))
    return weighed(options)


def _written(said: str) -> str:
    """Words run together, with marks, digits and spelt letters as they are typed."""
    if " " not in said:
        return said.lower()
    said = re.sub(r"\b([a-z]) (?:as in|for) \1[a-z]+", r"\1", said.replace(",", ""))
    said = re.sub(r"\b(double|triple) ([a-z])\b", lambda m: m[2] * (2 + (m[1] == "triple")), said)
    for run in reversed(list(spelling.runs(said))):
        for piece in reversed(run):
            is_zero = said[piece.start : piece.end].endswith("oh")
            if piece.kind == "spoken" and (piece.characters.isdigit() or is_zero):
                digits = piece.characters.replace(spelling.OH, "0")
                said = said[: piece.start] + digits + said[piece.end :]
    return "".join(_MARKS.get(word, word) for word in said.lower().split())
