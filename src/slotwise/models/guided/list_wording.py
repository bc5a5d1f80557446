"""What a user's wording rules out for a `many` slot, whatever the network's chances."""

import re

from slotwise.models.guided.wording import Reply, plain, replies
from slotwise.values.mentions import Mentions
from slotwise.values.text import FUNCTION_WORDS

UNLIKELY = 0.3  # the most chance that is left to a move which the wording rules out
_TAKES_UNNAMED = re.compile(
    r"\b(?:all|both|every\w*|each|lot|rest|others?|those|these|them|first|second|third|last"
    r"|except|but|apart|no|not|without|skip)\b|n't\b"
)
_ADDS = re.compile(r"\b(?:extra|more|also|add|double|as well|too\W*$|too[.,!?])")
_MAY_REMOVE = re.compile(
    r"\b(?:no|not|never|without|instead|rather|swap|switch|change|replace|make|remove|drop|skip"
    r"|cancel|forget|scrap|scratch|lose|hold|off|out|only|just|but|actually|dont|cant"
    r"|cannot|unavailable|unfortunately|afraid)\b|n't\b"
)


def passes_over(user: str, choice: str) -> bool:
    """Whether a user who takes some options of a menu by name has no word for this one."""
    said = plain(user)
    if _TAKES_UNNAMED.search(said):
        return False
    parts = re.findall(r"[^\W_]+", plain(choice))
    for word in re.findall(r"[^\W_]{3,}", said):
        if word not in FUNCTION_WORDS and any(part.startswith(word[:5]) for part in parts):
            return False  # "the mic"
    return True


def keeps(system: str, user: str, item: str) -> bool:
    """Whether the turn speaks of a held item only to go on having it."""
    return _asks_again(user, item) or _agrees_to(system, user, item)


def _agrees_to(system: str, user: str, item: str) -> bool:
    """A short yes, to a message that names the item and nothing against it."""
    said = plain(user)
    if len(said.split()) > 3 or not replies(said)[Reply.affirms]:
        return False
    is_named = Mentions(system).of(item.replace("_", " "))
    return bool(is_named) and not _MAY_REMOVE.search(f"{plain(system)} {said}")


def _asks_again(user: str, item: str) -> bool:
    """As in "extra ham too"."""
    said = plain(user)
    if not _ADDS.search(said):
        return False
    for start, end in Mentions(user).of(item.replace("_", " ")):
        sentence = re.split(r"[.?!]", said[:start])[-1] + re.split(r"[.?!]", said[end:])[0]
        if _ADDS.search(sentence) and not _MAY_REMOVE.search(sentence):
            return True
    return False
