"""The conversations to review, each known by what was said in it.

Ids may be missing or repeated, and lines may move, so neither can tie a decision to a conversation.
"""

import hashlib
import json
import logging
from collections.abc import Iterable

from slotwise.core.dialogue import Dialogue
from slotwise.core.ontology import labels_under
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located
from slotwise.tracking.events import check_turns

log = logging.getLogger(__name__)


def digest(content: object) -> str:
    """A short fingerprint of anything that JSON can hold, or that has a text form."""
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:20]


def gather(dialogues: Iterable[Dialogue], schema: Schema) -> dict[str, Dialogue]:
    """One of each conversation that can be tracked and trained on, by its key."""
    gathered: dict[str, Dialogue] = {}
    copies, unusable = 0, []
    for dialogue in dialogues:
        if dialogue.own_schema:
            raise SlotwiseError(
                "These dialogues each name their own schema, and a review is of one. Give --schema."
            )
        check_slots(dialogue, schema)
        try:
            key = _key(dialogue)
        except SlotwiseError as error:
            unusable.append(error)
            continue
        copies += key in gathered
        gathered.setdefault(key, dialogue)
    if not gathered:
        raise SlotwiseError(
            f"There is nothing to review. {unusable[0] if unusable else ''}".strip()
        )
    if copies:
        log.info("Left out %d that repeat an earlier conversation word for word.", copies)
    if unusable:
        log.warning("Left out %d that cannot be tracked. The first: %s", len(unusable), unusable[0])
    return gathered


def _key(dialogue: Dialogue) -> str:
    """Outputs hold it, so it must stay the same from release to release."""
    exchanges = dialogue.exchanges()
    with located(dialogue.place):
        if not exchanges:
            raise SlotwiseError("It has no user message.")
    check_turns(dialogue)
    return digest([[(each.system, each.user) for each in exchanges], dialogue.today])


def check_slots(dialogue: Dialogue, schema: Schema) -> None:
    """Refuse labels for a slot that the schema lacks. It is quick where there are none."""
    for message in dialogue.messages:
        if message.state and message.is_turn and not message.state.keys() <= schema.slots.keys():
            labels_under(schema, dialogue)  # it words the refusal, and forgives letter case
            return
