"""Values that the user turns down: "I no longer want A", "anything but A", "no, not that one"."""

import re

from slotwise.models.belief import Belief
from slotwise.models.hearing import ARTICLE, DOUBTED, DROPPED, OPENING, Hearing
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Source
from slotwise.values.grammar import Grammar
from slotwise.values.mentions import Mentions, Span

_CUE = re.compile(
    r"n['\u2019]t\b|\b(?:not?|dont|nor|neither|but|except|than|instead|forget|scratch)\b",
    re.IGNORECASE,
)
_DENIAL = Grammar(
    rf"""\b(?:
        (?P<wish>(?:no~longer|do~not|don'?t)~(?:want|need)(?:~it)?|not~interested~in)
        |(?P<order>forget(?:~about)?|scratch)
        |not|neither|nor|any(?:thing|where|~\w+)~(?:but|except)|(?:other|rather)~than|instead~of
    )~(?:(?:in|on|at)~)?{ARTICLE}\Z"""
)
# After these a denial is a suggestion, a condition, a question, or itself denied.
_HEDGE = Grammar(
    r"""(?:\b(?:why|if|unless|whether|never|not|dont|nothing|no~reason)|n't)\b[^,;]*\Z
    |\b(?:is|are|was)~(?:it|that|they|there)~\Z|\bor~\Z"""
)
_ALONE = Grammar(rf"{OPENING}(?:(?:i|we)(?:'m|'re|~am|~are)?~)?")
_WITHDRAWS = Grammar(r"\b(?:no~longer|any~?more|after~all|actually|forget|scratch)\b")
_NOT_THAT = Grammar(
    rf"""{OPENING}(?:
        not~(?:that(?:~one)?|there|interested)
        |(?:(?:that|it)(?:'s|~is)~)?(?:not~(?:fine|ok|okay|good)|no~good)
        |(?:that|it)~(?:won't|doesn't|will~not|does~not)~(?:work|do|suit)(?:~(?:for~)?(?:me|us))?
        |i~(?:don't|do~not)~(?:like|want)~(?:that(?:~one)?|it)
    )(?:~at~all)?(?:[.,;!]|\Z)"""
)
_NO_THANKS = Grammar(r"no,?~thank(?:s|~you)\b")
_ASKS_ABOUT_IT = Grammar(r"\b(?:just|only|its|their|that's~all)\b|\?")


def heed_refusals(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """Change the `beliefs` that the network gave for the user's `message`."""
    if not _CUE.search(message.text):
        return
    hearing = Hearing(quoting, beliefs, message)
    for j, belief in enumerate(beliefs):
        places = hearing.places(j, belief[0])
        denials = [denial for place in places if (denial := _denial(hearing, place))]
        if denials and len(denials) == len(places) and not hearing.takes_the_unwanted(j):
            hearing.lower(j, _chance_if_denied(hearing, j, denials[-1]))
        elif not places and hearing.is_new(j) and _is_refused_offer(hearing, j):
            hearing.lower(j, DOUBTED if "?" in message.answers and _thanks(hearing) else DROPPED)


def _denial(hearing: Hearing, place: Span) -> re.Match[str] | None:
    """The words that plainly deny what is said at this place, matched in its sentence."""
    lead = hearing.lead(place)
    denial = _DENIAL.before(lead, len(lead))
    if not denial or hearing.is_asked(place) or _HEDGE.before(lead, denial.start(), reach=80):
        return None
    if denial["order"] and not _ALONE.regex.fullmatch(lead, 0, denial.start()):
        return None  # "I always forget the PIN"
    if denial[0].split() == ["not"] and hearing.text[: place[1]].endswith("ing"):
        return None  # "it's not heating" is about the heating
    return denial if hearing.ends_clause(place) else None


def _chance_if_denied(hearing: Hearing, j: int, denial: re.Match[str]) -> float:
    """A value leaves the state only if the denial can hardly be about something else."""
    if hearing.is_new(j):  # "I don't want the lamp" may name what is to be sent back
        return DOUBTED if denial["wish"] else DROPPED
    is_alone = _ALONE.regex.fullmatch(denial.string, 0, denial.start())
    # To "And which day back?", "Not Monday" leaves the outward day alone.
    may_answer = "?" in hearing.message.answers and not _WITHDRAWS.regex.search(hearing.text)
    is_shared = len(hearing.holders(hearing.before[j][0].value)) > 1
    return DROPPED if is_alone and not (may_answer or is_shared) else DOUBTED


def _is_refused_offer(hearing: Hearing, j: int) -> bool:
    """Whether the slot's new value is only the assistant's, and the message opens by refusing."""
    offer, guess = hearing.message.answers, hearing.beliefs[j][0]
    if guess.evidence.role == "user":
        return False
    if _thanks(hearing):  # which may turn down only a booking, or "Anything else?"
        offer = "".join(re.findall(r"[^.?!]*\?", offer)) if "?" in offer else offer
        if _ASKS_ABOUT_IT.regex.search(hearing.text):
            return False
    elif not _NOT_THAT.after(hearing.text, 0):
        return False
    return bool(hearing.places(j, guess, Mentions(offer))) and not _bargains(hearing)


def _thanks(hearing: Hearing) -> bool:
    return bool(_NO_THANKS.after(hearing.text, 0))


def _bargains(hearing: Hearing) -> bool:
    """To "Friday at 7?", "That won't work, make it 8" refuses only the time."""
    for j, slot_type in enumerate(hearing.ontology.types.values()):
        is_given = hearing.is_new(j) and hearing.places(j, hearing.beliefs[j][0])
        if is_given and slot_type.has_grammar and slot_type.find(hearing.message.answers):
            return True
    return False
