"""What an LLM's value becomes, or why it is dropped."""

from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotwise import read_schema
from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.teaching.transcript import NOT_IN_SCHEMA, NOT_IN_TEXT, Transcript, Unfounded

TYPES = "date time number money duration name phone email code boolean".split()
SLOTS = {name: {"type": name} for name in TYPES} | {
    "text": {},
    "list": {"many": True},
    "sauce": {"values": ["none", "Hot"]},
}
ONTOLOGY = Ontology(read_schema({"locale": "en-US", "slots": SLOTS}), {})


def value(name, answer, user, system="", today=date(2027, 3, 1)):
    transcript = Transcript(ONTOLOGY, today)
    transcript.hear(Exchange(system, user))
    return transcript.value(name, answer)


@pytest.mark.parametrize(
    "name, answer, user, label",
    [
        ("text", "elm road", "To Elm Road, please.", "Elm Road"),
        ("text", "dontcare", "Anywhere.", "dontcare"),
        ("text", "none", "Forget it.", None),
        ("sauce", "none", "Plain.", "none"),
        ("sauce", "hot", "Spicy!", "Hot"),
        ("boolean", True, "Go on then.", "true"),
        ("number", "four", "We are four.", "4"),
        ("number", 4, "We are four.", "4"),
        ("time", "half past five", "Half past five in the morning.", "05:30"),
        ("time", "7 am", "At 7, before work.", "07:00"),
        ("time", "7 pm", "7", "19:00"),
        ("time", "19:30", "At 7:30 pm.", "19:30"),
        ("date", "2027-03-04", "On Thursday.", "2027-03-04"),
        ("money", "forty nine ninety nine", "it was forty nine ninety nine", "49.99"),
        ("phone", "206-555-0147", "two oh six five five five oh one four seven", "+12065550147"),
        ("email", "dana at example dot org", "its dana at example dot org", "dana@example.org"),
        ("code", "KX-48291", "Order kx-48291.", "KX-48291"),
        ("name", "Dana Okafor", "It's Dana Okafor here.", "Dana Okafor"),
        ("list", ["nuts", "latex", "Nuts"], "Latex and nuts.", ["nuts", "Latex"]),
        ("list", [], "No allergies after all.", None),
    ],
)
def test_a_value_that_the_text_bears_out(name, answer, user, label):
    assert value(name, answer, user) == label


def test_a_date_stays_in_words_without_today():
    assert value("date", "next Friday", "Next Friday.", today=None) == "next friday"


@pytest.mark.parametrize(
    "name, answer, user, why",
    [
        ("text", "Elm", "To Elmwood.", NOT_IN_TEXT),
        ("text", "?", "Where?", NOT_IN_SCHEMA),
        ("text", ["Elm", "Oak"], "Elm or Oak.", NOT_IN_SCHEMA),
        ("text", {"a": "Elm"}, "Elm.", NOT_IN_SCHEMA),
        ("sauce", "mild", "Mild.", NOT_IN_SCHEMA),
        ("number", "5", "Four, and one more.", NOT_IN_TEXT),
        ("time", "7 am", "At 7 pm.", NOT_IN_TEXT),
        ("date", "2027-03-05", "On Thursday.", NOT_IN_TEXT),
        ("date", "next week", "Some time next week.", NOT_IN_SCHEMA),
        ("date", "brakes", "The brakes.", NOT_IN_TEXT),
        ("name", "4 people", "For 4 people.", NOT_IN_SCHEMA),
        ("list", ["nuts", "eggs"], "Nuts.", NOT_IN_TEXT),
    ],
)
def test_a_value_that_is_dropped(name, answer, user, why):
    with pytest.raises(Unfounded, match=why):
        value(name, answer, user)


WORDS = st.lists(st.sampled_from("at 7 pm or 8 : . May 3rd $ five @ a.org K é 🙂 none ;".split()))


@given(st.sampled_from(list(SLOTS)), WORDS, WORDS, st.none() | st.floats() | st.text(max_size=5))
def test_any_answer_gives_a_value_or_is_dropped(name, before, words, other):
    for answer in " ".join(words), other, [other]:
        with suppress(Unfounded):
            label = value(name, answer, " ".join(before + words))
            assert label is None or (label and isinstance(label, str | list))
