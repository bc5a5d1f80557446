"""Where a conversation stands. A point never changes once it is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from slotwise.core.beliefs import SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Value
from slotwise.core.ontology import Ontology
from slotwise.core.turn import FallbackResult, Setting, Turn
from slotwise.tracking.events import Correction
from slotwise.tracking.splits import Split


class Sentence(NamedTuple):
    """The model's latest turn, kept so that it can be read again with the user's next message."""

    origin: "Point"  # before it. That point has no sentence, so that memory stays flat
    exchange: Exchange
    split: Split
    reread: int = 0  # characters, so far
    heard: Mapping[str, SlotBelief] = {}  # what the model made of it, before any correction
    corrections: Mapping[str, Correction] = {}  # since it began, by slot


@dataclass(frozen=True)
class Point:
    """`turns` counts the user's messages, and `steps` the turns that the model read them as."""

    memory: Any
    setting: Setting
    turns: int = 0
    changes: Mapping[str, Value | None] = field(default_factory=dict)
    steps: int = 0
    splits: tuple[Split, ...] = ()  # the steps of several messages
    sentence: Sentence | None = None
    cleared: frozenset[str] = frozenset()  # by the application, and unset ever since

    @property
    def slots(self) -> Mapping[str, SlotBelief]:
        """The belief in each slot that is set."""
        return self.setting.after.slots

    @property
    def turn(self) -> Turn:
        """A copy for the caller to keep or change."""
        slots = {name: belief.copy() for name, belief in self.slots.items()}
        state = {name: belief.value for name, belief in slots.items()}
        return Turn(state, {name: state.get(name) for name in self.changes}, slots, self.setting)

    def is_the_applications(self, name: str) -> bool:
        """Whether the application set or cleared the slot, and the user has not overruled that."""
        if name in self.slots:
            belief = self.slots[name]
            return any(part.evidence.role == "application" for part in belief.items or [belief])
        return name in self.cleared

    def marked(self, result: FallbackResult) -> "Point":
        """The same point, whose turn tells what came of asking the fallback."""
        return replace(self, setting=self.setting._replace(fallback=result))

    def under(self, ontology: Ontology) -> "Point":
        """The same point, whose turn is checked and parsed by this ontology."""
        sentence = self.sentence
        if sentence:
            sentence = sentence._replace(origin=sentence.origin.under(ontology))
        return replace(self, setting=self.setting._replace(ontology=ontology), sentence=sentence)
