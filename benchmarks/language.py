"""A multilingual encoder on German table bookings: python benchmarks/language.py

The conversations are made from templates. The test set shares their wording, but no town.
"""

from random import Random

from common import RUNS, joint, train

import slotwise

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOWNS = {
    "train": "Köln Bremen München Kassel Erfurt Dresden Ulm Kiel Passau Trier Würzburg Bonn",
    "test": "Lübeck Rostock Bamberg Göttingen Mainz Zwickau",
}
DAYS = "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag".split()
WORDING = {  # the question, then the ways to answer it
    "stadt": [
        "In welcher Stadt?",
        "In {}, bitte.",
        "Ich suche ein Lokal in {}.",
        "Wir sind in {}.",
    ],
    "tag": ["An welchem Tag?", "Am {}.", "Geht es am {}?", "{} wäre schön."],
    "personen": ["Für wie viele Gäste?", "Für {} Personen.", "Wir sind {}.", "Ein Tisch für {}."],
}


def conversations(split, count):
    random = Random(split)
    values = {"stadt": TOWNS[split].split(), "tag": DAYS, "personen": list("23456")}
    for _ in range(count):
        messages, state = [], {}
        for slot in random.sample(sorted(WORDING), 3):
            question, *answers = WORDING[slot]
            state = {**state, slot: random.choice(values[slot])}
            said = random.choice(answers).format(state[slot])
            messages += [{"role": "assistant", "content": question}] * bool(messages)
            messages.append({"role": "user", "content": said, "state": state})
        yield {"messages": messages}


if __name__ == "__main__":
    slotwise.write(conversations("train", 100), data := RUNS / "german.jsonl")
    english = ["--set=everyday_talk=0", "--set=respell_typed=0", "--set=transcribe=0"]
    tracker = train("german", data, "--encoder", ENCODER, "--epochs", 8, *english)
    print(joint(slotwise.evaluate(conversations("test", 100), tracker)))
