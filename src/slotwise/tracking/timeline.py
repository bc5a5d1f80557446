"""How a conversation moves from one point to the next. A point never changes once it is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

from slotwise.core.beliefs import Alternative, Evidence, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Value, as_text, items_of
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Schema
from slotwise.core.turn import Setting, Standing, Turn
from slotwise.errors import SlotwiseError, shorten
from slotwise.models.calibration import Calibration
from slotwise.models.engine import Engine
from slotwise.tracking.given_values import as_belief, checked
from slotwise.values.catalogue import Catalogue
from slotwise.values.readings import Context

MAX_CHARACTERS = 10_000  # of a user message, and of the assistant's text before it


class Correction(NamedTuple):
    """The application sets a slot, or clears it with None."""

    slot: str
    value: Value | None

    def fits(self, schema: Schema) -> bool:
        """Whether the schema has the slot, and for a list whether that takes one."""
        slot = schema.slots.get(self.slot)
        return slot is not None and (slot.many or not isinstance(self.value, list))


Event = Exchange | Correction


@dataclass(frozen=True)
class Point:
    memory: Any
    setting: Setting
    turns: int = 0
    changes: Mapping[str, Value | None] = field(default_factory=dict)

    @property
    def slots(self) -> Mapping[str, SlotBelief]:
        """The belief in each slot that is set."""
        return self.setting.after.slots

    @property
    def turn(self) -> Turn:
        """A copy for the caller to keep or change."""
        slots = {name: belief.copy() for name, belief in self.slots.items()}
        state = {name: belief.value for name, belief in slots.items()}
        return Turn(state, {name: state.get(name) for name in self.changes}, slots, self.setting)

    def under(self, ontology: Ontology) -> "Point":
        """The same point, whose turn is checked and parsed by this ontology."""
        return replace(self, setting=self.setting._replace(ontology=ontology))


def check_exchange(exchange: Exchange) -> None:
    """Refuse a turn whose sides are not text, or are too long."""
    for who, text in zip(("assistant's text", "user's message"), exchange, strict=True):
        if not isinstance(text, str):
            raise SlotwiseError(f"The {who} should be a string, and is {shorten(text)}.")
        if len(text) > MAX_CHARACTERS:
            raise SlotwiseError(
                f"The {who} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
                "Shorten it, or send it as several turns."
            )


@dataclass(frozen=True)
class Timeline:
    engine: Engine[Any]
    ontology: Ontology
    calibration: Calibration = field(default_factory=Calibration)
    lists: Mapping[str, Catalogue] = field(default_factory=dict)
    today: date | None = None

    def with_schema(self, schema: Schema) -> "Timeline":
        """The same model on other slots, with no value lists."""
        ontology = Ontology(schema, {})
        return replace(self, engine=self.engine.bound_to(ontology), ontology=ontology, lists={})

    def with_choices(self, lists: Mapping[str, Catalogue]) -> "Timeline":
        """The same model, on slots whose `values` have gained those of their live lists."""
        slots = self.ontology.schema.slots
        more = {name: listed.aliases() for name, listed in lists.items() if slots[name].values}
        ontology = self.ontology.with_choices(more)
        return replace(self, engine=self.engine.with_choices(ontology), ontology=ontology)

    def start(self) -> Point:
        """The point before the first turn."""
        self.ontology.schema.require_slots()
        return Point(
            self.engine.start(), Setting(self.ontology, self.today, Standing(), Standing())
        )

    def after(self, point: Point, event: Event) -> Point:
        """The point that a turn or a correction leads to."""
        if isinstance(event, Correction):
            return self._moved(point, self._corrected(point, event), is_turn=False)
        check_exchange(event)
        memory = self.engine.step(point.memory, event, self.lists, self.today)
        return self._moved(point, memory, is_turn=True)

    def _moved(self, point: Point, memory: Any, is_turn: bool) -> Point:
        slots = {
            name: self._finished(name, own) for name, own in self.engine.beliefs(memory).items()
        }
        changes = _changes(point.slots, slots)
        for name, belief in slots.items():
            if is_turn and self.ontology.schema.slots[name].per_turn:  # a second yes is news too
                changes[name] = belief.value
        before = point.setting.after if is_turn else point.setting.before
        after = Standing(slots, self.engine.suspicions(memory))
        setting = Setting(self.ontology, self.today, before, after)
        return Point(memory, setting, point.turns + is_turn, changes)

    def _corrected(self, point: Point, correction: Correction) -> Any:
        name, value = correction
        if not correction.fits(self.ontology.schema):  # it was saved under another schema
            return point.memory
        held = as_text(point.slots[name].value) if name in point.slots else None
        evidence = Evidence(max(point.turns - 1, 0), role="application")
        belief = as_belief(
            self.ontology.types[name], value, Context(held, "", self.today), evidence
        )
        return self.engine.corrected(point.memory, name, belief)

    def correction(self, name: str, value: object) -> Correction:
        """What the application asks for, checked against the schema."""
        return Correction(name, checked(self.ontology, name, value, self.lists, self.today))

    def _finished(self, name: str, belief: SlotBelief) -> SlotBelief:
        """The model's belief with its values as the caller lists them, and calibrated."""
        if name in self.lists or (self.today and self.ontology.types[name].needs_today):
            belief = self._in_final_form(name, belief)
        if belief.evidence.role == "application" and belief.confidence == 1:
            return belief
        return self.calibration(belief)

    def _in_final_form(self, name: str, belief: SlotBelief) -> SlotBelief:
        """With each value listed and anchored. Those that become one value pool their chances."""
        if belief.items:
            return belief.by_item(lambda item: replace(item, value=self._final(name, item.value)))
        best = self._final(name, as_text(belief.value))
        chances: dict[str | None, float] = {best: min(1.0, belief.confidence)}
        for value, chance in belief.alternatives:
            final = value and self._final(name, value)
            chances[final] = min(1.0, chances.get(final, 0.0) + chance)
        confidence = chances.pop(best)
        alternatives = tuple(Alternative(*other) for other in chances.items())
        return replace(belief, value=best, confidence=confidence, alternatives=alternatives)

    def _final(self, name: str, value: str) -> str:
        listed = name in self.lists and self.lists[name].exact(value)
        return self._anchored(name, listed or value)

    def _anchored(self, name: str, value: str) -> str:
        if self.today is None:
            return value
        return self.ontology.types[name].anchor(value, self.today)


def _differ(old: Value, new: Value) -> bool:
    """A list's order does not matter."""
    return old != new and set(items_of(old)) != set(items_of(new))


def _changes(
    old: Mapping[str, SlotBelief], new: Mapping[str, SlotBelief]
) -> dict[str, Value | None]:
    """Each slot's new value, and None for each slot that is no longer set."""
    changes: dict[str, Value | None] = {}
    for name, belief in new.items():
        if name not in old or _differ(old[name].value, belief.value):
            changes[name] = belief.value
    for name in old:
        if name not in new:
            changes[name] = None
    return changes
