"""Training the incremental network on whole dialogues."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from torch import Tensor

from slotwise.core.dialogue import Dialogue, Example, Exchange
from slotwise.core.labels import Gap, Labels
from slotwise.core.ontology import Ontology
from slotwise.models.belief import value_key
from slotwise.models.encoder import MASKED, Encoder, padded
from slotwise.models.engine import Engine
from slotwise.models.incremental import loss
from slotwise.models.incremental.augment import Augmenter
from slotwise.models.incremental.engine import IncrementalEngine
from slotwise.models.incremental.export import Step, save_int8
from slotwise.models.incremental.network import Moves, Network, start_logits
from slotwise.models.incremental.packing import pack
from slotwise.models.incremental.proposals import known_values
from slotwise.models.incremental.settings import MAX_SPAN, ROW, IncrementalSettings
from slotwise.models.incremental.targets import (
    Targets,
    gaps_by_window,
    labels_by_window,
    make_targets,
)
from slotwise.models.kernels import dequantised
from slotwise.models.learner import Learner, Part, encoder_and_heads
from slotwise.models.tokens import Tokenizer
from slotwise.models.windows import Window, windows_of_turn


class Prediction(NamedTuple):
    """The heads' logits over one whole dialogue of T windows and M tokens."""

    gate: Tensor  # [T, J, 4]
    known: Tensor  # [T, J, the longest known list]
    copy: Tensor  # [T, J, J]
    starts: Tensor  # [T, J, M]
    lengths: Tensor  # [M, MAX_SPAN]


class Lesson(NamedTuple):
    example: Example
    gaps: Sequence[Gap] = ()  # by turn: the slots whose labels are guesses, and not to be taught


class IncrementalLearner(Learner[IncrementalSettings, Lesson]):
    TAKES_GAPS = True

    def __init__(
        self,
        settings: IncrementalSettings,
        ontology: Ontology,
        tokenizer: Tokenizer,
        encoder: Encoder,
    ) -> None:
        super().__init__(settings, ontology, tokenizer, encoder)
        self.network = Network(encoder, settings)
        self.known = known_values(ontology)
        self.row = min(ROW, encoder.max_tokens)
        self.augment = Augmenter(ontology, tokenizer.backend.get_vocab(), settings)
        self._descriptions = [
            self.windows(Exchange("", ontology.describe(name)))[0] for name in ontology.names
        ]
        value_ids = [tokenizer(text).ids[:MAX_SPAN] for text in self.known.texts]
        self._value_ids = padded(value_ids, torch.device("cpu"), fill=-1)
        self._places = [
            {value_key(value): at for at, value in enumerate(values)}
            for values in self.known.by_slot
        ]

    def study(self, examples: Sequence[Example]) -> None:
        self.augment.study(examples)

    def items(self, example: Example) -> list[Lesson]:
        return [Lesson(example)]

    def items_of(self, dialogue: Dialogue, ontology: Ontology) -> list[Lesson]:
        return [Lesson(ontology.example(dialogue), dialogue.gaps())]

    def parts(self) -> list[Part]:
        settings = self.settings
        return [
            encoder_and_heads(self, self.network.encoder, settings.encoder_rate, settings.head_rate)
        ]

    def forward(self, batch: list[Lesson], random: Random, progress: float) -> Tensor:
        dialogues, labels, window_gaps = [], [], []
        for example, gaps in batch:
            varied = self.augment(example, random, keeps_turns=any(gaps))
            by_turn = [self.windows(exchange) for exchange in varied.exchanges]
            dialogues.append(list(chain.from_iterable(by_turn)))
            labels.append(labels_by_window(by_turn, varied.labels, self.ontology))
            window_gaps.append(gaps_by_window(by_turn, gaps))
        predictions = self.predict(dialogues, self.settings.word_dropout)
        total = torch.zeros((), device=self.device)
        with torch.autocast(self.device.type, enabled=False):
            for each in zip(predictions, dialogues, labels, window_gaps, strict=True):
                total = total + self._loss(*each, random)
        return total / sum(map(len, dialogues))

    def _loss(
        self,
        prediction: Prediction,
        windows: list[Window],
        labels: list[Labels],
        gaps: list[Gap],
        random: Random,
    ) -> Tensor:
        made = make_targets(
            windows, labels, gaps, self.ontology, self._places, self.settings, random
        )
        targets = Targets(*(tensor.to(self.device) for tensor in made))
        return loss.belief_loss(
            prediction.gate.softmax(-1),
            prediction.copy.softmax(-1),
            loss.known_chances(prediction.known, targets),
            loss.span_chances(prediction.starts, prediction.lengths, targets),
            targets,
            self.settings.pointer_weight,
        )

    def predict(self, dialogues: list[list[Window]], word_dropout: float = 0.0) -> list[Prediction]:
        """Run the network on all N windows at once, then give each dialogue its own logits."""
        windows = list(chain.from_iterable(dialogues))
        window_counts = [len(dialogue) for dialogue in dialogues]
        tokens, real = self._read(windows, word_dropout)
        distance = self._distances(window_counts)
        moves = self._moves(tokens, real, distance)

        # From here on, the M real tokens of all the windows lie end to end.
        opens = padded([window.opens for window in windows], self.device)
        closes = padded([window.closes for window in windows], self.device)
        keys, lengths = self.network.span_features(tokens, opens, closes)
        window_of_token = real.nonzero()[:, 0]
        reach = torch.where(opens[real] > 0, distance[:, window_of_token], -1)  # [N, M]

        token_counts = [sum(len(window.ids) for window in dialogue) for dialogue in dialogues]
        own_keys, own_lengths = keys[real].split(token_counts), lengths[real].split(token_counts)
        own_rows = reach.split(window_counts)
        predictions = []
        for n, own in enumerate(moves.split(window_counts)):
            own_reach = own_rows[n].split(token_counts, 1)[n]
            starts = start_logits(own.pointer, own.recency, own_keys[n], own_reach)
            logits = (own.gate, own.known, own.copy, starts, own_lengths[n])
            predictions.append(Prediction(*(tensor.float() for tensor in logits)))
        return predictions

    def _distances(self, window_counts: list[int]) -> Tensor:
        """[N, N]: how far back each window sees another, or -1 if it is out of sight."""
        dialogue = torch.repeat_interleave(torch.tensor(window_counts)).to(self.device)
        number = torch.arange(len(dialogue), device=self.device)
        distance = number[:, None] - number
        same_dialogue = dialogue[:, None] == dialogue
        in_sight = same_dialogue & (distance >= 0) & (distance < self.settings.window)
        return torch.where(in_sight, distance, -1)

    def _moves(self, tokens: Tensor, real: Tensor, distance: Tensor) -> Moves:
        """Every window's moves, with the known head's logits over each slot's own list."""
        queries, values = self.schema_vectors()
        empty = queries.new_zeros(self.settings.past_shape(len(queries), 0))
        pasts = [empty] * self.settings.turn_layers
        moves, _ = self.network.decode(tokens, real, queries, values, pasts, distance)
        index = torch.from_numpy(self.known.index).to(self.device)
        known = moves.known.gather(2, index.clamp(min=0).expand(len(tokens), -1, -1))
        return moves._replace(known=torch.where(index < 0, MASKED, known))

    def schema_vectors(self) -> tuple[Tensor, Tensor]:
        """The slots' queries and the known values' vectors."""
        queries = self.network.slot_queries(*self._read(self._descriptions))
        return queries, self.network.value_vectors(self._value_ids.to(self.device))

    def windows(self, exchange: Exchange) -> list[Window]:
        return windows_of_turn(exchange, self.tokenizer, self.row)

    def _read(self, windows: list[Window], word_dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """Each window's encoded tokens, [N, L, d], and which of them are real."""
        ids, segments, positions, owners, take = (
            torch.from_numpy(array).to(self.device) for array in pack(windows)
        )
        special = self.tokenizer.special
        dropped = torch.rand(ids.shape, device=self.device) < word_dropout
        ids = torch.where(dropped & (ids != special.cls) & (ids != special.sep), special.unk, ids)
        rows = self.network.read(ids, segments, owners[:, :, None] == owners[:, None], positions)
        return torch.nn.functional.embedding(take.clamp(min=0), rows.flatten(0, 1)), take >= 0

    def engine(self) -> Engine[Any]:
        step = self._step()
        return IncrementalEngine(step.run, self.settings, self.ontology, self.tokenizer, self.row)

    def save(self, folder: Path) -> None:
        save_int8(self._step(), self.settings, self.row, folder)

    def inherit(self, weights: dict[str, Tensor], source: Ontology) -> None:
        """No weight belongs to one slot or value, so all of them carry over to any schema."""
        self.load_state_dict(dequantised(weights))

    @torch.no_grad()
    def _step(self) -> Step:
        return Step(self.network, *self.schema_vectors())


LEARNER = IncrementalLearner
