"""The general model's data for one stage: python model/prepare_general.py DATA STAGE OUT

DATA is the folder of corpora that docs/results.md describes. OUT gets `train/`, `dev/` and
`calibration/`, each with `schemas.json` and `dialogues.jsonl.gz`. The last is dev with people's
text added. No business of theirs is in `train/`, in any stage.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from datetime import date
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml
from public import Task, multiwoz_tasks, read_lines, ready_made, sgd_tasks, unseen_sgd_tasks
from written import Business, read_businesses

import slotwise
from slotwise.values.readings import Context

HERE = Path(__file__).parent
HELD_OUT = 40  # one written business in so many
PEOPLE = 200  # dialogues to calibrate on, beside the written ones, which are harder than most


class Mix(NamedTuple):
    """What a stage takes. The numbers are of dialogues."""

    new: dict[str, int]  # the last file that it takes of each series in `businesses/`
    sgd: int
    multiwoz: int
    everyday: int
    public: tuple[int, ...]  # of each of PUBLIC
    again: float = 0  # the share of the earlier stages' written businesses that come again
    new_times: int = 1
    awkward: int = 0
    intents: float = 0.6  # of SGD's services, that get an intent slot
    listed: float = 0  # of SGD's open slots, that get a list of values


PUBLIC = ("snips", "hwu64", "nlupp", "restaurants8k", "evi", "hammerbench")
EVERY_FILE = {
    "care": 71,
    "desk": 87,
    "home": 93,
    "local": 66,
    "plain": 16,
    "shop": 71,
    "trip": 83,
    "usual": 16,
}
STAGES = [
    Mix(
        new={"care": 30, "desk": 39, "home": 29, "local": 9, "shop": 31, "trip": 35},
        sgd=1000,
        multiwoz=200,
        everyday=1000,
        public=(400, 400, 300, 400, 150, 250),
    ),
    Mix(
        new={"care": 58, "desk": 72, "home": 59, "local": 41, "shop": 53, "trip": 62},
        sgd=1300,
        multiwoz=120,
        everyday=1000,
        public=(300, 300, 250, 400, 150, 150),
    ),
    Mix(
        new={"care": 71, "desk": 87, "home": 93, "local": 66, "shop": 71, "trip": 83},
        sgd=1300,
        multiwoz=200,
        everyday=500,
        public=(300, 300, 250, 400, 150, 150),
        again=0.3,
    ),
    Mix(
        new=EVERY_FILE,
        sgd=2200,
        multiwoz=200,
        everyday=400,
        public=(400, 400, 300, 500, 200, 150),
        again=0.36,
        new_times=2,
        awkward=1000,
        intents=0.8,
        listed=0.15,
    ),
    Mix(
        new=EVERY_FILE,
        sgd=1300,
        multiwoz=80,
        everyday=250,
        public=(200, 200, 150, 250, 100, 80),
        again=0.2,
        awkward=400,
        intents=0.8,
        listed=0.15,
    ),
    Mix(
        new=EVERY_FILE,
        sgd=1300,
        multiwoz=50,
        everyday=150,
        public=(120, 120, 100, 150, 80, 50),
        again=0.21,
        awkward=300,
        intents=1.0,
        listed=0.15,
    ),
]


def written_businesses(after: dict[str, int], up_to: dict[str, int]) -> Iterator[Business]:
    for series, last in up_to.items():
        for number in range(after.get(series, 0) + 1, last + 1):
            for business in read_businesses(HERE / f"businesses/{series}-{number:02}.txt"):
                if business.conversations:
                    yield business


def is_held_out(business: Business) -> bool:
    return zlib.crc32(business.id.encode()) % HELD_OUT == 0


def training_tasks(data: Path, stage: int) -> Iterator[Task]:
    mix, random = STAGES[stage - 1], Random(str(stage))
    earlier = STAGES[stage - 2].new if stage > 1 else {}
    again = written_businesses({}, earlier) if mix.again else []
    again = [business for business in again if random.random() < mix.again]
    for business in again + mix.new_times * list(written_businesses(earlier, mix.new)):
        if not is_held_out(business):
            yield Task(business.schema, business.conversations, business.today)
    yield from ready_made(data / "businesses/train", None, random, add_types=False)
    yield from sgd_tasks(data, mix.sgd, random, mix.intents, mix.listed)
    schema = yaml.safe_load((HERE.parent / "examples/multiwoz-schema.yaml").read_text())
    multiwoz = random.sample(read_lines(data / "multiwoz/train.jsonl.gz"), mix.multiwoz)
    everyday = random.sample(read_lines(HERE / "everyday.jsonl"), mix.everyday)
    everyday += random.sample(read_lines(HERE / "awkward.jsonl"), mix.awkward)
    yield from multiwoz_tasks(multiwoz + everyday, schema["slots"], random)
    for name, count in zip(PUBLIC, mix.public, strict=True):
        yield from ready_made(data / "schemas" / name, count, random, add_types=True)


def dev_tasks(stage: int) -> Iterator[Task]:
    """The held-out businesses, whose typed labels accept their words' likeliest reading."""
    for business in filter(is_held_out, written_businesses({}, STAGES[stage - 1].new)):
        task = Task(business.schema, business.conversations, business.today)
        if is_usable(task):
            yield with_final_forms(task)


def with_final_forms(task: Task) -> Task:
    schema = slotwise.Schema.model_validate(task.schema)
    types, today = schema.build_types(), date.fromisoformat(task.today)
    for message in (each for messages in task.conversations for each in messages):
        state = message["state"] = dict(message.get("state", {}))
        for name, words in state.items():
            mention = not schema.slots[name].many and types[name].read(words, Context(today=today))
            if mention and not types[name].choices:
                state[name] = [types[name].anchor(mention.value, today), words]
        if message["role"] != "user":
            del message["state"]
    return task


def is_usable(task: Task) -> bool:
    try:
        slotwise.Schema.model_validate(task.schema)
    except ValueError:
        return False
    return True


def write(tasks: Iterator[Task], folder: Path) -> None:
    """A schema that slotwise would refuse is left out, with its conversations."""
    schemas, dialogues = {}, []
    for number, task in enumerate(filter(is_usable, tasks)):
        schemas[f"s{number}"] = task.schema
        for messages in task.conversations:
            fields = {"schema": f"s{number}", "today": task.today, "messages": messages}
            dialogues.append(slotwise.Dialogue(id=len(dialogues), format_version=2, **fields))
    slotwise.write(dialogues, folder / "dialogues.jsonl.gz")
    (folder / "schemas.json").write_text(json.dumps(schemas), encoding="utf-8")
    turns = sum(len(dialogue.user_messages) for dialogue in dialogues)
    print(f"{folder}: {len(schemas):,} schemas, {len(dialogues):,} dialogues, {turns:,} turns")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in map(str, range(1, len(STAGES) + 1)):
        sys.exit(__doc__)
    corpora, stage, out = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
    write(training_tasks(corpora, stage), out / "train")
    write(dev_tasks(stage), out / "dev")
    people = unseen_sgd_tasks(corpora, PEOPLE, Random(0))
    write(chain(dev_tasks(stage), people), out / "calibration")
