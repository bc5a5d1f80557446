"""Whether a user's message goes on with the sentence of their last, as after a pause in speech.

Two messages that each stand alone are tracked better apart, so they are not joined.
"""

import re
from collections.abc import Iterable

from slotwise.values.slot_type import SlotType

MAX_SENTENCE = 300  # characters
_STOPS = ".?!…"
_UNFINISHED = ("...", "…", ",", "-", ":", "@")
_TITLES = ("dr", "mr", "mrs", "ms", "prof")
_DANGLING = frozenset(
    "a an the my our i I I'm I'd let's and or but is are to from at on of for with".split()
)
_OPENER = re.compile(
    r"\W*(?:i|we|it|that|this|there|let|lets|im|its|thats"  # a subject
    r"|can|could|would|will|do|does|is|are|what|when|where|which|who|how"  # a question
    r"|make|book|change|cancel|add|remove|find|give|get|tell|send|put|please \w+"  # a request
    r"|yes|yeah|yep|no|nope|ok|okay|sure|great|perfect|thanks|thank|hi|hello|bye"  # a reply
    r"|actually|also|sorry|wait|well)\b",  # an afterthought
    re.IGNORECASE,
)


def joined(said: str, more: str, types: Iterable[SlotType], has_stopped: bool) -> str | None:
    """The two messages as one sentence, which ends with all of `more`. None if they are two.

    Recognisers also put a full stop at a pause, so a sentence goes on after one where the words
    show that it must. With `has_stopped`, they must show it though there is no full stop.
    """
    said = said.rstrip()
    head = said.rstrip(_STOPS)
    if not (head.strip() and more.strip()) or len(said) + len(more) >= MAX_SENTENCE:
        return None
    last_word = head.split()[-1]
    gap = "" if more[0].isspace() else " "
    if last_word.lower() in _TITLES:
        return said + gap + more
    whole = head + gap + more
    is_open = not has_stopped and (said[-1].isalnum() or said.endswith(_UNFINISHED))
    if is_open and not _OPENER.match(more):
        return whole
    if last_word in _DANGLING and not said.endswith(("?", "!")):
        return whole
    for slot_type in types:
        if _has_value_across(slot_type, whole, len(head)):
            return whole
    return None


def _has_value_across(slot_type: SlotType, whole: str, seam: int) -> bool:
    """A dictated value counts anywhere. Any other must be all that follows.

    "At seven. Thirty." is one time, and "We are twenty. Two nights." is no number.
    """
    for mention in slot_type.find(whole):
        if mention.start < seam and whole[seam : mention.end].strip():
            return slot_type.personal or not whole[mention.end :].strip(_STOPS + " ")
    return False
