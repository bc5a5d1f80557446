"""A review of a few conversations about trains, by an engine that knows a few phrases."""

import json
import re
from contextlib import contextmanager

from slotwise import Evidence, Item, SlotBelief, read_schema
from slotwise.core.ontology import Ontology
from slotwise.formats.corpus import Corpus
from slotwise.models import belief
from slotwise.models.engine import Engine
from slotwise.review.conversations import gather
from slotwise.review.desk import opened
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.timelines import Timelines

SCHEMA = {
    "slots": {
        "origin": {"required": True},
        "destination": {},
        "day": {},
        "time": {"type": "time"},
        "seat": {"values": ["aisle", "window", "none"]},
    }
}
PHRASES = {  # the slot, and the chance of each of the pattern's groups
    r"to ([A-Z]\w+)": ("destination", 0.99),
    r"from ([A-Z]\w+)": ("origin", 0.99),
    r"leaving ([A-Z]\w+)": ("destination", 0.7),
    r"(\w+day) or (\w+day)": ("day", 0.55, 0.45),
    r"on (\w+day)": ("day", 0.99),
    r"perhaps an? (\w+)": ("seat", 0.3),
}


class Phrases(Engine):
    """It counts the turns that it reads. "The way back" starts from the destination."""

    def __init__(self, slots):
        self.slots, self.names, self.read = slots, list(slots), 0

    def start(self):
        return 0, dict.fromkeys(self.names, belief.UNSET)

    def step(self, memory, exchange, lists, today=None):
        self.read += 1
        turn, held = memory[0], dict(memory[1])
        if "way back" in exchange.user:
            held["origin"] = held["destination"]
        for pattern, (name, *chances) in PHRASES.items():
            if found := re.search(pattern, exchange.user):
                guesses = [
                    belief.Guess(
                        found[n], chance, Evidence(turn, found[n], "user", turn, *found.span(n))
                    )
                    for n, chance in enumerate(chances, 1)
                ]
                held[name] = belief.updated(held[name], guesses, turn)
        return turn + 1, held

    def corrected(self, memory, name, given):
        return memory[0], memory[1] | {name: given}

    def beliefs(self, memory):
        found = belief.answers(self.names, memory[1].values())
        for name in found:
            if self.slots[name].many:  # only a correction sets one, with a guess for each item
                items = [Item(each.value, 1.0, each.evidence) for each in memory[1][name]]
                found[name] = SlotBelief.of_items(items, 1.0)
        return found

    def suspicions(self, memory):
        return belief.suspicions(self.names, memory[1].values())

    def suspects(self, memory):
        return belief.suspects(self.names, memory[1].values())

    def assume(self, memory, state):
        raise NotImplementedError


def talk(*texts, states=None, **fields):
    """A line of a dialogue file. A pair is the assistant's text and the user's."""
    messages = []
    for turn, text in enumerate(texts):
        if isinstance(text, tuple):
            messages.append({"role": "assistant", "content": text[0]})
            text = text[1]
        messages.append({"role": "user", "content": text})
        if states and states[turn] is not None:
            messages[-1]["state"] = states[turn]
    return {**fields, "messages": messages}


@contextmanager
def reviewing(lines, output, model="first", timeline=None, schema=SCHEMA):
    if timeline is None:
        schema = read_schema(schema)
        timeline = Timeline(Phrases(schema.slots), Ontology(schema, {}))
    conversations = gather(Corpus(lines).read(), timeline.ontology.schema)
    with opened(conversations, Timelines(lambda: timeline), model, output) as desk:
        yield desk


def written(output):
    """Each accepted conversation's states, by its id."""
    states = {}
    for line in map(json.loads, output.read_text().splitlines()):
        states[line.get("id")] = [each["state"] for each in line["messages"] if "state" in each]
    return states
