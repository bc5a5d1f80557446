"""From the changes that an LLM lists at each turn to the states that a dialogue holds."""

from collections import Counter
from collections.abc import Mapping
from datetime import date

from slotwise.core.dialogue import LABELLED_BY, Dialogue, Exchange
from slotwise.core.labels import State, Value
from slotwise.core.ontology import Ontology
from slotwise.teaching.questions import Json, by_slot
from slotwise.teaching.transcript import Transcript, Unfounded


class Follower:
    """Follows one conversation. A slot whose value fails a check is unknown until it changes."""

    def __init__(self, ontology: Ontology, today: date | None) -> None:
        self._schema, self._transcript = ontology.schema, Transcript(ontology, today)
        self._state: State = {}
        self._unknown: set[str] = set()
        self.states: list[State] = []
        self.unknown: list[list[str]] = []
        self.dropped: Counter[str] = Counter()

    def follow(
        self,
        exchange: Exchange,
        changes: list[Json],
        labelled: Mapping[str, Value | None] | None = None,
    ) -> None:
        """Add a turn to `states` and `unknown`. What was `labelled` before overrules the LLM."""
        self._transcript.hear(exchange)
        for name in self._schema.per_turn_slots:
            self._state.pop(name, None)
            self._unknown.discard(name)
        for name, given in by_slot(changes).items():
            self._change(self._schema.own_name(name), given)
        if labelled:
            self._defer_to(labelled)
        names = self._schema.slots
        self.states.append({name: self._state[name] for name in names if name in self._state})
        self.unknown.append([name for name in names if name in self._unknown])

    def _defer_to(self, labelled: Mapping[str, Value | None]) -> None:
        for name, value in labelled.items():
            self._unknown.discard(name)
            self._state.pop(name, None)
            if value:
                self._state[name] = value

    def _change(self, name: str, given: object) -> None:
        held = self._state.pop(name, None)
        try:
            value = self._transcript.value(name, given, held)
        except Unfounded as failure:
            self.dropped[str(failure)] += 1
            # What was meant for a slot that does not exist may belong to any.
            self._unknown |= {name} if name in self._schema.slots else self._unset()
            return
        self._unknown.discard(name)
        if value:
            self._state[name] = value

    def _unset(self) -> set[str]:
        return self._schema.slots.keys() - self._state.keys()


def credited(dialogue: Dialogue, model: str, today: date | None) -> Dialogue:
    """The dialogue, saying that it is model-labelled, and on which day its dates rest."""
    fields: dict[str, object] = {LABELLED_BY: model}
    if today:
        fields["today"] = today
    return dialogue.model_copy(update=fields)
