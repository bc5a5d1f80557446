"""Faults in labelled data that make a tracker worse, or its dev score too good."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from slotwise.core.dialogue import Dialogue, Example, unique
from slotwise.core.ontology import Ontology, learn_ontology
from slotwise.errors import SlotwiseError
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource, read_schema
from slotwise.values.mentions import Mentions
from slotwise.values.text import DONTCARE, match_key, spelling_key

log = logging.getLogger(__name__)

FEW = 10  # dialogues that set a slot
MOST_COMPARED = 3000  # values of a slot; comparing every pair of more would be slow

ADVICE = {
    "few examples": f"Label at least {FEW} dialogues for each slot.",
    "not in the text": "Mend these labels, or give the slot a type or a list of values.",
    "near-duplicate": "If two spellings mean one thing, keep one.",
    "shared with dev": "Remove these from one side, or the dev score will be too high.",
    "unlabelled or unset": "An empty state says that no slot is set. To leave a turn unlabelled, "
    'leave out its "state", or write (unlabelled) in its row. For "unknown_slots" to count, give '
    'the dialogue "format_version": 3.',
}


class Finding(NamedTuple):
    kind: str  # a key of ADVICE
    detail: str


def text_key(dialogue: Dialogue) -> tuple[str, ...]:
    """What makes two dialogues the same one, whatever their ids."""
    return tuple(match_key(text) for exchange in dialogue.exchanges() for text in exchange)


def labelled(dialogues: Sequence[Dialogue], split: str) -> list[Dialogue]:
    """The dialogues that have a label. Unless every turn has all, say how many do."""
    kept = [dialogue for dialogue in dialogues if dialogue.is_labelled]
    if not kept:
        raise SlotwiseError(
            f'No user message of the {split} data has a "state". Label some: `slotwise label` '
            "takes labels from tool calls or from an LLM."
        )
    gaps = [gap for dialogue in dialogues for gap in dialogue.gaps()]
    if any(gaps):
        turns = [gap for gap in gaps if not gap.is_whole]
        partly = sum(map(bool, turns))
        log.info(
            "The %s data has labels on %d of %d turns, in %d of %d dialogues.%s",
            *(split, len(turns), len(gaps), len(kept), len(dialogues)),
            f" {partly} of those turns leave some slots unknown." if partly else "",
        )
    return kept


def findings(
    train: Sequence[Dialogue],
    examples: Sequence[Example],
    dev: Sequence[Dialogue],
    ontology: Ontology,
) -> list[Finding]:
    """`examples` holds the training dialogues under the ontology."""
    return [
        *_few_examples(examples, ontology),
        *_not_in_text(train, examples, ontology),
        *_near_duplicates(ontology),
        *_shared(train, dev),
        *_taken_for_unset(train, examples),
    ]


def _few_examples(examples: Sequence[Example], ontology: Ontology) -> Iterator[Finding]:
    uses = Counter(name for each in examples for name in {n for s in each.labels for n in s})
    for name in ontology.names:
        if uses[name] < FEW:
            yield Finding("few examples", f"{name} is set in {uses[name]} dialogue(s)")


def _not_in_text(
    train: Sequence[Dialogue], examples: Sequence[Example], ontology: Ontology
) -> Iterator[Finding]:
    """Open slots' values that no dialogue which has them spells."""
    spelt: set[tuple[str, str]] = set()
    places: dict[tuple[str, str], str] = {}
    for dialogue, example in zip(train, examples, strict=True):
        mentions = Mentions(example.text)
        for name, label in example.updates():
            slot_type, key = ontology.types[name], (name, label.value)
            if slot_type.choices or DONTCARE in label.accepted or key in spelt:
                continue
            if any(mentions.of(value, slot_type) for value in label.accepted):
                spelt.add(key)
            places.setdefault(key, dialogue.place)
    for (name, value), first in places.items():
        if (name, value) not in spelt:
            yield Finding("not in the text", f"{name} = {value!r}, first in {first}")


def _near_duplicates(ontology: Ontology) -> Iterator[Finding]:
    for name, slot_type in ontology.types.items():
        if slot_type.has_grammar or slot_type.choices:
            continue
        # "9:15 am" and "9:45 am" are near, and meant to be.
        values = [v for v in ontology.seen[name][:MOST_COMPARED] if not any(map(str.isdigit, v))]
        keys = [spelling_key(value.lower().removeprefix("the ")) for value in values]
        for at, key in enumerate(keys):
            near = process.extract(
                key, keys[:at], scorer=OSA.distance, score_cutoff=int(len(key) >= 5)
            )
            for *_, place in near:
                if spelling_key(values[at]) != spelling_key(values[place]):
                    yield Finding("near-duplicate", f"{name}: {values[at]!r} and {values[place]!r}")


def _shared(train: Sequence[Dialogue], dev: Sequence[Dialogue]) -> Iterator[Finding]:
    places = {text_key(dialogue): dialogue.place for dialogue in train} if dev else {}
    for dialogue in dev:
        if twin := places.get(text_key(dialogue)):
            yield Finding("shared with dev", f"{dialogue.place} is also {twin}")


def _taken_for_unset(train: Sequence[Dialogue], examples: Sequence[Example]) -> Iterator[Finding]:
    """Labels that were probably meant to leave something open."""
    long = at_the_end = 0
    for dialogue, (_, labels) in zip(train, examples, strict=True):
        if len(labels) > 2 and any(labels):
            long += 1
            at_the_end += not any(labels[:-1]) and not any(dialogue.gaps())
        if any(each.unknown_slots != dialogue.unknown_at(each) for each in dialogue.user_messages):
            yield Finding("unlabelled or unset", f"{dialogue.place} lists unknown slots in vain")
    if at_the_end > max(2, long / 2):
        detail = f"{at_the_end} of {long} longer dialogues set no slot until their last turn"
        yield Finding("unlabelled or unset", detail)


def check(
    data: Source,
    *,
    schema: SchemaSource | None = None,
    dev: Source | None = None,
    split: str | None = None,
    all_domains: bool = False,
    encoding: str | None = None,
) -> list[Finding]:
    """What is worth mending in labelled dialogues before training on them."""
    training, given = Corpus(data, split, all_domains, encoding).train_and_dev(dev)
    train = labelled(list(unique(training)), "train")
    held_out = [] if given is None else labelled(list(given), "dev")
    ontology = learn_ontology(train, read_schema(schema) if schema else None)
    return findings(train, list(map(ontology.example, train)), held_out, ontology)
