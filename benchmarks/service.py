"""The server under load, and `track` on several cores (Linux).

python benchmarks/service.py [load] [starvation] [schemas] [soak] [--scale FACTOR]

With no part named, it runs all four. `--scale` shortens or lengthens each.
"""

import argparse
import asyncio
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles

import psutil
from common import COMMAND, DATA, announce, measure, multiwoz

import slotwise
from slotwise.server.settings import MAX_BODY_BYTES, MAX_MESSAGES, MAX_SLOTS, MAX_TEXT
from slotwise.tracking.events import MAX_CHARACTERS
from slotwise.tracking.parallel import available_cores

CLIENTS = 16
FLIGHTS = DATA / "flights"
HEAD = "POST /v1/track HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"


@contextmanager
def on_cores(cores):
    """Processes that start inside stay on these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def server(*options, workers=1, cores=None):
    command = [*COMMAND, "serve", "--port", "0", "--workers", str(workers), *options]
    with on_cores(cores or os.sched_getaffinity(0)):
        process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    with process:
        try:
            url = process.stderr.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for _ in range(100):
                time.sleep(0.2)
                with suppress(OSError), direct.open(f"{url}/healthz"):
                    break
            time.sleep(workers - 1)  # for the other workers
            yield process, int(url.rpartition(":")[2])
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()  # so that no large request is waited for


def encoded(body):
    return json.dumps(body, separators=(",", ":")).encode()


@asynccontextmanager
async def client(port):
    """A function from a body to its answer and seconds. It is bare, to spare the cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(body):
        began = time.perf_counter()
        writer.write(f"{HEAD}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        headers = (await reader.readuntil(b"\r\n\r\n")).lower()
        size = int(headers.split(b"content-length: ")[1].split()[0])
        answer = json.loads(await reader.readexactly(size))
        assert "state" in answer, answer
        return answer, time.perf_counter() - began

    try:
        yield post
    finally:
        writer.close()


def replay(port, conversations):
    """Each conversation's answers, from one of 16 clients, the latencies, and the rate."""
    waiting, latencies, answers = enumerate(conversations), [], {}

    async def one():
        async with client(port) as post:
            for number, requests in waiting:
                for request in requests:
                    answer, seconds = await post(encoded(request))
                    answers.setdefault(number, []).append(answer)
                    latencies.append(seconds)

    async def everyone():
        await asyncio.gather(*(one() for _ in range(CLIENTS)))

    began = time.perf_counter()
    asyncio.run(everyone())
    rate = len(latencies) / (time.perf_counter() - began)
    return [answers[number] for number in sorted(answers)], latencies, rate


def requests_of(dialogue, **more):
    messages = [{"role": m.role, "content": m.content} for m in dialogue.messages]
    ends = [at + 1 for at, message in enumerate(messages) if message["role"] == "user"]
    return [{"messages": messages[:end], **more} for end in ends]


def saying(text, **more):
    return {"messages": [{"role": "user", "content": text}], **more}


def flights_schema(airline):
    """The ten flight slots. No two airlines have the same schema."""
    schema = slotwise.read_schema(FLIGHTS / "schema.json").model_dump(exclude_defaults=True)
    first = next(iter(schema["slots"].values()))
    first["description"] += f" ({airline})"
    return schema


def scaling(path, turns):
    cores, rates = sorted(os.sched_getaffinity(0)), {}
    for used in (1, len(cores)):
        with on_cores(cores[:used]):
            rates[used] = turns / measure("track", path, "-o", path.with_name("out.jsonl"))[0]
        print(f"track on {used} core(s): {rates[used]:.0f} turns/s, {rates[used] / rates[1]:.2f}x")
    return rates[len(cores)]


def load(scale):
    dialogues = multiwoz("dev", int(1000 * scale))
    with tempfile.TemporaryDirectory() as scratch:
        slotwise.write(dialogues, path := Path(scratch, "dev.jsonl"))
        in_process = scaling(path, sum(len(each.user_messages) for each in dialogues))
        tracked = slotwise.read(path.with_name("out.jsonl"))
        expected = [[message.state for message in each.user_messages] for each in tracked]
    for workers in sorted({1, available_cores()}):
        with server(workers=workers) as (_, port):
            answers, latencies, rate = replay(port, map(requests_of, dialogues[:400]))
        assert [[answer["state"] for answer in own] for own in answers] == expected[: len(answers)]
        marks = quantiles(latencies, n=100)
        print(
            f"{workers} worker(s): same states, {rate:.0f} turns/s ({rate / in_process:.0%}), "
            f"p50 {1e3 * marks[49]:.0f} ms, p99 {1e3 * marks[98]:.0f} ms"
        )
    with server() as (_, port):
        (after,), _, _ = replay(port, [requests_of(dialogues[0])[-1:]])
    assert after[-1] == answers[0][-1]
    print("killed and restarted: the same answer")


def largest_requests():
    """A request at each limit, by name."""
    text = "I need a cheap hotel in the north for 3 nights from Friday, and a taxi at 5pm. " * 200

    def conversation(messages, characters):
        pair = [{"role": role, "content": text[:characters]} for role in ("assistant", "user")]
        return {"messages": pair * (messages // 2)}

    longest = conversation(MAX_TEXT // MAX_CHARACTERS, MAX_CHARACTERS)
    names = [f"Hotel {number:05}" for number in range((MAX_BODY_BYTES - 200) // 14)]
    slots = {f"s{number}": {"description": "the date of trip"} for number in range(MAX_SLOTS)}
    return {
        "most messages": conversation(MAX_MESSAGES, MAX_TEXT // MAX_MESSAGES),
        "longest messages": longest,
        "longest messages, general model": {**longest, "schema": flights_schema(0)},
        "longest value list": saying("A hotel.", values={"hotel-name": names}),
        "most parts in a message": saying([""] * ((MAX_BODY_BYTES - 200) // 3)),
        "largest schema": saying("On Friday.", schema={"slots": slots}),
    }


async def alone_and_beside(port, large, seconds):
    """Small requests' usual time, and their times while the large one is sent again and again."""
    more = {"schema": flights_schema(1)} if "schema" in large else {}
    small = (encoded(saying(f"I leave on Friday at 5pm. Ref {n}", **more)) for n in count())

    async def keep_busy():
        async with client(port) as post:
            for day in cycle(range(1, 29)):  # another date, so that no turn is cached
                await post(b'{"today":"2027-02-%02d",' % day + body[1:])

    body = encoded(large)
    async with client(port) as post:
        alone = [(await post(next(small)))[1] for _ in range(40)]
        busy, beside = asyncio.create_task(keep_busy()), []
        while sum(beside) < seconds:
            beside.append((await post(next(small)))[1])
        assert not busy.done(), busy.exception()
        busy.cancel()
    return median(alone[10:]), beside


def starvation(scale):
    worst = 0
    for name, large in largest_requests().items():
        with server(cores={min(os.sched_getaffinity(0))}) as (_, port):
            usual, beside = asyncio.run(alone_and_beside(port, large, 7 * scale))
        worst = max(worst, max(beside) / usual)
        print(
            f"beside the {name}: usually {1e3 * usual:.1f} ms; of {len(beside)} small requests, "
            f"the median took {median(beside) / usual:.1f}x, the slowest {max(beside) / usual:.1f}x"
        )
    print(f"starvation ratio on one core: {worst:.1f} (target: at most 20)")


def schemas(scale):
    dialogues = list(islice(slotwise.read(FLIGHTS / "train.jsonl"), int(300 * scale)))
    rates = {}
    for distinct in 1, 100:
        in_play = cycle([flights_schema(airline) for airline in range(distinct)])
        conversations = [requests_of(each, schema=next(in_play)) for each in dialogues]
        with server() as (process, port):
            replay(port, [requests_of(dialogues[0], schema=flights_schema("warming up"))])
            _, _, rates[distinct] = replay(port, conversations)
            megabytes = process.memory_info().rss / 1e6
        print(f"{distinct} schema(s): {rates[distinct]:.0f} turns/s, {megabytes:.0f} MB")
    print(f"100 schemas, binding included: {rates[100] / rates[1]:.0%} of one (target: 80%)")


def soak(scale):
    """Every conversation is new, and one in 20 brings a new schema with a new slot's name."""

    def conversation(number):
        text = f"A hotel for {number % 9 + 1} on Friday. My booking is {number}."
        if number % 20:
            return [saying(text)]
        slots = {"guests": {"type": "number"}, f"day_{number}": {"type": "date"}}
        return [saying(text, schema={"slots": slots})]

    each, sizes = int(1500 * scale), []
    with server("--cache-mb", "16", "--schema-cache-mb", "4") as (process, port):
        for done in range(0, 10 * each, each):
            replay(port, map(conversation, range(done, done + each)))
            sizes.append(process.memory_info().rss / 1e6)
            print(f"after {done + each} requests: {sizes[-1]:.0f} MB")
    print(f"growth over the second half: {sizes[-1] - sizes[4]:+.1f} MB")


PARTS = {part.__name__: part for part in (load, starvation, schemas, soak)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--scale", type=float, default=1)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    announce()
    for name in given.parts or PARTS:
        PARTS[name](given.scale)
