"""A whole training run, from files to a model folder."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator

from slotwise.core.dialogue import Dialogue
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located
from slotwise.models.folder import ModelFolder
from slotwise.models.learner import Learner
from slotwise.models.settings import Settings
from slotwise.schemas.sources import read_schema
from slotwise.scoring.protocols import Strict
from slotwise.scoring.scores import Scores
from slotwise.tracking.evaluation import score_timeline
from slotwise.tracking.timeline import Timeline
from slotwise.training.choice import suited_plan
from slotwise.training.data import Data, load_data
from slotwise.training.destination import claimed
from slotwise.training.loop import Loop, Record, make_accelerator
from slotwise.training.outcome import shortfall
from slotwise.training.recipe import Plan, make_plan
from slotwise.training.request import Request
from slotwise.training.saving import save_model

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
    judge = partial(dev_accuracy, learner, sample)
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
    if data.has_held_out:
        learner.tune(sample)
    story = story_of(plan.start, data, learner, record) | {
        "started_from": started_from,
        "data": request.corpus.name,
        "processes": accelerator.num_processes,
        "recipe": Path(request.recipe).name if request.recipe else "chosen from the data",
    }
    scores = save_model(plan.architecture.name, learner, story, sample, out, data.has_held_out)
    checkpoint.unlink()
    if advice := shortfall(scores, record.epochs, settings.epochs):
        log.warning(advice)
    return scores


def dev_accuracy(learner: Learner[Any, Any], dev: Sequence[Dialogue]) -> float:
    """The strict joint goal accuracy of the present weights."""
    timeline = Timeline(learner.engine(), learner.ontology)
    return score_timeline(lambda: timeline, dev, Strict()).joint_goal_accuracy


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


def story_of(
    start: ModelFolder | None, data: Data, learner: Learner[Any, Any], record: Record
) -> dict[str, Any]:
    """What a model's card says of its run."""
    inherited = start.config.training.get("credit", []) if start else []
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
