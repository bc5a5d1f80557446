"""Sharing a worker's cores between requests, so that a large one holds up no small one."""

import asyncio
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

SLICE = 0.01  # seconds, after which a request goes to the back of its queue
PATIENCE = 0.03  # seconds, after which the next request starts beside a step that has not ended
LONG = 0.25  # seconds of CPU in one step, after which the next is taken to be long too
SPARE_THREADS = 3  # for the steps that outlast the patience

Result = TypeVar("Result")

Steps = Generator[bool, None, Result]
"""A request's work. Before each step it yields whether that is known to be a long one."""


class _Paused(NamedTuple):
    is_long: bool  # the next step


class _Finished(NamedTuple, Generic[Result]):
    result: Result


class Cores:
    """Requests take turns in two queues, one for short steps and one for long ones.

    A step cannot be interrupted, and may take seconds. So each queue has its own threads, and the
    operating system divides the time between the two.
    """

    def __init__(self, count: int) -> None:
        self._seats = asyncio.Semaphore(count)
        self._short = ThreadPoolExecutor(count + SPARE_THREADS)
        self._long = ThreadPoolExecutor(count)

    async def run(self, steps: Steps[Result]) -> Result:
        """What the steps return, once all have had their turn."""
        outcome: _Paused | _Finished[Result] = _Paused(is_long=False)
        while isinstance(outcome, _Paused):
            if outcome.is_long:
                running = asyncio.wrap_future(self._long.submit(_for_a_slice, steps))
            else:
                async with self._seats:
                    running = asyncio.wrap_future(self._short.submit(_for_a_slice, steps))
                    await asyncio.wait([running], timeout=PATIENCE)
            outcome = await running
        return outcome.result


def _for_a_slice(steps: Steps[Result]) -> _Paused | _Finished[Result]:
    """One step, and any short ones that can begin within the slice."""
    began = time.thread_time()
    while True:
        try:
            is_long = next(steps)
        except StopIteration as stop:
            return _Finished(stop.value)
        spent = time.thread_time() - began
        if is_long or spent > SLICE:
            return _Paused(is_long or spent > LONG)
