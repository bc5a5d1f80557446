"""Corrections that name the value held, after a network that gave the new one to the wrong slot."""

import pytest
from pointing import tracked

DEPOTS = {"values": ["Hull", "Derby", "Luton"]}
SLOTS = {"origin": DEPOTS, "destination": DEPOTS, "driver": {}, "goods": {}}
SLOTS |= {"start": {"type": "time"}, "end": {"type": "time"}}
HELD = {"origin": "Hull", "destination": "Derby", "driver": "Okafor", "start": "9am", "end": "4pm"}
FIRST = "At 9am, Hull to Derby with Okafor, done at 4pm", HELD


def after(bundled, text, pointed):
    return tracked(bundled, [FIRST, (text, pointed)], SLOTS)


def route(state):
    return state["origin"].value, state["destination"].value


@pytest.mark.parametrize(
    "text",
    [
        "Swap Hull for Luton.",
        "could you replace Hull with Luton please?",
        "Change the origin from Hull to Luton",
        "Sorry, it was Luton, not Hull.",
        "Luton instead of Hull",
        "No, not Hull but Luton",
    ],
)
@pytest.mark.parametrize("takers", [["destination"], ["origin", "destination"]])
def test_the_new_value_goes_to_the_slot_that_held_the_old(bundled, text, takers):
    state = after(bundled, text, dict.fromkeys(takers, "Luton"))
    assert route(state) == ("Luton", "Derby")
    assert state["origin"].evidence.text == "Luton"


def test_the_old_value_does_not_move_to_a_sibling(bundled):
    pointed = {"origin": "Derby", "destination": "Luton"}
    assert route(after(bundled, "Change it from Derby to Luton", pointed)) == ("Hull", "Luton")


@pytest.mark.parametrize(
    ("text", "slot", "words", "value"),
    [
        ("Change it from 9am to 5pm", "end", "5pm", "17:00"),
        ("Change the run from Hull to Luton", "destination", "Luton", "Luton"),
        ("It ends up in Luton, not Hull", "destination", "Luton", "Luton"),
    ],
)
def test_words_that_may_be_about_the_sibling_only_bring_doubt(bundled, text, slot, words, value):
    state = after(bundled, text, {slot: words})
    assert (state["origin"].value, state["start"].value) == ("Hull", "09:00")
    assert state[slot].value == value
    assert state[slot].confidence < 0.6


@pytest.mark.parametrize(
    ("text", "pointed"),
    [
        ("from 9am to 5pm", {"end": "5pm"}),
        ("Move it from Hull to Luton", {"destination": "Luton"}),
        ("Change it to go from Derby to Luton", {"origin": "Derby", "destination": "Luton"}),
        ("Swap Hull for Derby", {"origin": "Derby", "destination": "Hull"}),
        ("Switch Okafor to pallets", {"goods": "pallets"}),
    ],
)
def test_other_changes_are_left_as_the_network_made_them(bundled, text, pointed):
    state = after(bundled, text, pointed)
    for name, words in (HELD | pointed).items():
        assert words in state[name].evidence.text
        assert state[name].confidence == pytest.approx(1)


def test_a_slot_for_the_old_value_keeps_it(bundled):
    slots = {"current_depot": DEPOTS, "new_depot": DEPOTS}
    first = "Hull now, Derby next", {"current_depot": "Hull", "new_depot": "Derby"}
    state = tracked(bundled, [first, ("Swap Hull for Luton", {"new_depot": "Luton"})], slots)
    assert [belief.value for belief in state.values()] == ["Hull", "Luton"]


def test_an_answer_about_an_empty_slot_stays_there(bundled):
    answer = "Luton, not Hull", {"destination": "Luton"}, "Does it come back to Hull?"
    state = tracked(bundled, [("from Hull", {"origin": "Hull"}), answer], SLOTS)
    assert route(state) == ("Hull", "Luton")
