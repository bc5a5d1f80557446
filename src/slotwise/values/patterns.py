"""A slot's `pattern`: whether a value matches it, and making up one that does."""

import re
import string
from collections.abc import Callable
from functools import lru_cache
from random import Random

from pydantic_core import SchemaError, SchemaValidator, core_schema

_ATOM = re.compile(
    r"(?P<atom>\[[^]]+\]|\\.|[^(){}|?*+])(?:\{(?P<least>\d+)(?:,(?P<most>\d*))?\}|(?P<sign>[?*+]))?"
)
_CHARACTERS = string.ascii_uppercase + string.digits + "- ./"


@lru_cache(maxsize=256)
def matcher(pattern: str) -> Callable[[str], bool]:
    """A test of a whole value. Raises ValueError for a pattern that does not compile.

    Pydantic's engine runs in linear time, so no schema's pattern can hang a server.
    """
    try:
        validator = SchemaValidator(core_schema.str_schema(pattern=f"^(?:{pattern})$"))
    except SchemaError as error:
        cause = str(error).rpartition("error: ")[2]
        raise ValueError(f"{pattern!r} is not a usable pattern: {cause}") from None
    return validator.isinstance_python


def laid_out(number: str, pattern: str) -> str | None:
    """A phone number with a pattern's marks, if that has a place for each digit and any plus."""
    digits, has_plus = re.findall(r"\d", number), number.startswith("+")
    sample = _example(pattern, Random(0), _CHARACTERS + ("+()" if has_plus else "()"))
    if not sample or len(re.findall(r"\d", sample)) != len(digits) or has_plus != ("+" in sample):
        return None
    each = iter(digits)
    return re.sub(r"\d", lambda _: next(each), sample)


def example(pattern: str, random: Random) -> str | None:
    """A value that matches, if the pattern is a plain row of characters, classes and counts."""
    return _example(pattern, random, _CHARACTERS)


def _example(pattern: str, random: Random, characters: str) -> str | None:
    value = ""
    for part in _ATOM.finditer(pattern.removeprefix("^").removesuffix("$")):
        least, most = {"?": (0, 1), "*": (0, 4), "+": (2, 6)}.get(part["sign"], (1, 1))
        if part["least"]:
            least = int(part["least"])
            most = int(part["most"] or least)
        try:
            allowed = list(filter(matcher(part["atom"]), characters))
        except ValueError:
            return None
        if allowed:
            value += "".join(random.choices(allowed, k=random.randint(least, most)))
    return value if matcher(pattern)(value) else None
