import json
import math

import pytest
import torch
from toy import dialogue, save_json, toy_dialogues

import slotwise
from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.models.dss import network
from slotwise.models.dss.engine import Memory
from slotwise.models.dss.features import SLOT
from slotwise.models.dss.learner import DssLearner
from slotwise.models.dss.model import Turn
from slotwise.models.dss.settings import DssSettings
from slotwise.models.dss.thresholds import SlotScores, Thresholds, Trial, best_thresholds
from slotwise.models.encoder import MASKED
from slotwise.models.folder import open_folder
from slotwise.training.run import dev_accuracy

PAPERS = Thresholds(preliminary_threshold=0, beta=0.55, delta=0)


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
    scores = [SlotScores(0.8, -0.5), SlotScores(0.2, -0.5), SlotScores(-0.1, 1.0)]
    assert PAPERS.total(scores[0]) == pytest.approx(0.44 - 0.225)
    assert list(map(PAPERS.selects, scores)) == [True, False, False]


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
    ("limit", "read"),
    [
        (24, "anything else ? ; thanks [SEP] ; red fox [SEP]"),
        (18, "? ; thanks [SEP]"),
        (8, "; thanks [SEP]"),
    ],
)
def test_the_older_turn_is_trimmed_then_the_system_text(untrained, caplog, limit, read):
    learner = untrained("dss", max_tokens=limit)
    made = learner.model.build(TURNS, {"venue": "red fox"})
    assert decoded(learner, made) == f"[CLS] {read} {STATE}"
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


def test_the_short_state_has_a_token_for_each_slot_and_only_the_values_held(untrained):
    learner = untrained("dss", short_state=True)
    made = learner.model.build(TURNS[1:], {"time": "noon", "venue": "red fox"})
    state = "seating time noon venue red fox"
    assert decoded(learner, made) == f"[CLS] anything else ? ; thanks [SEP] {state}"
    assert made.slot_positions == [7, 8, 10]
    assert [at for at, marker in enumerate(made.markers) if marker == SLOT] == [7, 8, 10]


def test_the_short_state_tells_apart_slots_whose_names_end_alike(make_encoder):
    settings = DssSettings(encoder=make_encoder(), short_state=True, shared_encoder=True)

    def slot_vector(name):
        torch.manual_seed(0)
        ontology = Ontology(slotwise.Schema.model_validate({"slots": {name: {}}}), {})
        model = DssLearner.from_encoder(settings, ontology).eval().model
        made = model.build(TURNS, {})
        return made.ids, model.shared([made]).slots

    (ids, booking), (same_ids, seating) = map(slot_vector, ("booking_time", "seating_time"))
    assert ids == same_ids and not torch.allclose(booking, seating, atol=1e-3)


@pytest.mark.parametrize(
    ("family", "more"),
    [("bert", {}), ("roberta", {"short_state": True}), ("albert", {"selector_history": True})],
)
def test_under_a_shared_encoder_older_turns_reach_only_the_generator(untrained, family, more):
    model = untrained("dss", family, shared_encoder=True, k=3, **more).model
    seen, state = TURNS[-model.selector_turns :], {"venue": "red fox"}
    older = [[], [Exchange("", "at noon")], [Exchange("where to sit ?", "the terrace please")]]
    together = model.encodings([Turn([*each, *seen], state) for each in older])
    alone = model.encodings([Turn(seen, state)])(model.ultimate, [0])

    for selector in (model.preliminary, model.ultimate):
        encoded = together(selector, [0, 1, 2])
        assert all(made.passages == alone.inputs[0].passages for made in encoded.inputs)
        torch.testing.assert_close(encoded.dialogue, alone.dialogue.expand(3, -1, -1))
        torch.testing.assert_close(encoded.slots, alone.slots.expand(3, -1, -1))

    [made] = together(model.generator, [2]).inputs
    [(first, last)] = made.spans("terrace", model.ontology.types["seating"])
    passage, start, end = made.locate(first, last)
    assert (passage.turns_back, passage.text[start:end]) == (len(seen), "terrace")
    [[reading]] = model.generator(together(model.generator, [2]), [[0]])
    assert reading.spans[first, last] > MASKED / 2


def test_the_best_thresholds_get_the_most_turns_right():
    doubted, false_alarm = SlotScores(-0.5, 0.9), SlotScores(0.3, -0.3)
    trials = [Trial([doubted], []), Trial([SlotScores(0.9, 0.9)], [false_alarm])]
    assert not PAPERS.selects(doubted) and PAPERS.selects(false_alarm)
    best = best_thresholds(trials, PAPERS)
    assert best.selects(doubted) and not best.selects(false_alarm)


@pytest.mark.parametrize("trials", [[], [Trial([SlotScores(0.9, 0.9)], [SlotScores(-1, -1)])]])
def test_given_thresholds_stay_unless_others_do_better(trials):
    given = Thresholds(-0.33, 0.5, 0.05)
    assert best_thresholds(trials, given) == given


def stored_learner(root, **changes):
    folder = open_folder(root / "tests/stored/format-1/dss")
    return DssLearner.from_folder(folder, DssSettings(**folder.config.settings | changes)).eval()


def test_tuning_mends_thresholds_that_select_nothing(root):
    learner, dev = stored_learner(root, delta=1, tune_thresholds=True), toy_dialogues(4)
    assert dev_accuracy(learner, dev) == 0
    learner.tune(dev)
    assert learner.settings.delta < 1 and dev_accuracy(learner, dev) == 1


def test_tuning_needs_its_setting_and_turns_that_are_labelled(root):
    with_gap = dialogue(("book red fox", {"venue": "red fox"}), ("at noon", None))
    for is_on, dev in (False, toy_dialogues(2)), (True, [with_gap]):
        learner = stored_learner(root, delta=1, tune_thresholds=is_on)
        learner.tune(dev)
        assert learner.settings.delta == 1


def test_tuned_thresholds_are_saved_and_used_but_not_passed_on(root, tmp_path):
    def thresholds_after(start, out, **settings):
        data, settings = toy_dialogues(4), settings | {"encoder_rate": 1e-9, "head_rate": 1e-9}
        slotwise.train(data, out, dev=data, start_from=start, epochs=1, settings=settings)
        return slotwise.load(out).timeline().engine.thresholds

    stored, first = root / "tests/stored/format-1/dss", tmp_path / "first"
    tuned = thresholds_after(stored, first, delta=1, tune_thresholds=True)
    assert tuned.delta < 1 and slotwise.evaluate(toy_dialogues(4), first).joint_goal_accuracy == 1

    config = json.loads((first / "config.json").read_text())
    config["settings"] |= {"preliminary_threshold": 0.4, "beta": 0.25, "delta": -0.3}
    save_json(first / "config.json", config)
    assert slotwise.load(first).timeline().engine.thresholds == (0.4, 0.25, -0.3)
    assert thresholds_after(first, tmp_path / "second") == PAPERS
