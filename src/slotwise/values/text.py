"""When two spellings are one value, and where the words of a text lie."""

import re
import unicodedata
from functools import lru_cache

NONE = "none"  # spells unset, except for a slot that lists it. In code, unset is None
DONTCARE = "dontcare"

FUNCTION_WORDS = frozenset(
    "a an the of to for in on at by with and or is are be was were do does did has have had will "
    "would should can could it its they them their this that which what who whether if as s t we "
    "our you your user customer caller wants want true false such e g i any".split()
)

# Thai and Lao, kana and Han, and Hangul do not put a space around every word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+|\S")
_EMOJI = "\U0001f000-\U0001faff\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f"
_BEFORE_EMOJI = re.compile(rf"[^\s\u200d{_EMOJI}](?:[^{_EMOJI}]*[^\s{_EMOJI}])?")
_ATTACHED_EMOJI = re.compile(rf"(?<=\w)[{_EMOJI}]|[{_EMOJI}](?=\w)")
_APOSTROPHES = str.maketrans("", "", "'\u2019")


@lru_cache(maxsize=8192)
def match_key(value: str) -> str:
    """What strict scoring compares: NFKC, case folded, without white space."""
    return "".join(unicodedata.normalize("NFKC", value).casefold().split())


@lru_cache(maxsize=8192)
def spelling_key(value: str) -> str:
    """What a tracker compares: also without apostrophes, so "King's Lynn" is "kings lynn"."""
    return match_key(value).translate(_APOSTROPHES)


def is_none(value: str) -> bool:
    """Whether this is the word `none`, in any letter case."""
    return match_key(value) == NONE


def is_unset(value: str, none_is_value: bool = False) -> bool:
    """Whether a value, as a file or a caller writes it, means that its slot is unset."""
    return not match_key(value) or (is_none(value) and not none_is_value)


def before_emoji(text: str, start: int, end: int) -> tuple[int, int]:
    """A range's first words, without the emoji that open it, and up to the next one."""
    found = _BEFORE_EMOJI.search(text, start, end)
    return found.span() if found else (start, start)


def apart_from_emoji(text: str) -> str:
    """With a space in place of each emoji that touches a word. No character moves."""
    return text if text.isascii() else _ATTACHED_EMOJI.sub(" ", text)


def name_in_words(name: str) -> str:
    """A slot's or a field's name, with spaces between its words."""
    return re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z])", " ", name)


def words(text: str) -> list[tuple[int, int]]:
    """The start and end of each word and each punctuation mark."""
    return [match.span() for match in _WORD.finditer(text)]
