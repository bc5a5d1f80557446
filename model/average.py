"""A mean of two stages of the general model: python model/average.py LATER EARLIER DEV OUT

It is calibrated on DEV, and keeps the later stage's settings and facts.
"""

import sys
from dataclasses import replace
from pathlib import Path

import slotwise
from slotwise.models.calibration import Calibration, fit_calibration
from slotwise.models.folder import CARD, open_folder
from slotwise.models.guided.learner import GuidedLearner
from slotwise.models.guided.settings import GuidedSettings
from slotwise.scoring.breakdowns import confidences
from slotwise.training.card import model_card

EARLIER = 0.35  # its share

if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    later, earlier, dev, out = map(Path, sys.argv[1:])
    folder = replace(open_folder(later), path=out)
    settings = GuidedSettings(**folder.config.settings)
    mean, other = (GuidedLearner.from_folder(open_folder(m), settings) for m in (later, earlier))
    weights = mean.state_dict()
    for name, weight in other.state_dict().items():
        weights[name].lerp_(weight, EARLIER)

    folder.config.calibration = Calibration()
    folder.config.training["recipe"] += f", then averaged with {EARLIER:.0%} of an earlier stage"
    out.mkdir()
    mean.save(out)
    folder.write()
    scores = slotwise.evaluate(dev, out)
    turns = (turn for _, verdicts in scores.judged for turn in verdicts)
    folder.config.calibration = fit_calibration(confidences(turns))
    folder.write()
    (out / CARD).write_text(model_card(folder, scores), encoding="utf-8")
