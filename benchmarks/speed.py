"""Latency and memory on one core (Linux): python benchmarks/speed.py [--papers]

BERT-base and the papers' models have random weights here, since only their sizes matter.
"""

import os
import string
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles

import psutil
from common import MULTIWOZ, ROOT, announce, measure, multiwoz, seconds

import slotwise

ALBERT_LARGE = {"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}
PAPERS = {"dss": ("albert", ALBERT_LARGE | {"num_hidden_layers": 24}), "luna": ("bert", {})}


def turn_times(tracker, dialogues):
    times = []
    for dialogue in dialogues:
        session = tracker.session()
        times += [seconds(session.update, user, system) for system, user in dialogue.exchanges()]
    return times


def against_bert(tracker, dialogues):
    """The two take turns, so that a busy spell of the machine slows both."""
    import torch
    import transformers

    bert, ids = transformers.BertModel(transformers.BertConfig()).eval(), torch.ones(1, 134).long()
    ours, theirs = [], []
    with torch.inference_mode():
        bert(ids)
        for at in range(0, len(dialogues), 10):
            theirs += [seconds(bert, ids) for _ in range(2)]
            ours += turn_times(tracker, dialogues[at : at + 10])
    print(f"median turn {1e3 * median(ours):.1f} ms, p99 {1e3 * quantiles(ours, n=100)[98]:.1f} ms")
    print(
        f"BERT-base: {1e3 * median(theirs):.0f} ms, {median(theirs) / median(ours):.0f} times that"
    )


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


def paper_model(arch):
    """The median of one dialogue's turns. All three parts of DSS-DST run at every turn."""
    from slotwise.architectures.encoder import blank_encoder
    from slotwise.architectures.registry import Architecture
    from slotwise.folder import open_folder

    folder, architecture, (family, size) = open_folder(None), Architecture(arch), PAPERS[arch]
    settings = architecture.settings(**{"delta": -1} if arch == "dss" else {})
    encoder = blank_encoder({"model_type": family, "vocab_size": 30522, **size}, settings)
    engine = (
        architecture.learner(settings, folder.ontology, folder.tokenizer, encoder).eval().engine()
    )
    if arch == "dss":
        engine.model.preliminary.fc.bias.data[1] = 10  # selects every slot
    dialogue = next(each for each in multiwoz("dev", 50) if len(each.user_messages) == 7)
    memory, times = engine.start(), []
    for exchange, message in zip(dialogue.exchanges(), dialogue.user_messages, strict=True):
        began = time.perf_counter()
        memory = engine.step(memory, exchange, {})
        times.append(time.perf_counter() - began)
        memory = engine.assume(memory, message.state)
    print(f"{arch} at its paper's size: median turn {1e3 * median(times):.0f} ms", file=sys.stderr)


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["OMP_NUM_THREADS"] = "1"
    if sys.argv[-1] in PAPERS:
        sys.exit(paper_model(sys.argv[-1]))
    announce()
    tracker, dialogues = slotwise.load(), multiwoz("dev", 100)
    commands(dialogues)
    long_conversation(tracker, dialogues)
    long_list(tracker, dialogues[:60])
    against_bert(tracker, dialogues)
    for arch in PAPERS if "--papers" in sys.argv else ():
        print(f"{arch}: peak memory {measure(arch, command=[sys.executable, __file__])[1]:.0f} MB")
