"""Which words a value is given, with no network."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotwise import Evidence, Schema
from slotwise.core.ontology import Ontology
from slotwise.models.belief import UNSET, Guess
from slotwise.models.grounding import Grounder
from slotwise.models.windows import Source

SLOTS = {
    "hotel-parking": {"type": "boolean"},
    "hotel-pets": {"description": "whether the hotel takes dogs", "type": "boolean"},
    "hotel-area": {"values": {"north": "", "centre": "downtown"}},
    "hotel-adults": {"values": [1, 2]},
    "hotel-children": {"values": [1, 2]},
    "hotel-nights": {"type": "number"},
    "hotel-name": {},
    "cafe-area": {"values": ["north", "centre"]},
}
GROUNDER = Grounder(Ontology(Schema(slots=SLOTS), {}))


def marked(text, guesses, asked=""):
    """The text with brackets around the words of the first guess, once all are grounded."""
    after = [(guesses[name],) if name in guesses else UNSET for name in SLOTS]
    message = Source(text, "user", 1, asked)
    beliefs = dict(zip(SLOTS, GROUNDER.grounded([UNSET] * len(SLOTS), after, message), strict=True))
    name, guess = next(iter(guesses.items()))
    value, chance, evidence, _ = beliefs[name][0]
    assert (value, chance) == guess[:2]
    if evidence.quoted_turn != 1:
        return text
    assert text[evidence.start : evidence.end] == evidence.text
    return f"{text[: evidence.start]}[{evidence.text}]{text[evidence.end :]}"


def plain(text):
    return text.replace("[", "").replace("]", "")


@pytest.mark.parametrize(
    ("slot", "value", "asked", "text"),
    [
        ("hotel-parking", "true", "", "🙂 A hotel [with free parking], please."),
        ("hotel-pets", "false", "", "I need parking but [I have no dog]."),
        ("hotel-pets", "true", "Any dogs?", "[Yes please], and two nights."),
        ("hotel-area", "dontcare", "Where?", "[I don't mind]!"),
        ("hotel-area", "dontcare", "", "A hotel, please. [Any area will do]."),
        ("hotel-area", "dontcare", "Where?", "No, [it doesn't matter], but is the area safe?"),
        ("hotel-area", "centre", "", "Two nights, [somewhere downtown]."),
        ("hotel-pets", "true", "", "I need a hotel, and Rex comes too."),  # no clause tells
        ("hotel-name", "Elm Lodge", "", "The usual place."),
    ],
)
def test_a_choice_without_words_gets_its_clause(slot, value, asked, text):
    assert marked(plain(text), {slot: Guess(value, 0.8, Evidence(1))}, asked) == text


@pytest.mark.parametrize(
    ("slot", "value", "start", "text"),
    [
        ("hotel-adults", "2", 12, "[2] adults, a 2 year old"),
        ("hotel-children", "2", 0, "2 adults, [2] children"),
        ("hotel-nights", "2", 0, "2 of us for [2] nights"),
        ("cafe-area", "north", 15, "A hotel in the north and a cafe in the [north]"),
        ("hotel-nights", "2", 23, "A hotel for 2 adults & [2] days"),  # "hotel" is a rival's too
    ],
)
def test_a_value_said_twice_is_marked_by_its_slots_words(slot, value, start, text):
    evidence = Source(plain(text), "user", 1).evidence(start, start + len(value), 1)
    assert evidence.text == value
    assert marked(plain(text), {slot: Guess(value, 0.8, evidence)}) == text


def test_words_said_again_take_the_place_of_old_ones_unless_another_slot_has_them():
    old = Guess("2", 0.8, Evidence(1, "2", "user", 0, 0, 1))
    assert marked("Still 2", {"hotel-adults": old}) == "Still [2]"
    nights = Guess("2", 0.8, Evidence(1, "2", "user", 1, 4, 5))
    assert marked("For 2 days", {"hotel-adults": old, "hotel-nights": nights}) == "For 2 days"


@given(st.lists(st.sampled_from(["2", "dogs", "and", "with", "yes", *" ,.\n🙂İ"])).map("".join))
def test_any_text_keeps_its_offsets(text):
    for guess in (Guess("true", 1, Evidence(1)), Guess("2", 1, Evidence(1, "2", "user", 0, 0, 1))):
        slot = "hotel-pets" if guess.value == "true" else "hotel-adults"
        assert plain(marked(text, {slot: guess}, "Dogs?")) == text
