"""Conversations, in the chat-message shape, and the turns that they are made of."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, PrivateAttr

from slotwise.core.labels import (
    NO_GAP,
    UNLABELLED,
    Gap,
    Label,
    Labels,
    as_labels,
    as_many,
    holds_none,
    is_update,
    items_of,
)
from slotwise.core.message import UNKNOWN_SLOTS, Message
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, shorten
from slotwise.values.text import NONE

FORMAT_VERSION = 3
"""The latest that is read. A dialogue is written in the earliest that can hold it, 1 by default."""

WITH_NONE = 2  # from this version on, `none` in a state is a value, and does not mean unset
WITH_UNKNOWN = 3  # from this version on, a message may list the slots that its state leaves open

UNDIVIDED = "undivided"  # a field that ConvLab-3's reader adds for scoring
LABELLED_BY = "labelled_by_model"

Held = TypeVar("Held")


class Exchange(NamedTuple):
    """The text of one turn. It is all that a model is given, so it cannot reach a label."""

    system: str
    user: str


Said = TypeVar("Said", str, Exchange)


class Example(NamedTuple):
    """A labelled dialogue, reduced to what training needs."""

    exchanges: list[Exchange]
    labels: list[Labels]

    @property
    def text(self) -> str:
        """All that both sides say."""
        return "\n".join(text for exchange in self.exchanges for text in exchange)

    def updates(self) -> Iterator[tuple[str, Label]]:
        """A slot and its label, each time that a turn gives it a new value."""
        for before, state in zip([{}, *self.labels], self.labels, strict=False):
            for name, label in state.items():
                if is_update(name, before, state):
                    yield name, label


class Dialogue(BaseModel):
    """One conversation, with or without states."""

    model_config = ConfigDict(extra="allow")

    id: str | int | None = None
    messages: list[Message]
    today: date | None = None
    _origin: str = PrivateAttr("")
    _repairs: str = PrivateAttr("")
    _own_schema: Schema | None = PrivateAttr(None)
    _shape: Schema | None = PrivateAttr(None)  # that the states are known to follow
    _filled: Sequence[set[str]] = PrivateAttr(())
    _bare_nones: Sequence[set[str]] = PrivateAttr(())

    def model_post_init(self, context: Any) -> None:
        if self._version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"this dialogue has format version {shorten(self._version)}, and this slotwise "
                f"reads versions 1 to {FORMAT_VERSION}. Upgrade slotwise"
            )
        if self._version == WITH_UNKNOWN:
            for message in self.user_messages:
                message.check_unknown_slots()

    @property
    def _version(self) -> object:
        return (self.model_extra or {}).get("format_version", 1)

    @property
    def none_is_value(self) -> bool:
        """Whether `none` in a state is a value, and not a way to say that the slot is unset."""
        return self._version != 1

    @property
    def _version_with_none(self) -> dict[str, int]:
        return {} if self.none_is_value else {"format_version": WITH_NONE}

    def with_cells(self, filled: list[set[str]], bare_nones: list[set[str]]) -> "Dialogue":
        """Note the slots that a sheet fills at each turn, and those that it leaves at `none`.

        Only a schema tells what these mean.
        """
        self._filled, self._bare_nones = filled, bare_nones
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dialogue) and self.to_dict() == other.to_dict()

    def found_at(self, origin: str, repairs: str = "") -> "Dialogue":
        """Note where the dialogue came from, and which repairs its reader makes to labels."""
        self._origin, self._repairs = origin, repairs or self._repairs
        return self

    def under(self, schema: Schema) -> "Dialogue":
        """Note which of a corpus's many schemas is this dialogue's."""
        self._own_schema = self._shape = schema
        return self

    def dated(self, today: date | None) -> "Dialogue":
        """The dialogue with this day, unless it has its own. Its states' dates rest on that."""
        if today and not self.today:
            return self.model_copy(update={"today": today})
        return self

    def without_own_schema(self) -> "Dialogue":
        """The dialogue, for a caller who names the schema."""
        if self._own_schema is None:
            return self
        copy = self.model_copy()
        copy._own_schema = copy._shape = None
        return copy

    def shaped_by(self, schema: Schema) -> "Dialogue":
        """A copy in which a sheet's cells mean what the schema says.

        `many` slots have lists, no `per_turn` value is carried on, and a listed `none` is a value.
        """
        many = schema.list_slots
        nones = [sorted(filter(schema.lists_none, slots)) for slots in self._bare_nones]
        if not (many or schema.per_turn_slots or any(nones)):
            return self
        shaped = self.model_copy(update=self._version_with_none if any(nones) else {})
        shaped.messages, shaped._shape = [each.model_copy() for each in self.messages], schema
        for turn, message in enumerate(shaped.user_messages):
            if nones and nones[turn]:
                message.state = {**(message.state or {}), **dict.fromkeys(nones[turn], NONE)}
            if message.state:
                message.state = self._unexpired(message.state, turn, schema)
                for name, value in message.state.items():
                    if schema.own_name(name) in many:
                        message.state[name] = as_many(items_of(value))
            if unknown := self.unknown_at(message):
                standing = self._unexpired(dict.fromkeys(unknown), turn, schema)
                (message.model_extra or {})[UNKNOWN_SLOTS] = list(standing)
        return shaped

    def _unexpired(self, state: Mapping[str, Held], turn: int, schema: Schema) -> dict[str, Held]:
        """In a sheet, a `per_turn` slot holds only on a row that fills its cell."""
        kept = dict(state)
        if self._filled:
            fleeting = schema.per_turn_slots
            for name in state.keys() - self._filled[turn]:
                if schema.own_name(name) in fleeting:
                    del kept[name]
        return kept

    @property
    def list_slots(self) -> frozenset[str]:
        """The slots whose lists are known to mean "all of these"."""
        return self._shape.list_slots if self._shape else frozenset()

    @property
    def per_turn_slots(self) -> frozenset[str]:
        """The slots that are known to be unset again at every turn."""
        return self._shape.per_turn_slots if self._shape else frozenset()

    @property
    def schema_id(self) -> str | None:
        """What the "schema" field names. A user's own file may mean something else by it."""
        name = (self.model_extra or {}).get("schema")
        return name if isinstance(name, str) else None

    @property
    def labelling_model(self) -> str | None:
        """The LLM that labelled the dialogue, if it says that one did."""
        name = (self.model_extra or {}).get(LABELLED_BY)
        return name if isinstance(name, str) else None

    @property
    def own_schema(self) -> Schema | None:
        """The dialogue's schema, if it comes from a corpus of many."""
        return self._own_schema

    @property
    def repairs(self) -> str:
        return self._repairs

    @property
    def is_undivided(self) -> bool:
        """Whether this is the turns of many dialogues in one run, as ConvLab-3 predicts them."""
        return bool((self.model_extra or {}).get(UNDIVIDED))

    @property
    def place(self) -> str:
        """How a message names this dialogue."""
        name = "a dialogue" if self.id is None else f"dialogue {self.id!r}"
        if not self._origin:
            return name
        return self._origin if self.id is None else f"{self._origin} ({name})"

    @property
    def user_messages(self) -> list[Message]:
        return [message for message in self.messages if message.is_turn]

    def exchanges(self) -> list[Exchange]:
        """Each user message, with the assistant's text since the user message before it."""
        exchanges: list[Exchange] = []
        said: list[str] = []
        for message in self.messages:
            if message.role == "assistant" and message.text:
                said.append(message.text)
            elif message.is_turn:
                exchanges.append(Exchange("\n".join(said), message.text))
                said = []
        return exchanges

    def unknown_at(self, message: Message) -> list[str]:
        """The slots of which the state of one of this dialogue's messages says nothing."""
        return message.unknown_slots if self._version == WITH_UNKNOWN else []

    def gaps(self, schema: Schema | None = None) -> list[Gap]:
        """What the labels leave open at each turn."""
        gaps = []
        for turn, message in enumerate(self.user_messages):
            unknown = dict.fromkeys(self.unknown_at(message))
            if message.state is None:
                gaps.append(UNLABELLED)
            elif unknown:
                gaps.append(Gap.of(self._unexpired(unknown, turn, schema) if schema else unknown))
            else:
                gaps.append(NO_GAP)
        return gaps

    @property
    def is_labelled(self) -> bool:
        """Whether any turn has a state."""
        return any(message.state is not None for message in self.user_messages)

    def refuse_gaps(self, why: str) -> None:
        """Raise an error, which ends with `why`, unless every slot of every turn is labelled."""
        for number, gap in enumerate(self.gaps(), 1):
            if gap:
                lack = 'has no "state"' if gap.is_whole else f"leaves {min(gap.slots)} unknown"
                raise SlotwiseError(f"{self.place}: turn {number} {lack}. {why}")

    def labels(self, schema: Schema | None = None) -> list[Labels]:
        """The labels of each turn. A slot that has none is unset, unless it is among the `gaps`.

        With a schema, `none` is a value only of the slots that list it.
        """
        labels = [as_labels(each.state or {}, self.none_is_value) for each in self.user_messages]
        if schema and (self.none_is_value or self._bare_nones):
            bare_nones = self._bare_nones or [set()] * len(labels)
            labels = [
                _with_listed_nones(*each, schema) for each in zip(labels, bare_nones, strict=True)
            ]
        if schema and self._filled:
            labels = [self._unexpired(state, turn, schema) for turn, state in enumerate(labels)]
        return labels

    def with_predictions(self, turns: Iterable[Mapping[str, Any]]) -> "Dialogue":
        """A copy whose user messages hold these fields in place of any earlier state."""
        remaining = iter(turns)
        messages = []
        for message in self.messages:
            if message.is_turn:
                stale = {"state", "turn_confidence"}
                if message.details:
                    stale.add("slots")
                if self._version == WITH_UNKNOWN:
                    stale.add(UNKNOWN_SLOTS)
                kept = message.model_dump(exclude_unset=True, exclude=stale)
                messages.append(Message.model_validate({**kept, **next(remaining)}))
            else:
                messages.append(message)
        fields: dict[str, Any] = {"messages": messages}
        if any(holds_none(message.state or {}) for message in messages if message.is_turn):
            fields |= self._version_with_none
        return self.model_copy(update=fields).with_cells([], [])

    def with_labels(
        self,
        states: Sequence[Mapping[str, str | list[str]] | None],
        unknown: Sequence[Collection[str]] | None = None,
    ) -> "Dialogue":
        """A copy with these states in place of any earlier ones. None leaves a turn unlabelled.

        `unknown` has, for each turn, the slots that its state neither sets nor shows to be unset.
        """
        turns: list[dict[str, Any]] = []
        for state, slots in zip(states, unknown or [()] * len(states), strict=True):
            turns.append({} if state is None else {"state": state})
            if state is not None and slots:
                turns[-1][UNKNOWN_SLOTS] = list(slots)
        labelled = self.with_predictions(turns)
        if any(UNKNOWN_SLOTS in turn for turn in turns):
            return labelled.model_copy(update={"format_version": WITH_UNKNOWN})
        return labelled

    def to_dict(self) -> dict[str, Any]:
        """The dialogue as a line of a file holds it, with only the fields that it was given."""
        fields = self.model_dump(exclude_unset=True, warnings=False)
        if self.today:
            fields["today"] = self.today.isoformat()
        return fields


def _with_listed_nones(labels: Labels, bare_nones: set[str], schema: Schema) -> Labels:
    state = {slot: label.to_json() for slot, label in labels.items()}
    state |= {slot: [NONE] for slot in sorted(bare_nones)}
    settled: Labels = {}
    for slot, values in state.items():
        settled |= as_labels({slot: values}, schema.lists_none(slot))
    return settled


def wholes(conversations: Sequence[tuple[Said, ...]]) -> list[tuple[Said, ...]]:
    """For each, a longer conversation that it is the beginning of, or else itself.

    A log of every request with its history has all of a conversation's beginnings.
    """
    longest = {}
    whole: tuple[Said, ...] = ()
    for conversation in sorted(set(conversations), reverse=True):
        if whole[: len(conversation)] != conversation:
            whole = conversation
        longest[conversation] = whole
    return [longest[conversation] for conversation in conversations]


def unique(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """The dialogues, with a repeated id as an error."""
    places: dict[str, str] = {}
    for dialogue in dialogues:
        if dialogue.id is not None:
            if (first := places.get(str(dialogue.id))) is not None:
                raise SlotwiseError(
                    f"{dialogue.place}: duplicate id, first used by {first}. "
                    "Give each dialogue an id of its own."
                )
            places[str(dialogue.id)] = dialogue.place
        yield dialogue
