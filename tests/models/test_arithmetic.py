"""Totals, changes by a count and weekdays by an offset, with no network."""

import pytest
from pointing import tracked

from slotwise import Evidence
from slotwise.values.calendar_days import WEEKDAYS

SLOTS = {
    "party_size": {"type": "number"},
    "stay": {"type": "number", "description": "number of nights"},
    "day": {"values": [day.title() for day in WEEKDAYS]},
}


@pytest.mark.parametrize(
    ("text", "pointed", "total"),
    [
        ("2 adults and 3 kids", "2", "5"),
        ("Twenty two adults, a child and one baby", "one", "24"),
        ("me and five colleagues", "five", "6"),
        ("I'll be dining with two of my colleagues", "two", "3"),
        ("a table with two of my friends' names on it", "two", "2"),
        ("4 of us, myself and 3 friends", "4", "4"),
        ("4 of us, with 2 kids and a baby", "4", "4"),
        ("a hundred and five adults and two kids", "a hundred and five", "105"),
    ],
)
def test_a_party_is_added_up(bundled, text, pointed, total):
    assert tracked(bundled, [(text, {"party_size": pointed})], SLOTS)["party_size"].value == total


def test_the_speaker_is_not_among_the_guests_that_they_bring(bundled):
    slots = {"additional_guests": {"type": "number"}}
    state = tracked(bundled, [("me and two friends", {"additional_guests": "two"})], slots)
    assert state["additional_guests"].value == "2"


def test_a_party_stays_apart_for_a_schema_that_counts_its_parts(bundled):
    slots = SLOTS | {"children": {"type": "number"}}
    state = tracked(bundled, [("2 adults and 3 kids", {"party_size": "2"})], slots)
    assert state["party_size"].value == "2"


@pytest.mark.parametrize(
    ("turns", "party", "stay"),
    [
        ([("one more person is coming", {"party_size": "one"})], "5", "3"),
        ([("add an extra night", {})], "4", "4"),
        ([("No, two fewer guests", {})], "2", "3"),
        ([("one more person", {}), ("yes, one more person", {})], "5", "3"),
        ([("two more people, so 7", {"party_size": "7"})], "7", "3"),
        ([("how much is one more night?", {})], "4", "3"),
        ([("we can't do one more night", {})], "4", "3"),
        ([("one more thing", {})], "4", "3"),
    ],
)
def test_a_count_changes_by_what_is_said_of_its_things(bundled, turns, party, stay):
    state = tracked(bundled, [("4 for 3 nights", {"party_size": "4", "stay": "3"}), *turns], SLOTS)
    assert (state["party_size"].value, state["stay"].value) == (party, stay)


def test_a_weekday_is_counted_from_another(bundled):
    day = tracked(bundled, [("say two days before Monday", {"day": "Monday"})], SLOTS)["day"]
    assert day.value == "Saturday" and day.confidence < 0.9
    assert day.evidence == Evidence(0, "two days before Monday", "user", 0, 4, 26)
