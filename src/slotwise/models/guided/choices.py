"""Where a conversation spells a closed slot's choices. It is a hint to the network."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from slotwise.models.guided.outline import SlotOutline
from slotwise.values.mentions import Mentions, Span
from slotwise.values.text import spelling_key

OFFER_LASTS = 4  # windows


class Offer(NamedTuple):
    """The choices of one slot that the assistant last named."""

    markers: tuple[int, ...]
    age: int  # in windows


Offers = Mapping[int, Offer]
"""By slot. A user often asks about an offer for a turn or two before taking it."""


def spelt_choices(slot: SlotOutline, mentions: Mentions) -> dict[Span, int]:
    """The marker of the choice at each place. "Premium economy" does not also spell `economy`."""
    found: dict[Span, int] = {}
    has_grammar, letters = slot.type.has_grammar, mentions.letters
    for value, marker in slot.choices.items():
        if not (has_grammar or _stem(value) in letters):
            continue
        words = value.replace("_", " ")
        spans = mentions.of(words, slot.type)
        if not (spans or has_grammar) and len(words) > 3:
            spans = mentions.of(words[:-1] if words.endswith("s") else f"{words}s")
        found |= dict.fromkeys(spans, marker)

    reached = 0
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if end <= reached:
            del found[start, end]
        reached = max(reached, end)
    return found


@lru_cache(maxsize=8192)
def _stem(value: str) -> str:
    """What a choice's singular and plural share. Most texts lack it, which is quick to see."""
    return spelling_key(value.replace("_", " ").removesuffix("s"))
