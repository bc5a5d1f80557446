"""A belief's JSON form, as `track --details` writes it and the HTTP API answers it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from slotwise.values.readings import Qualifier


class Alternative(TypedDict):
    """A runner-up. A value of null is the chance that the slot is unset."""

    value: str | None
    confidence: float


class Evidence(TypedDict):
    """The turn that set a value, counted from 0, and the words that say so, if any do.

    `start` and `end` index the speaker's text in turn `quoted_turn`.
    """

    turn: int
    text: str | None
    role: Literal["user", "assistant", "application", "fallback"] | None
    quoted_turn: int | None
    start: int | None
    end: int | None


class ItemDetails(TypedDict):
    """One item of a `many` slot, the probability that it belongs there, and the evidence."""

    value: str
    confidence: float
    evidence: Evidence


class SlotDetails(TypedDict):
    """A slot's value, the probability that it is right, the runners-up, and the evidence."""

    value: str | list[str]
    confidence: float
    alternatives: list[Alternative]
    evidence: Evidence
    qualifier: Qualifier | None
    items: NotRequired[list[ItemDetails]]
