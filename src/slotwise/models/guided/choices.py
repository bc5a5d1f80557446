"""Where a conversation spells a closed slot's choices. It is a hint to the network."""

from collections.abc import Mapping
from typing import NamedTuple

from slotwise.models.guided.outline import SlotOutline
from slotwise.values.mentions import Mentions, Span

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
    for value, marker in slot.choices.items():
        words = value.replace("_", " ")
        spans = mentions.of(words, slot.type)
        if not (spans or slot.type.has_grammar) and len(words) > 3:
            spans = mentions.of(words[:-1] if words.endswith("s") else f"{words}s")
        found |= dict.fromkeys(spans, marker)
    return {span: marker for span, marker in found.items() if not _is_inside(span, found)}


def _is_inside(span: Span, spans: Mapping[Span, int]) -> bool:
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in spans)
