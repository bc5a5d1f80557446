"""A window and the state before it, as arrays. Training and tracking share this."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from slotwise.models.guided import wording
from slotwise.models.guided.arrays import Seen
from slotwise.models.guided.choices import OFFER_LASTS, Offer, Offers, spelt_choices
from slotwise.models.guided.outline import SCANNED, Outline, SlotOutline
from slotwise.models.guided.picks import Picks
from slotwise.models.windows import Window
from slotwise.values.mentions import Span
from slotwise.values.readings import Mention
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE

HELD_TOKENS = 8
ASSISTANT, USER = range(2)  # a window's sides


class TokenFlag(IntEnum):
    assistant = 0
    user = 1
    capital = 2
    starts_line = 3
    starts_phrase = 4
    date = 5  # from here on, one for each of SCANNED: the token is in a phrase of that type
    time = 6
    number = 7
    money = 8
    duration = 9
    phone = 10
    email = 11
    code = 12


class MarkerFlag(IntEnum):
    held = 0  # the slot is set, or the choice is chosen
    new = 1  # since the last turn
    holds_any = 2
    holds_yes = 3
    holds_no = 4
    many = 5
    per_turn = 6
    item = 7
    assistant_said = 8
    user_said = 9
    picked = 10
    yes_or_no = 11
    offered = 12  # in an earlier window, and neither taken nor replaced since
    just_offered = 13  # in the window before this one


class PairFlag(IntEnum):
    fits = 0  # the token is in a phrase that the slot could take, or spells the choice
    held = 1  # it spells what the slot holds
    picked = 2  # it is in the option that the user picks by its place, price or words


class Held(NamedTuple):
    """A slot's value, or one of its items, with the words that it was said in."""

    value: str
    words: str
    is_new: bool


Holdings = Sequence[Sequence[Held]]
"""What each slot holds, in the schema's order."""


class Features:
    """Makes `seen`. A `many` slot's items get markers of their own, unless they are choices."""

    def __init__(
        self,
        outline: Outline,
        window: Window,
        holdings: Holdings,
        offers: Offers,
        today: date | None,
    ) -> None:
        self._outline, self._window, self._today = outline, window, today
        self._starts = [[a for a, _ in side.tokens.offsets] for side in window.sides]
        self._ends = [[b for _, b in side.tokens.offsets] for side in window.sides]
        self._picks = Picks(window.sides[ASSISTANT].text, window.sides[USER].text)

        self.spelt: dict[int, tuple[int, Span]] = {}  # where each choice was last said
        self.offers: dict[int, Offer] = {}  # that stand after this window
        self._items: dict[tuple[int, str], int] = {}
        rows, slots = list(range(len(outline.marker_slots))), list(outline.marker_slots)
        for j, slot in enumerate(outline.slots):
            for held in holdings[j] if slot.many else ():
                if held.value not in slot.choices:
                    self._items[j, held.value] = len(rows)
                    rows.append(j)
                    slots.append(j)

        tokens, markers = len(window.ids), len(rows)
        self.seen: Seen[Any] = Seen(
            tokens=np.array(window.ids, np.int64),
            token_flags=np.zeros((tokens, len(TokenFlag)), np.float32),
            scopes=np.zeros((tokens, len(wording.Scope)), np.float32),
            replies=np.zeros(len(wording.Reply), np.float32),
            opens=np.array(window.opens, np.int64),
            closes=np.array(window.closes, np.int64),
            rows=np.array(rows, np.int64),
            slots=np.array(slots, np.int64),
            marker_flags=np.zeros((markers, len(MarkerFlag)), np.float32),
            held=np.full((markers, HELD_TOKENS), -1, np.int64),
            pairs=np.zeros((markers, tokens, len(PairFlag)), np.float32),
            quotes=np.array([slot.quotes for slot in outline.slots], np.float32),
        )
        self._mark_text()
        self._mark_wording()
        for j, slot in enumerate(outline.slots):
            self.seen.marker_flags[j, MarkerFlag.many] = slot.many
            self.seen.marker_flags[j, MarkerFlag.per_turn] = slot.per_turn
            self.seen.marker_flags[j, MarkerFlag.yes_or_no] = bool(slot.answers)
            if slot.choices:
                self._mark_choices(j, slot)
                if j in offers and not any(held.is_new for held in holdings[j]):
                    self._mark_offer(j, offers[j])
            elif slot.quotes:
                self._mark_phrases(j, slot.type)
            for held in holdings[j]:
                self._mark_held(j, slot, held)

    def marker_of(self, j: int, value: str) -> int | None:
        """The marker of a choice of slot j, or of an item that it holds."""
        return self._outline.slots[j].choices.get(value, self._items.get((j, value)))

    def _tokens(self, side: int, span: Span) -> slice:
        """The tokens of a range of one side's text."""
        starts = self._starts[side]
        first = self._window.user_start if side == USER else 1
        return slice(
            first + bisect_right(self._ends[side], span[0]), first + bisect_left(starts, span[1])
        )

    def _mark_text(self) -> None:
        flags, window = self.seen.token_flags, self._window
        flags[: window.user_start, TokenFlag.assistant] = 1
        flags[window.user_start :, TokenFlag.user] = 1
        for side, first in zip(window.sides, (1, window.user_start), strict=True):
            for at, (start, _) in enumerate(side.tokens.offsets, first):
                if side.text[start : start + 1].isupper():
                    flags[at, TokenFlag.capital] = 1
                if side.text[start - 1 : start] == "\n":
                    flags[at, TokenFlag.starts_line] = 1

    def _mark_wording(self) -> None:
        system, user = (wording.plain(side.text) for side in self._window.sides)
        self.seen.replies[:] = wording.replies(user)
        for span in wording.last_question(system):
            self.seen.scopes[self._tokens(ASSISTANT, span), wording.Scope.last_question] = 1
        for scope, span in wording.user_scopes(user):
            self.seen.scopes[self._tokens(USER, span), scope] = 1

    def _mark_phrases(self, j: int, slot_type: SlotType) -> None:
        offered = []
        for side in (ASSISTANT, USER) if slot_type.name in SCANNED else ():
            for mention in self._window.mentions[side].expressions(slot_type):
                tokens = self._tokens(side, (mention.start, mention.end))
                self.seen.token_flags[tokens, TokenFlag[slot_type.name]] = 1
                self.seen.token_flags[tokens.start, TokenFlag.starts_phrase] = 1
                if not (self._is_within_limits(mention, slot_type) or self._is_alone(slot_type)):
                    continue
                self.seen.pairs[j, tokens, PairFlag.fits] = 1
                self.seen.marker_flags[j, MarkerFlag.assistant_said + side] = 1
                if side == ASSISTANT:
                    offered.append((mention.start, mention.end))
        self._mark_picked(j, offered)

    def _is_alone(self, slot_type: SlotType) -> bool:
        """Whether this is the only time slot. Its limits then tell it from no other."""
        return slot_type.name == "time" and sum(s.kind == "time" for s in self._outline.slots) == 1

    def _is_within_limits(self, mention: Mention, slot_type: SlotType) -> bool:
        """Whether some reading keeps to `min` and `max`, as a birth date's would not a visit's."""
        if not (slot_type.options.min or slot_type.options.max):
            return True
        for reading in mention.readings:
            for value, _ in slot_type.anchored(reading.value, self._today):
                if not (slot_type.is_value(value) and slot_type.outside(value, self._today)):
                    return True
        return False

    def _mark_choices(self, j: int, slot: SlotOutline) -> None:
        offered, said = (spelt_choices(slot, mentions) for mentions in self._window.mentions)
        for side, places in enumerate((offered, said)):
            for span, marker in places.items():
                tokens = self._tokens(side, span)
                for row in (j, marker):
                    self.seen.pairs[row, tokens, PairFlag.fits] = 1
                    self.seen.marker_flags[row, MarkerFlag.assistant_said + side] = 1
                self.spelt[marker] = side, span
        if offered:
            self.offers[j] = Offer(tuple(offered.values()), age=1)
        for start, end in self._mark_picked(j, list(offered)):
            for span, marker in offered.items():
                if start <= span[0] < end:
                    self.seen.marker_flags[marker, MarkerFlag.picked] = 1
            for marker in slot.choices.values():
                self.seen.pairs[marker, self._tokens(ASSISTANT, (start, end)), PairFlag.picked] = 1

    def _mark_offer(self, j: int, offer: Offer) -> None:
        """An earlier offer, unless this window has a new one."""
        if j in self.offers:
            return
        rows = [j, *offer.markers]
        self.seen.marker_flags[rows, MarkerFlag.offered] = 1
        self.seen.marker_flags[rows, MarkerFlag.just_offered] = offer.age == 1
        if offer.age < OFFER_LASTS:
            self.offers[j] = offer._replace(age=offer.age + 1)

    def _mark_picked(self, j: int, offered: list[Span]) -> list[Span]:
        picked = self._picks.among(offered)
        for span in picked:
            self.seen.pairs[j, self._tokens(ASSISTANT, span), PairFlag.picked] = 1
            self.seen.marker_flags[j, MarkerFlag.picked] = 1
        return picked

    def _mark_held(self, j: int, slot: SlotOutline, held: Held) -> None:
        flags = self.seen.marker_flags
        flags[j, MarkerFlag.held] = 1
        if held.is_new:
            flags[j, MarkerFlag.new] = 1
        marker = self._items.get((j, held.value), j)
        flags[marker, MarkerFlag.item] = marker != j
        if held.value == DONTCARE:
            flags[[j, marker], MarkerFlag.holds_any] = 1
        elif slot.answers:
            is_yes = held.value == slot.answers[0]
            flags[j, MarkerFlag.holds_yes if is_yes else MarkerFlag.holds_no] = 1
        elif held.value in slot.choices:
            flags[slot.choices[held.value], MarkerFlag.held] = 1
        elif slot.quotes:
            ids = self._outline.tokenizer(held.words[:100]).ids[:HELD_TOKENS]
            self.seen.held[marker, : len(ids)] = ids
            for side, span in self._repeating(slot, held):
                self.seen.pairs[[j, marker], self._tokens(side, span), PairFlag.held] = 1

    def _repeating(self, slot: SlotOutline, held: Held) -> list[tuple[int, Span]]:
        """Where the window says a held value again, in the same words or in others."""
        places = []
        for side, mentions in enumerate(self._window.mentions):
            spans = mentions.of(held.words)
            if slot.type.name in SCANNED:
                spans = spans + mentions.of(held.value, slot.type)
            places += [(side, span) for span in spans]
        return places
