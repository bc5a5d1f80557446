"""What a caller is told after a turn."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import InitVar, dataclass
from datetime import date
from math import prod
from typing import Any, Literal, NamedTuple

from slotwise.core.beliefs import SlotBelief
from slotwise.core.filling import Filling
from slotwise.core.labels import State, Value, value_keys
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError


class Standing(NamedTuple):
    """What is believed at one point: the set slots, and for others the chance that they are set."""

    slots: Mapping[str, SlotBelief] = {}
    suspicions: Mapping[str, float] = {}

    def chance(self, name: str) -> float:
        """How likely the slot's answer is, whether that is a value or that it has none."""
        if name in self.slots:
            return self.slots[name].confidence
        return 1 - self.suspicions.get(name, 0.0)

    def answer(self, name: str) -> set[str]:
        """What two standings share if they agree on the slot."""
        return value_keys(self.slots[name].value if name in self.slots else None)


class FallbackResult(NamedTuple):
    """What came of asking the fallback. Unless it `answered`, the tracker's own answer stands."""

    status: Literal["answered", "failed", "late"]
    set: dict[str, Value | None]  # its state, and None for each slot that it took back
    error: str | None = None

    @property
    def message(self) -> dict[str, Any] | None:
        """The answer, for a caller of `Tracker.turn` to add to the history. None without one."""
        if self.status != "answered":
            return None
        return {"role": "system", "content": "", "set": self.set, "set_by": "fallback"}


class Setting(NamedTuple):
    """What a turn works its further answers out from, when it is asked for them."""

    ontology: Ontology
    today: date | None
    before: Standing  # the user's last message
    after: Standing
    fallback: FallbackResult | None = None


@dataclass(frozen=True)
class Turn:
    """The state after a turn. `changes` gives each new value, and None for a cleared slot."""

    state: State
    changes: dict[str, Value | None]
    slots: dict[str, SlotBelief]
    setting: InitVar[Setting | None] = None  # no field, so that `asdict` gives only the above

    def __post_init__(self, setting: Setting | None) -> None:
        vars(self)["setting"] = setting

    @property
    def _known(self) -> Setting:
        setting: Setting | None = vars(self)["setting"]
        if setting is None:
            raise SlotwiseError("This turn has no schema. Use one that a session returned.")
        return setting

    @property
    def schema(self) -> Schema:
        """The slots that were tracked."""
        return self._known.ontology.schema

    @property
    def today(self) -> date | None:
        """The day of the conversation, if the tracker was told it."""
        return self._known.today

    @property
    def fallback(self) -> FallbackResult | None:
        """What came of asking the fallback about this turn, or None if it was not asked."""
        return deepcopy(self._known.fallback)

    def _filling(self) -> Filling:
        return Filling(self._known.ontology, self.state, self._known.today)

    @property
    def missing(self) -> list[str]:
        """The required slots that are not set, in the schema's order."""
        return self._filling().missing

    @property
    def invalid(self) -> dict[str, str]:
        """The set slots that the schema would refuse, each with why."""
        return self._filling().invalid

    def parse(self, partial: bool = False) -> Any:
        """The state as the schema's class, or else as a dictionary of Python values.

        It raises `SlotwiseError` while a slot is missing or invalid. With `partial` it gives a
        dictionary of the rest.
        """
        return self._filling().parse(partial)

    @property
    def confidence(self) -> float:
        """The chance that this turn's changes are right, and that it overlooked none."""
        ontology, _, before, after, _ = self._known
        confidence = 1.0
        for name in (*after.slots, *after.suspicions):  # any other is surely unset
            per_turn = ontology.schema.slots[name].per_turn
            carried = 1.0 if per_turn else _carried_chance(name, before, after)
            if after.chance(name) < carried:
                confidence *= after.chance(name) / carried
        return confidence

    def prediction(self, details: bool) -> dict[str, Any]:
        """The fields that a tracked user message gains."""
        if not details:
            return {"state": self.state}
        slots = {name: belief.to_dict() for name, belief in self.slots.items()}
        return {"state": self.state, "slots": slots, "turn_confidence": round(self.confidence, 4)}


def _carried_chance(name: str, before: Standing, after: Standing) -> float:
    """How sure the part of a slot's answer was that this turn kept. That doubt is not its own."""
    answer = after.answer(name)
    if answer == before.answer(name):
        return before.chance(name)
    items = before.slots[name].items if name in before.slots else ()
    return prod(item.confidence for item in items if value_keys(item.value) <= answer)
