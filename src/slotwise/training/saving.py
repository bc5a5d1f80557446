"""From a trained learner to a scored and calibrated model folder."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.files import replacing
from slotwise.models.calibration import Calibration, fit_calibration
from slotwise.models.folder import CARD, FILES, Config, ModelFolder
from slotwise.models.learner import Learner
from slotwise.scoring.breakdowns import confidences
from slotwise.scoring.protocols import Strict
from slotwise.scoring.scores import Scores
from slotwise.tracking.evaluation import score_timeline
from slotwise.tracking.tracker import load
from slotwise.training.card import model_card

log = logging.getLogger(__name__)


def save_model(
    architecture: str,
    learner: Learner[Any, Any],
    story: dict[str, Any],
    dev: Sequence[Dialogue],
    out: Path,
    is_held_out: bool = True,
) -> Scores:
    """Write the model, then score and calibrate it as saved, then put it in place."""
    log.info("Saving the model, and scoring it as saved.")
    config = Config(
        architecture=architecture,
        settings=learner.settings.model_dump(),
        encoder=learner.encoder_description,
        special_tokens=learner.tokenizer.special,
        training=story,
    )
    with replacing(out) as path:
        if out.exists():  # whatever else its owner keeps in the folder stays
            own = list(FILES)
            shutil.copytree(out, path, symlinks=True, ignore=lambda at, _: own * (Path(at) == out))
        folder = ModelFolder(path, config, learner.ontology, learner.tokenizer)
        folder.write()
        learner.save(path)
        scores = score_timeline(load(path).timeline, dev, Strict())
        if is_held_out:
            config.calibration = _calibration(scores)
        folder.write()
        (path / CARD).write_text(model_card(folder, scores), encoding="utf-8")
    return replace(scores, calibration=None)  # that was measured before calibrating


def _calibration(dev: Scores) -> Calibration:
    """A turn with unknown slots hides the values that a model invents, so it would flatter it."""
    whole = [turn for _, turns in dev.judged for turn in turns if not turn.gap]
    if not whole:
        log.warning(
            "Every dev turn leaves some slots unknown, so the confidence is not calibrated. "
            "Give --dev a few dozen turns that have their whole state."
        )
    return fit_calibration(confidences(whole))
