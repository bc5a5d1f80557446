"""Values that take a little arithmetic: a party's total, "one more", "the day after Monday".

A network can only point at a part of such a phrase, and would answer with that part.
"""

import re

from slotwise.core.ontology import Ontology
from slotwise.models.belief import Belief, Guess, updated
from slotwise.models.quoting import Quoting
from slotwise.models.windows import Source
from slotwise.values.calendar_days import WEEKDAYS
from slotwise.values.number_words import SMALL, TENS, WORTH

WORKED_OUT = 0.8  # the chance that the arithmetic is what the user means

_IN_WORDS = rf"(?:(?:{'|'.join(TENS)})[ -])?(?:{'|'.join(SMALL[1:])})|{'|'.join(TENS)}"
_COUNT = rf"(?<![\w.,:-])(?:\d{{1,3}}|{_IN_WORDS}|an?)"
_GROUP = r"adults?|grown.?ups?|child(?:ren)?|kids?|bab(?:y|ies)|infants?|toddlers?|teens?|seniors?"
_ANYONE = (
    r"people|persons?|guests?|diners?|passengers?|travell?ers?|attendees?|party|tickets?|seats?"
)
_PART = rf"({_COUNT}) (?:{_GROUP})\b"
_PARTY = re.compile(rf"{_PART}(?:(?:,|,? and|,? plus| with| [+&]) {_PART}){{1,4}}", re.I)
_OTHERS = rf"({_COUNT}) (?:of my )?(?:other people|others|friends?|colleagues?|co-?workers?|mates?)"
_ME_AND = (
    r"(?:me|myself),? (?:and|plus|\+)"
    r"|i(?:['’]?m| am|(?:['’]d|['’]ll| will| would) be) (?:com|go|travell?|din|stay)ing with"
)
_WITH_ME = re.compile(rf"\b(?:{_ME_AND}) {_OTHERS}\b|{_OTHERS} and (?:me|myself)\b", re.I)
_BESIDES_ME = (
    r"additional|extra|other|plus|besides|bring(?:ing)?|accompanying|excluding"
    r"|not (?:counting|including)"
)
_CHANGE = re.compile(rf"({_COUNT}) (more|extra|fewer|less) ([a-z]{{3,20}})\b", re.I)
_NOT_MEANT = re.compile(r"\b(?:no|not|never|how much|what if|cost|price)\b|n[’']t\b", re.I)
_OFFSET = re.compile(rf"(?:({_COUNT}) days?|\bday) (after|before) ({'|'.join(WEEKDAYS)})\b", re.I)


def work_out(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """Change the `beliefs` that the network gave for the user's `message`."""
    rules = (_PARTY, _total), (_WITH_ME, _with_speaker), (_CHANGE, _changed), (_OFFSET, _shifted)
    for pattern, rule in rules:
        for phrase in pattern.finditer(message.text):
            evidence = message.evidence(*phrase.span(), quoting.turn)
            for j, value in rule(quoting, beliefs, phrase).items():
                name = quoting.quoter.ontology.names[j]
                guesses = quoting.fitted(name, Guess(value, WORKED_OUT, evidence))
                beliefs[j] = updated(quoting.beliefs[j], guesses, quoting.turn)


def _total(quoting: Quoting, beliefs: list[Belief], party: re.Match[str]) -> dict[int, str]:
    """A head count that took a part of "2 adults and 3 kids", if no slot counts such parts."""
    ontology = quoting.quoter.ontology
    if _counting(ontology, _GROUP):
        return {}
    total = sum(map(_number, re.findall(_PART, party[0], re.I)))
    taken = [j for j in _counting(ontology, _ANYONE) if _is_new(quoting, beliefs, j)]
    return {j: str(total) for j in taken if not _quotes_elsewhere(beliefs[j][0], party)}


def _with_speaker(quoting: Quoting, beliefs: list[Belief], party: re.Match[str]) -> dict[int, str]:
    """A head count that took the five of "me and five friends", unless it is of the others."""
    others = _number(party[1] or party[2])
    taken = [j for j in _counting(quoting.quoter.ontology, _ANYONE) if _is_new(quoting, beliefs, j)]
    counted = [j for j in taken if j not in _counting(quoting.quoter.ontology, _BESIDES_ME)]
    return {j: str(others + 1) for j in counted if beliefs[j][0].value == str(others)}


def _changed(quoting: Quoting, beliefs: list[Belief], change: re.Match[str]) -> dict[int, str]:
    """The latest count of what there is "one more" of, unless the message gives its new total."""
    count, direction, noun = change.groups()
    clause = re.split(r"[.?!,;]", change.string[: change.start()][-60:])[-1]
    things = _ANYONE if re.fullmatch(_ANYONE, noun, re.I) else f"{noun.removesuffix('s')}s?"
    held = {j: quoting.beliefs[j][0] for j in _counting(quoting.quoter.ontology, things)}
    held = {j: guess for j, guess in held.items() if (guess.value or "").isdecimal()}
    if not held or _NOT_MEANT.search(clause):
        return {}
    j = max(held, key=lambda j: held[j].evidence.turn)
    old, step = held[j], _number(count)
    is_repeated = old.evidence.turn == quoting.turn - 1 and _CHANGE.match(old.evidence.text or "")
    if is_repeated:
        return {j: str(old.value)}
    if _is_new(quoting, beliefs, j) and _quotes_elsewhere(beliefs[j][0], change):
        return {}
    total = int(str(old.value)) + (step if direction.lower() in ("more", "extra") else -step)
    return {j: str(total)} if total > 0 else {}


def _shifted(quoting: Quoting, beliefs: list[Belief], offset: re.Match[str]) -> dict[int, str]:
    """A list of weekdays that took the Monday of "two days after Monday"."""
    count, direction, day = offset[1] or "1", offset[2].lower(), offset[3].lower()
    days = _number(count) if direction == "after" else -_number(count)
    meant = WEEKDAYS[(WEEKDAYS.index(day) + days) % 7]
    ontology, shifted = quoting.quoter.ontology, {}
    for j, name in enumerate(ontology.names):
        took_a_day = _is_new(quoting, beliefs, j) and str(beliefs[j][0].value).lower() in WEEKDAYS
        if (
            took_a_day
            and ontology.types[name].choices
            and not _quotes_elsewhere(beliefs[j][0], offset)
        ):
            shifted[j] = meant
    return shifted


def _counting(ontology: Ontology, things: str) -> list[int]:
    """The number slots whose name or description has one of these words."""
    slots = []
    for j, name in enumerate(ontology.names):
        is_number = ontology.types[name].name == "number"
        if is_number and re.search(rf"\b(?:{things})\b", ontology.describe(name), re.I):
            slots.append(j)
    return slots


def _is_new(quoting: Quoting, beliefs: list[Belief], j: int) -> bool:
    return beliefs[j][0].value != quoting.beliefs[j][0].value


def _quotes_elsewhere(guess: Guess, phrase: re.Match[str]) -> bool:
    return (guess.evidence.text or "") not in phrase[0]


def _number(count: str) -> int:
    if count.isdecimal():
        return int(count)
    return sum(WORTH.get(word, 1) for word in re.split("[ -]", count.lower()))  # "a" is 1
