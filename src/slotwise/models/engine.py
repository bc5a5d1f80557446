"""What an architecture supplies for tracking. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import date
from typing import Generic, TypeVar

from slotwise.core.beliefs import Alternative, SlotBelief
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Labels, State
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.models.belief import Belief
from slotwise.values.catalogue import Catalogue

Memory = TypeVar("Memory")


class Engine(ABC, Generic[Memory]):
    """A step from (memory, turn) to a new memory. No method changes the memory it is given."""

    open_vocabulary = True
    """Whether an open slot can take a value that training never saw."""

    @abstractmethod
    def start(self) -> Memory:
        """The memory of a conversation that has not begun."""

    @abstractmethod
    def step(
        self,
        memory: Memory,
        exchange: Exchange,
        lists: Mapping[str, Catalogue],
        today: date | None = None,
    ) -> Memory:
        """Read one more turn. `lists` holds the caller's live value lists, by slot."""

    @abstractmethod
    def corrected(self, memory: Memory, name: str, belief: Belief) -> Memory:
        """The memory with the application's belief in a slot, which the next turn starts from.

        A list comes as one sure guess for each item.
        """

    @abstractmethod
    def beliefs(self, memory: Memory) -> dict[str, SlotBelief]:
        """The slots that are set, in the schema's order. `SlotBelief.of_items` makes a list's."""

    def suspicions(self, memory: Memory) -> dict[str, float]:
        """For each unset slot that may have a value after all, the chance that it has."""
        return {}

    def suspects(self, memory: Memory) -> dict[str, tuple[Alternative, ...]]:
        """For each unset slot that may have a value after all, what that may be."""
        return {}

    @abstractmethod
    def assume(self, memory: Memory, state: State) -> Memory:
        """The memory as it would be had the last turn ended in this state."""

    def bound_to(self, ontology: Ontology) -> "Engine[Memory]":
        """An engine on the same weights for other slots."""
        raise SlotwiseError(
            "This model was trained for one schema, and cannot take another. Leave out the "
            "schema to use its own, or leave out the model to use the general one."
        )

    def with_choices(self, ontology: Ontology) -> "Engine[Memory]":
        """The engine for its own slots, to which live lists have added closed values.

        One that can quote any slot's value finds them in the lists that `step` is given.
        """
        return self

    def bound_bytes(self) -> int:
        """The size of the arrays that it holds for its schema, beside the shared weights."""
        return 0

    def footprint(self, memory: Memory) -> int:
        """Roughly how many bytes it takes to keep this memory."""
        return 8 * len(repr(memory))

    def diagnose(self, memories: list[Memory], labels: list[Labels]) -> dict[str, tuple[int, int]]:
        """The architecture's own measures on one tracked dialogue, each as (part, whole)."""
        return {}
