"""Scoring against labels that only some turns and slots have."""

import json

import pytest
from toy import dialogue

import slotwise
from slotwise import SlotwiseError, score
from slotwise.cli.scoring import summary

A, BOTH = {"s-a": "north"}, {"s-a": "north", "s-b": "friday"}
GOLD = dialogue({}, {}, {}, {}).with_labels([None, A, BOTH, None], [[], ["s-b"], [], []])
PREDICTED = dialogue({"s-a": "west"}, {**A, "s-b": "monday"}, A)


@pytest.mark.parametrize("protocol", ["strict", "mwzeval", "sgd"])
def test_only_what_is_labelled_is_scored(protocol):
    gold = GOLD.to_dict()
    for message in gold["messages"]:
        message["services"] = ["s"]
    schema = {"slots": {"s-a": {}, "s-b": {}}}
    scores = score([gold, dialogue(None, name="e")], [PREDICTED], protocol=protocol, schema=schema)
    assert (scores.turns, scores.dialogues) == (2, 1)
    assert (scores.unlabelled_turns, scores.partly_labelled_turns) == (3, 1)
    assert (scores.joint_goal_accuracy, scores.slot_accuracy, scores.slot_f1) == (1 / 2, 2 / 3, 0.8)
    assert scores.change_accuracy == 1  # only s-a is known on both sides of a turn
    assert scores.by_slot["s-b"]["accuracy"] == 0
    assert [each["turn"] for each in scores.by_depth] == [2, 3]
    assert "1 of those turns on some slots only; 3 more turns are unlabelled" in summary(scores)


def test_the_signature_tells_unknown_from_unset():
    signatures = set()
    for unknown in [], ["s-b"], ["s-c"]:
        gold = dialogue(A).with_labels([A], [unknown])
        signatures.add(score([gold], [dialogue(A)]).signature)
    assert len(signatures) == 3


def test_last_turns_alone_have_no_change_accuracy(tmp_path):
    scores = score([dialogue(None, A)], [dialogue({}, A)], report=tmp_path / "r.html")
    assert (scores.joint_goal_accuracy, scores.change_accuracy) == (1, None)
    assert "Change accuracy" not in summary(scores) and json.dumps(scores.to_dict())
    assert (
        slotwise.compare([dialogue(None, A)], [dialogue(A, {})], [dialogue({}, A)]).difference == 1
    )


def test_evaluate_takes_gaps_and_what_needs_every_label_refuses(bundled, tmp_path):
    gold = [dialogue(("Hello.", None), ("Goodbye.", {}))]
    assert slotwise.evaluate(gold, bundled).turns == 1
    with pytest.raises(SlotwiseError, match=r'turn 1 has no "state".*gold-previous'):
        slotwise.evaluate(gold, bundled, gold_previous=True)
    with pytest.raises(SlotwiseError, match="This format cannot say so"):
        slotwise.write(gold, tmp_path / "out.json", "mwzeval")
    with pytest.raises(SlotwiseError, match='no user message has a "state"'):
        score([dialogue(None)], [dialogue({})])


def test_the_report_marks_unlabelled_turns(tmp_path, page):
    score([dialogue(None, A)], [dialogue(BOTH, {})], report=tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert "Unlabelled, and left out: 1 turn." in page.inner_text("#scope")
    assert "0 of 1 turn right" in page.inner_text(".dialogue summary")
    assert "Turn 1: unlabelled" in page.locator(".verdict:not(.wrong)").inner_text()
    assert page.locator(".big").count() == 3
