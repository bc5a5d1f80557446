"""Tracking a conversation under what a person and the file's labels wish for it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Label, Value, value_keys
from slotwise.errors import SlotwiseError
from slotwise.review.drafts import Draft, Wish, Wishes, wishes
from slotwise.tracking.events import Correction
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline


class Step(NamedTuple):
    """One turn: the point before it, the model's own reading of it, and where it ends."""

    wished: Wishes
    before: Point
    guessed: Point
    after: Point

    def is_disputed(self, name: str) -> bool:
        """Whether the slot ends with another value than the model gave it."""
        return value_keys(value_at(self.guessed, name)) != value_keys(value_at(self.after, name))


def value_at(point: Point, name: str) -> Value | None:
    """A slot's value, or None if it is unset."""
    return point.slots[name].value if name in point.slots else None


def follow(
    timeline: Timeline, dialogue: Dialogue, draft: Draft, earlier: Sequence[Step] = ()
) -> Iterator[Step]:
    """Each turn builds on the corrected one before it.

    `earlier` are this conversation's steps under another draft. The model reads again only the
    turns after the first that differs.
    """
    point = earlier[0].before if earlier else timeline.start()
    every_wish = wishes(dialogue, draft, timeline.ontology.schema)
    for turn, (exchange, wished) in enumerate(zip(dialogue.exchanges(), every_wish, strict=True)):
        known = earlier[turn] if turn < len(earlier) and earlier[turn].before is point else None
        if known and known.wished == wished:
            step = known
        else:
            guessed = after = known.guessed if known else timeline.after(point, exchange)
            for name, wish in wished.items():
                after = _granted(timeline, point, after, name, wish)
            step = Step(wished, point, guessed, after)
        point = step.after
        yield step


def _granted(timeline: Timeline, before: Point, point: Point, name: str, wish: Wish) -> Point:
    """Where the model agrees with a label already, its confidence and evidence stay."""
    if wish.by == "person" and not wish.keeps:
        return timeline.after(point, Correction(name, wish.label.answer if wish.label else None))
    held = value_at(point, name)
    if wish.keeps:
        is_fleeting = timeline.ontology.schema.slots[name].per_turn
        wanted = None if is_fleeting else value_at(before, name)
    else:
        wanted = _labelled(timeline, name, wish.label, held)
    if wanted == held:
        return point
    corrected = timeline.after(point, Correction(name, wanted))
    return point if value_at(corrected, name) == held else corrected


def _labelled(
    timeline: Timeline, name: str, label: Label | None, held: Value | None
) -> Value | None:
    """The label in the slot's form. One that has none stays as it is, for the person to see."""
    if label is None:
        return None
    if not label.items and held in label.accepted:
        return held
    with suppress(SlotwiseError):
        return timeline.correction(name, label.answer).value
    return label.answer
