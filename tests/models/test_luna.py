import math
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy import dialogue, toy_dialogues

import slotwise
from slotwise.core.dialogue import Exchange
from slotwise.core.labels import as_labels
from slotwise.models.luna.features import (
    BLANK,
    HistoryBuilder,
    TurnTokens,
    alignment_labels,
    slot_order,
)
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


TALK = [
    Exchange("", "book red fox"),
    Exchange("where to sit ?", "the terrace please"),
    Exchange("", ""),
    Exchange("anything else ?", "at noon"),
]


@pytest.mark.parametrize("ablation", [{}, {"alignment_module": False}, {"alignment": "soft"}])
def test_a_causal_history_gives_each_turn_what_it_gets_with_no_later_ones(untrained, ablation):
    model = untrained("luna", causal=True, **ablation).model
    turns = list(map(model.build.tokenise, TALK))
    for t, read in enumerate(model.read([model.build(turns)], last=len(turns))):
        previous = torch.tensor([[BLANK, BLANK, t + 1]])
        values, aligned = model([model.build(turns[: t + 1])], previous)
        at_once = model.align(read, previous)
        torch.testing.assert_close(model.values_of(model.chosen(read, at_once)), values)
        if aligned:
            torch.testing.assert_close(at_once.alignment, aligned.alignment)


def test_a_dialogue_at_once_has_the_loss_of_its_turns_one_by_one(untrained, monkeypatch):
    learner = untrained("luna", causal=True)
    example = learner.ontology.example(toy_dialogues()[0])
    at_once = learner.items(example)
    singly = [range(t, t + 1) for t in range(3)]
    monkeypatch.setattr(learner.model.build, "stretches", lambda _: singly)
    one_by_one = learner.items(example)
    assert (len(at_once), len(one_by_one)) == (1, 3)
    torch.testing.assert_close(learner(at_once, Random(0), 0), learner(one_by_one, Random(0), 0))


def test_own_alignments_are_those_that_tracking_would_use(untrained):
    learner = untrained("luna", causal=True, own_alignments=1)
    example, given = learner.ontology.example(toy_dialogues()[0]), []
    learner.model.alignment.register_forward_pre_hook(lambda _, args: given.append(args[-1]))
    learner(learner.items(example), Random(0), 0)
    engine = learner.engine()
    memory = engine.start()
    for exchange in example.exchanges:
        memory = engine.step(memory, exchange, {})
    assert torch.cat(given[:3]).tolist() == torch.cat(given[3:]).tolist()


def test_a_value_whose_turn_was_dropped_is_not_learnt(untrained):
    learner = untrained("luna", max_turns=1)
    said = dialogue(("book red fox", {"venue": "red fox"}), ("thanks", {"venue": "red fox"}))
    first, second = (item.asked[0] for item in learner.items(learner.ontology.example(said)))
    assert (first.gold, second.gold, second.previous) == ([0, 0, 1], [0, 0, 0], [0, 0, 0])
    learnt = learner._accepted([first, second]).any(-1)
    assert learnt.tolist() == [[True, True, True], [True, True, False]]


@given(st.lists(st.integers(0, 12), max_size=30), st.integers(15, 60), st.integers(1, 12))
def test_stretches_cover_each_turn_once_with_history_to_spare(sizes, max_tokens, max_turns):
    build = HistoryBuilder(None, max_tokens, max_turns, causal=True)
    turns = [TurnTokens([], [0] * size) for size in sizes]
    runs = build.stretches(turns)
    assert [t for run in runs for t in run] == list(range(len(turns)))
    for run in runs:
        kept = build.fitting(turns[: run.stop])
        assert kept == run.stop or kept >= 2 * len(run) or kept == len(run) == 1
    if turns and build.fitting(turns) == len(turns):
        assert len(runs) == 1
