"""Schema-Guided Dialogue, and MultiWOZ 2.2, which took its shape."""

import re
from collections.abc import Iterator
from typing import Any

from slotwise.core.dialogue import WITH_NONE, Dialogue
from slotwise.core.labels import holds_none
from slotwise.formats import labels

SIGN = re.compile(r'"frames"\s*:')

_MULTIWOZ_SERVICES = labels.DOMAINS + labels.OTHER_DOMAINS


def convert(data: list[Any], domains: labels.Domains) -> Iterator[Dialogue]:
    """A service keeps its state through turns in which it has no frame."""
    is_multiwoz = _is_multiwoz(data)
    for dialogue in data:
        services: dict[str, labels.Slots] = {}
        messages = []
        for turn in dialogue["turns"]:
            if not _is_users(turn):
                messages.append(labels.assistant(turn["utterance"]))
                continue
            frames = {frame["service"]: _state(frame) for frame in turn["frames"]}
            if is_multiwoz:
                frames = _repaired(frames, domains)
            services |= frames
            state = {name: value for slots in services.values() for name, value in slots.items()}
            messages.append(labels.user(turn["utterance"], state, framed_services=list(frames)))
        name = labels.multiwoz_id(dialogue["dialogue_id"])
        fields: dict[str, Any] = {"id": name, "messages": messages}
        if any(holds_none(message.get("state", {})) for message in messages):  # no subtitles, say
            fields["format_version"] = WITH_NONE
        converted = Dialogue.model_validate(fields)
        yield converted.found_at("", labels.REPAIRS if is_multiwoz else "")


def _is_users(turn: dict[str, Any]) -> bool:
    return bool(turn["speaker"].upper() == "USER")


def _is_multiwoz(data: list[Any]) -> bool:
    """Whether the first frame that sets a slot names it as MultiWOZ does, after its service."""
    services = set()
    for dialogue in data:
        for turn in filter(_is_users, dialogue["turns"]):
            for frame in turn["frames"]:
                service = frame["service"]
                services.add(service)
                for slot in frame["state"]["slot_values"]:
                    return service in _MULTIWOZ_SERVICES and slot.startswith(f"{service}-")
    return services.issuperset(labels.DOMAINS)


def _state(frame: dict[str, Any]) -> labels.Slots:
    prefix, state = f"{frame['service']}-", {}
    for slot, values in frame["state"]["slot_values"].items():
        if values:
            state[prefix + slot.removeprefix(prefix)] = values[0] if len(values) == 1 else values
    return state


def _repaired(frames: dict[str, labels.Slots], domains: labels.Domains) -> dict[str, labels.Slots]:
    kept = {}
    for service, slots in frames.items():
        if domains.keeps(service):
            named = ((labels.slot_name(*name.split("-", 1)), own) for name, own in slots.items())
            kept[service] = domains.gold_state(named)
    return kept
