"""The encoder's input, Eq. 1 and 20: `[CLS] D_t ... D_(t-k+1) B_(t-1)`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from slotwise.core.beliefs import Speaker
from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.models.known import as_input
from slotwise.models.tokens import Tokenizer, Tokens, tokens_within, word_edges
from slotwise.values.mentions import Mentions
from slotwise.values.slot_type import SlotType
from slotwise.values.text import NONE, name_in_words

log = logging.getLogger(__name__)

# The paper's special tokens. Each is a token of the vocabulary plus a learned vector of its own.
# [SLOT] borrows the last token of its slot's name, so that slots differ from the first step.
PLAIN, SLOT, SEMICOLON, DASH = range(4)


class Passage(NamedTuple):
    """One message, or the end of it, as it lies in the input."""

    turns_back: int
    role: Speaker
    text: str
    offsets: list[tuple[int, int]]
    first: int  # the position of its first token


@dataclass
class Input:
    ids: list[int] = field(default_factory=list)
    markers: list[int] = field(default_factory=list)
    dialogue_length: int = 0  # segment 1 is the tokens before this, and segment 0 the state
    slot_positions: list[int] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    turn_ends: list[int] = field(default_factory=list)  # the latest turn's first

    def add(self, ids: Sequence[int], marker: int = PLAIN) -> None:
        self.ids += ids
        self.markers += [marker] * len(ids)

    def latest(self, turns: int) -> "Input":
        """The same tokens, of which only so many turns count as the dialogue."""
        passages = [passage for passage in self.passages if passage.turns_back < turns]
        return replace(self, dialogue_length=self.turn_ends[:turns][-1], passages=passages)

    def boundaries(self) -> tuple[list[int], list[int]]:
        """For each dialogue token, the number of its passage if a word starts or ends there."""
        opens, closes = [0] * self.dialogue_length, [0] * self.dialogue_length
        for number, passage in enumerate(self.passages, 1):
            own = slice(passage.first, passage.first + len(passage.offsets))
            opens[own], closes[own] = word_edges(passage.text, passage.offsets, number)
        return opens, closes

    def spans(self, value: str, slot_type: SlotType) -> list[tuple[int, int]]:
        """The first and last position of each place that spells the value."""
        return [
            (passage.first + inside[0], passage.first + inside[-1])
            for passage in self.passages
            for start, end in Mentions(passage.text).of(value, slot_type)
            if (inside := tokens_within(passage.offsets, start, end))
        ]

    def locate(self, first: int, last: int) -> tuple[Passage, int, int]:
        """The passage that a span lies in, and its characters there."""
        passage = next(p for p in self.passages if p.first <= first < p.first + len(p.offsets))
        offsets = passage.offsets
        return passage, offsets[first - passage.first][0], offsets[last - passage.first][1]


class InputBuilder:
    def __init__(
        self,
        ontology: Ontology,
        tokenizer: Tokenizer,
        usual: int,
        limit: int,
        short_state: bool = False,
    ) -> None:
        self.tokenizer, self.usual, self.limit = tokenizer, min(usual, limit), limit
        self._names = {name: tokenizer(name_in_words(name)).ids for name in ontology.names}
        self._semicolon, self._dash, self._none = (tokenizer(t).ids for t in (";", "-", NONE))
        self._short_state, self._trimmed = short_state, False

    @property
    def folded_names(self) -> list[list[int]]:
        """For each slot, the tokens of its name that are left out, and added to its [SLOT]."""
        return [ids[:-1] if self._short_state else [] for ids in self._names.values()]

    def __call__(self, exchanges: Sequence[Exchange], state: Mapping[str, str]) -> Input:
        """The input for the last of these turns. Older turns, then system text, make room."""
        special, tail = self.tokenizer.special, self._state(state)
        turns = [(e, self.tokenizer(e.system), self.tokenizer(e.user)) for e in reversed(exchanges)]
        punctuation = len(self._semicolon) + 1
        needed = 1 + len(turns[0][2].ids) + punctuation + len(tail.ids)
        if needed > self.limit:
            raise SlotwiseError(
                f"The user message and the state take {needed} tokens, and the encoder reads "
                f"{self.limit}. Shorten the message, or use the incremental architecture."
            )
        room = max(self.usual - needed, 0)
        made = Input()
        made.add([special.cls])
        for back, (exchange, system, user) in enumerate(turns):
            if back and room <= punctuation:
                self._note_trimming()
                break
            user_kept = min(len(user.ids), room - punctuation) if back else len(user.ids)
            room -= user_kept + punctuation if back else 0
            system_kept = min(len(system.ids), room)
            room -= system_kept
            if system_kept + user_kept < len(system.ids) + len(user.ids):
                self._note_trimming()
            self._add(made, back, "assistant", exchange.system, system, system_kept)
            made.add(self._semicolon, SEMICOLON)
            self._add(made, back, "user", exchange.user, user, user_kept)
            made.add([special.sep])
            made.turn_ends.append(len(made.ids))
        made.dialogue_length = len(made.ids)
        made.slot_positions = [made.dialogue_length + at for at in tail.slot_positions]
        made.ids += tail.ids
        made.markers += tail.markers
        return made

    @staticmethod
    def _add(made: Input, back: int, role: Speaker, text: str, tokens: Tokens, kept: int) -> None:
        start = len(tokens.ids) - kept
        made.passages.append(Passage(back, role, text, tokens.offsets[start:], len(made.ids)))
        made.add(tokens.ids[start:])

    def _state(self, state: Mapping[str, str]) -> Input:
        made = Input()
        for name, ids in self._names.items():
            made.slot_positions.append(len(made.ids))
            made.add(ids[-1:] or self._dash, SLOT)
            if not self._short_state:
                made.add(ids)
                made.add(self._dash, DASH)
            if name in state:
                made.add(self.tokenizer(as_input(state[name])).ids)
            elif not self._short_state:
                made.add(self._none)
        return made

    def _note_trimming(self) -> None:
        if not self._trimmed:
            self._trimmed = True
            log.warning(
                "Some inputs exceed max_tokens (%d): their older turns, then their system text, "
                "are trimmed. The user message and the state are always read whole.",
                self.usual,
            )
