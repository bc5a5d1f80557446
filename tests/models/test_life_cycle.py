"""What holds for every architecture."""

from random import Random

import pytest
from toy import dialogue, states, toy_dialogues

import slotwise
from slotwise.models.folder import open_folder
from slotwise.models.registry import Architecture
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import follow


def states_in_torch(path, dialogues):
    """From the weights that --from would start with."""
    folder = open_folder(path)
    architecture = Architecture(folder.config.architecture)
    settings = architecture.settings(**folder.config.settings)
    engine = architecture.learner.from_folder(folder, settings).eval().engine()
    timeline = Timeline(engine, folder.ontology)
    return [[point.turn.state for point in follow(timeline, each)] for each in dialogues]


def test_overfit_save_load_same_answers(trained, arch):
    gold = toy_dialogues()
    assert states(slotwise.load(trained(arch)).track(gold)) == states(gold)
    assert states_in_torch(trained(arch), gold) == states(gold)


@pytest.mark.parametrize(
    "name",
    ["1/incremental", "1/dss", "1/luna", "2/incremental", "3/incremental", "3/guided", "4/guided"],
)
def test_a_stored_folder_opens_whole(root, name):
    """These folders are never written again: they stand for those that users have kept."""
    path, gold = root / f"tests/stored/format-{name}", toy_dialogues()
    assert states(slotwise.load(path).track(gold)) == states(gold)
    assert states_in_torch(path, gold) == states(gold)


def test_a_prediction_depends_only_on_the_text_so_far(trained, arch):
    tracker, gold = slotwise.load(trained(arch)), toy_dialogues(4)
    together = list(tracker.track(gold, details=True))
    for each, whole in zip(gold, together, strict=True):
        mislabelled = each.with_predictions([{"state": {"venue": "wrong"}}] * 3)
        assert list(tracker.track([mislabelled], details=True)) == [whole]
        session = tracker.session()
        for (system, user), message in zip(each.exchanges(), whole.user_messages, strict=True):
            turn = session.update(user, system=system)
            assert turn.prediction(details=True) == message.model_dump(exclude={"role", "content"})


def test_evidence_gives_the_turn_and_the_words(trained, arch):
    session = slotwise.load(trained(arch)).session()
    session.update("book red fox")
    session.update("at 7:30 pm", system="anything else ?")
    slots = session.update("thanks", system="anything else ?").slots
    found = {name: (slot.evidence.turn, slot.evidence.text) for name, slot in slots.items()}
    assert found == {"venue": (0, "red fox"), "time": (1, "7:30 pm")}


def test_odd_text_and_long_conversations(trained, arch):
    session = slotwise.load(trained(arch)).session()
    for text in ["", " ", "🙂", "予約したい", "[SEP]", "\ud83d", *["thanks"] * 60]:
        turn = session.update(text, system=text)
        assert all(0 <= slot.confidence <= 1 for slot in turn.slots.values())


def test_the_gold_previous_state_is_used_and_marked(trained, arch):
    gold = toy_dialogues(1)
    gold[0].messages[0].content = "thanks"  # so the first turn's value is in its label alone
    plain, helped = (slotwise.evaluate(gold, trained(arch), gold_previous=g) for g in (False, True))
    assert "previous:predicted" in plain.signature and "previous:gold" in helped.signature
    assert plain.joint_goal_accuracy == 0
    if arch != "luna":  # which is given no previous values, only their turns
        assert helped.joint_goal_accuracy == 2 / 3


@pytest.mark.parametrize("family", ["albert", "roberta"])
def test_other_encoder_families(untrained, arch, family):
    if (arch, family) == ("guided", "albert"):
        with pytest.raises(slotwise.SlotwiseError, match="BERT's or RoBERTa's family"):
            untrained(arch, family)
        return
    learner = untrained(arch, family)
    batch = [
        item for each in toy_dialogues(2) for item in learner.items(learner.ontology.example(each))
    ]
    learner.train()(batch, Random(0), 0.0).backward()
    assert all(p.grad is None or p.grad.isfinite().all() for p in learner.parameters())
    assert any(
        p.grad is not None and p.grad.any() for n, p in learner.named_parameters() if "encoder" in n
    )


def test_going_on_to_another_schema(trained, arch, tmp_path):
    data = [dialogue(("book red owl", {"place": "red owl"}))]
    slotwise.train(data, tmp_path / "m", start_from=trained(arch), epochs=1)
    assert list(slotwise.load(tmp_path / "m").schema.slots) == ["place"]
    assert "| Started from | model |" in (tmp_path / "m" / "README.md").read_text()


def test_every_recipe_is_valid(arch):
    from slotwise.training.recipe import make_plan

    recipes = Architecture(arch).recipes
    assert recipes
    for name in recipes:
        assert make_plan(arch, name, None, {}).start is None
