"""The rules by which a predicted state counts as right."""

import logging
import re
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Label, Labels, State, Value, items_of, value_keys
from slotwise.core.message import Message
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, suggest
from slotwise.formats.labels import DOMAINS, REPAIRS
from slotwise.scoring.mwzeval_values import normalised
from slotwise.values.text import DONTCARE, match_key

log = logging.getLogger(__name__)

Frames = dict[str, list[str]]
"""The slots of each service that is scored at a turn."""

_LATIN_1 = dict.fromkeys(range(128, 256))


class Strict:
    """The same slots, and each value equal after NFKC, case folding and removing white space."""

    name = "strict.1"
    keeps_none = False
    """Whether `None` is a value, whatever the schema lists."""
    knows_many = True
    """Whether a predicted list may stand for several items without a schema that says so."""

    def __init__(self, schema: Schema | None = None) -> None:
        self.schema = schema

    def under(self, schema: Schema) -> "Strict":
        """The protocol for a dialogue that has a schema of its own."""
        return type(self)(schema)

    def gold(self, labels: Labels, message: Message) -> Labels:
        """A message's labels as the protocol takes them."""
        return labels

    def chosen(self, spellings: list[str], label: Label | None) -> Value:
        """What counts of several spellings of one value. If they stay a list, that is wrong."""
        if label and value_keys(spellings) == value_keys(list(label.accepted)):
            return spellings[0]
        return spellings

    def credit(self, slot: str, value: str, label: Label) -> float:
        """How right a value is, from 0 to 1."""
        accepted = label.accepted
        return float(value in accepted or match_key(value) in map(match_key, accepted))

    def credits(self, labels: Labels, state: State) -> dict[str, float]:
        """The credit of every slot that either side sets."""
        return {
            slot: self._whole_credit(slot, state[slot], labels[slot])
            if slot in state and slot in labels
            else 0.0
            for slot in {**labels, **state}
        }

    def _whole_credit(self, slot: str, value: Value, label: Label) -> float:
        """A list must have as many items as its label, and each takes the one that fits it best."""
        if not label.items:
            return self.credit(slot, value, label) if isinstance(value, str) else 0.0
        unmatched = list(items_of(value))
        if len(unmatched) != len(label.items):
            return 0.0
        whole = 1.0
        for item in label.items:
            credit, best = max((self.credit(slot, each, item), each) for each in unmatched)
            unmatched.remove(best)
            whole *= credit
        return whole

    def frames(self, slots: Iterable[str], gold: Message) -> Frames | None:
        """The parts of a turn that are scored apart, or None if it is scored as a whole."""
        return None

    def remark_on(self, states: Iterable[State]) -> None:
        """Say what in these predictions loses points for a reason that nobody would guess."""


class Mwzeval(Strict):
    """Tomiinek/MultiWOZ_Evaluation's rule, without its alias tables."""

    name = "mwzeval.2"
    knows_many = False

    def gold(self, labels: Labels, message: Message) -> Labels:
        framed = message.framed_services
        idle = set() if framed is None else set(DOMAINS) - set(framed)  # it carries no state on
        kept = {}
        for slot, label in labels.items():
            if DONTCARE not in label.accepted and slot.partition("-")[0] not in idle:
                kept[slot] = label.by_item(lambda item: Label.of(item.value))
        return kept

    def chosen(self, spellings: list[str], label: Label | None) -> Value:
        return spellings[0]

    def credit(self, slot: str, value: str, label: Label) -> float:
        ratio = fuzz.partial_ratio(normalised(slot, value), normalised(slot, label.value))
        return float(round(ratio) > 95)

    def remark_on(self, states: Iterable[State]) -> None:
        if turns := sum(DONTCARE in state.values() for state in states):
            log.warning(
                "%d turn(s) predict dontcare. The mwzeval scorer drops such slots from the gold "
                "data alone, so it counts these turns as wrong, even in the gold data itself.",
                turns,
            )


class Sgd(Strict):
    """The Schema-Guided Dialogue rule: a product of slot scores for each service in a turn."""

    name = "sgd.2"
    keeps_none = True
    knows_many = False

    def __init__(self, schema: Schema | None = None, services: Iterable[str] = ()) -> None:
        if schema is None:
            raise SlotwiseError(
                "The sgd protocol needs to know which slots are closed. Give gold data in SGD's "
                "own format with its schema.json beside it, or pass --schema."
            )
        super().__init__(schema)
        self._closed = {name for name, slot in schema.slots.items() if slot.choices}
        self._services = set(services)

    @classmethod
    def set_up(cls, schema: Schema | None, gold: Sequence[Dialogue]) -> Strict:
        """The protocol as it applies to this gold data."""
        services: set[str] = set()
        for dialogue in gold:
            for message in dialogue.user_messages:
                services.update(message.framed_services or ())
        if schema and services:  # a converted file has lost its reader's note, so the names tell
            named = services | {name.partition("-")[0] for name in schema.slots}
            if gold[0].repairs == REPAIRS or named.issuperset(DOMAINS):
                return _SgdOnMultiwoz(schema)
        return cls(schema, services)

    def under(self, schema: Schema) -> Strict:
        return _SgdWithoutFrames(schema, self._services)

    def chosen(self, spellings: list[str], label: Label | None) -> Value:
        return spellings[0]

    def credit(self, slot: str, value: str, label: Label) -> float:
        if slot in self._closed:
            return float(value == label.value)
        return max(self._likeness(value, right) for right in label.accepted)

    def _likeness(self, value: str, right: str) -> float:
        return round(fuzz.ratio(_sorted_words(value), _sorted_words(right))) / 100

    def frames(self, slots: Iterable[str], gold: Message) -> Frames | None:
        if gold.framed_services is None:
            raise SlotwiseError(
                "The sgd protocol scores frames, and this gold data has none. "
                "Give it in SGD's own format, or choose --protocol strict."
            )
        frames: Frames = {service: [] for service in gold.framed_services}
        for slot in slots:
            if (service := self._service_of(slot)) in frames:
                frames[service].append(slot)
        return frames

    def _service_of(self, slot: str) -> str:
        """The longest service that begins the name: `bank-loans-rate` is no slot of `bank`."""
        service = slot.rpartition("-")[0]
        while service and service not in self._services:
            service = service.rpartition("-")[0]
        return service


class _SgdWithoutFrames(Sgd):
    """For a dialogue with its own schema. That is its one service, unless a turn names others."""

    def frames(self, slots: Iterable[str], gold: Message) -> Frames | None:
        return None if gold.framed_services is None else super().frames(slots, gold)


class _SgdOnMultiwoz(Sgd):
    """The options that the scorer asks for on MultiWOZ: across the turn, and nothing fuzzy."""

    def _likeness(self, value: str, right: str) -> float:
        return float(value == right)

    def frames(self, slots: Iterable[str], gold: Message) -> Frames | None:
        return None


def _sorted_words(text: str) -> str:
    """What fuzzywuzzy's `token_sort_ratio` compares. It drops "é", and does not make it "e"."""
    words = re.findall(r"\w+", text.translate(_LATIN_1))
    return " ".join(sorted(word.lower() for word in words))


PROTOCOLS = {"strict": Strict, "mwzeval": Mwzeval, "sgd": Sgd}


def protocol_named(name: str) -> type[Strict]:
    """The protocol that `--protocol` names."""
    if name not in PROTOCOLS:
        raise SlotwiseError(f"There is no protocol {name!r}. {suggest(name, PROTOCOLS)}")
    return PROTOCOLS[name]
