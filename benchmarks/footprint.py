"""Start-up, memory, long conversations and long lists (Linux): python benchmarks/footprint.py"""

import string
import tempfile
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

import psutil
from common import MULTIWOZ, ROOT, announce, measure, multiwoz, one_core, seconds, turn_times

import slotwise


def commands(dialogues):
    took, _ = measure("track", ROOT / "examples/booking.jsonl")
    print(f"starting the command and tracking the example: {took:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        for count in (50, 500):
            slotwise.write(islice(cycle(dialogues), count), path := Path(scratch, "logs.jsonl"))
            print(f"peak memory, {count} conversations: {measure('track', path)[1]:.0f} MB")


def long_conversation(tracker, dialogues):
    """The same turns are timed at both depths, in alternation."""
    exchanges = [exchange for dialogue in dialogues for exchange in dialogue.exchanges()]
    early, late, times = tracker.session(), tracker.session(), ([], [])
    for session, depth in ((early, 50), (late, 475)):
        for system, user in exchanges[475 - depth : 475]:
            session.update(user, system)
    for system, user in exchanges[475:525]:
        for session, own in zip((early, late), times, strict=True):
            own.append(seconds(session.update, user, system))
    print(f"turn 500 against turn 75: {median(times[1]) / median(times[0]):.2f} times")
    process, sessions = psutil.Process(), [tracker.session() for _ in range(30)]
    before = process.memory_info().rss
    for n, session in enumerate(sessions):
        for system, user in exchanges[20 * n : 20 * n + 20]:  # well past the window
            session.update(user, system)
    each = (process.memory_info().rss - before) / len(sessions)
    print(f"resident memory for each live conversation: {each / 1e6:.1f} MB")


def long_list(tracker, dialogues):
    random = Random(0)

    def word():
        return "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 9))).title()

    names = [f"{word()} {word()}" for _ in range(100_000)]
    names += slotwise.read_names(MULTIWOZ / "db/restaurant_db.json")
    values = {"restaurant-name": names}
    print(f"loading with 100,000 names: {seconds(slotwise.load, values=values):.2f} s")
    listed, times = tracker.with_values(values), ([], [])
    for dialogue in dialogues:
        for each, own in zip((tracker, listed), times, strict=True):
            own += turn_times(each, [dialogue])
    print(f"median turn with them: {median(times[1]) / median(times[0]):.2f} times as long")


if __name__ == "__main__":
    one_core()
    announce()
    tracker, dialogues = slotwise.load(), multiwoz("dev", 100)
    commands(dialogues)
    long_conversation(tracker, dialogues)
    long_list(tracker, dialogues[:60])
