"""The MultiWOZ model's training data: python model/prepare.py TRAIN TEACHER OUT [--last-stage]

TRAIN is MultiWOZ's training set, and TEACHER a model that has learnt from it. OUT gets the same
dialogues with repaired labels, followed by the everyday conversations. With --last-stage it takes a
sample of both, and the awkward conversations.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from repair import Chances, repaired

import slotwise
from slotwise import Dialogue
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import follow

EVERYDAY = Path(__file__).with_name("everyday.jsonl")
AWKWARD = EVERYDAY.with_name("awkward.jsonl")
LAST_MULTIWOZ, LAST_EVERYDAY = 3600, 5000  # dialogues
REPEATS = 2  # they are short; so they take about half of the training time


def beliefs_of(teacher: Timeline, dialogue: Dialogue) -> list[dict[str, Chances]]:
    """Every slot's belief after each turn, including the slots that are likeliest to be unset."""
    return [
        {
            name: {guess.value: guess.chance for guess in belief}
            for name, belief in zip(teacher.ontology.names, point.memory.beliefs, strict=True)
        }
        for point in follow(teacher, dialogue)
    ]


def with_repairs(train: Iterable[Dialogue], teacher: Timeline) -> Iterator[Dialogue]:
    ontology = teacher.ontology
    for dialogue in train:
        beliefs = beliefs_of(teacher, dialogue)
        states = repaired(ontology.example(dialogue), beliefs, ontology.schema)
        written = [{name: label.to_json() for name, label in state.items()} for state in states]
        yield dialogue.with_predictions({"state": state} for state in written)


def repeated(file: Path) -> Iterator[Dialogue]:
    for copy in range(REPEATS):
        for dialogue in slotwise.read(file):
            yield dialogue.model_copy(update={"id": f"{dialogue.id}-{copy}"})


def prepared(train: list[Dialogue], teacher: Timeline, is_last: bool) -> list[Dialogue]:
    if not is_last:
        return [*with_repairs(train, teacher), *repeated(EVERYDAY)]
    random = Random(0)
    everyday = random.sample(list(slotwise.read(EVERYDAY)), LAST_EVERYDAY)
    multiwoz = with_repairs(random.sample(train, LAST_MULTIWOZ), teacher)
    return [*multiwoz, *everyday, *repeated(AWKWARD)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "teacher", "out"):
        parser.add_argument(name)
    parser.add_argument("--last-stage", action="store_true")
    given = parser.parse_args()
    train, teacher = list(slotwise.read(given.train)), slotwise.load(given.teacher).timeline()
    slotwise.write(prepared(train, teacher, given.last_stage), given.out)
