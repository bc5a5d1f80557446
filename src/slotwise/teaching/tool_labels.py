"""Labels from the arguments of the tool calls in a log."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import NamedTuple

from slotwise.core.beliefs import SlotBelief, candidates
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State, Value, as_labels, items_of, value_keys
from slotwise.errors import SlotwiseError, shorten, suggest
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource
from slotwise.teaching.arguments import as_slots
from slotwise.teaching.calls import calls_in
from slotwise.teaching.said import Said
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import follow, load
from slotwise.values.text import match_key, spelling_key

log = logging.getLogger(__name__)

_OFTEN = 1 / 3  # a value is a default if this share of the conversations that pass it never say it
_DROPPED = 0.5  # a fall in the tracker's chance of a value, within one turn

_Argument = tuple[str, str]  # a slot, and the `match_key` of a value


@dataclass
class _Tally:
    turns: int = 0
    labelled: int = 0
    kept: int = 0
    failed: int = 0
    tools: set[str] = field(default_factory=set)
    used: Counter[str] = field(default_factory=Counter)  # calls, by tool
    unfit: Counter[str] = field(default_factory=Counter)
    unsaid: Counter[str] = field(default_factory=Counter)  # arguments, by slot
    unnamed: Counter[str] = field(default_factory=Counter)  # arguments, by path

    def left_out(self) -> list[str]:
        lines = []
        if self.failed:
            lines.append(f"Left out {self.failed} call(s) that failed.")
        if self.unfit:
            lines.append(f"Left out calls of other tools: {_listed(self.unfit)}.")
        if self.unnamed:
            lines.append(
                f"Left out arguments that no slot is named after: {_listed(self.unnamed)}."
            )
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
    tally, labellers = _Tally(), []
    for dialogue in map(Dialogue.without_own_schema, Corpus(dialogues).read()):
        labellers.append(_Labeller(dialogue, timelines.of(dialogue), names, tally))
    for name in sorted(names - tally.tools) if tally.tools else ():
        log.warning("No tool is called %s. %s", shorten(name), suggest(name, tally.tools))
    defaults = _defaults(labellers)
    labelled = [labeller.labelled(defaults) for labeller in labellers]
    if not tally.labelled + tally.kept:
        causes = " ".join(tally.left_out()) or "No user message is followed by a tool call."
        raise SlotwiseError(f"No turn could be labelled. {causes}")
    log.info("Labelled %d of %d turns.", tally.labelled, tally.turns)
    if tally.used:
        log.info("The labels are from calls of %s.", _listed(tally.used))
    if tally.kept:
        log.info("Kept the states that %d turn(s) had already.", tally.kept)
    for line in tally.left_out():
        log.info("%s", line)
    return labelled


class _Fit(NamedTuple):
    """A call that fits the schema, and did not fail."""

    turn: int
    tool: str
    slots: dict[str, list[str]]


class _Labeller:
    """Labels one dialogue."""

    def __init__(
        self, dialogue: Dialogue, timeline: Timeline, tools: Collection[str], tally: _Tally
    ) -> None:
        self._timeline, self._tally, self._schema = timeline, tally, timeline.ontology.schema
        self._dialogue = dialogue.shaped_by(self._schema).dated(timeline.today)
        self._points: list[Point] = []
        self._fits = list(self._fitting(tools))

    def _fitting(self, tools: Collection[str]) -> Iterator[_Fit]:
        for call in calls_in(self._dialogue):
            self._tally.tools.add(call.tool)
            if self._dialogue.user_messages[call.turn].state is not None:
                continue
            said = self._said(call.turn)
            slots, others = as_slots(call.arguments, self._schema)
            # An id or a default beside the slots is no sign of another task. The user's words are.
            foreign = sum(any(map(said.user_spells, texts)) for texts in others.values())
            if call.has_failed:
                self._tally.failed += 1
            elif tools and call.tool not in tools:
                self._tally.unfit[call.tool] += 1
            else:
                self._tally.unnamed.update(list(others))
                if tools or len(slots) > foreign:
                    yield _Fit(call.turn, call.tool, slots)
                else:
                    self._tally.unfit[call.tool] += 1

    def _said(self, turn: int) -> Said:
        exchanges, timeline = self._dialogue.exchanges()[: turn + 1], self._timeline
        return Said(timeline.ontology, exchanges, timeline.today, partial(self._tracked, turn))

    def passed(self) -> dict[_Argument, bool]:
        """Each value that a call passes, and whether the user's messages hold it by then."""
        passed = {}
        for turn, _, slots in self._fits:
            said = self._said(turn)
            for name, texts in slots.items():
                for text in texts:
                    passed[name, match_key(text)] = said.user_gives(name, text)
        return passed

    def labelled(self, defaults: Collection[_Argument]) -> Dialogue:
        """The dialogue with its labels."""
        dialogue = self._dialogue
        states: list[State | None] = []
        unknown = []
        for turn, message in enumerate(dialogue.user_messages):
            if message.state is None:
                fits = [fit for fit in self._fits if fit.turn == turn]
                state = _agreed([self._state(fit, defaults) for fit in fits])
                states.append(state or None)
                unknown.append([name for name in self._schema.slots if name not in state])
                self._tally.labelled += bool(state)
            else:
                given = as_labels(message.state, dialogue.none_is_value)
                states.append({name: message.state[name] for name in given})
                unknown.append(dialogue.unknown_at(message))
                self._tally.kept += 1
        self._tally.turns += len(states)
        self._points.clear()
        return dialogue.with_labels(states, unknown)

    def _state(self, fit: _Fit, defaults: Collection[_Argument]) -> State:
        """What one call says."""
        said, given = self._said(fit.turn), {}
        for name, texts in fit.slots.items():
            items = [said.label(name, text, (name, match_key(text)) in defaults) for text in texts]
            if value := self._whole(name, items):
                given[name] = value
        state = {
            name: given[name] for name in given if not self._is_outdated(fit.turn, name, given)
        }
        self._tally.unsaid.update(name for name in fit.slots if name not in state)
        if state:
            self._tally.used[fit.tool] += 1
        return state

    def _whole(self, name: str, items: list[str | None]) -> Value | None:
        """A list is taken whole or not at all, since a part would say that the rest is wrong."""
        if None in items:
            return None
        if self._schema.slots[name].many:
            return list(filter(None, items))
        return items[0] if len(set(items)) == 1 else None

    def _is_outdated(self, turn: int, name: str, given: State) -> bool:
        """Whether the user has just replaced the value, as before a call that frees the old day.

        If the call has the new value in another slot, it is the tracker that mixed the two up.
        """
        value = given[name]
        if not turn or isinstance(value, list) or self._schema.slots[name].per_turn:
            return False
        if self._tracked(turn - 1, name, value) - self._tracked(turn, name, value) < _DROPPED:
            return False
        others = [item for slot in given if slot != name for item in items_of(given[slot])]
        return all(self._tracked(turn, name, other) < _DROPPED for other in others)

    def _tracked(self, turn: int, name: str, value: str) -> float:
        if not self._points:
            self._points = list(follow(self._timeline, self._dialogue))
        belief = self._points[turn].slots.get(name)
        return _chance(belief, value) if belief else 0.0


def _defaults(labellers: Sequence[_Labeller]) -> set[_Argument]:
    """The values that the calls often pass though the user has not said them."""
    passed: Counter[_Argument] = Counter()
    unsaid: Counter[_Argument] = Counter()
    for labeller in labellers:
        for argument, is_said in labeller.passed().items():
            passed[argument] += 1
            unsaid[argument] += not is_said
    return {each for each in passed if unsaid[each] >= max(2, _OFTEN * passed[each])}


def _chance(belief: SlotBelief, value: str) -> float:
    key = spelling_key(value)
    return sum(chance for other, chance in candidates(belief) if spelling_key(other or "") == key)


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
