"""`Tracker.turn`, which takes a whole chat history."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from openai.types.chat import ChatCompletionMessage
from pydantic import BaseModel, create_model

from slotwise import SlotwiseError

TO_ELY, WHICH_DAY, MONDAY = "A train to Ely, please.", "Which day?", "On Monday."


def user(text, **more):
    return {"role": "user", "content": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


TALK = [user(TO_ELY), assistant(WHICH_DAY), user(MONDAY)]
LONGER = [*TALK, assistant("From where?"), user("From Cambridge.")]

LOOK = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}


class LangChainMessage(BaseModel):
    content: str | list
    type: str
    additional_kwargs: dict = {}
    id: str | None = None


class TextBlock(BaseModel):
    text: str
    type: str = "text"


HISTORIES = {
    "pairs": [("system", "Be brief."), ("human", TO_ELY), ("ai", WHICH_DAY), ("user", MONDAY)],
    "langchain": [
        LangChainMessage(type="human", content=TO_ELY),
        LangChainMessage(type="ai", content=[{"type": "text", "text": WHICH_DAY}]),
        LangChainMessage(type="tool", content="Friday"),
        LangChainMessage(type="human", content=MONDAY),
    ],
    "openai": [
        user(TO_ELY, state="sent"),
        ChatCompletionMessage(role="assistant", tool_calls=[LOOK]),
        {"role": "tool", "tool_call_id": "1", "content": "Friday"},
        ChatCompletionMessage(role="assistant", content=WHICH_DAY),
        user(MONDAY),
        ChatCompletionMessage(role="assistant", content="And on Sunday?"),
    ],
    "anthropic": [
        user(TO_ELY),
        assistant([TextBlock(text=WHICH_DAY), {"type": "tool_use", "id": "1", "name": "look"}]),
        user([{"type": "tool_result", "tool_use_id": "1", "content": "Friday"}, MONDAY]),
    ],
    "gemini": [
        {"parts": [{"text": TO_ELY}], "set": {}},
        {"role": "model", "parts": [{"text": WHICH_DAY}]},
        {"role": "user", "parts": [{"text": MONDAY}]},
    ],
    "realtime": [
        {"type": "conversation.item.added", "item": {"id": str(at), "type": "message", **message}}
        for at, message in enumerate(TALK)
    ],
}


@pytest.fixture
def tracker(bundled):
    return bundled.with_cache(16)


def cost(tracker, messages, **more):
    replay = tracker.replay(messages, **more)
    replay.finish()
    return replay.computed


@pytest.mark.parametrize("vendor", HISTORIES)
def test_any_vendors_history_gives_what_a_session_does(tracker, vendor):
    session, history = tracker.session(), deepcopy(HISTORIES[vendor])
    session.update(TO_ELY)
    assert tracker.turn(history) == session.update(MONDAY, WHICH_DAY)
    assert history == HISTORIES[vendor]


def test_a_history_that_grew_costs_one_turn(tracker):
    assert [cost(tracker, LONGER[:end]) for end in (0, 1, 2, 3, 3, 5)] == [0, 1, 0, 1, 0, 1]
    assert cost(tracker, LONGER, today="2027-03-10") == 3


def test_an_edit_of_the_last_turn_costs_one_turn(tracker):
    tracker.turn(LONGER)
    for edited in ([*LONGER[:-1], user("From Ely.")], [*TALK, assistant("From"), user("No.")]):
        assert cost(tracker, edited) == 1
        assert tracker.turn(edited) == tracker.with_cache(0).turn(edited)


def test_an_edited_or_cut_history_gives_what_a_fresh_replay_does(tracker):
    fresh = tracker.with_cache(0)
    edited = [user("A train to Norwich, please."), *LONGER[1:]]
    interrupted = [*TALK, assistant("From"), user("No, on Friday.")]
    histories = [TALK, LONGER, edited, interrupted, TALK, LONGER[2:], LONGER[:1]]
    expected = [fresh.turn(history) for history in histories]
    assert [tracker.turn(history) for history in histories] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tracker.turn, histories * 3)) == expected * 3
    assert fresh.cache.size == 0


def test_a_set_applies_after_its_message_in_any_vendors_shape(tracker):
    history = deepcopy(HISTORIES["gemini"])
    history[1]["set"] = {"train-destination": None}
    history[2]["set"] = {"train-leaveat": "9am"}
    for _ in range(2):
        turn = tracker.turn(history)
        assert turn.state == turn.changes == {"train-day": "monday", "train-leaveat": "09:00"}


def test_a_set_among_realtime_events_applies_in_its_place(tracker):
    first, asking, last = HISTORIES["realtime"]
    advice = {"role": "system", "set": {"train-destination": "norwich"}, "set_by": "fallback"}
    turn = tracker.turn([first, advice, asking, last | {"set": {"train-leaveat": "9am"}}])
    assert turn.changes == {"train-day": "monday", "train-leaveat": "09:00"}
    assert turn.state == {"train-destination": "norwich", **turn.changes}


def test_a_replay_goes_a_turn_at_a_time(tracker):
    replay = tracker.replay(LONGER)
    assert [(replay.step(), replay.computed) for _ in range(3)] == [(1, 1), (1, 2), (0, 3)]
    assert replay.finish() == tracker.with_cache(0).turn(LONGER)


def test_one_bounded_cache_serves_every_schema_and_list_apart(bundled):
    tracker = bundled.with_cache(1)
    listed = tracker.with_values({"train-destination": ["ELY"]})
    assert tracker.turn(TALK).state["train-destination"] == "ely"
    assert listed.turn(TALK).state["train-destination"] == "ELY"
    for name in ("First", "Second"):  # their slots are the same
        form = create_model(name, note=(str | None, None))
        bound = tracker.with_schema(form)
        assert type(bound.turn(TALK).parse()) is form and bound.cache is tracker.cache
    for number in range(20):
        tracker.turn([user(str(number))])
        assert 0 < tracker.cache.size <= 2**20
    assert cost(listed, TALK) == 2
    assert pickle.loads(pickle.dumps(tracker)).cache.limit == 2**20


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ("A train", "should be a list"),
        (user(TO_ELY), "should be a list"),
        ([user(TO_ELY), "Hello"], r"messages\[1\]: not a message"),
        ([{"role": "user", "text": TO_ELY}], 'not in "text"'),
        ([{"role": "assistant", "text": WHICH_DAY}], 'not in "text"'),
        ([user(3)], r"messages\[0\]: content"),
        ([user(TO_ELY, set=["day"])], "set should be an object"),
        ([user(TO_ELY), user("", set={"day": "monday"})], r"messages\[1\]: There is no slot"),
        ([user("x" * 10_001)], "limit is 10,000"),
    ],
)
def test_a_faulty_history_gets_its_cause(tracker, messages, cause):
    with pytest.raises(SlotwiseError, match=cause):
        tracker.turn(messages)
