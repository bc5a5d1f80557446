"""What the page is told. A turn has the shape of the HTTP API's answer, with a few more fields."""

from collections.abc import Sequence
from typing import Any

from slotwise.core.beliefs import Alternative, Evidence, Speaker
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import as_text, items_of, value_keys
from slotwise.review.desk import Case, Desk
from slotwise.review.steps import Step, value_at
from slotwise.tracking.timeline import Timeline
from slotwise.values.mentions import Mentions
from slotwise.values.slot_type import SlotType

WAVERED = 0.85  # a turn that leaves less than this of a slot's chance may have changed it
OPENING_WORDS = 120  # characters that stand for a conversation in a list

Json = dict[str, Any]


def progress(desk: Desk) -> Json:
    """How far the review is."""
    return {
        "output": desk.accepted.path.name,
        "total": len(desk.conversations),
        "accepted": len(desk.with_status("accepted")),
        "skipped": len(desk.with_status("skipped")),
        "ranked": len(desk.ranking.worths),
    }


def listed(desk: Desk, key: str) -> Json:
    """A conversation as a line of a list."""
    dialogue = desk.conversations[key]
    opening = next(each.text for each in dialogue.messages if each.is_turn)
    return {"key": key, "id": _id_text(dialogue.id), "opening": opening[:OPENING_WORDS]}


def _id_text(name: str | int | None) -> str | None:
    """A browser would round a long number."""
    return None if name is None else str(name)


def shown(case: Case) -> Json:
    """A conversation, with what is believed after each turn."""
    exchanges = case.dialogue.exchanges()
    messages, turns = [], []
    beliefs: dict[str, Json] = {}
    for number, (exchange, step) in enumerate(zip(exchanges, case.steps, strict=True)):
        messages.append({"role": "assistant", "content": exchange.system})
        messages.append({"role": "user", "content": exchange.user})
        view = _TurnView(case.timeline, exchanges[: number + 1], step)
        beliefs = view.beliefs(beliefs)
        turn = step.after.turn
        turns.append(
            {
                "slots": beliefs,
                "changes": view.changes,
                "rows": view.rows(beliefs),
                "missing": turn.missing,
                "invalid": turn.invalid,
            }
        )
    return {
        "key": case.key,
        "id": _id_text(case.dialogue.id),
        "today": case.timeline.today and case.timeline.today.isoformat(),
        "schema": case.timeline.ontology.schema.model_dump(exclude_defaults=True),
        "status": case.status,
        "seen": case.seen,
        "corrections": len(case.draft.mends),
        "messages": messages,
        "turns": turns,
    }


class _TurnView:
    """The last of `exchanges`. A belief that is not the model's says whom it is `by`."""

    def __init__(self, timeline: Timeline, exchanges: Sequence[Exchange], step: Step) -> None:
        self._timeline, self._exchanges, self._step = timeline, exchanges, step
        self._suspects = timeline.engine.suspects(step.guessed.memory)
        self.changes = {}
        for name, slot in timeline.ontology.schema.slots.items():
            value = value_at(step.after, name)
            carried = None if slot.per_turn else value_at(step.before, name)
            if value_keys(value) != value_keys(carried):
                self.changes[name] = value

    def beliefs(self, earlier: dict[str, Json]) -> dict[str, Json]:
        """In each set slot. A corrected value keeps the author and the words that it first had."""
        beliefs: dict[str, Json] = {}
        for name, belief in self._step.after.slots.items():
            if belief.evidence.role != "application":
                beliefs[name] = dict(belief.to_dict())
            elif name not in self.changes and earlier[name]["value"] == belief.value:
                beliefs[name] = earlier[name]
            else:
                beliefs[name] = self._corrected(name, dict(belief.to_dict()))
        return beliefs

    def _corrected(self, name: str, belief: Json) -> Json:
        slot_type = self._timeline.ontology.types[name]
        quotes = [self._quote(item, slot_type).to_dict() for item in items_of(belief["value"])]
        for item, quote in zip(belief.get("items", ()), quotes, strict=False):
            item["evidence"] = quote
        return {**belief, "evidence": quotes[-1], "by": self._author(name)}

    def _author(self, name: str) -> str | None:
        wish = self._step.wished.get(name)
        if wish is None:
            return None
        return "person" if wish.keeps else wish.by

    def _quote(self, value: str, slot_type: SlotType) -> Evidence:
        """The latest words that spell the value, or else the whole turn."""
        turn = len(self._exchanges) - 1
        earliest = turn if slot_type.choices else 0  # an earlier "2" may count anything
        for quoted_turn in range(turn, earliest - 1, -1):
            system, user = self._exchanges[quoted_turn]
            sides: list[tuple[Speaker, str]] = [("user", user), ("assistant", system)]
            for role, text in sides:
                if spans := Mentions(text).in_context(value, slot_type, None):
                    start, end = spans[-1]
                    return Evidence(turn, text[start:end], role, quoted_turn, start, end)
        return Evidence(turn)

    def rows(self, beliefs: dict[str, Json]) -> dict[str, Json]:
        """What to check: the slots that change, that were corrected, or that nearly changed."""
        step, rows = self._step, {}
        for name in self._timeline.ontology.names:
            wish = step.wished.get(name)
            if step.is_disputed(name) or (wish and wish.by == "person"):
                author, point = self._author(name), step.after
            elif name in self.changes or (wish is None and self._wavers(name)):
                author, point = None, step.guessed
            else:
                continue
            rows[name] = {
                **beliefs.get(name, {"value": None}),
                "by": author,
                "confidence": point.setting.after.chance(name),
                "alternatives": self._others(name),
            }
        return rows

    def _wavers(self, name: str) -> bool:
        before, after = self._step.before.setting.after, self._step.after.setting.after
        is_fleeting = self._timeline.ontology.schema.slots[name].per_turn
        return after.chance(name) < WAVERED * (1.0 if is_fleeting else before.chance(name))

    def _others(self, name: str) -> list[Json]:
        """The value's other readings, and those of the model's guesses that do not stand."""
        step = self._step
        guesses: list[tuple[Any, float]] = []
        if name in step.after.slots:
            guesses += step.after.slots[name].alternatives
        guesses.append((value_at(step.guessed, name), step.guessed.setting.after.chance(name)))
        guesses += self._runners_up(name)
        held = value_at(step.after, name)
        others: dict[str | None, Json] = {}
        for value, chance in guesses:
            if value != held:
                others.setdefault(value and as_text(value), {"value": value, "confidence": chance})
        return list(others.values())

    def _runners_up(self, name: str) -> Sequence[Alternative]:
        if name in self._step.guessed.slots:
            return self._step.guessed.slots[name].alternatives
        return self._suspects.get(name, ())
