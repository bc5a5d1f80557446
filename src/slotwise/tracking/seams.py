"""Whether a user's message goes on with the sentence of their last, as after a pause in speech.

Two messages that each stand alone are tracked better apart, so they are not joined.
"""

import re
from collections.abc import Collection

from rapidfuzz.distance import OSA

from slotwise.values.slot_type import SlotType
from slotwise.values.spelling import runs

MAX_SENTENCE = 300  # characters
_GROUP = 4  # so many dictated characters may well come twice in one value
_LETTERS_A_SLIP = 6  # words that are said again may differ by one in so many letters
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


def joined(said: str, more: str, types: Collection[SlotType], has_stopped: bool) -> str | None:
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
    if last_word in _DANGLING and not said.endswith(("?", "!")):
        return whole
    if _repeats(_words(head), _words(more)):
        return None
    across = [each for each in types if _has_value_across(each, whole, len(head))]
    if not all(each.personal for each in across):
        return whole
    is_dictated = len(_spelt(more)) > (0 if across else 1)  # a lone "5" after "4" mends it
    may_be_dictation = is_dictated and any(each.personal and each.has_grammar for each in types)
    others = [each for each in types if each not in across and each.has_grammar]
    if not may_be_dictation and any(_is_second_value(each, head, more) for each in others):
        return None
    is_open = not has_stopped and (said[-1].isalnum() or said.endswith(_UNFINISHED))
    if across or (is_open and not _OPENER.match(more)):
        return whole
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _spelt(text: str) -> str:
    """The text's characters, if it is nothing but digits, and letters said one at a time."""
    run = next(runs(text, over_commas=True), None)
    if not run or _words(text[: run[0].start] + text[run[-1].end :]):
        return ""
    if not all(piece.kind == "spoken" or piece.characters.isdigit() for piece in run):
        return ""
    return "".join(piece.characters for piece in run)


def _repeats(said: list[str], more: list[str]) -> bool:
    """Whether `more` begins with the last words again, as they were or with a slip mended."""
    for count in range(1, min(len(said), len(more)) + 1):
        first, again = " ".join(said[-count:]), " ".join(more[:count])
        is_alike = OSA.distance(first, again) <= len(first) // _LETTERS_A_SLIP
        if is_alike and not 0 < len(_spelt(first)) <= _GROUP:
            return True
    return False


def _is_second_value(slot_type: SlotType, said: str, more: str) -> bool:
    """Whether one ends in a value, and the other is only another: "at 7 pm", "8 pm"."""
    first, second = slot_type.find(said), slot_type.find(more)
    if not (first and second):
        return False
    return not _words(said[first[-1].end :] + more[: second[0].start] + more[second[0].end :])


def _has_value_across(slot_type: SlotType, whole: str, seam: int) -> bool:
    """A dictated value counts anywhere. Any other must be all that follows.

    "At seven. Thirty." is one time, and "We are twenty. Two nights." is no number.
    """
    for mention in slot_type.find(whole):
        if mention.start < seam and whole[seam : mention.end].strip():
            return slot_type.personal or not whole[mention.end :].strip(_STOPS + " ")
    return False
