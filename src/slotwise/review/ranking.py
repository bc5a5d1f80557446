"""Which conversation is most worth a person's next minute."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from slotwise.core.dialogue import Dialogue
from slotwise.errors import SlotwiseError
from slotwise.review.conversations import digest
from slotwise.review.drafts import Draft
from slotwise.review.notes import Notes
from slotwise.review.steps import Step, follow
from slotwise.tracking.timelines import Timelines

log = logging.getLogger(__name__)

OPENING = 200  # what it takes to get into any conversation, as characters of reading


def worth(dialogue: Dialogue, steps: Iterable[Step]) -> float:
    """The turns that are likely to be wrong, for each character that must be read.

    A conversation's lowest confidence, or their product, would favour it just for being long.
    """
    doubt = 0.0
    for step in steps:
        is_disputed = any(map(step.is_disputed, step.wished))
        doubt += 1.0 if is_disputed else 1 - step.guessed.turn.confidence
    length = sum(len(system) + len(user) for system, user in dialogue.exchanges())
    return doubt / (OPENING + length)


class Ranking:
    """Works out each conversation's worth on a thread of its own, and keeps it in the notes.

    `model` is a fingerprint of whatever decides the tracker's answers.
    """

    def __init__(
        self, conversations: Mapping[str, Dialogue], timelines: Timelines, model: str, notes: Notes
    ) -> None:
        self._conversations, self._timelines = conversations, timelines
        self._model, self._notes = model, notes
        self.worths: dict[str, float] = {}
        for key, basis, kept in notes.ranks():
            if key in conversations and basis == self._basis(key):
                self.worths[key] = kept
        self._is_free, self._is_over = threading.Event(), threading.Event()
        self._is_free.set()

    def _basis(self, key: str) -> str:
        return digest([self._model, [each.state for each in self._conversations[key].messages]])

    def run(self) -> None:
        """Rank the rest in the order of their keys, so that the ranked are always a fair sample."""
        for key in sorted(self._conversations.keys() - self.worths.keys()):
            dialogue = self._conversations[key]
            try:
                found = worth(dialogue, self._giving_way(dialogue))
            except Exception:  # one that cannot be tracked must not keep the others unranked
                log.exception("%s cannot be tracked, and comes last.", dialogue.place)
                found = -1.0
            if self._is_over.is_set():
                return
            self.worths[key] = found
            self._notes.keep_rank(key, self._basis(key), found)

    def _giving_way(self, dialogue: Dialogue) -> Iterator[Step]:
        for step in follow(self._timelines.of(dialogue), dialogue, Draft()):
            self._is_free.wait()
            if self._is_over.is_set():
                return
            yield step

    @contextmanager
    def running(self) -> Iterator[None]:
        """Rank in the background for the length of the block."""
        thread = threading.Thread(target=self._run_or_warn, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._is_over.set()
            thread.join()

    def _run_or_warn(self) -> None:
        try:
            self.run()
        except SlotwiseError as error:
            log.warning("Ranking has stopped. %s", error)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the processor to the person's request. Only one may be under way."""
        self._is_free.clear()
        try:
            yield
        finally:
            self._is_free.set()
