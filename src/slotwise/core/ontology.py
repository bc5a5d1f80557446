"""What a model knows of its slots: the schema, and the values that training saw."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial

from slotwise.core.dialogue import Dialogue, Example, Exchange
from slotwise.core.labels import Label, Labels
from slotwise.core.schema import Schema, Slot
from slotwise.errors import SlotwiseError, suggest
from slotwise.values.personal import describes_personal, looks_personal
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE, is_none, name_in_words, spelling_key

log = logging.getLogger(__name__)

COMMON = 5  # a value in fewer training conversations may be one customer's


class Ontology:
    """Slots in a fixed order, each with its known values in the form that its labels use.

    `least` is how many training conversations each open slot's known value was in, at least.
    """

    def __init__(self, schema: Schema, seen: Mapping[str, Sequence[str]], least: int = 1) -> None:
        self.schema, self.least = schema, least
        self.names = list(schema.slots)
        self.types = schema.build_types()
        self.places = {name: j for j, name in enumerate(self.names)}
        self.amendable = {name: j for name, j in self.places.items() if self._is_amendable(name)}
        self._personal = {name for name in self.names if self._identifies_someone(name)}
        self.seen = {name: list(seen.get(name, ())) for name in self.names}
        self._forms = {name: self._forms_of(name) for name in self.names}
        self._lower_case = {name for name, values in self.seen.items() if "".join(values).islower()}

    def _is_amendable(self, name: str) -> bool:
        slot_type = self.types[name]
        return type(slot_type).amend is not SlotType.amend and not slot_type.choices

    def _identifies_someone(self, name: str) -> bool:
        slot_type = self.types[name]
        if slot_type.choices:
            return False
        is_untyped = self.schema.slots[name].type is None
        return slot_type.personal or (is_untyped and describes_personal(self.describe(name)))

    def is_personal(self, name: str, value: str = "") -> bool:
        """Whether this open slot, or this value in it, identifies someone."""
        if name in self._personal:
            return True
        slot_type = self.types[name]
        return not (slot_type.choices or slot_type.has_grammar) and looks_personal(value)

    def mendable(self, name: str) -> list[str]:
        """The values that a slip in this slot may be taken for."""
        slot_type = self.types[name]
        if slot_type.has_grammar or not (slot_type.choices or self.least >= COMMON):
            return []
        return [value for value in self.known(name)[1:] if not self.is_personal(name, value)]

    def knows(self, name: str, value: str) -> bool:
        """Whether this is one of the slot's known values."""
        return spelling_key(value) in self._forms[name]

    def _forms_of(self, name: str) -> dict[str, str]:
        """`dontcare` and the slot's known values, by their spelling keys."""
        slot_type = self.types[name]
        forms = {DONTCARE: DONTCARE}
        for value in slot_type.choices or self.seen[name]:
            written = slot_type.normalise(value) or value
            if not self.unsets(name, written):
                forms.setdefault(spelling_key(written), written)
        return forms

    def known(self, name: str) -> list[str]:
        """`dontcare`, then the slot's listed values or those that training saw."""
        return list(self._forms[name].values())

    def candidates(self, name: str) -> list[str | None]:
        """What a model can choose for the slot: None to unset it, then the known values."""
        return [None, *self.known(name)]

    def unsets(self, name: str, text: str) -> bool:
        """Whether these words, taken as the slot's value, say that it has none."""
        return is_none(text) and not self.schema.lists_none(name)

    def resolve(self, name: str, text: str) -> str | None:
        """The value that the text spells for this slot, or None if the slot cannot take it."""
        slot_type, forms, key = self.types[name], self._forms[name], spelling_key(text)
        if key in forms:
            return forms[key]
        if slot_type.has_grammar:
            value = slot_type.normalise(text)
            if value and slot_type.choices:
                return forms.get(value)
            return value
        if slot_type.choices or not key or self.unsets(name, text):
            return None
        value = slot_type.normalise(text) or " ".join(text.split())
        return value.lower() if name in self._lower_case else value

    def with_values(self, more: Mapping[str, Iterable[str]]) -> "Ontology":
        """Knowing these values too, where their slot is here and can take them."""
        seen = {}
        for name, own in self.seen.items():
            taken = [v for v in more.get(name, ()) if self.resolve(name, v) not in (None, DONTCARE)]
            seen[name] = list(dict.fromkeys(taken + own))
        return Ontology(self.schema, seen, self.least)

    def with_choices(self, more: Mapping[str, Mapping[str, Sequence[str]]]) -> "Ontology":
        """With these values listed too, by closed slot. A value's aliases join its description."""
        slots = dict(self.schema.slots)
        for name, listed in more.items():
            values, meanings = list(slots[name].values or ()), dict(slots[name].meanings)
            by_key = {spelling_key(value): value for value in values}
            for value, aliases in listed.items():
                own = by_key.get(spelling_key(value))
                if own is None:
                    values.append(own := value)
                if aliases:
                    meanings[own] = ", ".join([*aliases, meanings.get(own, "")]).rstrip(", ")
            changes = {"values": tuple(values), "meanings": meanings}
            slots[name] = slots[name].model_copy(update=changes)
        return Ontology(self.schema.model_copy(update={"slots": slots}), self.seen, self.least)

    def describe(self, name: str) -> str:
        """The slot's name as words, and its description."""
        return f"{name_in_words(name)}: {self.schema.slots[name].description}".rstrip(": ")

    def example(self, dialogue: Dialogue) -> Example:
        """The dialogue with its labels in the form that the model answers in."""
        exchanges = dialogue.exchanges()
        labels = [self._resolved(state) for state in labels_under(self.schema, dialogue)]
        if dialogue.today:
            self._undo_anchoring(labels, exchanges, dialogue.today)
        return Example(exchanges, labels)

    def _resolved(self, labels: Labels) -> Labels:
        resolved = {}
        for name, label in labels.items():
            resolved[name] = label.rewritten(partial(self._resolved_or_kept, name))
        return resolved

    def _resolved_or_kept(self, name: str, text: str) -> str:
        return self.resolve(name, text) or text

    def _undo_anchoring(self, labels: list[Labels], exchanges: list[Exchange], today: date) -> None:
        """A model finds a date's words, so a label of 2027-01-08 may stand for "next friday"."""
        for name, slot_type in self.types.items():
            if not slot_type.needs_today:
                continue
            said = _by_anchored_value(slot_type, exchanges, today)
            for state in labels:
                if name in state:
                    state[name] = state[name].by_item(partial(_as_said, said))


def _as_said(said: Mapping[str, list[str]], label: Label) -> Label:
    values = []
    for value in label.accepted:
        values += said.get(value, [value])
    return Label.of(*values)


def _by_anchored_value(
    slot_type: SlotType, exchanges: list[Exchange], today: date
) -> dict[str, list[str]]:
    """The values that a conversation mentions, under what each becomes once it is anchored."""
    said: dict[str, list[str]] = defaultdict(list)
    for exchange in exchanges:
        for mention in slot_type.find("\n".join(exchange)):
            said[slot_type.anchor(mention.value, today)].append(mention.value)
    return said


def labelled_values(examples: Iterable[Example]) -> dict[str, list[str]]:
    """Each slot's values in these labels, in the order in which they first come."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        for state in example.labels:
            for name, label in state.items():
                values[name].update(dict.fromkeys(label.accepted))
    return {name: list(own) for name, own in values.items()}


def labels_under(schema: Schema, dialogue: Dialogue) -> list[Labels]:
    """The dialogue's labels under the schema's slot names, which may differ in letter case."""
    labels = []
    for number, state in enumerate(dialogue.labels(schema), 1):
        renamed = {}
        for name, label in state.items():
            own_name = schema.own_name(name)
            if own_name not in schema.slots:
                raise SlotwiseError(
                    f"{dialogue.place}: turn {number} labels the slot {name!r}, which the schema "
                    f"lacks. {suggest(name, schema.slots)} Or give a schema that has it."
                )
            renamed[own_name] = label.for_many() if schema.slots[own_name].many else label
        labels.append(renamed)
    return labels


def _count_values(dialogues: Iterable[Dialogue], schema: Schema | None) -> dict[str, Counter[str]]:
    """For each slot, how many dialogues are labelled with each value."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for dialogue in dialogues:
        labels = labels_under(schema, dialogue) if schema else dialogue.labels()
        used: set[tuple[str, str]] = set()
        for state in labels:
            for name, label in state.items():
                used.update((name, value) for value in label.accepted)
        for name, value in sorted(used):
            counts[name][value] += 1
    return counts


def learn_ontology(dialogues: Iterable[Dialogue], schema: Schema | None) -> Ontology:
    """Each slot's labelled values, commonest first."""
    counts = _count_values(dialogues, schema)
    if not counts:
        raise SlotwiseError('No training dialogue sets a slot. Label the user messages\' "state".')
    schema = schema or Schema(slots={name: Slot() for name in sorted(counts)})
    bare = Ontology(schema, {})
    seen: dict[str, list[str]] = defaultdict(list)
    unusable = []
    for name, counter in counts.items():
        for value, _ in counter.most_common():
            if (resolved := bare.resolve(name, value)) is None:
                unusable.append(f"{name} = {value!r}")
            elif resolved != DONTCARE:
                seen[name].append(resolved)
        seen[name] = list(dict.fromkeys(seen[name]))
    if unusable:
        log.warning(
            "%d labelled values are outside their slot's list or type and will not be learnt: %s",
            len(unusable),
            ", ".join(unusable[:5]) + (", ..." if len(unusable) > 5 else ""),
        )
    return Ontology(schema, seen)
