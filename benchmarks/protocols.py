"""Published predictions under each protocol, and the time that scoring takes.

python benchmarks/protocols.py
"""

import tempfile
from pathlib import Path

from common import DATA, announce, joint, measure, multiwoz

import slotwise

GOLD = DATA / "formats/multiwoz-2.1/test.json.zip"
PREDICTIONS = DATA / "formats/predictions"

if __name__ == "__main__":
    announce()
    gold = list(slotwise.read(GOLD))
    for path in sorted(PREDICTIONS.iterdir()):
        for protocol in ("strict", "mwzeval"):
            scores = slotwise.score(gold, path, protocol=protocol, missing_as_wrong=True)
            print(path.name, joint(scores), scores.signature)
    print(f"scoring from the zip: {measure('score', GOLD, PREDICTIONS / 'ubar.json.gz')[0]:.1f} s")
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "gold.jsonl"), Path(scratch, "predicted.jsonl")
        for copies in (1, 10):
            sides = multiwoz("test"), list(slotwise.read(PREDICTIONS / "ubar.json.gz"))
            for side, file in zip(sides, files, strict=True):
                renamed = (
                    d.model_copy(update={"id": f"{d.id}-{n}"}) for n in range(copies) for d in side
                )
                slotwise.write(renamed, file)
            print(
                f"scoring {copies} test set(s) from JSON Lines: {measure('score', *files)[0]:.1f} s"
            )
