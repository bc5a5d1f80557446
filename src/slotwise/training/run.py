"""A whole training run, from files to a model folder."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator

from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located
from slotwise.files import replacing
from slotwise.models.calibration import Calibration, fit_calibration
from slotwise.models.folder import CARD, FILES, Config, ModelFolder
from slotwise.models.learner import Learner
from slotwise.models.settings import Settings
from slotwise.schemas.sources import read_schema
from slotwise.scoring.breakdowns import confidences
from slotwise.scoring.protocols import Strict
from slotwise.scoring.scores import Scores
from slotwise.tracking.evaluation import score_timeline
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import load
from slotwise.training.card import model_card
from slotwise.training.choice import suited_plan
from slotwise.training.data import Data, load_data
from slotwise.training.destination import claimed
from slotwise.training.loop import Loop, Record, make_accelerator
from slotwise.training.outcome import shortfall
from slotwise.training.recipe import Plan, make_plan
from slotwise.training.request import Request

log = logging.getLogger(__name__)


def run(request: Request) -> Scores | None:
    """Train and save a model. Only the first of several processes returns its dev scores."""
    accelerator = make_accelerator()
    if not accelerator.is_main_process:
        logging.getLogger("slotwise").setLevel(logging.ERROR)
    with claimed(request.out, request.checkpoint, request.resume, accelerator.is_main_process):
        return _train(request, accelerator)


def _train(request: Request, accelerator: Accelerator) -> Scores | None:
    out, checkpoint = request.out, request.checkpoint
    plan = make_plan(request.arch, request.recipe, request.start_from, request.overrides)
    data = load_data(
        request.corpus,
        dev=request.dev,
        schema=read_schema(request.schema) if request.schema else None,
        continued=plan.start.ontology if plan.start and request.start_from else None,
        min_value_count=plan.min_value_count,
        start=plan.start,
        takes_gaps=plan.architecture.learner.TAKES_GAPS,
    )
    plan = suited_plan(request, plan, data)
    settings = plan.settings(data.turns)
    if not settings.ANY_SCHEMA:
        _refuse_what_needs_guided(data.ontology.schema)
    learner, items = _prepare(plan, settings, data)
    sample = data.dev_sample(settings.dev_turns)

    def judge() -> float:
        timeline = Timeline(learner.engine(), data.ontology)
        return score_timeline(lambda: timeline, sample, Strict()).joint_goal_accuracy

    started_from = plan.start_name if plan.start else _public(settings.encoder)
    log.info(
        "Training %s from %s on %d dialogues (%d turns, %s), on the %s.",
        *(plan.architecture.name, started_from, len(data.train), data.turns),
        *(data.extent, _device(learner)),
    )
    identity = settings.model_dump() | {"data": data.fingerprint, "start": started_from}
    identity["processes"] = accelerator.num_processes
    loop = Loop(learner, items, judge, checkpoint, identity, accelerator)
    if request.resume and checkpoint.exists():
        loop.resume()
    record = loop.run()
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None
    story = _story(plan, data, learner, record) | {
        "started_from": started_from,
        "data": request.corpus.name,
        "processes": accelerator.num_processes,
        "recipe": Path(request.recipe).name if request.recipe else "chosen from the data",
    }
    scores = _save(plan, learner, data, story, out)
    checkpoint.unlink()
    if advice := shortfall(scores, record.epochs, settings.epochs):
        log.warning(advice)
    return scores


def _refuse_what_needs_guided(schema: Schema) -> None:
    if not schema.slots:
        raise SlotwiseError("Only --arch guided learns from dialogues of many schemas.")
    for name, slot in schema.slots.items():
        if slot.many or slot.per_turn:
            kind = "many" if slot.many else "per_turn"
            raise SlotwiseError(f"{name} is a `{kind}` slot, and only --arch guided tracks those.")


def _prepare(plan: Plan, settings: Settings, data: Data) -> tuple[Learner[Any, Any], list[Any]]:
    torch.manual_seed(settings.seed)
    kind = plan.architecture.learner
    if plan.start:
        learner = kind.from_folder(plan.start, settings, data.ontology)
    else:
        learner = kind.from_encoder(settings, data.ontology)
    learner.study(data.examples)
    items = []
    for dialogue in data.train:
        with located(dialogue.place):
            items += learner.items_of(dialogue, data.ontology_of(dialogue))
    for dialogue in data.dev:  # what is too long for the model is refused now
        with located(dialogue.place):
            learner.items_of(dialogue, data.ontology_of(dialogue))
    return learner, items


def _public(encoder: str) -> str:
    """An encoder's name without the folders above it."""
    return Path(encoder).name if Path(encoder).exists() else encoder


def _device(learner: Learner[Any, Any]) -> str:
    if learner.device.type == "cuda":
        return torch.cuda.get_device_name(learner.device)
    return f"CPU with {torch.get_num_threads()} thread(s)"


def _story(plan: Plan, data: Data, learner: Learner[Any, Any], record: Record) -> dict[str, Any]:
    inherited = plan.start.config.training.get("credit", []) if plan.start else []
    teachers = sorted({dialogue.labelling_model or "" for dialogue in data.train} - {""})
    taught = [f"Training dialogues were model-labelled by {name}." for name in teachers]
    return {
        "dialogues": len(data.train),
        "turns": data.turns,
        "epochs": round(record.epochs, 2),
        "steps": record.steps,
        "best_step": record.best_step,
        "minutes": round(record.seconds / 60, 1),
        "device": _device(learner),
        "credit": list(dict.fromkeys(filter(None, [*inherited, learner.settings.credit, *taught]))),
    }


def _save(
    plan: Plan, learner: Learner[Any, Any], data: Data, story: dict[str, Any], out: Path
) -> Scores:
    """Write the model, then score and calibrate it as saved, then put it in place."""
    log.info("Saving the model, and scoring it as saved.")
    config = Config(
        architecture=plan.architecture.name,
        settings=learner.settings.model_dump(),
        encoder=learner.encoder_description,
        special_tokens=learner.tokenizer.special,
        training=story,
    )
    with replacing(out) as path:
        if out.exists():  # whatever else its owner keeps in the folder stays
            own = list(FILES)
            shutil.copytree(out, path, symlinks=True, ignore=lambda at, _: own * (Path(at) == out))
        folder = ModelFolder(path, config, data.ontology, learner.tokenizer)
        folder.write()
        learner.save(path)
        sample = data.dev_sample(learner.settings.dev_turns)
        scores = score_timeline(load(path).timeline, sample, Strict())
        if data.has_held_out:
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
