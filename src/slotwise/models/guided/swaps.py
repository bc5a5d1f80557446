"""Other values in a dialogue's text and labels, so that a few dialogues teach more than theirs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random

from slotwise.core.dialogue import Example, Exchange
from slotwise.core.labels import Label
from slotwise.core.ontology import Ontology, labelled_values
from slotwise.models.guided.choices import spelt_choices
from slotwise.models.guided.lesson import Lesson
from slotwise.models.guided.outline import Outline, SlotOutline
from slotwise.values.mentions import Mentions, Span
from slotwise.values.text import DONTCARE, spelling_key, words

Pools = Mapping[str, Sequence[str]]
Index = Callable[[str], Mentions]


def pools_of(examples: Sequence[Example]) -> Pools:
    """The values that each slot may be given."""
    pools = labelled_values(examples)
    return {name: [each for each in own if each != DONTCARE] for name, own in pools.items()}


def swapped(lesson: Lesson, outline: Outline, pools: Pools, share: float, random: Random) -> Lesson:
    """With that share of the slots of one value given other values, where the text spells them."""
    index = cache(Mentions)  # a swap leaves most messages as they were
    for slot in outline.slots:
        if slot.many or slot.answers or slot.type.has_grammar or random.random() >= share:
            continue
        if slot.choices:
            lesson = _with_choices_shuffled(lesson, slot, index, random)
        elif pools.get(slot.name):
            for label in dict.fromkeys(_labels_of(lesson, slot.name)):
                lesson = _with_another(lesson, label, random.choice(pools[slot.name]), index)
    return lesson


def _labels_of(lesson: Lesson, name: str) -> list[Label]:
    labels = [state[name] for state in lesson.labels if name in state]
    return [label for label in labels if label.value != DONTCARE]


def _with_another(lesson: Lesson, label: Label, other: str, index: Index) -> Lesson:
    """Every spelling of an open value becomes `other`, in every slot that has it."""
    texts = [index(text) for exchange in lesson.exchanges for text in exchange]
    keys = set(map(spelling_key, label.accepted))
    holders = {name for state in lesson.labels for name in state if _has(state[name], keys)}
    if any(text.of(other) for text in texts) or any(_is_fixed(lesson.ontology, n) for n in holders):
        return lesson
    places = [{span: other for old in label.accepted for span in text.of(old)} for text in texts]
    if not any(places):
        return lesson
    labels = [
        {name: Label.of(other) if _has(own, keys) else own for name, own in state.items()}
        for state in lesson.labels
    ]
    return _rewritten(lesson, places)._replace(labels=labels)


def _has(label: Label, keys: set[str]) -> bool:
    return not keys.isdisjoint(map(spelling_key, label.accepted))


def _is_fixed(ontology: Ontology, name: str) -> bool:
    slot_type = ontology.types[name]
    return bool(slot_type.choices or slot_type.has_grammar or ontology.schema.slots[name].many)


def _with_choices_shuffled(
    lesson: Lesson, slot: SlotOutline, index: Index, random: Random
) -> Lesson:
    """Only if each labelled choice is spelt by its turn, and none is ever said in part."""
    values = {marker: value for value, marker in slot.choices.items()}
    texts = [text for exchange in lesson.exchanges for text in exchange]
    spelt = [spelt_choices(slot, index(text)) for text in texts]
    for turn, state in enumerate(lesson.labels):
        so_far = {values[marker] for own in spelt[: 2 * turn + 2] for marker in own.values()}
        if slot.name in state and not set(state[slot.name].accepted) <= so_far | {DONTCARE}:
            return lesson
    rest = _rewritten(lesson, [dict.fromkeys(own, "") for own in spelt])
    left = {word for exchange in rest.exchanges for text in exchange for word in _keys(text)}
    if any(_keys(value.replace("_", " "))[0] in left for value in slot.choices):
        return lesson

    new = dict(zip(slot.choices, random.sample(list(slot.choices), len(values)), strict=True))
    places = [
        {span: new[values[marker]].replace("_", " ") for span, marker in own.items()}
        for own in spelt
    ]
    labels = [dict(state) for state in lesson.labels]
    for state in labels:
        if slot.name in state:
            state[slot.name] = state[slot.name].rewritten(lambda value: new.get(value, value))
    return _rewritten(lesson, places)._replace(labels=labels)


def _keys(text: str) -> list[str]:
    return [spelling_key(text[start:end]) for start, end in words(text)] or [""]


def _rewritten(lesson: Lesson, places: Sequence[Mapping[Span, str]]) -> Lesson:
    """With new words at these places of each message. Of places that overlap, the longest wins."""
    texts = []
    messages = (text for exchange in lesson.exchanges for text in exchange)
    for text, own in zip(messages, places, strict=True):
        written, reached = "", 0
        for start, end in sorted(own, key=lambda span: (span[0], -span[1])):
            if start >= reached:
                written, reached = written + text[reached:start] + own[start, end], end
        texts.append(written + text[reached:])
    return lesson._replace(exchanges=list(map(Exchange, texts[::2], texts[1::2])))
