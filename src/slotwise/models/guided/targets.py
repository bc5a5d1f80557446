"""From a dialogue's labels to the moves that would give them.

Each window is shown the labelled state before it. No label says where its words are, so every move
that gives the value counts as right, and the loss adds up their chances.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from slotwise.core.labels import NO_GAP, Gap, Label, Labels, is_update
from slotwise.models.guided.arrays import ANY, CLEAR, KEEP, NO, YES, Columns
from slotwise.models.guided.features import Features, Held, MarkerFlag
from slotwise.models.guided.lesson import Lesson
from slotwise.models.guided.mistakes import Mistakes
from slotwise.models.guided.outline import Outline, SlotOutline
from slotwise.models.guided.settings import MAX_SPAN, WINDOW
from slotwise.models.tokens import tokens_within
from slotwise.models.windows import Window
from slotwise.values.mentions import Span
from slotwise.values.readings import Context
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE, spelling_key


@dataclass
class Goal:
    """A value that a slot must reach, and the moves that reach it."""

    slot: int
    columns: list[int] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)  # a start's column, and length - 1
    words: str = ""  # that it was last said in

    def __bool__(self) -> bool:
        return bool(self.columns or self.spans)


@dataclass
class Targets:
    """What one window should do."""

    single: list[Goal] = field(default_factory=list)
    added: list[Goal] = field(default_factory=list)  # to `many` slots
    harmless: list[Goal] = field(default_factory=list)  # adding an item that is there already
    lists: list[int] = field(default_factory=list)  # the `many` slots, which must add nothing else
    removed: dict[int, bool] = field(default_factory=dict)  # for each marker that one holds


class Step(NamedTuple):
    window: Window
    features: Features
    targets: Targets


class _Place(NamedTuple):
    """Where a window says a value."""

    first: int
    last: int
    is_phrase: bool  # of the slot's type, so that pointing at any of its tokens takes it all
    words: str


def steps_of(
    lesson: Lesson,
    outline: Outline,
    turns: Sequence[Sequence[Window]],
    mistakes: Mistakes | None = None,
) -> list[Step]:
    """A step for each window. In a turn of several, only the last has targets."""
    teacher = _Teacher(lesson, outline)
    steps: list[Step] = []
    for t, (windows, labels) in enumerate(zip(turns, lesson.labels, strict=True)):
        gap = lesson.gaps[t] if lesson.gaps else NO_GAP
        teacher.forget_per_turn_slots()
        if mistakes:
            teacher.err(mistakes, windows[-1], labels)
        for window in windows:
            offers = steps[-1].features.offers if steps else {}
            features = Features(outline, window, teacher.holdings, offers, lesson.today)
            teacher.see(window, features)
            targets = teacher.move_to(labels, gap) if window is windows[-1] else Targets()
            steps.append(Step(window, features, targets))
    return steps


class _Teacher:
    """Follows the labels through a dialogue."""

    features: Features
    columns: Columns

    def __init__(self, lesson: Lesson, outline: Outline) -> None:
        self.outline, self.today = outline, lesson.today
        self.holdings: list[list[Held]] = [[] for _ in outline.slots]
        self.in_sight: list[Window] = []
        self.before: Labels = {}

    def forget_per_turn_slots(self) -> None:
        for j, slot in enumerate(self.outline.slots):
            if slot.per_turn:
                self.holdings[j] = []

    def err(self, mistakes: Mistakes, window: Window, labels: Labels) -> None:
        """Show some values that this turn leaves alone as if the tracker had got them wrong."""
        right, self.before = list(self.holdings), dict(self.before)
        for j, slot in enumerate(self.outline.slots):
            if slot.many or not right[j] or is_update(slot.name, self.before, labels):
                continue
            shown = mistakes.shown(self.outline, right, j, window)
            if shown != right[j]:
                self.holdings[j] = shown
                if shown:
                    self.before[slot.name] = Label.of(shown[0].value)

    def see(self, window: Window, features: Features) -> None:
        self.in_sight = [*self.in_sight, window][-WINDOW:]
        self.features = features
        self.columns = Columns.of(len(features.seen.rows), len(self.outline.slots))

    def move_to(self, labels: Labels, gap: Gap) -> Targets:
        """A slot in the gap moves too, but gives no target."""
        targets, holdings = Targets(), []
        for j, slot in enumerate(self.outline.slots):
            label = labels.get(slot.name)
            taught = Targets() if slot.name in gap else targets
            if slot.many:
                holdings.append(self._change_list(j, label, taught))
            else:
                holdings.append(self._change_single(j, label, taught))
        self.holdings, self.before = holdings, labels
        return targets

    def _change_single(self, j: int, label: Label | None, targets: Targets) -> list[Held]:
        slot, held = self.outline.slots[j], self.holdings[j]
        if label is None:
            targets.single.append(Goal(j, [CLEAR if held else KEEP]))
            return []
        if held and self._keys(slot, label.accepted) & self._keys_before(slot):
            goal = self._goal(j, label.accepted, is_held=True)
            goal.columns.append(KEEP)
            targets.single.append(goal)
            return [held[0]._replace(is_new=False)]
        goal = self._goal(j, label.accepted, is_held=False)
        goal.columns += self._copies(j, label)
        if goal:
            targets.single.append(goal)
        return [Held(self._form(slot, label.value), goal.words or label.value, is_new=True)]

    def _change_list(self, j: int, label: Label | None, targets: Targets) -> list[Held]:
        slot = self.outline.slots[j]
        old = {spelling_key(held.value): held for held in self.holdings[j]}
        holding, reachable = [], True
        for item in label.accepted if label else ():
            held = old.pop(spelling_key(self._form(slot, item)), None)
            goal = self._goal(j, [item], is_held=bool(held))
            if held:
                targets.harmless.append(goal)
                holding.append(held._replace(is_new=False))
                continue
            if goal:
                targets.added.append(goal)
            reachable = reachable and bool(goal)
            holding.append(Held(self._form(slot, item), goal.words or item, is_new=True))
        if reachable:
            targets.lists.append(j)
        for held in self.holdings[j]:
            marker = self.features.marker_of(j, held.value)
            if marker is not None:
                targets.removed[marker] = spelling_key(held.value) in old
        return holding

    def _form(self, slot: SlotOutline, text: str) -> str:
        return self.outline.ontology.resolve(slot.name, text) or text

    def _keys(self, slot: SlotOutline, texts: Sequence[str]) -> set[str]:
        return {spelling_key(self._form(slot, text)) for text in texts}

    def _keys_before(self, slot: SlotOutline) -> set[str]:
        return self._keys(slot, self.before[slot.name].accepted)

    def _copies(self, j: int, label: Label) -> list[int]:
        slot = self.outline.slots[j]
        if slot.answers or label.value == DONTCARE:
            return []
        wanted, columns = self._keys(slot, label.accepted), []
        for k, other in enumerate(self.outline.slots):
            can_give = k != j and self.holdings[k] and not (other.many or other.answers)
            if can_give and wanted & self._keys_before(other):
                columns.append(self.columns.copies + k)
        return columns

    def _goal(self, j: int, texts: Sequence[str], is_held: bool) -> Goal:
        """A value that is held may be taken again only where this window says it again.

        Otherwise a slot could grow surer of its value at every turn, on no new evidence.
        """
        slot, goal = self.outline.slots[j], Goal(j)
        for text in texts:
            value = self._form(slot, text)
            if value == DONTCARE or slot.answers:
                plain = dict(zip(slot.answers or (), (YES, NO), strict=False)) | {DONTCARE: ANY}
                if value in plain and not is_held:
                    goal.columns.append(plain[value])
            elif value in slot.choices:
                flags = self.features.seen.marker_flags[slot.choices[value]]
                if not is_held or flags[MarkerFlag.user_said] or flags[MarkerFlag.assistant_said]:
                    goal.columns.append(self.columns.choices + slot.choices[value])
            elif slot.quotes:
                self._add_quotes(goal, text, value, is_held)
        return goal

    def _add_quotes(self, goal: Goal, text: str, value: str, is_held: bool) -> None:
        column = self.columns.starts
        for window in self.in_sight:
            if not is_held or window is self.in_sight[-1]:
                for place in self._places(window, goal.slot, text, value):
                    if place.is_phrase:
                        goal.columns += range(column + place.first, column + place.last + 1)
                    elif window.opens[place.first] and place.last - place.first < MAX_SPAN:
                        goal.spans.append((column + place.first, place.last - place.first))
                    goal.words = place.words
            column += len(window.ids)

    def _places(self, window: Window, j: int, text: str, value: str) -> Iterator[_Place]:
        slot_type = self.outline.slots[j].type
        held = self.holdings[j][0].value if self.holdings[j] else None
        for number, first in enumerate((1, window.user_start)):
            side, mentions = window.sides[number], window.mentions[number]
            spelt, phrases = mentions.of(text), []
            if slot_type.has_grammar:
                source = window.source(number, 0)
                context = Context(held, source.answers, self.today, source.role == "assistant")
                phrases = _phrases(slot_type, side.text, spelt, value, context)
            for start, end in phrases or spelt:
                if tokens := tokens_within(side.tokens.offsets, start, end):
                    words = side.text[start:end]
                    yield _Place(first + tokens[0], first + tokens[-1], bool(phrases), words)


def _phrases(
    slot_type: SlotType, text: str, spelt: list[Span], value: str, context: Context
) -> list[Span]:
    """The typed phrases that give a value, or failing those, that hold its words."""
    giving, holding = [], []
    for mention in slot_type.find(text):
        span, readings = (mention.start, mention.end), mention.readings
        if not spelt:
            readings += slot_type.in_context(mention, text, context).readings[:1]
        if span in spelt or any(reading.value == value for reading in readings):
            giving.append(span)
        elif any(start < mention.end and mention.start < end for start, end in spelt):
            holding.append(span)
    return giving or holding
