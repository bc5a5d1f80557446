"""Training the guided network on dialogues of one schema, or of thousands."""

import copy
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.func import functional_call

from slotwise.core.dialogue import Dialogue, Example
from slotwise.core.ontology import Ontology, labels_under
from slotwise.models.encoder import Encoder
from slotwise.models.engine import Engine
from slotwise.models.guided.arrays import SchemaWords, Seen
from slotwise.models.guided.engine import GuidedEngine
from slotwise.models.guided.export import InTorch, as_tensors, save_int8
from slotwise.models.guided.features import MarkerFlag
from slotwise.models.guided.lesson import Lesson, varied
from slotwise.models.guided.loss import dialogue_loss
from slotwise.models.guided.mistakes import Mistakes
from slotwise.models.guided.network import Network
from slotwise.models.guided.outline import Outline
from slotwise.models.guided.settings import FIRST_POSITION, ROW, GuidedSettings
from slotwise.models.guided.swaps import Pools, pools_of, swapped
from slotwise.models.guided.targets import Step, steps_of
from slotwise.models.kernels import dequantised, rounded
from slotwise.models.learner import Learner, Part, chunks, encoder_and_heads
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Window, windows_of_turn

GROUP_TURNS = 6  # so many turns of one schema, or more, share the cost of encoding it
POOL = 32  # batches


class GuidedLearner(Learner[GuidedSettings, Lesson]):
    TAKES_GAPS = True

    def __init__(
        self, settings: GuidedSettings, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__(settings, ontology, tokenizer, encoder)
        self.network = Network(encoder, settings.kept_heads)
        self.row = min(ROW, encoder.max_tokens - FIRST_POSITION)
        self._start: dict[str, Tensor] = {}
        self._pools: Pools = {}
        self._checked: set[Ontology] = set()

    def study(self, examples: Sequence[Example]) -> None:
        self._pools = pools_of(examples)

    def items(self, example: Example) -> list[Lesson]:
        return [Lesson(self.ontology, *example)]

    def items_of(self, dialogue: Dialogue, ontology: Ontology) -> list[Lesson]:
        if ontology not in self._checked:  # a schema that is too large is refused now
            Outline(ontology, self.tokenizer)
            self._checked.add(ontology)
        labels = labels_under(ontology.schema, dialogue)
        gaps = dialogue.gaps(ontology.schema)
        return [Lesson(ontology, dialogue.exchanges(), labels, dialogue.today, gaps)]

    def batches(self, items: Sequence[Lesson], random: Random) -> list[list[Lesson]]:
        """Batches of about `batch_size` turns, in which a schema's lessons come a few together."""
        groups = _grouped(random.sample(items, len(items)))
        random.shuffle(groups)
        total = sum(len(lesson.labels) for lesson in items)
        count = -(-total // self.settings.batch_size)
        batches: list[list[Lesson]] = [[] for _ in range(count)]
        done = 0
        for lesson in chain.from_iterable(groups):
            batches[done * count // total].append(lesson)
            done += len(lesson.labels)
        # Processes wait for each other at every step, so neighbours should take equally long.
        pools = chunks([batch for batch in batches if batch], POOL)
        return [batch for pool in pools for batch in sorted(pool, key=_cost)]

    def parts(self) -> list[Part]:
        settings = self.settings
        rates = settings.encoder_rate, settings.head_rate
        return [encoder_and_heads(self, self.network.encoder, *rates)]

    def forward(self, batch: list[Lesson], random: Random, progress: float) -> Tensor:
        weights = rounded(self.network) if progress >= self.settings.round_from else {}
        total = torch.zeros((), device=self.device)
        mistakes = Mistakes(self.settings.mistakes, random)
        for group in _by_schema(batch):
            lessons = varied(group, self.settings, random)
            outline = Outline(lessons[0].ontology, self.tokenizer)
            if share := self.settings.swap_values:
                lessons = [swapped(each, outline, self._pools, share, random) for each in lessons]
            dialogues = [steps_of(each, outline, self.windows(each), mistakes) for each in lessons]
            schema = as_tensors(outline.words, self.device)
            seen = [
                [as_tensors(step.features.seen, self.device) for step in steps]
                for steps in dialogues
            ]
            total = total + self.loss(weights, schema, seen, dialogues)
        return total / self.settings.batch_size

    def loss(
        self,
        weights: dict[str, Tensor],
        schema: SchemaWords[Any],
        seen: list[list[Seen[Tensor]]],
        dialogues: list[list[Step]],
    ) -> Tensor:
        """Summed over dialogues of one schema. `weights` stand in for the network's own."""
        predicted = functional_call(self.network, weights, (schema, seen))
        with torch.autocast(self.device.type, enabled=False):
            return torch.stack(list(map(dialogue_loss, predicted, dialogues))).sum()

    def windows(self, lesson: Lesson) -> list[list[Window]]:
        return [windows_of_turn(each, self.tokenizer, self.row) for each in lesson.exchanges]

    def engine(self) -> Engine[Any]:
        return GuidedEngine(InTorch(self._blended(), self.row), self.ontology, self.tokenizer)

    def save(self, folder: Path) -> None:
        save_int8(self._blended(), self.row, folder)

    def inherit(self, weights: dict[str, Tensor], source: Ontology) -> None:
        """No weight belongs to one slot or value, so all of them carry over to any schema."""
        weights = dequantised(weights, dithered=self.settings.round_from == 0)
        self.load_state_dict(_with_every_flag(weights))
        if self.settings.keep_start:
            self._start = copy.deepcopy(self.network.state_dict())

    def _blended(self) -> Network:
        """Part of the way back to the start. A few dialogues would undo what they do not show."""
        network = copy.deepcopy(self.network)
        weights = network.state_dict()
        for name, start in self._start.items():
            weights[name].lerp_(start.to(self.device), self.settings.keep_start)
        return network


def _with_every_flag(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Format 3 has fewer marker flags. The others start with no effect."""
    had = len(weights["network.marker_flags"])
    for name in ("network.marker_flags", "network.heads.choice_hints"):
        rows = weights[name]
        added = rows.new_zeros(len(MarkerFlag) - had, rows.shape[1])
        weights[name] = torch.cat([rows[:had], added, rows[had:]])
    return weights


def _by_schema(lessons: Sequence[Lesson]) -> list[list[Lesson]]:
    groups: dict[Ontology, list[Lesson]] = {}
    for lesson in lessons:
        groups.setdefault(lesson.ontology, []).append(lesson)
    return list(groups.values())


def _cost(batch: Sequence[Lesson]) -> float:
    """Roughly how many tokens and markers pass through the encoder."""
    tokens = 0.0
    for group in _by_schema(batch):
        slots = group[0].ontology.schema.slots.values()
        markers = sum(1 + len(slot.values or ()) for slot in slots)
        tokens += 2 * markers + sum(6 + len(slot.description) / 5 for slot in slots)
        for lesson in group:
            tokens += sum(markers + 3 + len(system + user) / 4 for system, user in lesson.exchanges)
    return tokens


def _grouped(lessons: Sequence[Lesson]) -> list[list[Lesson]]:
    groups: list[list[Lesson]] = []
    for alike in _by_schema(lessons):
        turns = GROUP_TURNS
        for lesson in alike:
            if turns >= GROUP_TURNS:
                groups.append([])
                turns = 0
            groups[-1].append(lesson)
            turns += len(lesson.labels)
    return groups


LEARNER = GuidedLearner
