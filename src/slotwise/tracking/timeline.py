"""How a conversation moves from one point to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from slotwise.core.beliefs import Alternative, Evidence, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Value, as_text, items_of, value_keys
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Schema
from slotwise.core.turn import FallbackResult, Setting, Standing
from slotwise.models.calibration import Calibration
from slotwise.models.engine import Engine
from slotwise.tracking.events import Advice, Correction, Event, check_exchange
from slotwise.tracking.given_values import as_belief, checked
from slotwise.tracking.point import Point, Sentence
from slotwise.tracking.seams import joined
from slotwise.tracking.splits import Split, in_messages
from slotwise.values.catalogue import Catalogue
from slotwise.values.readings import Context

MAX_REREAD = 10_000  # characters that the messages of one sentence may cost in all
FALLBACK_TRUST = 0.8  # the most confidence that a fallback's value has, since nothing calibrates it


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
        """The point that an event leads to.

        A message that goes on with the last one's sentence is read together with it.
        """
        if isinstance(event, Correction):
            return self._corrected(point, event)
        if isinstance(event, Advice):
            return self._advised(point, event)
        check_exchange(event)
        if point.sentence and not event.system:
            longer = self._lengthened(point.sentence, event.user)
            if longer:
                return self._reread(point, point.sentence, longer)
        origin = replace(point, sentence=None)
        return self._read(Sentence(origin, event, Split(point.steps, point.turns)))

    def footprint(self, point: Point) -> int:
        """Roughly how many bytes the model's memories in a point take."""
        size = self.engine.footprint(point.memory)
        if point.sentence:
            size += self.engine.footprint(point.sentence.origin.memory)
        return size

    def _read(self, sentence: Sentence) -> Point:
        origin, split = sentence.origin, sentence.split
        memory = self.engine.step(origin.memory, sentence.exchange, self.lists, self.today)
        splits = (*origin.splits, split) if len(split.starts) > 1 else origin.splits
        after = self._standing(memory, splits)
        changes = _changes(origin.slots, after.slots)
        for name, belief in after.slots.items():
            if self.ontology.schema.slots[name].per_turn:  # a second yes is news too
                changes[name] = belief.value
        return Point(
            memory,
            Setting(self.ontology, self.today, origin.setting.after, after),
            turns=split.last + 1,
            changes=changes,
            steps=split.step + 1,
            splits=splits,
            sentence=sentence._replace(heard=after.slots),
            cleared=origin.cleared.difference(after.slots),
        )

    def _lengthened(self, sentence: Sentence, more: str) -> Sentence | None:
        """The sentence with this message, if that belongs to it and the cost is within bounds."""
        system, said = sentence.exchange
        reread = sentence.reread + len(system) + len(said)
        if reread > MAX_REREAD:
            return None
        has_stopped = any(each.role == "application" for each in sentence.corrections.values())
        whole = joined(said, more, self.ontology.types.values(), has_stopped)
        if whole is None:
            return None
        split = sentence.split._replace(starts=(*sentence.split.starts, len(whole) - len(more)))
        return Sentence(sentence.origin, Exchange(system, whole), split, reread)

    def _reread(self, point: Point, shorter: Sentence, longer: Sentence) -> Point:
        """Corrections since the sentence began hold, unless its new words are about their slot.

        The changes are the whole sentence's, and whatever it takes back of its first reading.
        """
        read = moved = self._read(longer)
        for name, correction in shorter.corrections.items():
            if not _is_said_anew(shorter.heard.get(name), read.slots.get(name), longer.split):
                moved = self._corrected(moved, correction)
        changes = _changes(point.slots, moved.slots)
        held = moved.sentence.corrections if moved.sentence else {}
        for name, value in read.changes.items():
            if name not in held:
                changes[name] = value
        return replace(moved, changes=changes)

    def _standing(self, memory: Any, splits: tuple[Split, ...]) -> Standing:
        slots = {}
        for name, own in self.engine.beliefs(memory).items():
            belief = self._finished(name, own)
            slots[name] = in_messages(belief, splits) if splits else belief
        return Standing(slots, self.engine.suspicions(memory))

    def _corrected(self, point: Point, correction: Correction) -> Point:
        name, value, role = correction
        if not correction.fits(self.ontology.schema):  # it was saved under another schema
            return replace(point, changes={})
        held = as_text(point.slots[name].value) if name in point.slots else None
        evidence = Evidence(max(point.steps - 1, 0), role=role)
        belief = as_belief(
            self.ontology.types[name], value, Context(held, "", self.today), evidence
        )
        memory = self.engine.corrected(point.memory, name, belief)
        after = self._standing(memory, point.splits)
        sentence = point.sentence
        if sentence:
            sentence = sentence._replace(corrections={**sentence.corrections, name: correction})
        cleared = point.cleared - {name}
        lasts = not self.ontology.schema.slots[name].per_turn
        if value is None and role == "application" and lasts:
            cleared |= {name}
        return replace(
            point,
            memory=memory,
            setting=point.setting._replace(after=after),
            changes=_changes(point.slots, after.slots),
            sentence=sentence,
            cleared=cleared,
        )

    def _advised(self, point: Point, advice: Advice) -> Point:
        """Where the fallback agrees, the model's belief stays. The changes are the whole turn's."""
        moved, changes = point, dict(point.changes)
        for name, value in advice.values.items():
            agrees = value_keys(value) == point.setting.after.answer(name)
            if not (agrees or point.is_the_applications(name)):
                moved = self._corrected(moved, Correction(name, value, "fallback"))
                changes |= moved.changes
                if name in changes and self._is_as_last_told(moved, name):
                    del changes[name]
        result = FallbackResult("answered", dict(advice.values))
        return replace(moved, changes=changes).marked(result)

    def _is_as_last_told(self, point: Point, name: str) -> bool:
        """Whether the slot is back at what the caller had before this message."""
        if point.sentence and len(point.sentence.split.starts) > 1:
            return False  # they were told the first part's reading since
        if name in point.slots and self.ontology.schema.slots[name].per_turn:
            return False
        return point.setting.before.answer(name) == point.setting.after.answer(name)

    def correction(self, name: str, value: object) -> Correction:
        """What the application asks for, checked against the schema."""
        return Correction(name, checked(self.ontology, name, value, self.lists, self.today))

    def _finished(self, name: str, belief: SlotBelief) -> SlotBelief:
        """The model's belief with its values as the caller lists them, and calibrated."""
        if name in self.lists or (self.today and self.ontology.types[name].needs_today):
            belief = self._in_final_form(name, belief)
        if belief.evidence.role == "application" and belief.confidence == 1:
            return belief
        return _within_trust(self.calibration(belief))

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


def _within_trust(belief: SlotBelief) -> SlotBelief:
    if belief.evidence.role != "fallback":
        return belief
    items = []
    for item in belief.items:
        items.append(replace(item, confidence=min(item.confidence, FALLBACK_TRUST)))
    return replace(belief, confidence=min(belief.confidence, FALLBACK_TRUST), items=tuple(items))


def _is_said_anew(old: SlotBelief | None, new: SlotBelief | None, split: Split) -> bool:
    """Whether a sentence's last message gave a slot its value, which was `old` without it."""
    if new is None:
        return False
    quoted_turn = new.evidence.quoted_turn
    if new.evidence.role == "user" and quoted_turn is not None and quoted_turn >= split.first:
        return new.evidence.turn == split.last
    return old is None or _differ(old.value, new.value)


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
