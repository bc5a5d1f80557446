"""Labels from the arguments of the tool calls in a log."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial

from slotwise.core.beliefs import SlotBelief
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State, Value, as_labels, items_of, value_keys
from slotwise.errors import SlotwiseError, shorten
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource
from slotwise.teaching.arguments import as_slots
from slotwise.teaching.calls import Call, calls_in
from slotwise.teaching.said import Said
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import follow, load
from slotwise.values.text import spelling_key

log = logging.getLogger(__name__)


@dataclass
class _Tally:
    turns: int = 0
    labelled: int = 0
    kept: int = 0
    failed: int = 0
    used: Counter[str] = field(default_factory=Counter)  # calls, by tool
    unfit: Counter[str] = field(default_factory=Counter)
    unsaid: Counter[str] = field(default_factory=Counter)  # arguments, by slot

    def left_out(self) -> list[str]:
        lines = []
        if self.failed:
            lines.append(f"Left out {self.failed} call(s) that failed.")
        if self.unfit:
            lines.append(f"Left out calls of other tools: {_listed(self.unfit)}.")
        if self.unsaid:
            lines.append(f"Left out arguments that the user did not give: {_listed(self.unsaid)}.")
        return lines


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{shorten(name)} ({count})" for name, count in counts.most_common(10))


def label_from_tool_calls(
    dialogues: Source,
    schema: SchemaSource,
    *,
    tools: Collection[str] = (),
    today: date | str | None = None,
) -> list[Dialogue]:
    """The dialogues, with the arguments of each call that fits as labels of the turn before it.

    Only what the user gave counts, and the other slots are left unknown. A turn that has a state
    keeps it. `tools` names the only tools to take.
    """
    timelines = load(schema=schema).timelines(today)
    names = {tools} if isinstance(tools, str) else set(tools)
    tally, labelled = _Tally(), []
    for dialogue in map(Dialogue.without_own_schema, Corpus(dialogues).read()):
        labelled.append(_Labeller(dialogue, timelines.of(dialogue), tally).labelled(names))
    if not tally.labelled + tally.kept:
        causes = " ".join(tally.left_out()) or "No user message is followed by a tool call."
        raise SlotwiseError(
            f"No turn could be labelled. {causes} A call fits if its arguments are named as the "
            "schema's slots are."
        )
    log.info("Labelled %d of %d turns.", tally.labelled, tally.turns)
    if tally.used:
        log.info("The labels are from calls of %s.", _listed(tally.used))
    if tally.kept:
        log.info("Kept the states that %d turn(s) had already.", tally.kept)
    for line in tally.left_out():
        log.info("%s", line)
    return labelled


class _Labeller:
    """Labels one dialogue."""

    def __init__(self, dialogue: Dialogue, timeline: Timeline, tally: _Tally) -> None:
        self._timeline, self._tally, self._schema = timeline, tally, timeline.ontology.schema
        self._dialogue = dialogue.shaped_by(self._schema)
        if timeline.today and not dialogue.today:  # the labels mean nothing without it
            self._dialogue = self._dialogue.model_copy(update={"today": timeline.today})

    def labelled(self, tools: Collection[str]) -> Dialogue:
        dialogue, calls = self._dialogue, defaultdict(list)
        for call in calls_in(dialogue):
            calls[call.turn].append(call)
        states: list[State | None] = []
        unknown = []
        for turn, message in enumerate(dialogue.user_messages):
            if message.state is None:
                state = _agreed(list(self._states(calls[turn], tools)))
                states.append(state or None)
                unknown.append([name for name in self._schema.slots if name not in state])
                self._tally.labelled += bool(state)
            else:
                given = as_labels(message.state, dialogue.none_is_value)
                states.append({name: message.state[name] for name in given})
                unknown.append(dialogue.unknown_at(message))
                self._tally.kept += 1
        self._tally.turns += len(states)
        return dialogue.with_labels(states, unknown)

    def _states(self, calls: Sequence[Call], tools: Collection[str]) -> Iterator[State]:
        """What each call that fits and did not fail says."""
        for call in calls:
            exchanges = self._dialogue.exchanges()[: call.turn + 1]
            chance = partial(self._tracked, call.turn)
            said = Said(self._timeline.ontology, exchanges, self._timeline.today, chance)
            slots, others = as_slots(call.arguments, self._schema)
            # An id or a default beside the slots is no sign of another task. The user's words are.
            foreign = sum(any(map(said.user_spells, texts)) for texts in others)
            if call.has_failed:
                self._tally.failed += 1
            elif (call.tool not in tools) if tools else (len(slots) <= foreign):
                self._tally.unfit[call.tool] += 1
            else:
                state = {}
                for name, texts in slots.items():
                    if value := self._value(said, name, texts):
                        state[name] = value
                self._tally.unsaid.update(name for name in slots if name not in state)
                if state:
                    self._tally.used[call.tool] += 1
                yield state

    def _value(self, said: Said, name: str, texts: list[str]) -> Value | None:
        """A list is taken whole or not at all, since a part would say that the rest is wrong."""
        items = []
        for text in texts:
            item = said.label(name, text)
            if item is None:
                return None
            items.append(item)
        if self._schema.slots[name].many:
            return items
        return items[0] if len(set(items)) == 1 else None

    @cached_property
    def _points(self) -> list[Point]:
        return list(follow(self._timeline, self._dialogue))

    def _tracked(self, turn: int, name: str, value: str) -> float:
        belief = self._points[turn].slots.get(name)
        return _chance(belief, value) if belief else 0.0


def _chance(belief: SlotBelief, value: str) -> float:
    options = [(item.value, item.confidence) for item in belief.items]
    if not options:
        options = [(items_of(belief.value)[0], belief.confidence)]
        options += [(other or "", chance) for other, chance in belief.alternatives]
    return sum(chance for other, chance in options if spelling_key(other) == spelling_key(value))


def _agreed(states: Sequence[State]) -> State:
    """Calls after one turn may try several values of a slot. None of those is the state's."""
    merged: State = {}
    for state in states:
        merged |= state
    for state in states:
        for name, value in state.items():
            if name in merged and value_keys(value) != value_keys(merged[name]):
                del merged[name]
    return merged
