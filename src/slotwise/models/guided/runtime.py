"""Running a saved model through onnxruntime, without torch."""

from typing import Any

from slotwise.models.folder import BINDING_GRAPH, GRAPH, ModelFolder
from slotwise.models.graph import Graph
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
from slotwise.models.guided.engine import GuidedEngine
from slotwise.models.guided.settings import GuidedSettings


class InOnnx:
    """A `Runner` on a folder's two graphs."""

    def __init__(self, folder: ModelFolder) -> None:
        self._bind = Graph(folder, BINDING_GRAPH, SchemaWords._fields, Bound._fields)
        self._step = Graph(folder, GRAPH, STEP_INPUTS, STEP_OUTPUTS)
        self.row = self._step.row
        self._flag_count = self._step.width_of("marker_flags")  # format 3 has fewer

    def bind(self, schema: SchemaWords[Any]) -> Bound[Any]:
        return Bound(*self._bind(schema))

    def step(
        self, bound: Bound[Any], seen: Seen[Any], past: Past[Any]
    ) -> tuple[Moves[Any], Kept[Any]]:
        seen = seen._replace(marker_flags=seen.marker_flags[:, : self._flag_count])
        outputs, moves = self._step([*bound, *seen, *past]), len(Moves._fields)
        return Moves(*outputs[:moves]), Kept(*outputs[moves:])


def load(folder: ModelFolder, settings: GuidedSettings) -> GuidedEngine:
    return GuidedEngine(InOnnx(folder), folder.ontology, folder.tokenizer)
