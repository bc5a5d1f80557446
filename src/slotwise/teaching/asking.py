"""Asking many questions: a few at a time, never one twice, and with progress in sight."""

import hashlib
import json
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from slotwise.errors import SlotwiseError
from slotwise.teaching.client import Unanswered
from slotwise.teaching.journal import Journal
from slotwise.teaching.llm import LLM
from slotwise.teaching.questions import Json, Question

log = logging.getLogger(__name__)

PATIENCE = 10  # failures in a row that end a run, in an outage or before any answer
_LIMITS = ("max_completion_tokens", "max_tokens")  # options that change no answer that is whole
_KEPT = "The answers so far are kept, and the same run again goes on from them."


class Asking:
    """The questions of one run of `label` or `invent`."""

    def __init__(self, llm: LLM, answers: str | Path | None) -> None:
        if not isinstance(llm, LLM):
            raise SlotwiseError('Give the model as slotwise.LLM("its name").')
        self._llm, self._journal = llm, Journal(llm.answers, answers)
        self._tokens_before = replace(llm.tokens)
        self._stopped = threading.Event()
        self._failures: list[Unanswered] = []
        self._answered = self._recalled = self._in_a_row = 0

    def answers(self, questions: Sequence[Question]) -> list[Json | None]:
        """Each question's answer, or None if it got none."""
        keys = [self._key(question) for question in questions]
        known = self._journal.answers
        unasked = {k: each for k, each in zip(keys, questions, strict=True) if k not in known}
        self._recalled += sum(key in known for key in keys)
        if self._journal.is_resumed and not (self._recalled or self._answered):
            log.warning(
                "None of the kept answers fits. They are for other conversations, or another "
                "model, schema or option, so all is asked anew."
            )
        if unasked:
            self._ask_all(unasked)
        return [known.get(key) for key in keys]

    def _key(self, question: Question) -> str:
        given = self._llm.client.options
        options = {name: given[name] for name in sorted(given) if name not in _LIMITS}
        request = json.dumps([self._llm.model, options, question])
        return hashlib.sha256(request.encode()).hexdigest()

    def _ask_all(self, questions: Mapping[str, Question]) -> None:
        log.info("Sending %d request(s) to %s.", len(questions), self._llm.client.host)
        pool = ThreadPool(self._llm.concurrency)  # its threads do not hold up a second Ctrl-C
        try:
            with _progress(len(questions)) as advance:
                for failure in pool.imap_unordered(self._ask, questions.items()):
                    self._note(failure)
                    advance(self._spent())
        except BaseException:
            self._stopped.set()
            log.warning("Stopping, once the requests under way are answered. %s", _KEPT)
            raise
        finally:
            pool.close()
            pool.join()

    def _ask(self, keyed: tuple[str, Question]) -> Unanswered | None:
        key, question = keyed
        if self._stopped.is_set():
            return None
        try:
            answer = self._llm.client.ask(question, self._llm.timeout, self._llm.retries)
        except Unanswered as failure:
            return failure
        self._journal.add(key, answer)
        return None

    def _note(self, failure: Unanswered | None) -> None:
        if failure is None:
            self._answered += 1
            self._in_a_row = 0
            return
        self._failures.append(failure)
        if failure.is_outage or not (self._answered or self._recalled):
            self._in_a_row += 1
        if self._in_a_row >= PATIENCE:
            raise SlotwiseError(f"{PATIENCE} requests in a row failed. The last: {failure}.")

    def _spent(self) -> str:
        now, before = self._llm.tokens, self._tokens_before
        prompt, completion = now.prompt - before.prompt, now.completion - before.completion
        return f"{prompt:,} tokens in and {completion:,} out"

    def report(self) -> None:
        """Log what the run cost, and which requests failed. It is an error if all did."""
        log.info(
            "%d answer(s) are new, for %s, and %d were kept from before.",
            *(self._answered, self._spent(), self._recalled),
        )
        if self._failures:
            log.warning(
                "%d request(s) failed, and the same run again asks only for those: %s. "
                "The last: %s.",
                len(self._failures),
                counted(Counter(failure.reason for failure in self._failures)),
                self._failures[-1],
            )
        if not (self._answered or self._recalled):
            raise SlotwiseError("The LLM gave no usable answer.")


def counted(reasons: Counter[str]) -> str:
    """Such as "3 refused, 1 cut off"."""
    return ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str], None]]:
    """A bar in a terminal, and a line a minute in a log."""
    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "{task.description}"
    bar = Progress(*columns, console=console, disable=not console.is_interactive)
    task, logged = bar.add_task("", total=total), time.monotonic()

    def advance(spent: str) -> None:
        nonlocal logged
        bar.update(task, advance=1, description=spent)
        if bar.disable and time.monotonic() - logged >= 60:
            logged = time.monotonic()
            log.info("%d of %d, %s", bar.tasks[0].completed, total, spent)

    with bar:
        yield advance
