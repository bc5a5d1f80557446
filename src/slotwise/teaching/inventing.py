"""Having an LLM write labelled conversations from a schema alone."""

import logging
from collections import Counter
from pathlib import Path

from slotwise.core.dialogue import Dialogue, Exchange
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.schemas.sources import SchemaSource, read_schema
from slotwise.teaching.asking import Asking, counted
from slotwise.teaching.briefs import Brief, brief
from slotwise.teaching.follower import Follower, credited
from slotwise.teaching.llm import LLM
from slotwise.teaching.questions import Json, turn_keys
from slotwise.tracking.events import MAX_CHARACTERS, as_messages
from slotwise.values.text import match_key

log = logging.getLogger(__name__)

COUNT = 300
TRIES = 2  # requests for each conversation that is wanted, at most


def invent(
    schema: SchemaSource,
    llm: LLM,
    count: int = COUNT,
    *,
    seed: int = 0,
    answers: str | Path | None = None,
) -> list[Dialogue]:
    """Conversations that an LLM writes and labels, each to a different brief.

    One is cut before its first label that fails a check, and replaced if nothing is left, so
    there are fewer than `count` only if over half fail. Another `seed` gives other briefs.
    `answers` is a file in which the LLM's answers are kept for a later run.
    """
    if count < 1:
        raise SlotwiseError(f"count should be 1 or more, and is {count}.")
    ontology, asking = Ontology(read_schema(schema), {}), Asking(llm, answers)
    kept: dict[str, Dialogue] = {}
    faults: Counter[str] = Counter()
    asked = 0
    while wanted := min(count - len(kept), TRIES * count - asked):
        numbers = range(asked, asked + wanted)
        asked += wanted
        briefs = [brief(ontology.schema, seed, number) for number in numbers]
        replies = asking.answers([each.question(ontology.schema) for each in briefs])
        for number, order, reply in zip(numbers, briefs, replies, strict=True):
            if reply and (dialogue := _written(ontology, order, reply, faults)):
                dialogue.id = f"invented-{seed}-{number + 1}"
                text = match_key(" ".join(message.text for message in dialogue.user_messages))
                if text in kept:
                    faults["a copy of another"] += 1
                kept.setdefault(text, credited(dialogue, llm.model, order.today))
    asking.report()
    _report(list(kept.values()), count, faults)
    return list(kept.values())


def _written(
    ontology: Ontology, order: Brief, reply: Json, faults: Counter[str]
) -> Dialogue | None:
    """The conversation up to its first fault, unless that sets no slot."""
    follower, exchanges = Follower(ontology, order.today), []
    for key in turn_keys(order.turns):
        system, user = reply[key]["assistant"].strip(), reply[key]["user"].strip()
        if not user or max(len(system), len(user)) > MAX_CHARACTERS:
            faults["with an empty or endless message"] += 1
            break
        follower.follow(Exchange(system, user), reply[key]["changes"])
        if follower.failed:
            faults[f"with a value {min(follower.failed)}"] += 1
            break
        exchanges.append(Exchange(system, user))
    states = follower.states[: len(exchanges)]
    if not any(states):
        if len(exchanges) == order.turns:
            faults["with no slot set"] += 1
        return None
    dialogue = Dialogue.model_validate({"messages": as_messages(exchanges)})
    return dialogue.with_labels(states).shaped_by(ontology.schema)


def _report(dialogues: list[Dialogue], count: int, faults: Counter[str]) -> None:
    if faults:
        log.warning("Cut short or dropped %d conversation(s): %s.", faults.total(), counted(faults))
    if not dialogues:
        raise SlotwiseError("The LLM wrote no conversation that passes the checks. Try another.")
    turns = sum(len(dialogue.user_messages) for dialogue in dialogues)
    level = logging.INFO if len(dialogues) == count else logging.WARNING
    log.log(
        level,
        "%d of %d conversation(s), with %d model-labelled turn(s).",
        len(dialogues),
        count,
        turns,
    )
