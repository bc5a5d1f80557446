import math

import pytest
import torch
from toy import toy_dialogues

import slotwise
from slotwise.core.dialogue import Exchange
from slotwise.models.dss import network
from slotwise.models.dss.engine import Memory
from slotwise.models.dss.thresholds import SlotScores, Thresholds


def logs(*chances):
    return torch.tensor(chances).log()


def test_slot_aware_matching_eq_2():
    positions, slot = (
        torch.tensor([[[1.0, 1, 1, 1], [0, 0, 0, 0], [9, 9, 9, 9]]]),
        torch.ones(1, 1, 4),
    )
    matched = network.SlotAwareMatching()(positions, slot, torch.tensor([[True, True, False]]))
    assert matched.exp()[0, 0].tolist() == pytest.approx(
        [math.e**2 / (math.e**2 + 1), 1 / (math.e**2 + 1), 0]
    )


def test_preliminary_score():
    assert float(network.preliminary_score(logs(0.2, 0.8))) == pytest.approx(0.6)


def test_extractive_reliability_eq_13_to_15():
    allowed = torch.tensor([[1, 0, 0], [0, 1, 1], [0, 0, 1]], dtype=torch.bool)
    spans = network.span_chances(logs(0.2, 0.7, 0.1), logs(0.1, 0.6, 0.3), allowed)
    # null 0.02, (1, 1) 0.42, (1, 2) 0.21, (2, 2) 0.03: 0.68 in all
    assert network.best_span(spans) == pytest.approx((1, 1, (0.42 - 0.02) / 0.68))


def test_classifying_reliability_eq_18():
    assert network.best_class(logs(0.1, 0.2, 0.7)) == pytest.approx((2, 0.6))
    assert network.best_class(logs(0.9, 0.06, 0.04)) == pytest.approx((1, -0.84))


def test_threshold_eq_19():
    papers = Thresholds(preliminary_threshold=0, beta=0.55, delta=0)
    scores = [SlotScores(0.8, -0.5), SlotScores(0.2, -0.5), SlotScores(-0.1, 1.0)]
    assert papers.total(scores[0]) == pytest.approx(0.44 - 0.225)
    assert list(map(papers.selects, scores)) == [True, False, False]


def decoded(learner, made):
    return " ".join(map(learner.tokenizer.backend.id_to_token, made.ids))


STATE = "seating seating - none time time - none venue venue - red fox"  # [SLOT], name, -, value
TURNS = [Exchange("where ?", "book red fox"), Exchange("anything else ?", "thanks")]


def test_input_eq_1_and_20(untrained):
    learner = untrained("dss")
    made = learner.model.build(TURNS, {"venue": "red fox"})
    assert (
        decoded(learner, made)
        == f"[CLS] anything else ? ; thanks [SEP] where ? ; book red fox [SEP] {STATE}"
    )
    assert (made.dialogue_length, made.slot_positions) == (14, [14, 18, 22])


@pytest.mark.parametrize(
    ("limit", "dialogue"),
    [
        (24, "anything else ? ; thanks [SEP] ; red fox [SEP]"),
        (18, "? ; thanks [SEP]"),
        (8, "; thanks [SEP]"),
    ],
)
def test_the_older_turn_is_trimmed_then_the_system_text(untrained, caplog, limit, dialogue):
    learner = untrained("dss", max_tokens=limit)
    made = learner.model.build(TURNS, {"venue": "red fox"})
    assert decoded(learner, made) == f"[CLS] {dialogue} {STATE}"
    assert "trimmed" in caplog.text
    with pytest.raises(slotwise.SlotwiseError, match="the encoder reads 66"):
        learner.model.build([Exchange("", "thanks " * 60)], {})


def test_slots_that_inherit_cost_no_further_work(trained):
    tracker, ran = slotwise.load(trained("dss")), []
    model, session = tracker.timeline().engine.model, tracker.session()
    session.update("book red fox")
    session.update("at noon", system="anything else ?")
    for part in (model.ultimate, model.generator):
        part.register_forward_hook(lambda *_: ran.append(True))
    assert len(session.update("thanks", system="anything else ?").state) == 2 and not ran


def test_diagnostics(trained):
    assert slotwise.evaluate(toy_dialogues(), trained("dss")).diagnostics["update_f1"] == 1
    engine = slotwise.load(trained("dss")).timeline().engine
    memories = [Memory((), extracted={"venue": True, "time": False})]
    assert engine.diagnose(memories, [{"venue": ("x",)}]) == {
        "inherit_f1": (2, 3),
        "update_f1": (2, 3),
        "extracted_share": (1, 2),
    }
