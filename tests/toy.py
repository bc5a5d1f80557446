"""A toy domain, small enough for a random two-layer encoder to learn by heart."""

import json
from random import Random

from slotwise import Dialogue

SCHEMA = {
    "slots": {
        "seating": {"description": "where to sit", "values": ["indoor", "terrace"]},
        "time": {"description": "time of the booking", "type": "time"},
        "venue": {"description": "name of the restaurant"},
    }
}
WISHES = {
    "seating": [("we sit indoor", "indoor"), ("the terrace please", "terrace")],
    "time": [("at 7:30 pm", "19:30"), ("at noon", "12:00")],
    "venue": [("book red fox", "red fox"), ("book blue owl", "blue owl")],
}
WORDS = (
    "we sit indoor the terrace please at 7 : 30 pm noon book red fox blue owl anything else ? "
    "thanks seating time venue where to of booking name restaurant none dontcare 19 12 00 ; - ."
).split()


def dialogue(*turns, name="d"):
    """From (user text, state) pairs, or from bare states."""
    pairs = [turn if isinstance(turn, tuple) else ("text", turn) for turn in turns]
    messages = [{"role": "user", "content": text, "state": state} for text, state in pairs]
    return Dialogue.model_validate({"id": name, "messages": messages})


def toy_dialogues(count=16):
    random, made = Random(0), []
    for number in range(count):
        messages, state = [], {}
        for slot in random.sample(sorted(WISHES), 2):
            text, value = random.choice(WISHES[slot])
            state = {**state, slot: value}
            messages.append({"role": "user", "content": text, "state": state})
            messages.append({"role": "assistant", "content": "anything else ?"})
        messages.append({"role": "user", "content": "thanks", "state": state})
        made.append(Dialogue.model_validate({"id": f"t{number}", "messages": messages}))
    return made


def states(dialogues):
    return [[message.state for message in each.user_messages] for each in dialogues]


def save_json(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), encoding="utf-8")
    return path
