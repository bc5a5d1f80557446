"""From a model's turns to the user's messages, where it read several of those as one."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from slotwise.core.beliefs import Evidence, SlotBelief


class Split(NamedTuple):
    """The messages that are one turn of the model's."""

    step: int  # the turn, as the model counts
    first: int  # its first message, as the caller counts
    starts: tuple[int, ...] = (0,)  # where each message begins in the text that the model read

    @property
    def last(self) -> int:
        return self.first + len(self.starts) - 1

    def part_at(self, offset: int) -> int:
        """Which of the messages has this character, counted from 0."""
        return bisect_right(self.starts, offset) - 1


def in_messages(belief: SlotBelief, splits: Sequence[Split]) -> SlotBelief:
    """The belief with evidence that points into messages. `splits` has those of two or more."""
    items = []
    for item in belief.items:
        items.append(replace(item, evidence=_placed(item.evidence, splits)))
    return replace(belief, evidence=_placed(belief.evidence, splits), items=tuple(items))


def _split_of(step: int, splits: Sequence[Split]) -> Split:
    at = bisect_right(splits, step, key=lambda split: split.step)
    if at == 0:
        return Split(step, step)
    latest = splits[at - 1]
    return latest if latest.step == step else Split(step, latest.last + step - latest.step)


def _placed(evidence: Evidence, splits: Sequence[Split]) -> Evidence:
    """Words that run over several messages are quoted from the first, and set in the last."""
    turn = _split_of(evidence.turn, splits).last
    if evidence.quoted_turn is None:
        return replace(evidence, turn=turn)
    quoted = _split_of(evidence.quoted_turn, splits)
    if evidence.role != "user" or evidence.start is None or not evidence.text:
        return replace(evidence, turn=turn, quoted_turn=quoted.first)
    part = quoted.part_at(evidence.start)
    last_part = quoted.part_at(evidence.start + len(evidence.text) - 1)
    text = evidence.text
    if last_part > part:
        text = text[: quoted.starts[part + 1] - evidence.start].rstrip()
    if evidence.turn == evidence.quoted_turn:
        turn = quoted.first + last_part
    start = evidence.start - quoted.starts[part]
    return Evidence(turn, text, "user", quoted.first + part, start, start + len(text))
