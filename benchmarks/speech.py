"""Accuracy through a speech recogniser: python benchmarks/speech.py [--sample look] [--errors]

Piper speaks the user's turns, and Whisper transcribes them. Transcripts are kept in the --cache
folder. Making new ones needs the [train] extra and: pip install piper-tts ctranslate2 soxr

The sample `look` is for finding faults, and `report` is only for reporting.
"""

import argparse
import json
from collections import Counter
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path

from any_schema import report
from common import DATA, RUNS, announce
from read_aloud import read_aloud

import slotwise
from slotwise.models.folder import GENERAL

PERSONAL = ("name", "phone", "code", "email")
FLIGHTS = {"look": ("train", 4), "report": ("test", 15)}
SGD_TODAY = date(2019, 3, 1)


@cache
def recogniser():
    from recogniser import Listener, Speaker

    return Speaker(), Listener()


class Transcripts:
    """What Whisper heard, by the text that was typed. Each new one is saved at once."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        self.path, self.heard = path, {each["typed"]: each["heard"] for each in records}

    def of(self, typed, day_first):
        if typed not in self.heard:
            speaker, listener = recogniser()
            said = read_aloud(typed, day_first)
            self.heard[typed] = heard = listener.hear(speaker.say(said))
            with self.path.open("a", encoding="utf-8") as file:
                print(json.dumps({"typed": typed, "said": said, "heard": heard}), file=file)
        return self.heard[typed]

    def spoken(self, dialogue):
        """The dialogue with its labels, and transcripts for the user's words."""
        spoken = dialogue.model_copy()
        spoken.messages = [message.model_copy() for message in dialogue.messages]
        for message in spoken.user_messages:
            message.content = self.of(message.text, dialogue.own_schema.locale == "en-GB")
        return spoken


def businesses(sample):
    """Every other one of the conversations that give a name, phone, code or email."""
    personal = []
    for dialogue in slotwise.read(DATA / "businesses/dev"):
        slots = dialogue.own_schema.slots
        if any(slots[name].type in PERSONAL for name in dialogue.user_messages[-1].state):
            personal.append(dialogue)
    return personal[sample == "report" :: 2]


def flights(sample):
    """With typed dates and times, so that "the first" is no error for "the 1st"."""
    split, count = FLIGHTS[sample]
    slots = json.loads((DATA / "flights/schema.json").read_bytes())["slots"]
    for name, slot in slots.items():
        if name.endswith(("_date", "_time")):
            slot["type"] = name[-4:]
    schema = slotwise.read_schema({"slots": slots})
    dialogues = islice(slotwise.read(DATA / f"flights/{split}.jsonl"), count)
    fields = {"schema": "flights", "today": SGD_TODAY}
    return [dialogue.model_copy(update=fields).under(schema) for dialogue in dialogues]


def new_labels(scores):
    """Each value that a turn gives or changes: its dialogue, turn, slot and verdict."""
    for dialogue, verdicts in scores.judged:
        before = {}
        for turn, verdict in enumerate(verdicts):
            for slot, label in verdict.labels.items():
                if before.get(slot) != label:
                    yield dialogue, turn, slot, verdict
            before = verdict.labels


def by_type(typed, spoken):
    counts = {"values": Counter(), "typed": Counter(), "spoken": Counter()}
    for name, scores in (("typed", typed), ("spoken", spoken)):
        for dialogue, _, slot, verdict in new_labels(scores):
            kind = own_slot(dialogue, slot).type or "other"
            counts["values"][kind] += name == "typed"
            counts[name][kind] += slot not in verdict.errors
    print("| Type | New values | Right, typed | Right, spoken |\n|---|---|---|---|")
    for kind in sorted(counts["values"]):
        print(f"| {kind} | " + " | ".join(str(column[kind]) for column in counts.values()) + " |")


def own_slot(dialogue, slot):
    return dialogue.own_schema.slots[slot.removeprefix(f"{dialogue.schema_id}/")]


def show_errors(typed, spoken):
    """The values that are right from the typed text, and wrong from the transcript."""
    for (original, turn, slot, right), (heard, _, _, wrong) in zip(
        new_labels(typed), new_labels(spoken), strict=True
    ):
        if slot in wrong.errors and slot not in right.errors:
            confidence = wrong.details[slot].confidence if slot in wrong.details else 0
            print(f"\n{slot}: {wrong.state.get(slot)} at {confidence:.2f}, for {right.state[slot]}")
            print(f"  typed: {original.user_messages[turn].text}")
            print(f"  heard: {heard.user_messages[turn].text}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", choices=list(FLIGHTS), default="report")
    parser.add_argument("--model", default=GENERAL)
    parser.add_argument("--cache", type=Path, default=RUNS / "speech")
    parser.add_argument("--errors", action="store_true", help="show what speech made wrong")
    arguments = parser.parse_args()
    announce()
    general = slotwise.load(arguments.model)
    transcripts = Transcripts(arguments.cache / f"{arguments.sample}.jsonl")
    for read in (businesses, flights):
        dialogues = read(arguments.sample)
        spoken = slotwise.evaluate([transcripts.spoken(each) for each in dialogues], general)
        typed = slotwise.evaluate(dialogues, general)
        print(f"\n{read.__name__}: {typed.dialogues} conversations, {typed.turns} turns")
        report("typed", typed)
        report("spoken", spoken)
        by_type(typed, spoken)
        if arguments.errors:
            show_errors(typed, spoken)
