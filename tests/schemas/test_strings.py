"""String fields that want a typed value in a form of their own."""

import pytest
from pydantic import AliasPath, Field, create_model
from scripted import session

from slotwise import SlotwiseError, read_schema


def schema(name, **field):
    properties = {name: {"type": "string", **field}}
    return {"type": "object", "properties": properties, "x-slotwise": {"locale": "en-US"}}


@pytest.mark.parametrize(
    ("name", "field", "said", "parsed"),
    [
        ("phone", {"pattern": r"^\(\d{3}\) \d{3}-\d{4}$"}, "206 555 0147", "(206) 555-0147"),
        ("phone", {"pattern": r"^\d{3}\.\d{3}\.\d{4}$"}, "+1 206 555 0147", "206.555.0147"),
        ("mobile", {"maxLength": 10}, "206 555 0147", "2065550147"),
        ("phone", {}, "206 555 0147", "+12065550147"),
        ("day", {"description": "As DD/MM/YYYY"}, "March 5, 2027", "05/03/2027"),
        ("phone", {"pattern": r"^\+1 \d{3} \d{7}$"}, "206 555 0147", "+1 206 5550147"),
        ("phone", {"pattern": r"^\d{3}-\d{4}$"}, "555-0147", "555-0147"),
        ("day", {"description": "YYYY-MM-DD, not MM/DD/YYYY"}, "March 5, 2027", "2027-03-05"),
        ("start_time", {"description": "In HH:MM:SS"}, "7 pm", "19:00:00"),
    ],
)
def test_a_value_is_parsed_in_the_form_that_its_field_asks_for(name, field, said, parsed):
    assert session(schema(name, **field)).set(name, said).parse() == {name: parsed}


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        (r"^\d{10}$", "+44 20 7946 0958"),
        (r"^\d{10}$", "+45 32 12 34 56"),
        (r"^\+\d{10}$", "206 555 0147"),
    ],
)
def test_a_number_keeps_its_country(pattern, said):
    assert list(session(schema("phone", pattern=pattern)).set("phone", said).invalid) == ["phone"]


def test_a_date_in_its_fields_form_passes_without_a_locale():
    plain = schema("day", description="MM/DD/YYYY") | {"x-slotwise": {}}
    assert session(plain).set("day", "05/03/2027").parse() == {"day": "05/03/2027"}


@pytest.mark.parametrize(
    ("name", "description", "guess"),
    [
        ("policyholder", "Full name of the policyholder", "name"),
        ("school", "Name of the child's school", None),
        ("employer", "Full name of the company", None),
        ("card_last_four", "", "code"),
        ("date_of_service", "", "date"),
        ("lead_time", "", None),
        ("map_pin", "", None),
        ("position", "Place in the video, as HH:MM:SS", None),
        ("stay", "MM/DD/YYYY - MM/DD/YYYY", None),
    ],
)
def test_guesses(name, description, guess):
    assert read_schema(schema(name, description=description)).slots[name].type == guess


def test_refusals_name_the_cause():
    with pytest.raises(SlotwiseError, match="a schema's text, and no path"):
        read_schema("slots:\n  day: {}")
    nested = create_model("Nested", size=(int, Field(validation_alias=AliasPath("party", 0))))
    with pytest.raises(SlotwiseError, match="cannot track size: its alias is a path"):
        read_schema(nested)
