"""A new domain with the default settings: python benchmarks/domains.py [woz] [10 30 100 300]

A run such as 100-last has labels on each conversation's last turn alone.
"""

import sys
from itertools import islice

from common import DATA, RUNS, announce, joint, train

import slotwise

FLIGHTS = DATA / "flights"


def last_turn_only(dialogue):
    *earlier, last = dialogue.user_messages
    return dialogue.with_labels([None] * len(earlier) + [last.state])


if __name__ == "__main__":
    announce()
    for run in sys.argv[1:] or ["woz", "10", "30", "100", "300", "100-last"]:
        if run == "woz":
            data, test, options = DATA / "woz/train.jsonl.gz", DATA / "woz/test.jsonl.gz", []
        else:
            data, test = RUNS / f"flights-{run}.jsonl", FLIGHTS / "test.jsonl"
            count = int(run.removesuffix("-last"))
            dialogues = islice(slotwise.read(FLIGHTS / "train.jsonl"), count)
            slotwise.write(map(last_turn_only, dialogues) if "last" in run else dialogues, data)
            options = ["--schema", FLIGHTS / "schema.json"]
        tracker = train(f"domain-{run}", data, "--max-minutes", 5, *options)
        scores, story = slotwise.evaluate(test, tracker), tracker.folder.config.training
        print(
            f"{run}: {joint(scores)} after {story['epochs']} epochs in {story['minutes']} minutes, "
            f"calibration error {scores.calibration['expected_calibration_error']:.3f}"
        )
