"""What a user's wording rules out for a `many` slot, whatever the network's chances."""

import re
from collections.abc import Iterable

from slotwise.models.guided.wording import Reply, plain, replies
from slotwise.values.mentions import Mentions

UNLIKELY = 0.3  # the most chance that is left to a move which the wording rules out
# Each rule lists the wording that it knows. Any other may name an item, or ask to remove it.
_NAMES_NOTHING = frozenset(
    """a an the and plus also too as well just only some of with for me us i we d ll ve s it is
    there have got take like want need would will do get go can could let please thanks thank you
    yes yeah ok okay oh um uh hmm so then definitely""".split()
)
_MORE_OF = re.compile(
    r"(?:^|[.?!,]|\band)\W*(?:(?:oh|also|plus|please|i'd like|i want|can i (?:get|have)) )*"
    r"(?:extra|more|double|add)(?: (?:some|extra|more))? \Z"
)
_CLAUSE_END = re.compile(r"(?: (?:too|as well|please))*(?:[.?!,]| and\b|\s*\Z)")
_READS_BACK = re.compile(r"\b(?:so|that(?:'s| is)|i(?: have|'ve got)|confirm|right|correct)\b")
_MAY_REMOVE = re.compile(
    r"\b(?:no|not|never|without|instead|rather|only|just|but|actually|off|out|away|rid|minus|hold"
    r"|skip|dont|cant|cannot|unavailable|unfortunately|afraid|place)\b|n't\b"
    r"|\b(?:swap|switch|chang|replac|mak|remov|delet|drop|ditch|clear|cancel|forget|scra[pt]|los)"
)


def names_only(user: str, choices: Iterable[str]) -> bool:
    """Whether the message has no word that could stand for another choice, as "a coke" might."""
    named = {word.removesuffix("s") for choice in choices for word in _words(choice)}
    return all(word in _NAMES_NOTHING or word.removesuffix("s") in named for word in _words(user))


def keeps(system: str, user: str, item: str) -> bool:
    """Whether the turn speaks of a held item only to go on having it."""
    name = item.replace("_", " ")
    return _asks_again(plain(user), name) or _agrees_to(plain(system), plain(user), name)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


def _agrees_to(system: str, user: str, item: str) -> bool:
    """A short yes, to a read-back that names the item and nothing against it."""
    if len(user.split()) > 3 or not replies(user)[Reply.affirms]:
        return False
    is_read_back = _READS_BACK.search(system) and Mentions(system).of(item)
    return bool(is_read_back) and not _MAY_REMOVE.search(f"{system} {user}")


def _asks_again(user: str, item: str) -> bool:
    """As in "and extra ham too", where the item is last named."""
    for start, end in Mentions(user).of(item)[-1:]:
        is_asked = _MORE_OF.search(user[:start]) and _CLAUSE_END.match(user, end)
        sentence = re.split(r"[.?!]", user[:start])[-1] + re.split(r"[.?!]", user[end:])[0]
        return bool(is_asked) and not _MAY_REMOVE.search(sentence)
    return False
