import math

import pytest
import torch
from toy import toy_dialogues

import slotwise
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import as_labels
from slotwise.models.luna.features import alignment_labels, slot_order
from slotwise.models.luna.network import ValuePrediction, list_mle


def test_alignment_labels():
    states = [{"a": "x"}, {"a": ["x", "X!"], "b": "y"}, {"a": "z", "b": "y"}, {"a": "z"}]
    assert alignment_labels(list(map(as_labels, states))) == [
        {"a": 0},
        {"a": 0, "b": 1},
        {"a": 2, "b": 1},
        {"a": 2},
    ]


def test_algorithm_1():
    names = ["time", "food", "day", "name", "area"]
    order = slot_order(names, {"time": 2, "food": 0, "day": 2})
    assert [names[j] for j in order] == ["food", "day", "time", "area", "name"]


def test_list_mle_eq_15_and_16():
    loss = list_mle(torch.tensor([[1.0, 3, 2]]).log(), torch.tensor([[1, 2, 0]]))
    assert float(loss) == pytest.approx(-math.log(3 / 6 * 2 / 3 * 1 / 1))


def test_values_by_distance_eq_19():
    prediction = ValuePrediction(2)
    prediction.output = torch.nn.Identity()
    values, index = torch.tensor([[3.0, 4], [0, 0.1], [0, 4]]), torch.tensor([[0, 2, -1]])
    chances = prediction(torch.zeros(1, 1, 2), values, index).exp()[0, 0]
    assert chances.tolist() == pytest.approx([1 / (1 + math.e), math.e / (1 + math.e), 0])


def test_input_eq_1_drops_the_oldest_turns(untrained, caplog):
    learner = untrained("luna", max_tokens=8)
    build = learner.model.build
    turns = [Exchange("", "book red fox"), Exchange("where ?", "indoor"), Exchange("", "thanks")]
    history = build(list(map(build.tokenise, turns)))
    tokens = " ".join(map(learner.tokenizer.backend.id_to_token, history.ids))
    assert tokens == "[CLS] where ? indoor thanks [SEP] [SEP]"
    assert history.segments == [-1, 2, 2, 2, 1, -1, 0]
    assert "oldest turns are dropped" in caplog.text
    with pytest.raises(slotwise.SlotwiseError, match="takes 6 tokens"):
        build.tokenise(Exchange("", "thanks " * 6))


def test_a_slot_keeps_its_value_when_its_turn_leaves_the_window(trained):
    tracker = slotwise.load(trained("luna"))
    engine = tracker.timeline().engine
    engine.model.build.max_turns = 1
    memory, held = engine.start(), []
    for text in ("book red fox", "at noon", "book blue owl"):
        memory = engine.step(memory, Exchange("", text), {})
        held.append({name: belief.value for name, belief in engine.beliefs(memory).items()})
    assert held[1:] == [{"venue": venue, "time": "12:00"} for venue in ("red fox", "blue owl")]


def test_alignment_accuracy(trained):
    assert slotwise.evaluate(toy_dialogues(), trained("luna")).diagnostics == {
        "alignment_accuracy_per_slot": 1,
        "alignment_accuracy_per_turn": 1,
    }
