"""Choosing DSS-DST's thresholds on dev dialogues, in one pass from their gold states."""

from collections.abc import Iterator, Sequence

from slotwise.core.dialogue import Example
from slotwise.core.labels import Labels, as_state, right_values
from slotwise.models.dss.engine import DssEngine
from slotwise.models.dss.thresholds import LOOSEST, Thresholds, Trial, best_thresholds


def tuned_thresholds(engine: DssEngine, dev: Sequence[Example]) -> Thresholds:
    """The engine generates a value for every slot that any thresholds would select."""
    engine.thresholds = LOOSEST
    return best_thresholds([trial for example in dev for trial in _trials(engine, example)])


def _trials(engine: DssEngine, example: Example) -> Iterator[Trial]:
    """Of the turns that the right selection would get right."""
    memory = engine.start()
    before: Labels = {}
    for exchange, labels in zip(example.exchanges, example.labels, strict=True):
        start = engine.assume(memory, as_state(before))
        memory, before = engine.step(start, exchange, {}), labels
        trial = Trial([], [])
        for j, name in enumerate(engine.ontology.names):
            right = right_values(labels.get(name))
            kept, made = (each.beliefs[j][0].value in right for each in (start, memory))
            if not kept and not (made and j in memory.scores):
                break
            if kept != made and j in memory.scores:
                (trial.needed if made else trial.harmful).append(memory.scores[j])
        else:
            yield trial
