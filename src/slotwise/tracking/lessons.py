"""A conversation with a fallback's answers, as training data."""

from collections.abc import Sequence

from slotwise.core.dialogue import LABELLED_BY, Dialogue
from slotwise.core.labels import State
from slotwise.tracking.events import Advice, Event, as_messages
from slotwise.tracking.point import Point
from slotwise.tracking.timeline import Timeline


def as_dialogue(timeline: Timeline, events: Sequence[Event]) -> Dialogue:
    """Only the turns that a fallback answered are labelled, so a model never teaches itself."""
    states: dict[int, State] = {}
    unknown: dict[int, list[str]] = {}
    point = timeline.start()
    for event in events:
        point = timeline.after(point, event)
        if isinstance(event, Advice):
            states[point.turns - 1], unknown[point.turns - 1] = _label(point, event)
    fields = {"messages": as_messages(events), LABELLED_BY: "fallback"}
    turns = range(point.turns)
    labelled = Dialogue.model_validate(fields).with_labels(
        [states.get(turn) for turn in turns], [unknown.get(turn, []) for turn in turns]
    )
    return labelled.dated(timeline.today).shaped_by(timeline.ontology.schema)


def _label(point: Point, advice: Advice) -> tuple[State, list[str]]:
    """The answer's state, and the slots that it had no say in. Nobody need have said those."""
    state: State = {}
    unknown = sorted(point.cleared)
    for name, value in point.turn.state.items():
        if name in advice.values and not point.is_the_applications(name):
            state[name] = value
        else:
            unknown.append(name)
    return state, unknown
