"""A schema as the network reads it: its words, and a marker for each slot and each choice.

The words are encoded once, when the schema is bound. Only the markers pass through the encoder
with every turn.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slotwise.core.ontology import Ontology
from slotwise.core.schema import Slot
from slotwise.errors import SlotwiseError
from slotwise.models.guided.arrays import SchemaWords
from slotwise.models.tokens import Tokenizer
from slotwise.values.slot_type import SlotType
from slotwise.values.text import FUNCTION_WORDS, name_in_words

MAX_CHOICES = 24  # the values of a longer list get no markers, and are taken only when spelt
MAX_MARKERS = 400
MAX_TOKENS = 4000  # of a whole schema: binding takes time and memory by their square
SLOT_TOKENS = 32  # of a slot's name, description and examples
CHOICE_TOKENS = 12

# The network has a vector for each of these. A type that is not here is read as "text".
SCANNED = ("date", "time", "number", "money", "duration", "phone", "email", "code")
KINDS = ("text", "closed", "boolean", "name", *SCANNED, "choice")

_YES_AND_NO = (("true", "false"), ("yes", "no"))


@dataclass(frozen=True)
class SlotOutline:
    """One slot, and the moves that it allows."""

    name: str
    type: SlotType
    many: bool
    per_turn: bool
    answers: tuple[str, str] | None  # a yes-or-no slot's two values, which need no markers
    choices: dict[str, int]  # each choice's marker

    @property
    def quotes(self) -> bool:
        """Whether its values are taken from the text."""
        return not (self.answers or self.choices)

    @property
    def kind(self) -> str:
        if self.answers:
            return "boolean"
        if self.choices:
            return "closed"
        return self.type.name if self.type.name in KINDS else "text"


class _Marker(NamedTuple):
    slot: int
    kind: str
    words: list[int]  # places in the schema's tokens


class Outline:
    """The slots' markers come first, in the schema's order, and then the choices'."""

    def __init__(self, ontology: Ontology, tokenizer: Tokenizer) -> None:
        self.ontology, self.tokenizer = ontology, tokenizer
        self.slots: list[SlotOutline] = []
        self._ids: list[int] = []
        self._positions: list[int] = []
        self._owners: list[int] = []
        self._slot_markers: list[_Marker] = []
        self._choice_markers: list[_Marker] = []
        for name, slot in ontology.schema.slots.items():
            self._add(name, slot)
            if len(ontology.names) + len(self._choice_markers) > MAX_MARKERS:
                raise SlotwiseError(
                    f"The schema has more than {MAX_MARKERS} slots and listed values together. "
                    "Split it into one schema for each task, or give long lists as value lists."
                )
            if len(self._ids) > MAX_TOKENS:
                raise SlotwiseError(
                    f"The schema's names, descriptions and values have over {MAX_TOKENS:,} tokens. "
                    "Split it into one schema for each task, or shorten the descriptions."
                )
        markers = [*self._slot_markers, *self._choice_markers]
        self.marker_slots = [marker.slot for marker in markers]
        self.words = self._as_arrays(markers)

    def _add(self, name: str, slot: Slot) -> None:
        number, slot_type = len(self.slots), self.ontology.types[name]
        listed = self.ontology.known(name)[1:] if slot_type.choices else []
        answers = None if slot.many else _yes_and_no(listed)
        if answers or len(listed) > MAX_CHOICES:
            listed = []

        begins, special = len(self._ids), self.tokenizer.special
        described = self.tokenizer(_describe(name, slot)).ids[:SLOT_TOKENS]
        own_words = self._append([special.cls, *described])
        choices = {}
        for value in listed:
            text = f"{name_in_words(value)} {slot.meanings.get(value, '')}"
            words = self._append(self.tokenizer(text).ids[:CHOICE_TOKENS] or [special.unk])
            choices[value] = len(self.ontology.names) + len(self._choice_markers)
            self._choice_markers.append(_Marker(number, "choice", words))
        self._append([special.sep])
        length = len(self._ids) - begins
        self._positions += range(length)
        self._owners += [number] * length

        outline = SlotOutline(name, slot_type, slot.many, slot.per_turn, answers, choices)
        self.slots.append(outline)
        self._slot_markers.append(_Marker(number, outline.kind, own_words))

    def _append(self, ids: list[int]) -> list[int]:
        self._ids += ids
        return list(range(len(self._ids) - len(ids), len(self._ids)))

    def _as_arrays(self, markers: list[_Marker]) -> SchemaWords[np.ndarray]:
        width = max(len(marker.words) for marker in markers)
        places = np.full((len(markers), width), -1, np.int64)
        for row, marker in zip(places, markers, strict=True):
            row[: len(marker.words)] = marker.words
        return SchemaWords(
            ids=np.array(self._ids, np.int64),
            positions=np.array(self._positions, np.int64),
            owners=np.array(self._owners, np.int64),
            weights=np.array(self._weights(markers), np.float32),
            places=places,
            kinds=np.array([KINDS.index(marker.kind) for marker in markers], np.int64),
        )

    def _weights(self, markers: list[_Marker]) -> list[float]:
        """Nothing for punctuation and function words, and less for a word that markers share."""
        sharing: Counter[int] = Counter()
        for marker in markers:
            sharing.update({self._ids[place] for place in marker.words})
        weights = []
        for token in self._ids:
            word = (self.tokenizer.backend.id_to_token(token) or "").lstrip("\u0120\u2581").lower()
            if word in FUNCTION_WORDS or not word[-1:].isalnum():
                weights.append(0.0)
            else:
                weights.append(max(sharing[token], 1) ** -0.4)
        return weights


def _describe(name: str, slot: Slot) -> str:
    text = name_in_words(name).replace(".", " ")
    if slot.description:
        text += f": {slot.description}"
    if slot.examples:
        text += f", such as {', '.join(slot.examples[:3])}"
    return text


def _yes_and_no(values: list[str]) -> tuple[str, str] | None:
    by_case = {value.lower(): value for value in values}
    for yes, no in _YES_AND_NO:
        if by_case.keys() == {yes, no}:
            return by_case[yes], by_case[no]
    return None
