from random import Random

import pytest
from toy import toy_dialogues

DEPARTURES = {
    "dss": {"short_state": True, "shared_encoder": True},
    "luna": {"causal": True, "own_alignments": 0.5},
}


@pytest.mark.parametrize(
    ("paper", "ablation", "silent"),
    [
        ("dss", {"preliminary_selector": False}, "preliminary"),
        ("dss", {"ultimate_selector": False}, "ultimate"),
        ("dss", {"preliminary_selector": False, "ultimate_selector": False}, "ultimate"),
        ("dss", {"extraction": False}, "end.weight"),
        ("dss", {"selector_history": True, "k": 3}, None),
        ("luna", {"alignment_module": False}, "alignment"),
        ("luna", {"overall_slot_to_turn": False}, "overall"),
        ("luna", {"ranking_task": False}, "rank"),
        ("luna", {"alignment": "soft"}, None),
    ],
)
@pytest.mark.parametrize("departs", [False, True])
def test_ablations_train_and_track_without_their_part(untrained, paper, ablation, silent, departs):
    learner = untrained(paper, **ablation, **DEPARTURES[paper] if departs else {})
    example = learner.ontology.example(toy_dialogues()[0])
    learner(learner.items(example), Random(0), 0.0).backward()
    learning = [name for name, weight in learner.named_parameters() if weight.grad is not None]
    assert learning and not any(silent and silent in name for name in learning)
    engine = learner.engine()
    assert engine.step(engine.start(), example.exchanges[0], {}).count == 1
