"""From the changes that an LLM lists at each turn to the states that a dialogue holds."""

from collections import Counter
from collections.abc import Mapping
from datetime import date

from slotwise.core.dialogue import LABELLED_BY, Dialogue, Exchange
from slotwise.core.labels import State, Value
from slotwise.core.ontology import Ontology
from slotwise.teaching.questions import Json, by_slot
from slotwise.teaching.transcript import Transcript, Unfounded

Changes = Mapping[str, Value | None]


class Follower:
    """Follows one conversation, and gathers the state and the unknown slots of each turn.

    An LLM that makes up one value at a turn often makes up others, and a listed one passes any
    check. So all the slots that such a turn changes are unknown, until they next change.
    """

    def __init__(self, ontology: Ontology, today: date | None) -> None:
        self._schema, self._transcript = ontology.schema, Transcript(ontology, today)
        self._state: State = {}
        self._unknown: set[str] = set()
        self.states: list[State] = []
        self.unknown: list[list[str]] = []
        self.given = 0
        self.failed: Counter[str] = Counter()

    def follow(
        self, exchange: Exchange, changes: list[Json], labelled: Changes | None = None
    ) -> None:
        """Add a turn to `states` and `unknown`. What was `labelled` before overrules the LLM."""
        self._transcript.hear(exchange)
        self._settle(dict.fromkeys(self._schema.per_turn_slots))
        self._take(by_slot(changes))
        self._settle(labelled or {})
        names = self._schema.slots
        self.states.append({name: self._state[name] for name in names if name in self._state})
        self.unknown.append([name for name in names if name in self._unknown])

    def _take(self, changes: Json) -> None:
        self.given += len(changes)
        values = {}
        for name, given in changes.items():
            try:
                values[name] = self._transcript.value(name, given, self._state.get(name))
            except Unfounded as failure:
                self.failed[str(failure)] += 1
        if len(values) == len(changes):
            self._settle(values)
            return
        self._settle(dict.fromkeys(changes))
        self._unknown.update(changes)
        if changes.keys() - self._schema.slots.keys():  # it may have meant any slot
            self._unknown.update(self._schema.slots.keys() - self._state.keys())

    def _settle(self, changes: Changes) -> None:
        for name, value in changes.items():
            self._unknown.discard(name)
            self._state.pop(name, None)
            if value:
                self._state[name] = value


def credited(dialogue: Dialogue, model: str, today: date | None) -> Dialogue:
    """The dialogue, saying that it is model-labelled, and on which day its dates rest."""
    return dialogue.dated(today).model_copy(update={LABELLED_BY: model})
