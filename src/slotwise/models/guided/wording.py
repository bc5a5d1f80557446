"""Plain signs in English wording, such as a yes or a "not". They are hints, and decide nothing."""

import re
from enum import IntEnum

from slotwise.values.mentions import Span


class Reply(IntEnum):
    """What a user's whole message does."""

    affirms = 0
    denies = 1
    is_indifferent = 2
    withdraws = 3


class Scope(IntEnum):
    """What a word is part of."""

    last_question = 0  # of the assistant
    user_question = 1
    negation = 2
    indifference = 3


_FILLERS = r"\W*(?:(?:uh|um|erm?|oh|ah|hmm*|well|ugh|god|sorry|actually|hi|lol)\W+){0,3}"
_AFFIRMS = re.compile(
    rf"{_FILLERS}(?:y|ye[sap]h?|yup|ya|aye|sure|ok(?:ay)?|fine|good|great|perfect|lovely|correct"
    r"|right|definitely|absolutely|of course|please do|go (?:on|ahead|for it)|deal"
    r"|i (?:do|am|have)\W*$)\b|.*\b(?:that(?:'?s| is|'?ll| will| would)? "
    r"(?:do|works?|suits|fine|good|great|perfect|right|better|correct)"
    r"|sounds (?:good|great|right|fine|perfect)|works for|i'?ll take|book it|let'?s do)\b",
    re.DOTALL,
)
_DENIES = re.compile(
    rf"{_FILLERS}(?:n|no(?! (?:problem|worries|preference))|nope|nah|not|never|neither|none"
    r"|wrong)\b|.*\b(?:no good|(?:won'?t|doesn'?t|wouldn'?t) (?:work|do|suit)"
    r"|can'?t (?:do|make)|rather not"
    r"|too (?:early|late|soon|far|much|expensive|pricey|dear)|that'?s (?:wrong|not))\b",
    re.DOTALL,
)
_INDIFFERENT = re.compile(
    r"\b(?:any(?:one|body|where|time|thing(?! (?:else|but)))?|(?:what|which|who|when|where|how)ever"
    r"|either|(?:do ?n'?o?t|does ?n'?o?t) (?:really )?(?:care|mind|matter)|no (?:real )?preference"
    r"|not (?:fussed|fussy|bothered|picky)|flexible|up to you|you (?:pick|choose)"
    r"|surprise me|i'?m easy)\b"
)
_WITHDRAWS = re.compile(
    r"\b(?:cancel|forget|scrap|scratch|skip|drop|remove|never ?mind|no longer|anymore|after all"
    r"|(?:take|leave) (?:\w+ ){0,3}(?:off|out|open|blank))\b"
)
_NEGATION = re.compile(
    r"(?:\b(?:no|not|never|without|neither|nor|except|dont|cant|wont|isnt|instead of|rather than"
    r"|anything but)|n't)\b((?: (?!but\b|and\b|just\b|so\b|it'?s\b)[\w'$£:-]{1,30}){1,4})"
)
_SENTENCE = re.compile(r"(?:[^.?!\n]|\.(?=\S)|(?<=\bdr)\.)+[.?!]*")
_ASKS = re.compile(r"\W*(?:how|what|is|are|does|do you|which|why|when|where)\b")


def plain(text: str) -> str:
    """In lower case, with straight apostrophes, and as long as it was."""
    return text.replace("\u0130", "i").lower().replace("\u2019", "'")


def replies(user: str) -> list[bool]:
    """Whether the message, made `plain`, does each `Reply`."""
    found = _AFFIRMS.match(user), _DENIES.match(user), _INDIFFERENT.search(user)
    return [*map(bool, found), bool(_WITHDRAWS.search(user))]


def last_question(system: str) -> list[Span]:
    """The assistant's last question, or else its last sentence."""
    sentences = list(_SENTENCE.finditer(system))
    questions = [each for each in sentences if each[0].endswith("?")]
    return [each.span() for each in (questions or sentences)[-1:]]


def user_scopes(user: str) -> list[tuple[Scope, Span]]:
    """The questions, negations and indifferences of a message that is made `plain`."""
    scopes = [(Scope.negation, match.span(1)) for match in _NEGATION.finditer(user)]
    for match in _INDIFFERENT.finditer(user):
        around = max(0, match.start() - 15), min(len(user), match.end() + 20)
        scopes.append((Scope.indifference, around))
    for sentence in _SENTENCE.finditer(user):
        if _ASKS.match(sentence[0]):
            scopes.append((Scope.user_question, sentence.span()))
    return scopes
