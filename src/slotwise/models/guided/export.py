"""The network as an engine runs it: through torch, or saved as two int8 ONNX graphs."""

import copy
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from slotwise.models import kernels
from slotwise.models.export import save_graphs, trace
from slotwise.models.folder import BINDING_GRAPH, GRAPH
from slotwise.models.guided.arrays import (
    STEP_INPUTS,
    STEP_OUTPUTS,
    Bound,
    Kept,
    Moves,
    Past,
    SchemaWords,
    Seen,
)
from slotwise.models.guided.features import HELD_TOKENS, MarkerFlag, PairFlag, TokenFlag
from slotwise.models.guided.network import Network
from slotwise.models.guided.settings import POINTER_WIDTH
from slotwise.models.guided.wording import Reply, Scope

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


def as_tensors(arrays: Arrays, device: torch.device) -> Arrays:
    """A named tuple of numpy's arrays as one of torch's."""
    return type(arrays)(*(torch.from_numpy(array).to(device) for array in arrays))


def _as_arrays(tensors: Arrays) -> Arrays:
    return type(tensors)(*(tensor.cpu().numpy() for tensor in tensors))


class InTorch:
    """A `Runner` on a copy of the network, whose weights are rounded as saving would round them."""

    def __init__(self, network: Network, row: int) -> None:
        self.network = copy.deepcopy(network).eval().requires_grad_(False)
        self.network.load_state_dict(kernels.rounded(self.network), strict=False)
        self.device, self.row = network.centre.device, row

    def bind(self, schema: SchemaWords[Any]) -> Bound[Any]:
        return _as_arrays(self.network.bind(as_tensors(schema, self.device)))

    def step(
        self, bound: Bound[Any], seen: Seen[Any], past: Past[Any]
    ) -> tuple[Moves[Any], Kept[Any]]:
        device = self.device
        given = as_tensors(bound, device), as_tensors(seen, device), as_tensors(past, device)
        moves, kept = self.network.step(*given)
        return _as_arrays(moves), _as_arrays(kept)


class _Binding(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, arrays: list[Tensor]) -> list[Tensor]:
        return list(self.network.bind(SchemaWords(*arrays)))


class _Step(_Binding):
    def forward(self, arrays: list[Tensor]) -> list[Tensor]:
        each = iter(arrays)
        bound = Bound(*(next(each) for _ in Bound._fields))
        seen = Seen(*(next(each) for _ in Seen._fields))
        moves, kept = self.network.step(bound, seen, Past(*each))
        return [*moves, *kept]


def save_int8(network: Network, row: int, folder: Path) -> None:
    network = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    binding_inputs, step_inputs = _examples(network)
    kernels.quantise(network)
    network.attend = kernels.fused_flat_attention
    binding, step = _Binding(network), _Step(network)
    graphs = {
        BINDING_GRAPH: _traced(binding, binding_inputs, [*SchemaWords._fields], [*Bound._fields]),
        GRAPH: _traced(step, step_inputs, STEP_INPUTS, STEP_OUTPUTS),
    }
    save_graphs(graphs, step.state_dict(), row, folder)


# An array's type and shape, with a name for each size that varies.
_Example = tuple[torch.dtype, tuple[int | str, ...]]
_SIZES = {"D": 23, "B": 7, "W": 6, "J": 3, "M": 9, "L": 11, "P": 17, "E": 13}


def _traced(
    module: nn.Module, examples: list[_Example], inputs: list[str], outputs: list[str]
) -> Any:
    arrays, varying = [], []
    for dtype, shape in examples:
        sizes = [_SIZES[size] if isinstance(size, str) else size for size in shape]
        arrays.append(torch.zeros(sizes, dtype=dtype))
        varying.append([axis for axis, size in enumerate(shape) if isinstance(size, str)])
    return trace(module, arrays, varying, inputs, outputs)


def _examples(network: Network) -> tuple[list[_Example], list[_Example]]:
    """The inputs of each graph. `arrays.py` names the sizes; B is J + C, and W the most words."""

    def whole(*shape: int | str) -> _Example:
        return torch.long, shape

    def real(*shape: int | str) -> _Example:
        return torch.float32, shape

    width, layers, upper = network.encoder.width, len(network.layers), network.upper_count
    inner = network.attention_width
    schema = SchemaWords(
        ids=whole("D"),
        positions=whole("D"),
        owners=whole("D"),
        weights=real("D"),
        places=whole("B", "W"),
        kinds=whole("B"),
    )
    bound = Bound(
        markers=real("B", width),
        meanings=real("D", width),
        meaning_places=whole("B", "W"),
        word_owners=whole("D"),
        word_keys=real(layers, "D", inner),
        word_values=real(layers, "D", inner),
    )
    seen = Seen(
        tokens=whole("L"),
        token_flags=real("L", len(TokenFlag)),
        scopes=real("L", len(Scope)),
        replies=real(len(Reply)),
        opens=whole("L"),
        closes=whole("L"),
        rows=whole("M"),
        slots=whole("M"),
        marker_flags=real("M", len(MarkerFlag)),
        held=whole("M", HELD_TOKENS),
        pairs=real("M", "L", len(PairFlag)),
        quotes=real("J"),
    )
    past = Past(
        past_owners=whole("P"),
        past_keys=real(upper, "P", inner),
        past_values=real(upper, "P", inner),
        earlier_fits=real("J", "E"),
        earlier_keys=real("E", POINTER_WIDTH),
        distance=whole("E"),
    )
    return [*schema], [*bound, *seen, *past]
