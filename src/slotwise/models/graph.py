"""Running a saved graph through onnxruntime, without torch."""

from collections.abc import Sequence
from typing import Any

import onnxruntime
from safetensors import safe_open

from slotwise import telemetry
from slotwise.models.folder import WEIGHTS, ModelFolder, loading, used_by

if telemetry.is_off(telemetry.ONNXRUNTIME):
    # The variable comes too late if the program imported onnxruntime before slotwise, and
    # some Windows builds ignore it.
    onnxruntime.disable_telemetry_events()


def session_options() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every input length
    options.log_severity_level = 4
    return options


def open_session(graph: bytes, options: Any) -> Any:
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two that it fuses
    )


class Graph:
    """One of a folder's graphs. It runs one turn at a time, on the caller's thread.

    Its int8 scales depend on the whole input, so a batch would let one conversation change
    another's result.
    """

    def __init__(
        self, folder: ModelFolder, name: str, inputs: Sequence[str], outputs: Sequence[str]
    ) -> None:
        options = session_options()
        with loading(folder.path / WEIGHTS) as file, safe_open(file, "numpy") as weights:
            names = weights.metadata()[used_by(name)].split()
            values = [
                onnxruntime.OrtValue.ortvalue_from_numpy(weights.get_tensor(n)) for n in names
            ]
        options.add_external_initializers(names, values)
        with loading(folder.path / name) as file:
            self._session = open_session(file.read_bytes(), options)
            self.row = int(self._session.get_modelmeta().custom_metadata_map["row"])
        self._inputs, self._outputs = inputs, list(outputs)

    def width_of(self, name: str) -> int:
        """The size of an input's last axis."""
        return int(next(each for each in self._session.get_inputs() if each.name == name).shape[-1])

    def __call__(self, arrays: Sequence[Any]) -> list[Any]:
        return self._session.run(self._outputs, dict(zip(self._inputs, arrays, strict=True)))
