"""Doubting the values of a read-back that the user rejects without saying which is wrong."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from slotwise.models.belief import BARELY, Belief, Guess, updated
from slotwise.models.guided.items import Items
from slotwise.models.guided.outline import Outline, SlotOutline
from slotwise.models.guided.wording import Reply, last_question, plain, replies
from slotwise.models.windows import Source
from slotwise.values.mentions import Mentions

DOUBT = 0.45  # so a value stays in the state, for the assistant to ask about
_WRONG = re.compile(
    r"\b(?:that|this|it)(?:'?s| is)(?: all)? (?:wrong|incorrect|not it\b)"
    r"|^\W*(?:no\W+)?(?:wrong|incorrect)\W*$"
    r"|(?:\bnot|n't) (?:quite )?(?:right|correct|what i)\b(?! (?:now|away))"
)
_ONLY_NO = re.compile(
    r"\W*(?:(?:uh|um|er|sorry)\W+)?(?:(?:no|nope|nah|not quite|it isn't|it's not)\b\W*){1,3}"
    r"(?:sorry\W*)?"
)
_RIGHT = r"(?:all )?(?:right|correct|good|ok(?:ay)?)\W*$"
_ASKS_IF_RIGHT = re.compile(
    rf"\b(?:is (?:that|this|it|everything)|(?:get|got|have) (?:that|this|it|everything)"
    rf"|sounds?|looks?) {_RIGHT}|(?:^|[,-])\W*{_RIGHT}"
)
_NEGATIVE = re.compile(r"\b(?:no|not|nothing|never|without)\b|n't\b")  # "no" agrees with these
_CONFIRMS = re.compile(r"confirm|agree|accept|approv|correct|read.?back|go.?ahead", re.IGNORECASE)


def is_rejection(
    outline: Outline, before: Sequence[Belief], after: Sequence[Belief], message: Source
) -> bool:
    """Whether the message only says no. One that changes a value has said what was wrong."""
    refuses = bool(_WRONG.search(plain(message.text))) or is_bare_no(message)
    for slot, old, new in zip(outline.slots, before, after, strict=True):
        if slot.per_turn:
            says_no = slot.answers and new[0].value == slot.answers[1]
            if says_no and _CONFIRMS.search(outline.ontology.describe(slot.name)):
                refuses = True
        elif old[0].value != new[0].value:
            return False
    return refuses


def is_bare_no(message: Source) -> bool:
    """Whether it is only a "no" to "Is that right?", which does not say what is wrong."""
    if not _ONLY_NO.fullmatch(plain(message.text)):
        return False
    asked = plain(message.answers)
    question = "".join(asked[start:end] for start, end in last_question(asked))
    return bool(_ASKS_IF_RIGHT.search(question)) and not _NEGATIVE.search(question)


def doubted(
    outline: Outline, beliefs: Sequence[Belief], message: Source, today: date | None
) -> tuple[Belief, ...]:
    """The beliefs after a message that rejects what the assistant has just said."""
    read_back, after = Mentions(message.answers), list(beliefs)
    for j, slot in enumerate(outline.slots):
        answer = beliefs[j][0]
        if not slot.per_turn and _is_among(slot, answer, read_back, today):
            lost = min(DOUBT, max(0.0, 1 - BARELY / answer.chance))
            after[j] = updated(beliefs[j], [Guess(None, lost, answer.evidence)], message.turn)
    return tuple(after)


def lists_after_read_back(
    outline: Outline,
    lists: Mapping[int, Items],
    message: Source,
    today: date | None,
    is_rejected: bool,
) -> dict[int, Items]:
    """A rejected list is in doubt as a whole, until it changes or the user agrees to it."""
    read_back, after = Mentions(message.answers), dict(lists)
    for j, items in lists.items():
        if is_rejected or (items.doubt and replies(plain(message.text))[Reply.affirms]):
            slot = outline.slots[j]
            if any(_is_among(slot, item, read_back, today) for item in items.held):
                after[j] = items._replace(doubt=DOUBT if is_rejected else 0.0)
    return after


def _is_among(slot: SlotOutline, answer: Guess, read_back: Mentions, today: date | None) -> bool:
    if answer.value is None or slot.answers:
        return False
    if answer.evidence.text and read_back.of(answer.evidence.text):
        return True
    for mention in read_back.expressions(slot.type) if slot.type.needs_today else ():
        if any(day == answer.value for day, _ in slot.type.anchored(mention.value, today)):
            return True
    return bool(read_back.in_context(answer.value.replace("_", " "), slot.type, answer.value))
