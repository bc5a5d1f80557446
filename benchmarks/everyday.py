"""How people really talk, by kind: python benchmarks/everyday.py dev|test [MODEL]

A conversation passes if every slot is right at every turn. The failures on dev are listed.
"""

import sys
from collections import defaultdict

from common import ROOT

import slotwise


def report(split, tracker):
    scores = slotwise.evaluate(ROOT / f"benchmarks/everyday/{split}.jsonl", tracker)
    passes = defaultdict(list)
    for dialogue, verdicts in scores.judged:
        turns = zip(dialogue.exchanges(), verdicts, strict=True)
        wrong = [(exchange, verdict) for exchange, verdict in turns if verdict.errors]
        passes[dialogue.id.rpartition("-")[0]].append(not wrong)
        for exchange, verdict in wrong[:1] if split == "dev" else ():
            found = {name: verdict.state.get(name) for name in verdict.errors}
            print(dialogue.id, " > ".join(exchange), found)
    passes["all"] = [passed for own in passes.values() for passed in own]
    for kind, own in passes.items():
        print(f"| {kind} | {sum(own)} of {len(own)} | {100 * sum(own) / len(own):.0f} |")


if __name__ == "__main__":
    if sys.argv[1:2] not in (["dev"], ["test"]):
        sys.exit(__doc__)
    report(sys.argv[1], slotwise.load(*sys.argv[2:]))
