"""One turn of the network as a module, and its export to int8 ONNX.

The graph holds no weights. They are stored once, in safetensors under their torch names, where
both onnxruntime and a later training run read them.
"""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from slotwise.architectures.incremental.engine import INPUTS, OUTPUTS
from slotwise.architectures.incremental.network import Network, start_logits
from slotwise.architectures.incremental.settings import (
    HEAD_WIDTH,
    POINTER_WIDTH,
    IncrementalSettings,
)
from slotwise.architectures.learner import save_weights
from slotwise.folder import GRAPH, WEIGHTS

SMALLEST_QUANTISED = 16_384  # weights; smaller matrices, such as the gate's, stay in float32
MATRIX_LEVELS = 63  # 7 bits: with 8, CPUs that lack VNNI overflow while they add products


class Step(nn.Module):
    """The network on one turn, with the schema's vectors worked out beforehand."""

    queries: Tensor
    values: Tensor

    def __init__(self, network: Network, queries: Tensor, values: Tensor) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("queries", queries)
        self.register_buffer("values", values)

    def forward(
        self,
        ids: Tensor,
        segments: Tensor,
        opens: Tensor,
        closes: Tensor,
        distance: Tensor,
        earlier_keys: Tensor,
        reach: Tensor,
        pasts: list[Tensor],
    ) -> tuple[Tensor, ...]:
        network = self.network
        tokens = network.read(ids, segments)
        moves, seen = network.decode(tokens, None, self.queries, self.values, pasts, distance)
        keys, lengths = network.span_features(tokens[0], opens, closes)
        starts = start_logits(moves.pointer, moves.recency, torch.cat([earlier_keys, keys]), reach)
        return moves.gate[0], moves.known[0], moves.copy[0], starts[0], lengths, keys, *seen

    @torch.no_grad()
    def run(self, inputs: list[Any]) -> list[Any]:
        tensors = [torch.from_numpy(array).to(self.queries.device) for array in inputs]
        outputs = self(*tensors[: len(INPUTS)], tensors[len(INPUTS) :])
        return [output.cpu().numpy() for output in outputs]


def _quantised(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """Whole numbers, and one scale for each row."""
    scale = weight.detach().abs().amax(1).clamp(min=1e-12) / levels
    return (weight.detach() / scale[:, None]).round().to(torch.int8), scale


class Int8Linear(nn.Module):
    int8_transposed: Tensor
    scale: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        whole, scale = _quantised(linear.weight, MATRIX_LEVELS)
        self.register_buffer("int8_transposed", whole.T.contiguous())
        self.register_buffer("scale", scale)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.int8_transposed, self.scale, None, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], self.scale.shape[0]),
            version=1,
        )


class Int8Embedding(nn.Module):
    int8: Tensor
    scale: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        whole, scale = _quantised(embedding.weight, 127)
        self.register_buffer("int8", whole)
        self.register_buffer("scale", scale)

    def forward(self, ids: Tensor) -> Tensor:
        rows = nn.functional.embedding(ids, self.int8).float()
        return rows * self.scale[ids][..., None]


def dequantised(saved: dict[str, Tensor]) -> dict[str, Tensor]:
    """The network's float weights, from a saved step's."""
    weights = {}
    for name, tensor in saved.items():
        module, _, field = name.rpartition(".")
        if field.startswith("int8"):
            rows = tensor.T if field == "int8_transposed" else tensor
            weights[f"{module}.weight"] = rows.float() * saved[f"{module}.scale"][:, None]
        elif module and field != "scale":
            weights[name] = tensor
    return weights


def _to_int8(step: Step) -> Step:
    step = copy.deepcopy(step).cpu().eval().requires_grad_(False)
    step.network.encoder.model.set_attn_implementation("eager")
    words = step.network.encoder.words
    for name, module in list(step.named_modules()):
        if module is words:
            step.set_submodule(name, Int8Embedding(words))
        elif isinstance(module, nn.Linear) and module.weight.numel() >= SMALLEST_QUANTISED:
            step.set_submodule(name, Int8Linear(module))
    return step


def _trace(step: Step, settings: IncrementalSettings) -> onnx.ModelProto:
    def whole(*shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.long)

    tokens, turns, keys = 5, 3, 13
    past = (len(step.queries), 2 * settings.width // HEAD_WIDTH, turns, HEAD_WIDTH)
    example = (
        *(whole(1, tokens), whole(1, tokens), whole(tokens), whole(tokens), whole(1, turns + 1)),
        *(torch.zeros(keys, POINTER_WIDTH), whole(1, keys + tokens)),
        [torch.zeros(past) for _ in range(settings.layers)],
    )
    free = torch.export.Dim.DYNAMIC
    shapes = (
        *({1: free}, {1: free}, {0: free}, {0: free}, {1: free}, {0: free}, {1: free}),
        [{2: free}] * settings.layers,
    )
    layers = range(settings.layers)
    for chatty in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            step,
            example,
            dynamic_shapes=shapes,
            input_names=[*INPUTS, *(f"past_{n}" for n in layers)],
            output_names=[*OUTPUTS, *(f"seen_{n}" for n in layers)],
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def save_int8(step: Step, settings: IncrementalSettings, row: int, folder: Path) -> None:
    step = _to_int8(step)
    weights = step.state_dict()
    model = _trace(step, settings)
    graph = model.graph
    for tensor in graph.initializer:
        if tensor.name in weights and np.prod(tensor.dims) >= 1024:
            tensor.ClearField("raw_data")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=WEIGHTS)
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # stack traces, with the paths of the training machine
    external = [tensor.name for tensor in graph.initializer if tensor.external_data]
    onnx.helper.set_model_props(model, {"row": str(row)})
    (folder / GRAPH).write_bytes(model.SerializeToString())
    save_weights(weights, folder, metadata={"used_by_graph": " ".join(external)})
