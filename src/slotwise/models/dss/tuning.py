"""Choosing DSS-DST's thresholds on dev dialogues, in one pass from their gold states."""

import copy
from collections.abc import Iterator, Sequence

from slotwise.core.dialogue import Example
from slotwise.core.labels import Labels, as_state, right_values
from slotwise.models.dss.engine import DssEngine, Memory
from slotwise.models.dss.thresholds import Thresholds, Trial, best_thresholds


def tuned_thresholds(engine: DssEngine, dev: Sequence[Example]) -> Thresholds:
    """The thresholds under which this engine gets the most of these turns right."""
    loose = copy.copy(engine)  # it gives a value to every slot that any thresholds would select
    loose.thresholds = engine.thresholds.loosened()
    trials = [trial for example in dev for trial in _trials(loose, example)]
    return best_thresholds(trials, engine.thresholds)


def _trials(engine: DssEngine, example: Example) -> Iterator[Trial]:
    memory = engine.start()
    previous: Labels = {}
    for exchange, labels in zip(example.exchanges, example.labels, strict=True):
        before = engine.assume(memory, as_state(previous))
        memory = engine.step(before, exchange, {})
        if trial := _trial(engine.ontology.names, before, memory, labels):
            yield trial
        previous = labels


def _trial(names: Sequence[str], before: Memory, after: Memory, labels: Labels) -> Trial | None:
    """None if no selection gets the turn right."""
    trial = Trial([], [])
    for j, name in enumerate(names):
        right = right_values(labels.get(name))
        was_right = before.beliefs[j][0].value in right
        is_right = after.beliefs[j][0].value in right
        if not was_right:
            if not (is_right and j in after.scores):
                return None
            trial.needed.append(after.scores[j])
        elif not is_right and j in after.scores:
            trial.harmful.append(after.scores[j])
    return trial
