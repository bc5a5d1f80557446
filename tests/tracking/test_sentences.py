"""One sentence in several messages, and a look ahead at a message that is not final."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotwise import SlotwiseError
from slotwise.tracking.seams import MAX_SENTENCE, joined
from slotwise.values.registry import build_type
from slotwise.values.slot_type import Options

ASK = "What is your phone number?"
HALVES = ["my number is two oh six five five five", "oh one four seven"]
PHONE = "+12065550147"
CONTACT = {
    "locale": "en-US",
    "slots": {
        "phone": {"description": "the caller's phone number", "type": "phone"},
        "city": {"description": "the city that the caller lives in"},
    },
}


@pytest.fixture(scope="module")
def contact(general):
    return general.with_schema(CONTACT)


def chat(parts, system=""):
    users = [{"role": "user", "content": part} for part in parts]
    return [{"role": "assistant", "content": system}, *users]


def said(session, parts, system=""):
    turns = [session.update(parts[0], system)]
    return turns + [session.update(part) for part in parts[1:]]


def answers(turn):
    return {name: (each.value, each.confidence) for name, each in turn.slots.items()}


def test_a_preview_is_the_update_and_changes_nothing(bundled):
    session = bundled.session()
    first, saved = session.update("A train to Ely."), session.to_json()
    session.preview("On Fri", "Which day?")
    ahead = session.preview("On Monday.", "Which day?")
    with pytest.raises(SlotwiseError, match="should be a string"):
        session.preview(None)
    assert (session.state, session.to_json()) == (first.state, saved)
    assert session.update("On Monday.", "Which day?") == ahead and ahead.changes
    assert session.undo() == first


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("a table at", "seven", "a table at seven"),
        ("a table at ", " seven", "a table at seven"),
        ("A table for four,", "at seven.", "A table for four, at seven."),
        ("It's under...", "Lopes.", "It's under Lopes."),
        ("I need a taxi to the.", "Station.", "I need a taxi to the Station."),
        ("With Dr.", "Stein.", "With Dr. Stein."),
        ("At seven.", "Thirty.", "At seven Thirty."),
        ("Two oh six?", "Five five five, I think.", "Two oh six Five five five, I think."),
        ("We are twenty.", "Two nights.", None),
        ("A table for four.", "Make it five.", None),
        ("Where to?", "The station.", None),
        ("a table for four", "make it five", None),
        ("tomorrow i", "would like a table", "tomorrow i would like a table"),
        ("4", "5", None),
        ("a table", " ", None),
        (" .", "a table", None),
    ],
)
def test_which_messages_are_one_sentence(first, second, whole):
    types = [build_type(name, Options()) for name in ("time", "number", "phone")]
    assert joined(first, second, types, has_stopped=False) == whole


@pytest.mark.parametrize(
    ("type_name", "first", "second", "is_joined"),
    [
        ("code", "KX48291", "KX48291", False),
        ("code", "It is KX-48291.", "KX-48219.", False),
        ("code", "KX48", "291", True),
        ("code", "4242", "4242", True),
        ("name", "my name is Dana", "Dana Okafor", False),
        ("name", "Dana", "Okafor", True),
        ("name", "Lopes", "L O P E S", True),
        ("phone", "two oh six five five five", "two oh six five five five oh one", False),
        ("phone", "two oh six five five", "five five oh one four", True),
        ("phone", "two", "five", True),
        ("phone", "two oh six five five five", "eight hundred", True),
        ("phone", "98765", "43210", True),
        ("code", "SW1A", "1AA", True),
        ("code", "at 7pm", "8pm", False),
        ("date", "tuesday", "wednesday", False),
        ("date", "tuesday", "the fifth", True),
        ("number", "4", "5", False),
        ("number", "twenty", "two", True),
        ("number", "a room for 4", "2 nights", True),
    ],
)
def test_an_answer_that_is_given_again_is_not_run_into_the_first(
    type_name, first, second, is_joined
):
    types = [build_type(name, Options()) for name in (type_name, "number", "time")]
    assert bool(joined(first, second, types, has_stopped=False)) == is_joined


@settings(max_examples=12)
@given(st.sets(st.integers(1, 13), min_size=1, max_size=3))
def test_a_sentence_cut_anywhere_gives_what_the_whole_does(bundled, cuts):
    words = "i need a train from kings lynn to ely at nine thirty five pm".split()
    edges = [0, *sorted(cuts), len(words)]
    parts = [" ".join(words[a:b]) for a, b in pairwise(edges)]
    split, whole = bundled.session(), bundled.session()
    applied = {}
    for turn in said(split, parts, "Hello."):
        applied |= turn.changes
    expected = whole.update(" ".join(words), "Hello.")
    assert answers(turn) == answers(expected) and turn.confidence == expected.confidence
    assert expected.changes.items() <= turn.changes.items()
    assert {name: value for name, value in applied.items() if value} == turn.state
    turn = split.update("On Monday.", "Which day?")
    assert answers(turn) == answers(whole.update("On Monday.", "Which day?"))
    assert turn.slots["train-day"].evidence.turn == len(parts)
    for belief in turn.slots.values():
        quote = belief.evidence
        assert [*parts, "On Monday."][quote.quoted_turn][quote.start : quote.end] == quote.text


@pytest.mark.parametrize("parts", [HALVES, ["It is two oh six.", "Five five five.", "0147."]])
def test_every_way_in_joins_a_dictated_number(contact, parts):
    session = contact.session()
    turn = said(session, parts, ASK)[-1]
    evidence = turn.slots["phone"].evidence
    assert turn.state["phone"] == PHONE
    assert (evidence.turn, evidence.quoted_turn) == (len(parts) - 1, 0)
    assert parts[0][evidence.start : evidence.end] == evidence.text
    history = chat(parts, ASK)
    assert [contact.turn(history[:end]) for end in range(len(history) + 1)][-1] == turn
    tracked = next(contact.track([{"messages": history}], details=True)).messages[-1]
    assert tracked.slots == turn.prediction(details=True)["slots"]
    assert contact.session(session.to_json()).slots == turn.slots


def test_undo_takes_back_one_message_of_a_sentence(contact):
    session = contact.session()
    turns = said(session, ["two oh six", "five five five", "oh one four seven"], ASK)
    assert [session.undo(), session.undo()] == [turns[1], turns[0]]
    assert session.preview("five five five oh one four seven").state == turns[2].state


def test_a_correction_in_the_middle_holds_unless_the_rest_is_about_its_slot(contact):
    session = contact.session()
    session.update(HALVES[0], ASK)
    session.set("city", "Tacoma")
    session.clear("phone")
    turn = session.update(HALVES[1])
    assert (turn.state, turn.changes) == ({"phone": PHONE, "city": "Tacoma"}, {"phone": PHONE})
    assert turn.slots["city"].evidence.role == "application"


def test_words_before_a_correction_do_not_overrule_it(bundled):
    session = bundled.session()
    session.update("i need a train to ely on")
    session.set("train-destination", "norwich")
    turn = session.update("monday")
    assert turn.state == {"train-destination": "norwich", "train-day": "monday"}
    assert turn.changes == {"train-day": "monday"}


def test_a_long_run_of_messages_costs_a_bounded_amount_each(bundled, monkeypatch):
    session, engine, read = bundled.session(), bundled.timeline().engine, []

    def step(memory, exchange, *more):
        read.append(len(exchange.system) + len(exchange.user))
        return memory

    monkeypatch.setattr(engine, "step", step)
    said(session, ["and so on"] * 200)
    assert len(read) == 200 and 200 < max(read) <= MAX_SENTENCE
    read.clear()
    said(session, ["and so on"] * 200, "word " * 2000)
    assert sum(size > MAX_SENTENCE for size in read) <= 2
