"""The encoder's input (Eq. 1), and the labels of the alignment and ranking tasks."""

import logging
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from slotwise.core.dialogue import Exchange
from slotwise.core.labels import Labels, is_update
from slotwise.errors import SlotwiseError
from slotwise.models.tokens import Tokenizer

log = logging.getLogger(__name__)

BLANK = 0  # the segment of [BLANK]. The latest turn is segment 1, the one before it 2, and so on
FRAME = -1  # [CLS] and [SEP], which are in no segment


class TurnTokens(NamedTuple):
    system: list[int]
    user: list[int]


class History(NamedTuple):
    """`[CLS] R_1 Q_1 ... R_t Q_t [SEP] [BLANK]`, without the turns that do not fit.

    A causal encoder has `[SEP] [BLANK]` before the turns, so that no turn moves them.
    """

    ids: list[int]
    speakers: list[int]
    segments: list[int]
    turns: int


class HistoryBuilder:
    def __init__(
        self, tokenizer: Tokenizer, max_tokens: int, max_turns: int, causal: bool = False
    ) -> None:
        self.tokenizer, self.room, self.max_turns = tokenizer, max_tokens - 3, max_turns
        self.causal = causal
        self._dropped = False

    def tokenise(self, exchange: Exchange) -> TurnTokens:
        turn = TurnTokens(*(self.tokenizer(text).ids for text in exchange))
        if (size := sum(map(len, turn))) > self.room:
            raise SlotwiseError(
                f"The turn takes {size} tokens, and this model reads {self.room}. "
                "Shorten it, or use the incremental architecture."
            )
        return turn

    def fitting(self, turns: Sequence[TurnTokens]) -> int:
        """How many of the latest turns the encoder can read."""
        sizes = accumulate(len(system) + len(user) for system, user in reversed(turns))
        return min(self.max_turns, sum(size <= self.room for size in sizes))

    def __call__(self, turns: Sequence[TurnTokens]) -> History:
        special, kept = self.tokenizer.special, self.fitting(turns)
        if kept < len(turns):
            self._note_dropping()
        words = []  # each token, with its speaker and its segment
        for segment in range(kept, 0, -1):
            for speaker, ids in enumerate(turns[-segment]):
                words += [(token, speaker, segment) for token in ids]
        frame = [(special.sep, 0, FRAME), (special.sep, 0, BLANK)]
        tokens = [(special.cls, 0, FRAME), *(frame + words if self.causal else words + frame)]
        ids, speakers, segments = map(list, zip(*tokens, strict=True))
        return History(ids, speakers, segments, kept)

    def stretches(self, turns: Sequence[TurnTokens]) -> list[range]:
        """The dialogue, cut into runs of turns that can train on the history of their last.

        That history is the whole dialogue so far, or else at least twice as long as the run.
        """
        if not self.causal:
            return [range(t, t + 1) for t in range(len(turns))]
        runs: list[range] = []
        for t in range(len(turns)):
            if runs and self.fitting(turns[: t + 1]) >= min(t + 1, 2 * (len(runs[-1]) + 1)):
                runs[-1] = range(runs[-1].start, t + 1)
            else:
                runs.append(range(t, t + 1))
        return runs

    def _note_dropping(self) -> None:
        if not self._dropped:
            self._dropped = True
            log.warning(
                "A conversation outgrew the encoder, so its oldest turns are dropped. "
                "A slot that one of them set keeps its value."
            )


def segment_of(turn: int | None, now: int, in_sight: int) -> int:
    """The segment that holds a turn. It is [BLANK] for no turn, or one that has been dropped."""
    return BLANK if turn is None or now - turn >= in_sight else now - turn + 1


def alignment_labels(labels: Sequence[Labels]) -> list[dict[str, int]]:
    """After each turn, the latest turn at which each set slot's value changed."""
    aligned: list[dict[str, int]] = []
    for t, (state, before) in enumerate(zip(labels, [{}, *labels], strict=False)):
        aligned.append(
            {name: t if is_update(name, before, state) else aligned[-1][name] for name in state}
        )
    return aligned


def slot_order(names: Sequence[str], aligned: Mapping[str, int]) -> list[int]:
    """Algorithm 1: slots by their aligned turn, then by name, with the unaligned ones last."""
    never = float("inf")
    return sorted(range(len(names)), key=lambda j: (aligned.get(names[j], never), names[j]))
