"""One live conversation."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from slotwise.core.beliefs import SlotBelief
from slotwise.core.dialogue import Dialogue, Exchange
from slotwise.core.labels import State
from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError
from slotwise.tracking import saved
from slotwise.tracking.events import Advice, Event
from slotwise.tracking.fallback import Fallback
from slotwise.tracking.given_values import Given
from slotwise.tracking.lessons import as_dialogue
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline


class Session:
    """Made by `Tracker.session`. Use it from one thread or task at a time."""

    def __init__(
        self,
        timeline: Timeline,
        values: Mapping[str, list[Any]],
        events: Iterable[Event] = (),
        fallback: Fallback | None = None,
    ) -> None:
        self._timeline, self._values, self._fallback = timeline, values, fallback
        self._replay(events)

    def _replay(self, events: Iterable[Event]) -> None:
        self._events: list[Event] = []
        self._point = self._timeline.start()
        self._before: Point | None = None  # only one is kept, so that memory stays flat
        for event in events:
            self._apply(event)

    def _apply(self, event: Event) -> None:
        point = self._timeline.after(self._point, event)
        if not isinstance(event, Advice):  # which is undone with its turn
            self._before = self._point
        self._point = point
        self._events.append(event)

    @property
    def state(self) -> State:
        return self._point.turn.state

    @property
    def slots(self) -> dict[str, SlotBelief]:
        return self._point.turn.slots

    def update(self, user: str, system: str | None = None) -> Turn:
        """Read the user's message. `system` is what the assistant said since their last one."""
        self._apply(_exchange(user, system))
        if self._fallback:
            self._point, advice = self._fallback.consult(self._timeline, self._events, self._point)
            if advice:
                self._events.append(advice)
        return self._point.turn

    def preview(self, user: str, system: str | None = None) -> Turn:
        """What `update` would return, short of asking a fallback. The session stays as it is."""
        return self._timeline.after(self._point, _exchange(user, system)).turn

    def set(self, slot: str, value: Given | Collection[Given]) -> Turn:
        """Give a slot a value, which later turns build on and the user can overrule."""
        self._apply(self._timeline.correction(slot, value))
        return self._point.turn

    def clear(self, slot: str) -> Turn:
        """Unset a slot, until the user gives it a value again."""
        self._apply(self._timeline.correction(slot, None))
        return self._point.turn

    def undo(self) -> Turn:
        """Take back the last `update`, `set` or `clear`, and return the turn before it."""
        if not self._events:
            raise SlotwiseError("There is nothing to undo.")
        while isinstance(self._events.pop(), Advice) and self._events:
            pass
        if self._before is None:
            self._replay(self._events)
        else:
            self._point, self._before = self._before, None
        return self._point.turn

    def to_json(self) -> str:
        """The conversation, for `tracker.session(restore=...)`. It holds the users' text."""
        return saved.dump(self._events, self._values, self._timeline.today)

    def to_dialogue(self) -> Dialogue:
        """The conversation as training data, labelled on the turns that the fallback answered."""
        return as_dialogue(self._timeline, self._events)


def _exchange(user: str, system: str | None) -> Exchange:
    return Exchange("" if system is None else system, user)
