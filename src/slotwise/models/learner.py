"""What an architecture supplies for training."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, Self, TypeVar

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from slotwise.core.dialogue import Dialogue, Example
from slotwise.core.ontology import Ontology
from slotwise.models.encoder import Encoder, blank_encoder, pretrained_encoder
from slotwise.models.engine import Engine
from slotwise.models.folder import WEIGHTS, ModelFolder, loading
from slotwise.models.settings import Settings
from slotwise.models.tokens import Tokenizer

S = TypeVar("S", bound=Settings)
Item = TypeVar("Item")


@dataclass(frozen=True)
class Part:
    """Parameters that are clipped together and share a schedule."""

    rates: list[tuple[list[nn.Parameter], float]]
    until: float = 1.0  # the share of the run after which this part stops learning


class Learner(nn.Module, ABC, Generic[S, Item]):
    """A network with its batches and its loss."""

    TAKES_GAPS: ClassVar[bool] = False
    """Whether `items_of` keeps a dialogue's `gaps` out of the loss. Labels in them are guesses."""

    def __init__(
        self, settings: S, ontology: Ontology, tokenizer: Tokenizer, encoder: Encoder
    ) -> None:
        super().__init__()
        self.settings = settings
        self.ontology = ontology
        self.tokenizer = tokenizer
        self.encoder_description = encoder.describe()

    @classmethod
    def from_encoder(cls, settings: S, ontology: Ontology) -> Self:
        """A cold start."""
        encoder, tokenizer = pretrained_encoder(settings)
        return cls(settings, ontology, tokenizer, encoder).to(choose_device())

    @classmethod
    def from_folder(
        cls, folder: ModelFolder, settings: S, ontology: Ontology | None = None
    ) -> Self:
        """A saved model, on its own slots and values or on others."""
        encoder = blank_encoder(folder.config.encoder, settings)
        learner = cls(settings, ontology or folder.ontology, folder.tokenizer, encoder)
        with loading(folder.path / WEIGHTS) as file:
            weights = load_file(file)
        learner.inherit(weights, folder.ontology)
        return learner.to(choose_device())

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def study(self, examples: Sequence[Example]) -> None:
        """A look at the training dialogues before the first step. Dev never comes here."""

    @abstractmethod
    def items(self, example: Example) -> list[Item]:
        """The units that a dialogue gives to batches: itself, or its turns."""

    def items_of(self, dialogue: Dialogue, ontology: Ontology) -> list[Item]:
        """`items`, from a dialogue as it was read."""
        return self.items(ontology.example(dialogue))

    def batches(self, items: Sequence[Item], random: Random) -> list[list[Item]]:
        """One epoch. Every epoch has as many batches."""
        return chunks(random.sample(items, len(items)), self.settings.batch_size)

    @abstractmethod
    def forward(self, batch: list[Item], random: Random, progress: float) -> Tensor:
        """The loss of a batch, when `progress` of the run, from 0 to 1, is done."""

    @abstractmethod
    def parts(self) -> list[Part]:
        """The parameters and their peak learning rates."""

    @abstractmethod
    def engine(self) -> Engine[Any]:
        """An engine that runs the present weights through torch."""

    def tune(self, dev: Sequence[Dialogue]) -> None:
        """Choose settings that are not learnt, once the weights are final."""

    def save(self, folder: Path) -> None:
        save_weights(self.state_dict(), folder)

    @abstractmethod
    def inherit(self, weights: dict[str, Tensor], source: Ontology) -> None:
        """Start from a saved model, which may have had other slots and values."""


def choose_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def encoder_and_heads(
    module: nn.Module, encoder: Encoder, encoder_rate: float, head_rate: float, until: float = 1.0
) -> Part:
    inside = set(encoder.parameters())
    learning = [parameter for parameter in module.parameters() if parameter.requires_grad]
    return Part(
        [
            ([p for p in learning if p in inside], encoder_rate),
            ([p for p in learning if p not in inside], head_rate),
        ],
        until,
    )


def save_weights(
    weights: dict[str, Tensor], folder: Path, metadata: dict[str, str] | None = None
) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    # Not save_file, which makes the file private to its owner.
    (folder / WEIGHTS).write_bytes(save(tensors, metadata))


def chunks(items: Sequence[Item], size: int) -> list[list[Item]]:
    return [list(items[at : at + size]) for at in range(0, len(items), size)]


def similar_lengths(
    items: Sequence[Item], length: Callable[[Item], int], size: int, random: Random
) -> list[list[Item]]:
    """Random batches whose members need little padding."""
    pools: Iterable[list[Item]] = chunks(random.sample(items, len(items)), size * 16)
    batches = [batch for pool in pools for batch in chunks(sorted(pool, key=length), size)]
    random.shuffle(batches)
    return batches
