"""Prediction files in the shape of Tomiinek/MultiWOZ_Evaluation."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from slotwise.core.dialogue import Dialogue
from slotwise.errors import SlotwiseError
from slotwise.formats import labels

SIGN = re.compile(r'\A\s*\{\s*"[^"]+"\s*:\s*\[\s*\{\s*"(?:response|state|active_domains)"')

_NAMES = {"leaveat": "leave", "arriveby": "arrive"}


def convert(data: dict[str, Any], domains: labels.Domains) -> Iterator[Dialogue]:
    for name, turns in data.items():
        states = [domains.predicted_state(turn["state"]) for turn in turns]
        messages = [labels.user(None, state) for state in states]
        converted = Dialogue.model_validate({"id": labels.multiwoz_id(name), "messages": messages})
        yield converted.found_at("", labels.REPAIRS)


def _nested(state: labels.Slots) -> dict[str, dict[str, str]]:
    return {
        domain: {
            _NAMES.get(slot, slot) if domain in labels.DOMAINS else slot: value
            for slot, value in slots.items()
        }
        for domain, slots in labels.nested_state(state).items()
    }


def write(dialogues: Iterable[Dialogue], out: IO[str]) -> None:
    data = {}
    for number, dialogue in enumerate(dialogues, 1):
        name = str(number if dialogue.id is None else dialogue.id).lower()
        if name in data:
            raise SlotwiseError(f"{dialogue.place}: duplicate id, once in lower case. Rename it.")
        states = (message.state or {} for message in dialogue.user_messages)
        data[name] = [{"response": "", "state": _nested(state)} for state in states]
    json.dump(data, out, ensure_ascii=False)
    out.write("\n")
