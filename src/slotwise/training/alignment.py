"""At which turn a slot took the value that a later label gives it."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod
from typing import NamedTuple

from slotwise.models.guided import wording

# The chance that a turn sets the value, if none before it has. Each sign gives it one more.
USER_SAYS = 0.7
OFFER_TAKEN = 0.8  # the assistant has named the value, and the user agrees
OFFER_STANDS = 0.4  # the user says something else, and no "no"
ASKS = 0.2  # what is left of agreeing if the user also asks something
SMALL_NUMBER = 0.1  # what is left of these for a number, which may count anything
STIR = 0.1  # times how far the tracker's belief in the slot moves, to whichever value
ANY_TURN = 0.01
UNSAID = 0.02  # what is left of that chance before anyone spells a value that must be quoted

SETTLED = 0.8  # the chance at which a turn is taken to lie before the change, or after it
LIKELY = 0.4  # and at which the likeliest turn is taken to make it


class Signs(NamedTuple):
    """What one turn shows of a value."""

    rise: float  # the share of the tracker's doubt about the value that goes away
    stir: float
    by_user: bool  # who spells the value
    by_assistant: bool
    reply: str  # the user's message


class Change(NamedTuple):
    """The likeliest turn of a change, and the turns at which it is in doubt if it has happened."""

    turn: int
    doubtful: set[int]


def locate(turns: Sequence[Signs], is_quoted: bool, is_small_number: bool) -> Change:
    """One of these turns made the change. `is_quoted` says that the value has to be spelt first."""
    weights = []
    is_offered = False
    is_said = not (is_quoted and any(each.by_user or each.by_assistant for each in turns))
    not_yet, trust = 1.0, SMALL_NUMBER if is_small_number else 1.0
    for signs in turns:
        is_offered = is_offered or signs.by_assistant
        is_said = is_said or signs.by_user or signs.by_assistant
        chances = [ANY_TURN, signs.rise, STIR * signs.stir, trust * USER_SAYS * signs.by_user]
        if is_offered:
            chances.append(trust * _takes_offer(signs.reply))
        chance = (1 - prod(1 - each for each in chances)) * (1 if is_said else UNSAID)
        weights.append(not_yet * chance)
        not_yet *= 1 - chance
    best = max(range(len(turns)), key=lambda turn: weights[turn])
    doubtful = {best} if weights[best] < LIKELY * sum(weights) else set()
    for turn, so_far in enumerate(accumulate(weights)):
        has_happened = so_far / sum(weights)
        if turn != best and (has_happened if turn > best else 1 - has_happened) < SETTLED:
            doubtful.add(turn)
    return Change(best, doubtful)


def _takes_offer(reply: str) -> float:
    plain = wording.plain(reply)
    does = wording.replies(plain)
    scopes = [scope for scope, _ in wording.user_scopes(plain)]
    asks = "?" in plain or wording.Scope.user_question in scopes
    if does[wording.Reply.affirms]:
        return OFFER_TAKEN * (ASKS if asks else 1)
    return 0.0 if asks or does[wording.Reply.denies] else OFFER_STANDS
