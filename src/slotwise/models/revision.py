"""From the guesses of one window to the slots' new beliefs."""

import re
from collections.abc import Iterable, Mapping

from slotwise.models.arithmetic import work_out
from slotwise.models.belief import Belief, Guess, updated, value_key
from slotwise.models.corrections import Corrections, Overruled, is_stale, redirected
from slotwise.models.people import share_names
from slotwise.models.quoting import UNREAD, Quoting
from slotwise.models.refusals import heed_refusals
from slotwise.models.replacements import replace_named
from slotwise.models.windows import Source
from slotwise.values.mentions import Mentions, Span
from slotwise.values.readings import Context
from slotwise.values.text import DONTCARE, spelling_key

AMENDED = 0.95  # the chance that a message which reads as an amendment is one
RANGE_START = 0.8  # that a range is meant by its start
OVERLOOKED = 0.6  # that a listed name which the model took only in part is meant whole
RECENT = 2  # turns
_UPPER_END = re.compile(r"\b(?:end|until|max|maximum|latest|most|budget|limit)\b", re.IGNORECASE)
_OBJECTION = re.compile(r"\W*(?:\w+\W+)?(?:no|nope|not|sorry|actually|meant?)\b", re.IGNORECASE)


def revised(
    quoting: Quoting,
    proposals: Mapping[str, Iterable[Guess]],
    message: Source,
    corrections: Corrections,
) -> tuple[Belief, ...]:
    """The beliefs after the user's `message`, given the guesses for each slot that may move."""
    beliefs, places = list(quoting.beliefs), quoting.quoter.ontology.places
    for name, guesses in proposals.items():
        j = places[name]
        beliefs[j] = updated(beliefs[j], heeding(quoting, name, guesses, corrections), quoting.turn)
    return settled(quoting, beliefs, message)


def heeding(
    quoting: Quoting, name: str, guesses: Iterable[Guess], corrections: Corrections
) -> Iterable[Guess]:
    """A slot's guesses, without any that would bring back what the application corrected."""
    if not corrections:
        return guesses
    ontology, guesses = quoting.quoter.ontology, list(guesses)
    own = corrections.get(ontology.places[name])
    is_name = not (ontology.types[name].choices or ontology.types[name].has_grammar)
    repeated = {}  # a value's chance is spread over every place that spells it, old and new
    for guess in reversed(guesses):
        if (guess.evidence.quoted_turn, guess.evidence.role) == (quoting.turn, "user"):
            repeated[value_key(guess.value)] = guess
    heeded = []
    for guess in guesses:
        if new := repeated.get(value_key(guess.value)):
            heeded.append(new._replace(chance=guess.chance))
        elif not (own and is_stale(guess, own)) or _is_held_elsewhere(guess, own, quoting):
            refers = is_name and guess.value != DONTCARE
            meant = redirected(guess, corrections, quoting.beliefs, refers)
            if meant is guess:
                heeded.append(guess)
            elif meant:
                heeded += quoting.fitted(name, meant)
    return heeded


def _is_held_elsewhere(guess: Guess, overruled: Overruled, quoting: Quoting) -> bool:
    """A copy, as for "the same as the pickup", quotes old words, and is still a new wish."""
    held = [value_key(belief[0].value) for belief in quoting.beliefs]
    return not overruled.holds(guess) and value_key(guess.value) in held


def settled(quoting: Quoting, beliefs: list[Belief], message: Source) -> tuple[Belief, ...]:
    """The new beliefs, after the rules that look at several slots at once."""
    if quoting.lists:
        _keep_names_whole(quoting, beliefs, message)
    _start_ranges(quoting, beliefs, message)
    _amend(quoting, beliefs, message)
    replace_named(quoting, beliefs, message)
    heed_refusals(quoting, beliefs, message)
    share_names(quoting, beliefs, message)
    work_out(quoting, beliefs, message)
    return quoting.quoter.grounder.grounded(quoting.beliefs, beliefs, message)


def _newly_quoted(quoting: Quoting, beliefs: list[Belief], message: Source) -> dict[int, Span]:
    """The slots that have just taken words of the message, and where in it those lie."""
    taken = {}
    for j, belief in enumerate(beliefs):
        if belief is not quoting.beliefs[j] and (span := message.place_of(belief[0].evidence)):
            taken[j] = span
    return taken


def _keep_names_whole(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """The "Friday" of a listed "Friday Night Noodle Club" is no day."""
    for j, span in _newly_quoted(quoting, beliefs, message).items():
        for name, listed in quoting.lists.items():
            k, found = quoting.quoter.ontology.places[name], listed.find(message.text, *span)
            if k == j or found is None or not listed.exact(found.value):
                continue
            whole = message.evidence(found.start, found.end, quoting.turn)
            if not beliefs[j][0].evidence.is_within(whole):
                continue
            is_taken = value_key(beliefs[k][0].value) == value_key(found.value)
            # "Dinner at Eight" is a name, and "dinner at eight" may be a wish.
            has_capitals = whole.text == found.value and not found.value[1:].islower()
            if has_capitals and not is_taken and beliefs[k] is not quoting.beliefs[k]:
                guess = Guess(found.value, OVERLOOKED, whole)
                beliefs[k], is_taken = updated(beliefs[k], [guess], quoting.turn), True
            if is_taken:
                beliefs[j] = quoting.beliefs[j]


def _start_ranges(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """A slot that takes only the end of "between 2 and 4" more likely means its start."""
    ontology = quoting.quoter.ontology
    taken = _newly_quoted(quoting, beliefs, message)
    starts = {start for start, _ in taken.values()}
    for j, (start, _) in taken.items():
        name = ontology.names[j]
        if not ontology.types[name].has_grammar:
            continue
        earlier = [each for each in ontology.types[name].find(message.text) if each.end <= start]
        if not earlier or earlier[-1].start in starts:
            continue
        first = earlier[-1]
        whole = quoting.quoted(name, message, first.start, first.end, beliefs[j][0].chance)
        is_range = whole.qualifier == "after" and beliefs[j][0].evidence.is_within(whole.evidence)
        if is_range and not _UPPER_END.search(ontology.describe(name)):
            beliefs[j] = updated(beliefs[j], whole.guesses(RANGE_START), quoting.turn)


def _amend(quoting: Quoting, beliefs: list[Belief], message: Source) -> None:
    """Apply a "p m" or a "B, not D" to the latest of the values that it could be about."""
    ontology, objects = quoting.quoter.ontology, bool(_OBJECTION.match(message.text))
    amendable = {}
    for name, j in ontology.amendable.items():
        held = quoting.beliefs[j][0]
        if held.value is None or held.value == DONTCARE:
            continue
        if objects or ontology.types[name].personal or quoting.turn - held.evidence.turn <= RECENT:
            guesses = _amendments(quoting, name, message)
            if guesses and _is_meant(quoting, name, guesses[0], beliefs, message, objects):
                read_back = Mentions(message.answers).of(held.value, ontology.types[name])
                amendable[j] = (bool(read_back), held.evidence.turn), guesses
    for j, (rank, guesses) in amendable.items():
        if rank == max(other for other, _ in amendable.values()):
            beliefs[j] = updated(quoting.beliefs[j], guesses, quoting.turn)


def _amendments(quoting: Quoting, name: str, message: Source) -> list[Guess]:
    """The slot's guesses as the message changes them. Empty unless it changes the likeliest."""
    ontology = quoting.quoter.ontology
    guesses: list[Guess] = []
    left = 1.0  # of the chance
    for old in quoting.beliefs[ontology.places[name]]:
        context = Context(old.value, message.answers, quoting.today)
        readings = ontology.types[name].amend(message.text, context)
        if not (readings or guesses):
            break
        evidence = message.evidence(0, len(message.text), quoting.turn)
        is_whole = old.value is None or ontology.types[name].is_value(old.value)
        # A part of a value was doubted for lacking what may now have been said.
        chance = min(left, old.chance if is_whole else old.chance / UNREAD)
        left -= chance
        for value, weight in readings:
            guesses.append(Guess(value, AMENDED * chance * weight, evidence, old.qualifier))
    return guesses


def _is_meant(
    quoting: Quoting,
    name: str,
    amended: Guess,
    beliefs: list[Belief],
    message: Source,
    objects: bool,
) -> bool:
    """Whether the message is about this slot's value, and does not give a new one."""
    ontology = quoting.quoter.ontology
    slot_type, own = ontology.types[name], quoting.beliefs[ontology.places[name]]
    for other, j in ontology.amendable.items():
        new = beliefs[j][0].value
        is_new = new is not None and new != quoting.beliefs[j][0].value
        if new and is_new and ontology.types[other].name == slot_type.name:
            is_part = other == name and spelling_key(new) in spelling_key(amended.value or "")
            if slot_type.is_value(new) and not is_part:
                return False
    # "In the morning" may answer a question about something else than the 7 pm just given.
    was_in_doubt = value_key(amended.value) in [value_key(guess.value) for guess in own]
    return slot_type.personal or objects or was_in_doubt or not message.answers
