import asyncio
import json

import pytest
from toy import states, toy_dialogues

import slotwise
from slotwise import SlotwiseError

MORE = "anything else ?"


def test_a_correction_holds_until_the_prediction_changes(trained, arch):
    session = slotwise.load(trained(arch)).session()
    assert session.update("book red fox").changes == {"venue": "red fox"}
    assert session.set("venue", "Golden Wok").changes == {"venue": "Golden Wok"}
    session.set("time", "8 pm")
    assert session.state == {"time": "20:00", "venue": "Golden Wok"}
    assert session.slots["venue"].evidence.role == "application"
    assert session.update("at noon", MORE).state == {"time": "12:00", "venue": "Golden Wok"}
    assert session.clear("time").changes == {"time": None}
    assert session.update("thanks", MORE).state == {"venue": "Golden Wok"}


def test_undo_goes_all_the_way_back(trained, arch):
    session = slotwise.load(trained(arch)).session()
    turns = [
        session.update("book red fox"),
        session.clear("venue"),
        session.update("at noon", MORE),
    ]
    assert [session.undo(), session.undo()] == [turns[1], turns[0]]
    assert session.undo().state == {}
    with pytest.raises(SlotwiseError, match="nothing to undo"):
        session.undo()


def test_a_saved_conversation_goes_on_exactly(trained, arch):
    session = slotwise.load(trained(arch)).session(
        values={"venue": ["Red Fox"]}, today="2027-01-06"
    )
    session.update("book red fox")
    session.set("seating", "terrace")
    again = slotwise.load(trained(arch)).session(restore=session.to_json())
    assert again.to_json() == session.to_json() and again.state["venue"] == "Red Fox"
    assert again.update("at noon", MORE) == session.update("at noon", MORE)


def test_a_saved_conversation_opens_in_a_model_with_other_slots(trained, bundled, caplog):
    session = slotwise.load(trained("luna")).session(values={"venue": ["Red Fox"]})
    session.update("A cheap hotel, please.")
    session.set("seating", "terrace")
    moved = bundled.session(restore=session.to_json())
    assert moved.state["hotel-pricerange"] == "cheap" and "seating" not in moved.state
    assert moved.to_json() == session.to_json() and "seating" in caplog.text


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('{"format_version": 1, "eve', "damaged: it is not JSON"),
        ("[]", "damaged: expected an object"),
        (
            '{"format_version": 1, "events": [{"event": "turn", "user": 3}]}',
            r"damaged: .*events\[0\]",
        ),
        ('{"format_version": 99}', "Upgrade slotwise"),
    ],
)
def test_damaged_saves_are_refused(bundled, saved, message):
    with pytest.raises(SlotwiseError, match=message):
        bundled.session(restore=saved)


def test_a_conversation_saved_in_format_1_opens(bundled, root):
    saved = (root / "tests/stored/conversation-1.json").read_text()
    assert bundled.session(saved).state == {"train-day": "monday", "train-destination": "ELY"}


def test_a_refused_call_changes_nothing(bundled):
    session = bundled.session()
    session.update("A cheap hotel, please.").state.clear()
    saved = session.to_json()
    for call, message in [
        (lambda: session.update("x" * 10_001), "limit is 10,000"),
        (lambda: session.update(None), "should be a string"),
        (lambda: session.set("hotel-aera", "north"), "Did you mean 'hotel-area'"),
        (lambda: session.set("hotel-area", "nort"), "Did you mean 'north'"),
        (lambda: session.set("taxi-leaveat", "soon"), "Give a time"),
    ]:
        with pytest.raises(SlotwiseError, match=message):
            call()
    assert session.to_json() == saved and session.state["hotel-pricerange"] == "cheap"
    assert json.loads(saved)["format_version"] == 1


def test_threads_and_tasks_share_a_tracker(trained, arch, run_async):
    tracker, gold = slotwise.load(trained(arch)), toy_dialogues()

    async def talk(dialogue):
        session = tracker.session()
        return [await asyncio.to_thread(session.update, u, s) for s, u in dialogue.exchanges()]

    async def everyone():
        return await asyncio.gather(*map(talk, gold))

    together = run_async(everyone())
    alone = tracker.track(gold, details=True)
    for turns, dialogue in zip(together, alone, strict=True):
        assert [t.prediction(True)["slots"] for t in turns] == [
            m.slots for m in dialogue.user_messages
        ]
    assert [[turn.state for turn in turns] for turns in together] == states(gold)
