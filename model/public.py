"""Public corpora as conversations of many schemas, each worded as a user might word it."""

import gzip
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

Messages = list[dict[str, Any]]


class Task(NamedTuple):
    """A schema, and conversations that are labelled under it."""

    schema: dict[str, Any]
    conversations: list[Messages]
    today: str | None = None


AGREED = [
    ("agreed", "whether the user accepts the details that were read back"),
    ("confirmed", "the caller says yes or no when asked to confirm"),
    ("userConfirms", "True if the customer approves the summary, false if they reject it"),
    ("ok_to_proceed", "did the user give the go-ahead?"),
]
INTENT = [
    ("intent", "what the user wants to do"),
    ("request", "what the caller wants done"),
    ("action", "the task that the customer is asking for"),
]
_TYPE_BY_NAME = {
    "date": r"date$|^date|^dob$",
    "time": r"time$|^time(?!of|_period)",
    "money": r"^amount$",
    "number": r"^people$|^adults$|^kids$|^rooms$|^number_of",
    "name": r"^(?:first_|last_|person_)?name$",
    "code": r"^postcode$",
}


def read_lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open() as lines:
        return [json.loads(line) for line in lines]


def typed(name: str, slot: dict[str, Any]) -> dict[str, Any]:
    """An open slot with the type that its name suggests."""
    for kind, pattern in _TYPE_BY_NAME.items():
        if re.search(pattern, name) and not slot.get("values"):
            return {**slot, "type": kind}
    return slot


def renamed(messages: Messages, names: dict[str, str]) -> Messages:
    """The messages with their slots under other names. A slot with no new name is dropped."""
    changed = []
    for message in messages:
        plain = {"role": message["role"], "content": message["content"]}
        if "state" in message:
            plain["state"] = {names[n]: v for n, v in message["state"].items() if n in names}
        changed.append(plain)
    return changed


def ready_made(folder: Path, count: int | None, random: Random, add_types: bool) -> Iterator[Task]:
    """A sample of a folder that has `schemas.json` and `dialogues.jsonl.gz`."""
    schemas = json.loads((folder / "schemas.json").read_text(encoding="utf-8"))
    dialogues = read_lines(folder / "dialogues.jsonl.gz")
    tasks: dict[str, Task] = {}
    for dialogue in random.sample(dialogues, count or len(dialogues)):
        if "flight" in dialogue["schema"].lower():  # so that the flights benchmark stays unseen
            continue
        schema = schemas[dialogue["schema"]]
        if add_types:
            schema = {"slots": {name: typed(name, slot) for name, slot in schema["slots"].items()}}
        task = tasks.setdefault(dialogue["schema"], Task(schema, [], dialogue.get("today")))
        task.conversations.append(dialogue["messages"])
    return iter(tasks.values())


def read_sgd(archive: Path, split: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A split's services by name, and its dialogues."""
    files = {}
    with tarfile.open(archive) as members:
        for member in members:
            if f"/{split}/" in member.name and (stream := members.extractfile(member)):
                files[Path(member.name).name] = json.load(stream)
    services = {service["service_name"]: service for service in files.pop("schema.json")}
    return services, [dialogue for name in sorted(files) for dialogue in files[name]]


def sgd_slots(service: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The slots that a user can fill, which are those that some intent takes."""
    taken = set()
    for intent in service["intents"]:
        taken.update(intent["required_slots"], intent["optional_slots"])
    slots = {}
    for slot in service["slots"]:
        if slot["name"] in taken:
            slots[slot["name"]] = {"description": slot["description"]}
            if slot["is_categorical"]:
                slots[slot["name"]]["values"] = slot["possible_values"]
    return slots


def sgd_intents(service: dict[str, Any]) -> dict[str, str]:
    return {intent["name"]: intent["description"] for intent in service["intents"]}


def sgd_messages(dialogue: dict[str, Any]) -> Messages:
    """States hold `service-slot`, `service-intent`, and `agreed` for a yes or no to a proposal."""
    messages: Messages = []
    states: dict[str, dict[str, Any]] = {}
    proposed: set[str] = set()
    for turn in dialogue["turns"]:
        acts = {action["act"] for frame in turn["frames"] for action in frame["actions"]}
        if turn["speaker"] != "USER":
            messages.append({"role": "assistant", "content": turn["utterance"]})
            proposed = acts
            continue
        for frame in turn["frames"]:
            own = dict(frame["state"]["slot_values"])
            if frame["state"]["active_intent"] != "NONE":
                own["intent"] = frame["state"]["active_intent"]
            states[frame["service"]] = {f"{frame['service']}-{n}": v for n, v in own.items()}
        state = {name: value for own in states.values() for name, value in own.items()}
        if proposed & {"CONFIRM", "NOTIFY_FAILURE"} and "REQ_MORE" not in proposed:
            for act, answer in (("AFFIRM", "true"), ("NEGATE", "false")):
                if act in acts:
                    state["agreed"] = answer
        message = {"role": "user", "content": turn["utterance"], "state": state}
        message["services"] = [frame["service"] for frame in turn["frames"]]
        message["after_confirm"] = "CONFIRM" in proposed
        messages.append(message)
    return messages


def named_values(dialogues: list[dict[str, Any]]) -> dict[str, dict[str, str]]:
    """For each `service-slot` of names or places, the standard form of each value as it is said."""
    values: dict[str, dict[str, str]] = {}
    frames = (frame for each in dialogues for turn in each["turns"] for frame in turn["frames"])
    for frame in frames:
        for action in frame["actions"]:
            for said, standard in zip(action["values"], action["canonical_values"], strict=True):
                if not standard[:1].isdigit() and standard != "dontcare":
                    values.setdefault(f"{frame['service']}-{action['slot']}", {})[said] = standard
    return values


def with_list(
    slot: dict[str, Any],
    name: str,
    said: dict[str, str],
    others: dict[str, str],
    messages: Messages,
    random: Random,
) -> dict[str, Any]:
    """An open slot as a closed one, with its labels changed to match, if they all can be.

    SGD's own closed slots are seldom offered by the assistant, as a business's dentists would be.
    """
    states = [each["state"] for each in messages if name in each.get("state", ())]
    standard = others | said | {"dontcare": "dontcare"}
    if not all(state[name][0] in standard for state in states):
        return slot
    for state in states:
        state[name] = [standard[state[name][0]]]
    values = {*said.values(), *(state[name][0] for state in states)} - {"dontcare"}
    values |= set(random.choices(sorted(set(others.values())), k=random.randint(2, 4)))
    return {
        "description": slot["description"],
        "values": random.sample(sorted(values), len(values)),
    }


def sgd_tasks(
    data: Path, count: int, random: Random, intents: float, listed: float
) -> Iterator[Task]:
    """A sample of SGD's train split, with each dialogue under a wording of its own.

    A share of the services get an intent slot, and a share of the open slots a list of values.
    """
    services, dialogues = read_sgd(data / "sgd.tar.xz", "train")
    paraphrases = json.loads((data / "sgd-paraphrases.json").read_text(encoding="utf-8"))
    values = named_values(dialogues)
    for dialogue in random.sample(dialogues, count):
        slots, names, messages = {}, {}, sgd_messages(dialogue)
        said = named_values([dialogue])
        with_types, style = random.random() < 0.4, random.choice(["{0}-{2}", "{1}.{2}"])
        if len(dialogue["services"]) == 1 and random.random() < 0.7:
            style = "{2}"
        for service in dialogue["services"]:
            own = _reworded(services[service], paraphrases[service], with_types, intents, random)
            for name, (new, slot) in own.items():
                key = f"{service}-{name}"
                if key in said and "values" not in slot and listed and random.random() < listed:
                    slot = with_list(slot, key, said[key], values[key], messages, random)
                new = style.format(service, service.split("_")[0].lower(), new)
                if new not in slots:
                    names[key], slots[new] = new, slot
        if random.random() < 0.6:
            names["agreed"], description = random.choice(AGREED)
            slots[names["agreed"]] = {
                "description": description,
                "type": "boolean",
                "per_turn": True,
            }
        yield Task({"slots": slots}, [renamed(messages, names)])


def unseen_sgd_tasks(data: Path, count: int, random: Random) -> Iterator[Task]:
    """Dialogues of SGD's dev split whose services are all new, and are not about flights."""
    archive = data / "sgd.tar.xz"
    services, dialogues = read_sgd(archive, "dev")
    new = {name for name in services if not name.startswith("Flights")}
    new -= read_sgd(archive, "train")[0].keys()
    for dialogue in random.sample([d for d in dialogues if new.issuperset(d["services"])], count):
        slots = {
            f"{service}-{name}": slot
            for service in dialogue["services"]
            for name, slot in sgd_slots(services[service]).items()
        }
        yield Task({"slots": slots}, [renamed(sgd_messages(dialogue), {n: n for n in slots})])


def _reworded(
    service: dict[str, Any],
    paraphrases: list[Any],
    with_types: bool,
    with_intent: float,
    random: Random,
) -> dict[str, tuple[str, dict[str, Any]]]:
    slots = {}
    for name, slot in sgd_slots(service).items():
        wording = random.choice([{"name": name, **slot}, *(each[name] for each in paraphrases)])
        slot = {**slot, "description": wording["description"]}
        slots[name] = wording["name"], typed(name, slot) if with_types else slot
    if random.random() < with_intent:
        name, description = random.choice(INTENT)
        intents = sgd_intents(service)
        values = intents if random.random() < 0.7 else list(intents)
        slots["intent"] = name, {"description": description, "values": values}
    return slots


def multiwoz_tasks(
    dialogues: list[dict[str, Any]], slots: dict[str, Any], random: Random
) -> Iterator[Task]:
    """Dialogues of the MultiWOZ slots, under the slots of only the domains that they speak of."""
    tasks: dict[tuple[str, ...], Task] = {}
    for dialogue in dialogues:
        named = {name for message in dialogue["messages"] for name in message.get("state", ())}
        domains = {name.split("-")[0] for name in named} or {random.choice(["hotel", "restaurant"])}
        own = {name: slot for name, slot in slots.items() if name.split("-")[0] in domains}
        if len(domains) <= 2:
            task = tasks.setdefault(tuple(sorted(domains)), Task({"slots": own}, []))
            task.conversations.append(dialogue["messages"])
    return iter(tasks.values())
