"""A labelled dialogue with its own schema, and the variations that training makes of some."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import NamedTuple

from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Gap, Labels
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Slot
from slotwise.models import slips
from slotwise.models.guided.settings import GuidedSettings

NEVER_TRIMMED = 3  # turns: so early, one that changes nothing is no mere goodbye


class Lesson(NamedTuple):
    """The labels are as they were given: a typed one may be the words, or their final form."""

    ontology: Ontology
    exchanges: list[Exchange]
    labels: list[Labels]
    today: date | None = None
    gaps: Sequence[Gap] = ()  # by turn: the slots whose labels are guesses, to show but not teach


def varied(lessons: Sequence[Lesson], settings: GuidedSettings, random: Random) -> list[Lesson]:
    """Lessons of one schema, all under one variation of it, and each with its own slips."""
    ontology = _varied_schema(lessons[0].ontology, settings, random)
    changed = []
    for lesson in lessons:
        labels = [
            {name: label for name, label in state.items() if name in ontology.types}
            for state in lesson.labels
        ]
        lesson = lesson._replace(ontology=ontology, labels=labels)
        if random.random() < settings.trim_endings:
            lesson = _trimmed(lesson)
        if random.random() < settings.misspell:
            lesson = _reworded(lesson, slips.hurried, random)
        if random.random() < settings.transcribe:
            lesson = _reworded(lesson, slips.transcribed, random)
        changed.append(lesson)
    return changed


def _varied_schema(ontology: Ontology, settings: GuidedSettings, random: Random) -> Ontology:
    """People leave out descriptions and types, and track only part of what is talked about."""
    slots = {}
    for name, slot in ontology.schema.slots.items():
        if random.random() < settings.drop_slots:
            continue
        if random.random() < settings.drop_descriptions:
            slot = slot.model_copy(update={"description": ""})
        if random.random() < settings.drop_types and not ontology.types[name].choices:
            slot = Slot(description=slot.description, many=slot.many, per_turn=slot.per_turn)
        slots[name] = slot
    if not slots or slots == ontology.schema.slots:
        return ontology
    return Ontology(ontology.schema.model_copy(update={"slots": slots}), ontology.seen)


def _trimmed(lesson: Lesson) -> Lesson:
    """Without the closing turns that change nothing. They cost as much and teach little."""
    end = len(lesson.labels)
    while end > NEVER_TRIMMED and lesson.labels[end - 1] == lesson.labels[end - 2]:
        end -= 1
    return lesson._replace(exchanges=lesson.exchanges[:end], labels=lesson.labels[:end])


def _reworded(lesson: Lesson, change: slips.Change, random: Random) -> Lesson:
    """Change the user's messages around the words that spell values."""
    values: set[str] = set()
    for state in lesson.labels:
        for label in state.values():
            values.update(label.accepted)
    exchanges = []
    for system, user in lesson.exchanges:
        exchanges.append(Exchange(system, change(user, slips.spelling(user, values), random)))
    return lesson._replace(exchanges=exchanges)
