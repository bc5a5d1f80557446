"""A mean of two stages of the general model: python model/average.py LATER EARLIER DEV OUT

It is calibrated on DEV, and keeps the later stage's settings and facts.
"""

import sys
from pathlib import Path

import slotwise
from slotwise.models.folder import open_folder
from slotwise.models.guided.learner import GuidedLearner
from slotwise.models.guided.settings import GuidedSettings
from slotwise.training.saving import save_model

EARLIER = 0.35  # its share

if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    later, earlier, dev, out = map(Path, sys.argv[1:])
    folders = open_folder(later), open_folder(earlier)
    settings = GuidedSettings(**folders[0].config.settings)
    mean, other = (GuidedLearner.from_folder(folder, settings) for folder in folders)
    weights = mean.state_dict()
    for name, weight in other.state_dict().items():
        weights[name].lerp_(weight, EARLIER)

    story = folders[0].config.training
    story["recipe"] += f", then averaged with {EARLIER:.0%} of an earlier stage"
    out.mkdir()  # so that no model is written over
    scores = save_model("guided", mean, story, list(slotwise.read(dev)), out)
    print(f"Dev joint goal accuracy: {scores.joint_goal_accuracy:.1%}")
