"""An LLM beside the general model: python benchmarks/llm.py MODEL --base-url URL

Both track the first flights test conversations, with no training. The LLM labels each in one
request, as `label --llm` does. It is then asked about single turns, as a fallback is.
"""

import argparse
import logging
import time
from contextlib import suppress
from itertools import islice
from statistics import fmean, median

from common import DATA, announce, joint, one_core, turn_times

import slotwise

SCHEMA = DATA / "flights/schema.json"


def report(name, gold, predictions, each_turn):
    scores = slotwise.score(gold, predictions, schema=SCHEMA)
    print(
        f"{name}: joint {joint(scores)}, slot F1 {100 * scores.slot_f1:.1f}, "
        f"{1000 * each_turn:,.0f} ms a turn"
    )


def as_predictions(dialogue):
    """A value that failed a check, or an answer that never came, sets nothing."""
    return dialogue.with_predictions({"state": each.state or {}} for each in dialogue.user_messages)


def live_times(llm, tracker, dialogue, count):
    """The seconds for each of the first turns, and how many answers passed the checks."""
    times, passed = [], 0
    ends = [at + 1 for at, message in enumerate(dialogue.messages) if message.is_turn]
    for end in ends[:count]:
        messages = dialogue.messages[:end]
        turn, began = tracker.turn(messages), time.perf_counter()
        with suppress(slotwise.SlotwiseError):
            llm(messages, turn)
            passed += 1
        times.append(time.perf_counter() - began)
    return times, passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--conversations", type=int, default=3)
    parser.add_argument("--live-turns", type=int, default=3)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    one_core()
    announce()
    gold = list(islice(slotwise.read(DATA / "flights/test.jsonl"), arguments.conversations))
    logs = [each.with_labels([None] * len(each.user_messages)) for each in gold]
    turns = sum(len(each.user_messages) for each in gold)
    print(f"{len(gold)} conversations, {turns} turns")

    tracker = slotwise.load(schema=SCHEMA)
    report("slotwise", gold, tracker.track(logs), fmean(turn_times(tracker, logs)))

    llm = slotwise.LLM(
        arguments.model, arguments.base_url, concurrency=1, retries=0, timeout=900, turn_timeout=900
    )
    began = time.perf_counter()
    labelled = slotwise.label(logs, SCHEMA, llm)
    spent = time.perf_counter() - began
    report(llm.model, gold, map(as_predictions, labelled), spent / turns)
    print(f"{llm.tokens.prompt:,} tokens in and {llm.tokens.completion:,} out")

    times, passed = live_times(llm, tracker, logs[0], arguments.live_turns)
    print(
        f"{llm.model}, asked at each turn: a median of {1000 * median(times):,.0f} ms, "
        f"and {passed} of {len(times)} answers passed the checks"
    )
