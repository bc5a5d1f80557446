"""Asking a function about the turns that the model doubts."""

import json
import pickle
import threading
from datetime import date

import pytest
import scripted
from scripted import says

import slotwise
from slotwise import SlotwiseError
from slotwise.tracking.fallback import Fallback
from slotwise.tracking.session import Session

SCHEMA = {
    "slots": {
        "size": {"values": ["small", "large"]},
        "day": {"type": "date"},
        "note": {},
        "toppings": {"many": True},
    }
}
TODAY = date(2027, 1, 1)
TALK = [
    {"role": "user", "content": "A train to Ely."},
    {"role": "assistant", "content": "Which day?"},
    {"role": "user", "content": "On Monday."},
]


class Teacher:
    """Gives its answers in turn, and notes what it was asked."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    def __call__(self, messages, turn):
        self.asked.append((messages, turn))
        return self.answers.pop(0)


def session_with(ask, timeout=30):
    return Session(scripted.timeline(SCHEMA, today=TODAY), {}, (), Fallback(ask, 0.7, timeout))


def test_only_a_doubted_turn_is_asked_about_and_the_answer_corrects_it():
    teacher = Teacher({"size": "Small", "day": "tomorrow", "toppings": ["ham"]})
    session = session_with(teacher)
    first, second = says(size=["small", 0.8]), says(size=["large", 0.6], note=["hm", 0.9])
    assert session.update(first).fallback is None
    assert session.preview(second).fallback is None and not teacher.asked
    turn = session.update(second, "Which size?")
    ((messages, shown),) = teacher.asked
    assert [each["content"] for each in messages] == [first, "Which size?", second]
    assert (shown.state["size"], shown.today, len(shown.schema.slots)) == ("large", TODAY, 4)
    assert turn.changes == {"day": "2027-01-02", "toppings": ["ham"]}
    assert turn.state == {"size": "small", **turn.changes}
    assert turn.fallback.status == "answered" and turn.fallback.set["note"] is None
    for belief in turn.slots.values():
        assert (belief.evidence.role, belief.evidence.turn) == ("fallback", 1)
        assert belief.confidence == 0.8


def test_what_the_answer_agrees_with_or_the_application_decided_stays():
    session = session_with(Teacher({"size": "small", "day": "next week", "note": "old"}))
    session.set("toppings", ["ham"])
    session.clear("note")
    doubted = says(size=["small", 0.5], day=["next week", 1])
    own, turn = session.preview(doubted), session.update(doubted)
    assert turn == own and turn.fallback.set == {"size": "small"}
    (message,) = session.to_dialogue().messages
    assert message.state == {"size": "small"}
    assert set(message.unknown_slots) == {"day", "note", "toppings"}


@pytest.mark.parametrize(
    ("answers", "error"),
    [
        ((), "IndexError"),
        ((None,), "should return a state"),
        (({"note": "fine", "size": "huge"},), "size cannot be 'huge'"),
        (({"colour": "red"},), "no slot 'colour'"),
    ],
)
def test_a_failure_leaves_the_trackers_answer_and_logs_no_text(answers, error, caplog):
    session = session_with(Teacher(*answers))
    turn = session.update(says(size=["small", 0.5]))
    assert turn.state == {"size": "small"} and turn.fallback.message is None
    assert turn.fallback.status == "failed" and error in turn.fallback.error
    assert "own answer stands" in caplog.text and "huge" not in caplog.text
    assert json.loads(session.to_json())["format_version"] == 1


def test_a_late_answer_is_not_waited_for():
    released = threading.Event()
    session = session_with(lambda messages, turn: released.wait() and {}, timeout=0.01)
    turn = session.update(says(size=["small", 0.5]))
    released.set()
    assert (turn.state, turn.fallback.status) == ({"size": "small"}, "late")


def test_a_wait_that_an_llm_would_cut_short_is_refused(bundled):
    teacher = Teacher()
    teacher.turn_timeout = 5
    with pytest.raises(SlotwiseError, match="Set its turn_timeout"):
        bundled.with_fallback(teacher, timeout=30)


def test_restoring_and_undoing_ask_nothing(bundled):
    teacher = Teacher({"train-destination": "norwich"}, {"train-day": "friday"})
    tracker = bundled.with_fallback(teacher, below=1)
    session = tracker.session()
    turns = [session.update("A train to Ely."), session.update("On Monday.", "Which day?")]
    for each in (tracker.session(session.to_json()), session):
        assert each.slots == turns[1].slots and each.state == {"train-day": "friday"}
        assert each.undo() == turns[0] and each.undo().state == {}
    assert len(teacher.asked) == 2


def test_a_conversation_saved_in_format_2_opens(bundled, root):
    saved = (root / "tests/stored/conversation-2.json").read_text()
    session = bundled.session(saved)
    expected = {"train-day": "monday", "train-departure": "norwich", "train-destination": "ELY"}
    assert session.state == expected and json.loads(session.to_json()) == json.loads(saved)


def test_a_stateless_caller_resends_the_answer_and_can_train_on_it(bundled, tmp_path):
    teacher = Teacher({"train-destination": "norwich"})
    tracker = bundled.with_cache(16).with_fallback(teacher, below=1)
    turn = tracker.turn(TALK[:1])
    history = [TALK[0], json.loads(json.dumps(turn.fallback.message))]
    assert tracker.turn(history) == turn and len(teacher.asked) == 1
    history += TALK[1:]
    later = tracker.with_fallback(None).turn(history)
    assert later.state == {"train-day": "monday", "train-destination": "norwich"}
    assert later.slots["train-destination"].evidence.role == "fallback"
    slotwise.write([tracker.to_dialogue(history)], tmp_path / "taught.jsonl")
    (read,) = slotwise.read(tmp_path / "taught.jsonl")
    assert [each.state for each in read.user_messages] == [turn.state, None]


def test_a_sentence_goes_on_after_an_answer_about_its_first_half(bundled):
    session = bundled.with_fallback(Teacher({"train-destination": "kings"}), below=1).session()
    session.update("i need a train to kings")
    assert session.preview("lynn").state == {"train-destination": "kings lynn"}


def test_files_are_tracked_without_it_and_a_copy_keeps_it(bundled):
    teacher = Teacher({})
    tracker = bundled.with_fallback(teacher, below=1)
    assert next(tracker.track([{"messages": TALK}])).messages[-1].state and not teacher.asked
    assert pickle.loads(pickle.dumps(tracker)).turn(TALK).state == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gpt"], "plain function"), ([print, 70], "from 0 to 1"), ([print, 0.7, 0], "seconds")],
)
def test_a_faulty_setting_is_refused(bundled, arguments, cause):
    with pytest.raises(SlotwiseError, match=cause):
        bundled.with_fallback(*arguments)
