"""What a slot's name and description tell its type: a unit, a year, or a day in the past."""

from datetime import date

import pytest

from slotwise import Schema
from slotwise.values.readings import Context


def read(name, words, description="", type="number"):
    slot_type = Schema(slots={name: {"type": type, "description": description}}).build_types()[name]
    return slot_type.at(words, 0, len(words), Context(today=date(2027, 3, 1)))


@pytest.mark.parametrize(
    ("name", "description", "words", "value"),
    [
        ("durationMinutes", "", "two hours", "120"),
        ("durationMinutes", "", "an hour and a half", "90"),
        ("durationMinutes", "", "an hour", "60"),
        ("durationMinutes", "", "45", "45"),
        ("length", "How long, in hours", "20 minutes", "0.33"),
        ("stay", "number of nights", "2 weeks", "14"),
        ("age_years", "", "eighteen months", "1.5"),
        ("age_years", "", "ten weeks", "ten weeks"),
        ("weight_kg", "", "4 pounds", "1.81"),
        ("height", "Height (cm)", "5 foot 10", "5 foot 10"),
        ("hours_per_week", "number of hours", "2 days", "2"),
        ("age", "in months or years", "2 years", "2"),
        ("guests", "", "2 hours", "2"),
        ("vehicle_year", "", "oh eight", "2008"),
        ("vehicle_year", "", "'98", "1998"),
        ("year", "", "eight", "8"),
        ("visits_per_year", "", "24", "24"),
        ("trips_last_year", "", "20", "20"),
        ("birth_year", "", "35", "1935"),
        ("expiry_year", "Two digits", "28", "28"),
        ("year_built", "", "20 years ago", "20"),
        ("nights", "", "2 nights, sorry, 3", "3"),
        ("minutes", "", "2 hours, sorry, 3", "2 hours, sorry, 3"),
        ("hours", "", "an hour and a half", "1.5"),
        ("leave_days", "", "two weeks", "two weeks"),
        ("leave_days", "", "3 days", "3"),
        ("weight_kg", "", "4 grams", "0.004"),
        ("weight_kg", "", "two pounds and a half", "1.13"),
        ("weight_kg", "", "5 pounds, sorry, 6", "2.72"),
        ("weight_kg", "", "154 pounds and 6 foot", "69.85"),
        ("height_cm", "", "5 feet, 10 inches", "5 feet, 10 inches"),
        ("height_cm", "", "1 metre eighty", "1 metre eighty"),
    ],
)
def test_a_number_is_in_its_slots_unit(name, description, words, value):
    assert read(name, words, description).value == value


def test_the_second_part_of_a_measure_is_not_taken_for_the_whole():
    height = Schema(slots={"height_cm": {"type": "number"}}).build_types()["height_cm"]
    assert height.at("5 foot 10 inches", 7, 9).value == "5 foot 10 inches"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("It was damaged on Saturday", "2027-02-27"),
        ("That was taken how about Saturday", "2027-03-06"),
    ],
)
def test_a_verb_puts_only_its_own_date_in_the_past(text, day):
    assert read("day", text, type="date").value == day


def test_a_number_in_the_slots_own_unit_is_quoted_alone():
    assert read("minutes", "90 minutes").end == 2


@pytest.mark.parametrize(
    ("name", "description", "day"),
    [
        ("incident_date", "", "2027-02-27"),
        ("day", "When the order was placed", "2027-02-27"),
        ("day", "Day to repair the accident damage", "2027-03-06"),
        ("day", "Pickup date for the order that was placed", "2027-03-06"),
        ("expected_birth_date", "", "2027-03-06"),
    ],
)
def test_the_date_of_something_that_happened_is_past(name, description, day):
    assert read(name, "Saturday", description, "date").value == day
