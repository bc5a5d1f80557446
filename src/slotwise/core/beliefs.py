"""What a tracker says about a slot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import prod
from typing import Literal, NamedTuple

from slotwise.core import details
from slotwise.core.labels import Value, as_text
from slotwise.values.readings import Qualifier

Speaker = Literal["user", "assistant"]

SURE = 0.9  # a value with less confidence is in doubt. The pages have it as `DOUBT`


@dataclass(frozen=True)
class Evidence:
    """The turn that set a value, counted from 0, and the words that say so, if any do.

    `start` and `end` index the speaker's text in turn `quoted_turn`. That is earlier than
    `turn` when the user takes up something that was said before. A value from
    `session.set` has the role "application", and a fallback's has "fallback".
    """

    turn: int
    text: str | None = None
    role: Speaker | Literal["application", "fallback"] | None = None
    quoted_turn: int | None = None
    start: int | None = None
    end: int | None = None

    def is_within(self, other: "Evidence") -> bool:
        """Whether these words are a part, and not all, of those."""
        if self.start is None or self.end is None or other.start is None or other.end is None:
            return False
        same_text = (self.quoted_turn, self.role) == (other.quoted_turn, other.role)
        is_inside = other.start <= self.start and self.end <= other.end
        return same_text and is_inside and self.text != other.text

    def to_dict(self) -> details.Evidence:
        """The JSON form."""
        return {
            "turn": self.turn,
            "text": self.text,
            "role": self.role,
            "quoted_turn": self.quoted_turn,
            "start": self.start,
            "end": self.end,
        }


class Alternative(NamedTuple):
    """A runner-up. A value of None is the chance that the slot is unset."""

    value: str | None
    confidence: float


@dataclass(frozen=True)
class Item:
    """One item of a `many` slot, the probability that it belongs there, and the evidence."""

    value: str
    confidence: float
    evidence: Evidence

    def to_dict(self) -> details.ItemDetails:
        """The JSON form."""
        return {
            "value": self.value,
            "confidence": round(self.confidence, 4),
            "evidence": self.evidence.to_dict(),
        }


@dataclass(frozen=True)
class SlotBelief:
    """A slot's value, the probability that it is right, the runners-up, and the evidence.

    A list has `items`. Its confidence is that of the whole, and its evidence the newest item's.
    `qualifier` is "before", "after" or "about" for a date, time or number that was said so.
    """

    value: Value
    confidence: float
    alternatives: tuple[Alternative, ...]
    evidence: Evidence
    items: tuple[Item, ...] = ()
    qualifier: Qualifier | None = None

    @staticmethod
    def of_items(items: Iterable[Item], complete: float = 1.0) -> "SlotBelief":
        """A list of one item or more. `complete` is the chance that no other belongs in it.

        Of items with the same value, the surest stays.
        """
        distinct: dict[str, Item] = {}
        for item in items:
            if item.value not in distinct or item.confidence > distinct[item.value].confidence:
                distinct[item.value] = item
        kept = tuple(distinct.values())
        newest = max(reversed(kept), key=lambda item: item.evidence.turn)
        confidence = complete * prod(item.confidence for item in kept)
        return SlotBelief(list(distinct), confidence, (), newest.evidence, kept)

    def by_item(self, change: Callable[[Item], Item]) -> "SlotBelief":
        """A list with each item changed. The chance that it lacks one stays."""
        all_right = prod(item.confidence for item in self.items)
        complete = min(1.0, self.confidence / all_right) if all_right else 1.0
        return SlotBelief.of_items(map(change, self.items), complete)

    def copy(self) -> "SlotBelief":
        """One whose list the caller may change."""
        return replace(self, value=list(self.value)) if self.items else self

    def to_dict(self) -> details.SlotDetails:
        """The JSON form."""
        written: details.SlotDetails = {
            "value": self.value,
            "confidence": round(self.confidence, 4),
            "alternatives": [
                {"value": value, "confidence": round(chance, 4)}
                for value, chance in self.alternatives
            ],
            "evidence": self.evidence.to_dict(),
            "qualifier": self.qualifier,
        }
        if self.items:
            written["items"] = [item.to_dict() for item in self.items]
        return written


def candidates(belief: SlotBelief) -> list[Alternative]:
    """Each item of a list, or else the value and its alternatives, with their chances."""
    if belief.items:
        return [Alternative(item.value, item.confidence) for item in belief.items]
    return [Alternative(as_text(belief.value), belief.confidence), *belief.alternatives]


class Reported(NamedTuple):
    """A belief as read from a prediction. Another system may give only the confidence."""

    confidence: float
    alternatives: tuple[Alternative, ...]
    evidence: details.Evidence | None
    qualifier: Qualifier | None = None
    item_evidence: tuple[details.Evidence | None, ...] = ()  # of a list


def read_reported(slots: object) -> dict[str, Reported]:
    """The beliefs in a message's "slots". Whatever has no confidence is someone else's field."""
    if not isinstance(slots, dict):
        return {}
    reported = {}
    for name, own in slots.items():
        if _has_confidence(own):
            alternatives = _read_alternatives(own.get("alternatives"))
            evidence, qualifier = own.get("evidence"), own.get("qualifier")
            items = _read_item_evidence(own.get("items"))
            reported[name] = Reported(own["confidence"], alternatives, evidence, qualifier, items)
    return reported


def _read_item_evidence(items: object) -> tuple[details.Evidence | None, ...]:
    if not isinstance(items, list):
        return ()
    return tuple(item.get("evidence") for item in items if isinstance(item, dict))


def _read_alternatives(listed: object) -> tuple[Alternative, ...]:
    if not isinstance(listed, list):
        return ()
    usable = filter(_has_confidence, listed)
    return tuple(Alternative(each.get("value"), each["confidence"]) for each in usable)


def _has_confidence(found: object) -> bool:
    return isinstance(found, dict) and isinstance(found.get("confidence"), int | float)
