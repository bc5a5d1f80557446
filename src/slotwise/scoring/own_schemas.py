"""Scoring a corpus of many schemas, in which two slots may have one name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Gap
from slotwise.core.schema import Schema, Slot
from slotwise.scoring.lists import with_lists
from slotwise.scoring.pairing import Pair
from slotwise.scoring.protocols import Frames, Strict
from slotwise.scoring.typed_labels import declared_types, with_typed_labels
from slotwise.scoring.verdicts import Verdict, judge

Held = TypeVar("Held")


def full_names(dialogue: Dialogue, slots: Mapping[str, Held]) -> dict[str, Held]:
    """The slots, named `schema/slot` if the dialogue has a schema of its own."""
    prefix = f"{dialogue.schema_id}/" if dialogue.own_schema else ""
    return {prefix + name: held for name, held in slots.items()}


def all_slots(dialogues: Iterable[Dialogue]) -> Schema:
    """The slots of every dialogue's own schema, under their full names."""
    slots: dict[str, Slot] = {}
    for dialogue in dialogues:
        if dialogue.own_schema:
            slots |= full_names(dialogue, dialogue.own_schema.slots)
    return Schema.model_construct(slots=slots)


def judge_under(schema: Schema, pair: Pair, protocol: Strict) -> list[Verdict]:
    """The verdicts on a dialogue under its own schema, with its slots under their full names.

    One schema has too few labels to show whether they are raw, so their typed form always counts.
    """
    [pair] = with_lists([pair], schema, protocol)
    pair = with_typed_labels(pair, declared_types(schema))
    return _named_in_full(pair.gold, judge(pair, protocol.under(schema)))


def _named_in_full(dialogue: Dialogue, verdicts: Sequence[Verdict]) -> list[Verdict]:
    named = []
    for verdict in verdicts:
        renamed = verdict._replace(
            labels=full_names(dialogue, verdict.labels),
            state=full_names(dialogue, verdict.state),
            details=full_names(dialogue, verdict.details),
            credits=full_names(dialogue, verdict.credits),
            frames=verdict.frames and _frames_in_full(dialogue, verdict.frames),
            errors=full_names(dialogue, verdict.errors),
            gap=Gap.of(full_names(dialogue, dict.fromkeys(verdict.gap.slots))),
            schema_id=dialogue.schema_id,
        )
        named.append(renamed)
    return named


def _frames_in_full(dialogue: Dialogue, frames: Frames) -> Frames:
    named = {}
    for service, slots in frames.items():
        named[service] = list(full_names(dialogue, dict.fromkeys(slots)))
    return named
