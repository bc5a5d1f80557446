"""Having an LLM label logs."""

import logging
from collections import Counter
from datetime import date
from pathlib import Path

from slotwise.core.dialogue import Dialogue, unique, wholes
from slotwise.core.labels import Value, as_labels
from slotwise.core.message import Message
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located, suggest
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource, read_schema
from slotwise.teaching.asking import Asking, counted
from slotwise.teaching.follower import Follower, credited
from slotwise.teaching.llm import LLM
from slotwise.teaching.questions import Json, about_each_turn, turn_keys
from slotwise.tracking.events import check_turns
from slotwise.tracking.tracker import as_date

log = logging.getLogger(__name__)

POOR = 0.1  # the share of failing values from which the user is warned of the others


def label(
    dialogues: Source,
    schema: SchemaSource,
    llm: LLM,
    *,
    today: date | str | None = None,
    answers: str | Path | None = None,
) -> list[Dialogue]:
    """The dialogues, with an LLM's labels wherever they had none. Each takes a request at most.

    A value that fails a check leaves its slot unknown, and a dialogue without an answer comes back
    as it was. `answers` is a file in which the LLM's answers are kept for a later run.
    """
    ontology, day = Ontology(read_schema(schema), {}), as_date(today)
    results = _usable(dialogues, ontology.schema)
    wanting = [at for at, dialogue in enumerate(results) if _lacks_labels(dialogue)]
    if not wanting:
        log.warning('Every user message has a "state" already, so the LLM was not asked.')
        return results
    asking = Asking(llm, answers)
    # One answer about a conversation also labels all its beginnings.
    asked = wholes([tuple(results[at].exchanges()) for at in wanting])
    replies = asking.answers([about_each_turn(ontology.schema, whole) for whole in asked])
    asking.report()
    followers = []
    for at, reply in zip(wanting, replies, strict=True):
        if reply:
            own_day = results[at].today or day
            follower = _followed(results[at], reply, ontology, own_day)
            labelled = results[at].with_labels(follower.states, follower.unknown)
            results[at] = credited(labelled, llm.model, own_day)
            followers.append(follower)
    log.info("%d of %d conversation(s) are model-labelled.", len(followers), len(results))
    if len(wanting) < len(results):
        log.info("%d needed no labels.", len(results) - len(wanting))
    _report_checks(followers)
    return results


def _report_checks(followers: list[Follower]) -> None:
    given = sum(follower.given for follower in followers)
    failed = sum((follower.failed for follower in followers), Counter[str]())
    if failed:
        log.warning(
            "%d of %d value(s) failed a check, and their turns' changes were dropped: %s.",
            *(failed.total(), given, counted(failed)),
        )
    if failed.total() > POOR * given:
        log.warning("That is many, so the rest may be wrong too. Read some, or try another model.")


def _usable(dialogues: Source, schema: Schema) -> list[Dialogue]:
    """What training would refuse is refused before anything is paid for."""
    usable = []
    for dialogue in unique(Corpus(dialogues).read()):
        check_turns(dialogue)
        with located(dialogue.place):
            for message in dialogue.user_messages:
                for name in message.state or ():
                    if schema.own_name(name) not in schema.slots:
                        fix = suggest(name, schema.slots)
                        raise SlotwiseError(f"it labels {name!r}, which the schema lacks. {fix}")
        usable.append(dialogue.without_own_schema().shaped_by(schema))
    return usable


def _lacks_labels(dialogue: Dialogue) -> bool:
    return any(each.state is None or dialogue.unknown_at(each) for each in dialogue.user_messages)


def _followed(dialogue: Dialogue, reply: Json, ontology: Ontology, today: date | None) -> Follower:
    follower, messages = Follower(ontology, today), dialogue.user_messages
    turns = zip(turn_keys(len(messages)), dialogue.exchanges(), messages, strict=True)
    for key, exchange, message in turns:
        follower.follow(exchange, reply[key], _labelled(dialogue, message, ontology.schema))
    return follower


def _labelled(dialogue: Dialogue, message: Message, schema: Schema) -> dict[str, Value | None]:
    """What a message's own state says of each slot that it settles. None is unset."""
    if message.state is None:
        return {}
    unknown = set(map(schema.own_name, dialogue.unknown_at(message)))
    settled: dict[str, Value | None] = dict.fromkeys(schema.slots.keys() - unknown)
    for name in as_labels(message.state, dialogue.none_is_value):
        settled[schema.own_name(name)] = message.state[name]
    return settled
