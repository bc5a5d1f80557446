"""A quicker general model from a slower one: python model/distil.py TEACHER DATA OUT

DATA is what prepare_general.py writes. The student starts as the teacher, with fewer heads and
narrower layers, and learns from the labels, the teacher's chances and its vectors.
"""

import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from narrow import moments_of, narrowed
from torch import Tensor
from torch.func import functional_call
from torch.nn import functional as F

from slotwise.files import read_yaml
from slotwise.formats.corpus import Corpus
from slotwise.models.encoder import blank_encoder
from slotwise.models.folder import open_folder
from slotwise.models.guided.arrays import Moves
from slotwise.models.guided.learner import GuidedLearner
from slotwise.models.guided.loss import dialogue_loss
from slotwise.models.guided.network import Network
from slotwise.models.guided.settings import GuidedSettings
from slotwise.training.allocator import keep_freed_memory
from slotwise.training.data import load_data
from slotwise.training.loop import Loop, make_accelerator
from slotwise.training.run import dev_accuracy, story_of
from slotwise.training.saving import save_model

RECIPE = Path(__file__).with_name("recipe-distil.yaml")
UNITS = 640  # in each feed-forward layer
SAMPLE = 100  # batches, from which to choose them
LABELS, CHANCES, VECTORS = 0.5, 1.0, 0.5  # the weights of the three losses
SOFTNESS = 2  # the temperature of the chances

Outputs = tuple[list[list[Moves[Tensor]]], Tensor]


def outputs_of(network: Network, weights: dict[str, Tensor], *inputs: Any) -> Outputs:
    """The moves, and every vector of text or of a marker that the heads are given."""
    vectors: list[Tensor] = []
    with network.heads.register_forward_pre_hook(lambda _, given: vectors.extend(given[:2])):
        moves = functional_call(network, weights, inputs)
    return moves, torch.cat(vectors)


def divergence(own: Tensor, taught: Tensor) -> Tensor:
    own, taught = (F.log_softmax(logits / SOFTNESS, -1) for logits in (own, taught))
    return F.kl_div(own, taught, log_target=True, reduction="sum") * SOFTNESS


class Student(GuidedLearner):
    teacher: Callable[..., Outputs]

    def loss(self, weights: dict[str, Tensor], schema: Any, seen: Any, dialogues: Any) -> Tensor:
        predicted, vectors = outputs_of(self.network, weights, schema, seen)
        taught, taught_vectors = self.teacher(schema, seen)
        loss = VECTORS * (vectors - taught_vectors).square().mean(1).sum()
        for own, shown, steps in zip(predicted, taught, dialogues, strict=True):
            loss = loss + LABELS * dialogue_loss(own, steps)
            for moves, teachers in zip(own, shown, strict=True):
                loss = loss + CHANCES * divergence(moves.logits, teachers.logits)
        return loss


def distil(teacher: Path, stage: Path, out: Path) -> None:
    folder, settings = open_folder(teacher), GuidedSettings(**read_yaml(RECIPE))
    data = load_data(Corpus(stage / "train"), dev=stage / "dev")
    torch.manual_seed(settings.seed)
    slow = GuidedLearner.from_folder(folder, GuidedSettings(**folder.config.settings))
    items = [item for each in data.train for item in slow.items_of(each, data.ontology_of(each))]
    random = Random(settings.seed)
    sample = random.sample(slow.batches(items, random), SAMPLE)
    moments = moments_of(slow.network, lambda: [slow(batch, random, 0) for batch in sample])

    encoder = blank_encoder(folder.config.encoder | {"intermediate_size": UNITS}, settings)
    student = Student(settings, folder.ontology, folder.tokenizer, encoder)
    heads = student.network.head_count
    student.network.load_state_dict(narrowed(slow.network, moments, heads, UNITS))
    student.teacher = partial(outputs_of, slow.network.eval().requires_grad_(False), {})

    checkpoint = out.with_name(f"{out.name}.checkpoint")
    judge = partial(dev_accuracy, student, data.dev_sample(settings.dev_turns))
    loop = Loop(student, items, judge, checkpoint, settings.model_dump(), make_accelerator())
    if checkpoint.exists():
        loop.resume()
    story = story_of(folder, data, student, loop.run()) | {
        "started_from": teacher.name,
        "data": stage.name,
        "processes": 1,
        "recipe": RECIPE.name,
    }
    scores = save_model("guided", student, story, data.dev, out)
    print(f"Dev joint goal accuracy: {scores.joint_goal_accuracy:.1%}")
    checkpoint.unlink()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("slotwise").setLevel(logging.INFO)
    keep_freed_memory()
    distil(*map(Path, sys.argv[1:]))
