"""Values that the user turns down, after a network that overlooked it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pointing import tracked

SLOTS = {"flower": {}, "florist": {}, "day": {"type": "date"}, "time": {"type": "time"}}
FIRST = "tulips for Friday", {"flower": "tulips", "day": "Friday"}


def flower_after(bundled, text, asked=""):
    return tracked(bundled, [FIRST, (text, {}, asked)], SLOTS).get("flower")


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("We no longer want tulips.", "What time?"),
        ("I don’t want the tulips any more", "What time?"),
        ("Oh, forget the tulips", ""),
        ("No, not tulips.", "Tulips it is."),
    ],
)
def test_a_withdrawn_value_is_unset(bundled, text, asked):
    assert flower_after(bundled, text, asked) is None


@pytest.mark.parametrize(
    ("text", "asked"),
    [("Not tulips", "And for the second bunch?"), ("For my aunt, anything but tulips", "")],
)
def test_a_denial_that_may_be_about_something_else_brings_doubt(bundled, text, asked):
    assert 0.5 < flower_after(bundled, text, asked).confidence < 0.6


@pytest.mark.parametrize(
    "text",
    [
        "Not sure about tulips",
        "Is it not tulips?",
        "is it not tulips",
        "No, tulips",
        "Why not tulips",
        "If not tulips, then whatever you have",
        "Don't forget the tulips",
        "I always forget the tulips",
        "Not just tulips",
        "I don't want anything but tulips",
        "I don't want tulips that are wilted",
        "Not tulips, oh wait, yes, tulips",
    ],
)
def test_other_negatives_leave_a_value_alone(bundled, text):
    assert flower_after(bundled, text).confidence == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["I want a bunch, but not lilies", "anything except lilies", "neither lilies nor roses"]
)
def test_a_value_is_not_taken_from_a_denial(bundled, text):
    assert tracked(bundled, [(text, {"flower": "lilies"})], SLOTS) == {}


@pytest.mark.parametrize(
    ("text", "slot", "words"),
    [
        ("not lilies", "flowers_to_avoid", "lilies"),
        ("it's not heating", "fault", "heating"),
        ("not before 5pm", "time", "5pm"),
    ],
)
def test_some_slots_rightly_take_a_negated_word(bundled, text, slot, words):
    state = tracked(bundled, [(text, {slot: words})], {slot: SLOTS.get(slot, {})})
    assert state[slot].confidence == pytest.approx(1)


@pytest.mark.parametrize(
    ("offer", "text", "pointed", "confidence"),
    [
        ("How about Petal Works?", "No, not that one.", {}, None),
        ("Petal Works is near you.", "No thanks. For Friday.", {"day": "Friday"}, None),
        ("Shall I order from Petal Works?", "No thanks", {}, 0.55),
        ("Shall I order from Petal Works?", "No thanks, just their number", {}, 1),
        ("Petal Works has the order. Anything else?", "No thanks", {}, 1),
        ("How about Petal Works?", "No problem", {}, 1),
        ("How about Petal Works?", "Not bad!", {}, 1),
        ("Petal Works at 3pm?", "That won't work, make it 4pm", {"time": "4pm"}, 1),
    ],
)
def test_a_refused_offer_is_not_taken(bundled, offer, text, pointed, confidence):
    state = tracked(bundled, [(text, pointed | {"florist": "Petal Works"}, offer)], SLOTS)
    found = round(state["florist"].confidence, 2) if "florist" in state else None
    assert found == confidence


WORDS = "not|no|swap|for|change it from|to|but|,|.|?|tulips|Friday|roses|don't want|İ".split("|")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(words=st.lists(st.sampled_from(WORDS), max_size=8))
def test_any_wording_leaves_chances_and_values_that_were_said(bundled, words):
    text = " ".join([*words, "roses"])
    for belief in tracked(bundled, [FIRST, (text, {"florist": "roses"})], SLOTS).values():
        assert 0 < belief.confidence <= 1
        assert belief.evidence.text in ("tulips", "Friday", "roses")
