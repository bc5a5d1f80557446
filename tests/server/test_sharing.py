"""Each large request here can end only after the small one has."""

import asyncio
import threading

import pytest

from slotwise.server import sharing
from slotwise.server.sharing import SPARE_THREADS, Cores


def many_short_steps(answered):
    for _ in range(3000):
        yield False
        if answered.wait(0.01):
            return True


def a_long_second_step(answered):
    yield False
    return answered.wait(30)


def one_announced_long_step(answered):
    yield True
    return answered.wait(30)


@pytest.mark.parametrize(
    ("large", "count", "long"),
    [
        (many_short_steps, 10, 60),
        (a_long_second_step, SPARE_THREADS, 60),
        (one_announced_long_step, 10, 60),
        (a_long_second_step, 10, -1),  # the first step counts as long too
    ],
)
def test_a_small_request_passes_large_ones_on_one_core(run_async, monkeypatch, large, count, long):
    monkeypatch.setattr(sharing, "SLICE", -1)
    monkeypatch.setattr(sharing, "LONG", long)
    answered = threading.Event()

    def small():
        answered.set()
        return "answer"
        yield

    async def together():
        cores = Cores(1)
        running = [asyncio.create_task(cores.run(large(answered))) for _ in range(count)]
        await asyncio.sleep(0.05)
        return await asyncio.gather(*running, cores.run(small()))

    assert run_async(together()) == [True] * count + ["answer"]


def test_an_error_gives_up_its_seat(run_async):
    def failing():
        yield False
        raise KeyError

    async def twice():
        cores = Cores(1)
        both = asyncio.gather(cores.run(failing()), cores.run(failing()), return_exceptions=True)
        return await asyncio.wait_for(both, 30)

    assert [type(error) for error in run_async(twice())] == [KeyError, KeyError]
