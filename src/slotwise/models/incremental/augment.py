"""Variations of a training dialogue, made in its text and its labels together."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from slotwise.core.dialogue import Example, Exchange
from slotwise.core.labels import Label
from slotwise.core.ontology import Ontology, labelled_values
from slotwise.models import slips
from slotwise.models.incremental.everyday import EverydayTalk
from slotwise.models.incremental.settings import IncrementalSettings
from slotwise.values.free_text import ordinary_words
from slotwise.values.mentions import Mentions
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE, spelling_key

MANY_VALUES = 8  # an open slot with fewer is a category ("yes", "north"), and is left alone
NEVER_TRIMMED = 4  # turns: so early, one that changes nothing is no mere goodbye


class Augmenter:
    def __init__(
        self, ontology: Ontology, vocabulary: Iterable[str], settings: IncrementalSettings
    ) -> None:
        self.ontology, self.settings = ontology, settings
        self.everyday = EverydayTalk(ontology)
        self._known = {name: set(ontology.known(name)) for name in ontology.names}
        self.words = ordinary_words(vocabulary)

    def study(self, examples: Sequence[Example]) -> None:
        """Draw on every value of the labels, those too rare to be known included."""
        self.ontology = self.ontology.with_values(labelled_values(examples))
        self.everyday = EverydayTalk(self.ontology)
        for example in examples:
            self.everyday.observe(example)

    def __call__(self, example: Example, random: Random, keeps_turns: bool = False) -> Example:
        """With `keeps_turns`, turns may go from the end, and none is added or moved."""
        settings = self.settings
        if random.random() < settings.trim_endings:
            example = _trimmed(example)
        if random.random() < settings.everyday_talk and not keeps_turns:
            example = self.everyday(example, random)
        swapping = random.random() < settings.swap_values
        respelling = random.random() < settings.respell_typed
        for value, names in _slots_by_value(example).items():
            if swapping and self._can_swap(example, value, names):
                other = self._another(names[0], value, random)
                if not _has_value(example, other):
                    example = _swap(example, value, self.ontology.types[names[0]], other, random)
                    value = other
            if random.random() < settings.misspell and self._can_misspell(value, names[0]):
                example = _rewrite(example, value, None, lambda text: slips.misspelt(text, random))
        if respelling:
            for value, names in _slots_by_value(example).items():
                example = _respelt(example, value, self.ontology.types[names[0]], random)
        if random.random() < settings.misspell:
            example = _reworded(example, slips.hurried, random)
        if random.random() < settings.transcribe:
            example = _reworded(example, slips.transcribed, random)
        return example

    def _can_swap(self, example: Example, value: str, names: list[str]) -> bool:
        """Only a value of open slots that the text has spelt by the time it is labelled."""
        types = [self.ontology.types[name] for name in names]
        slot_type = types[0]
        if any(each.choices or each.name != slot_type.name for each in types):
            return False
        if value == "1":  # "one" is more often a pronoun
            return False
        if not slot_type.has_grammar and len(self.ontology.seen[names[0]]) < MANY_VALUES:
            return False
        for exchange, state in zip(example.exchanges, example.labels, strict=True):
            if any(Mentions(text).of(value, slot_type) for text in exchange):
                return True
            if any(value in label.accepted for label in state.values()):
                break
        return False

    def _can_misspell(self, value: str, name: str) -> bool:
        """Only a known value, since no span would spell it any more."""
        typed = self.ontology.types[name].has_grammar
        return not typed and len(value) > 3 and value in self._known[name]

    def _another(self, name: str, value: str, random: Random) -> str:
        other = random.choice(self.ontology.seen[name] or [value])
        if random.random() < self.settings.invent_values:
            return self.ontology.types[name].invent(other, self.words, random)
        return other


def _trimmed(example: Example) -> Example:
    """Without the closing turns that change nothing. They cost as much and teach little."""
    exchanges, labels = example
    end = len(labels)
    while end > NEVER_TRIMMED and labels[end - 1] == labels[end - 2]:
        end -= 1
    return Example(exchanges[:end], labels[:end])


def _slots_by_value(example: Example) -> dict[str, list[str]]:
    slots: dict[str, list[str]] = {}
    for state in example.labels:
        for name, label in state.items():
            for value in label.accepted:
                if value != DONTCARE and name not in slots.setdefault(value, []):
                    slots[value].append(name)
    return slots


def _has_value(example: Example, value: str) -> bool:
    return spelling_key(value) in map(spelling_key, _slots_by_value(example))


def _replace(text: str, value: str, slot_type: SlotType | None, new: Callable[[str], str]) -> str:
    typed = slot_type and slot_type.has_grammar
    if not typed and spelling_key(value) not in spelling_key(text):  # spares indexing the text
        return text
    for start, end in reversed(Mentions(text).of(value, slot_type)):
        text = text[:start] + new(text[start:end]) + text[end:]
    return text


def _rewrite(
    example: Example, value: str, slot_type: SlotType | None, new: Callable[[str], str]
) -> Example:
    """Change how the user says a value, and leave the labels."""
    exchanges = [
        Exchange(system, _replace(user, value, slot_type, new))
        for system, user in example.exchanges
    ]
    return Example(exchanges, example.labels)


def _swap(example: Example, value: str, slot_type: SlotType, other: str, random: Random) -> Example:
    """Put another value in this one's place, on both sides and in the labels."""

    def written(old: str) -> str:
        if slot_type.has_grammar and slot_type.is_value(other) and not slot_type.read(other):
            return slot_type.speak(other, random)  # nobody writes PT1H
        return other.title() if old.istitle() and other.islower() else other

    def relabelled(label: Label) -> Label:
        if value not in label.accepted:
            return label
        return label.rewritten(lambda own: other if own == value else own)

    exchanges = []
    for exchange in example.exchanges:
        system, user = (_replace(text, value, slot_type, written) for text in exchange)
        exchanges.append(Exchange(system, user))
    labels = []
    for state in example.labels:
        labels.append({name: relabelled(label) for name, label in state.items()})
    return Example(exchanges, labels)


def _reworded(example: Example, change: slips.Change, random: Random) -> Example:
    """Change the user's messages around the words that spell values."""
    values = _slots_by_value(example)
    exchanges = [
        Exchange(system, change(user, slips.spelling(user, values), random))
        for system, user in example.exchanges
    ]
    return Example(exchanges, example.labels)


def _respelt(example: Example, value: str, slot_type: SlotType, random: Random) -> Example:
    """Have the user say a typed value in another way."""
    if not (slot_type.has_grammar and slot_type.is_value(value)):
        return example
    spoken = random.random() < 0.5
    return _rewrite(example, value, slot_type, lambda _: slot_type.speak(value, random, spoken))
