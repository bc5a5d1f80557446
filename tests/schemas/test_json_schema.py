"""JSON Schemas and tool definitions as schemas."""

import json
from contextlib import suppress
from datetime import date

import pytest
import scripted
from hypothesis import given
from hypothesis import strategies as st
from scripted import says

from slotwise import Slot, SlotwiseError, read_schema

ARGUMENTS = {
    "type": "object",
    "properties": {
        "day": {"type": "string", "format": "date"},
        "seats": {"type": ["integer", "null"], "minimum": 1},
        "contact": {"$ref": "#/$defs/contact"},
    },
    "required": ["day", "seats", "contact"],
    "$defs": {"contact": {"properties": {"email": {"type": "string"}}}},
}
TOOL = {"name": "book", "description": "Book a table"}


@pytest.mark.parametrize(
    "source",
    [
        ARGUMENTS | {"description": "Book a table"},
        {"type": "function", "function": TOOL | {"parameters": ARGUMENTS, "strict": True}},
        {"type": "function", **TOOL, "parameters": ARGUMENTS},
        {"type": "json_schema", "json_schema": TOOL | {"schema": ARGUMENTS}},
        TOOL | {"input_schema": ARGUMENTS},
        [TOOL | {"inputSchema": ARGUMENTS}],
    ],
)
def test_every_wrapping_gives_one_schema(source, tmp_path):
    (tmp_path / "tool.yaml").write_text(json.dumps(source))
    for schema in read_schema(source), read_schema(tmp_path / "tool.yaml"):
        assert schema.description == "Book a table"
        assert schema.slots == {
            "day": Slot(type="date", required=True),
            "seats": Slot(type="number", min="1"),
            "contact.email": Slot(type="email"),
        }


def test_parsing_gives_the_tools_arguments():
    session = scripted.session(ARGUMENTS)
    turn = session.set("day", "2027-03-05")
    assert turn.parse() == {"day": date(2027, 3, 5), "seats": None, "contact": {}}
    assert turn.parse(partial=True) == {"day": date(2027, 3, 5)}
    assert session.set("contact.email", "a@b.org").parse()["contact"] == {"email": "a@b.org"}


def one(name, field):
    return {"properties": {name: field}}


TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("name", "field", "slot"),
    [
        ("x", {"enum": ["a", None], "type": ["string", "null"]}, {"values": ["a"]}),
        (
            "x",
            {"oneOf": [{"const": "s", "title": "small"}, {"const": 2}]},
            {"values": {"s": "small", "2": ""}},
        ),
        (
            "x",
            {"enum": ["s", "l"], "enumDescriptions": ["small", "large"]},
            {"values": {"s": "small", "l": "large"}},
        ),
        ("x", {"anyOf": [{"enum": ["Ann"]}, TEXT]}, {"examples": ["Ann"]}),
        (
            "x",
            {"allOf": [{"type": "boolean"}], "description": "ok"},
            {"type": "boolean", "description": "ok"},
        ),
        (
            "x",
            {"type": "INTEGER", "minimum": 0, "exclusiveMinimum": True, "maximum": 2**53},
            {"type": "number", "min": "1"},
        ),
        (
            "x",
            {"type": "array", "items": {"enum": ["a", "b"]}},
            {"values": ["a", "b"], "many": True},
        ),
        ("x", TEXT | {"format": "email", "pattern": "^(?!x)"}, {"type": "email"}),
        ("x", TEXT | {"pattern": r"^\d{4}-\d{2}-\d{2}$"}, {"type": "date"}),
        ("x", TEXT | {"pattern": r"^([01]\d|2[0-3]):[0-5]\d$"}, {"type": "time"}),
        ("x", TEXT | {"pattern": "^[A-Za-z ]+$"}, {}),
        (
            "x",
            TEXT | {"description": "as YYYY-MM-DD"},
            {"type": "date", "description": "as YYYY-MM-DD"},
        ),
        ("email", TEXT | {"x-slotwise": {"type": None, "per_turn": True}}, {"per_turn": True}),
        ("phoneNumber", TEXT, {"type": "phone"}),
        ("phone", TEXT | {"pattern": r"^\d{10}$"}, {"type": "phone"}),
        ("phone_model", TEXT, {}),
        ("customer_name", TEXT, {"type": "name"}),
        ("hotel_name", TEXT, {}),
        ("order_id", TEXT, {"type": "code"}),
        ("dress_code", TEXT, {}),
        ("update", TEXT, {}),
        ("max_price", {"type": "number"}, {"type": "money"}),
        ("amount", {"type": "integer"}, {"type": "number"}),
    ],
)
def test_fields_as_people_write_them(name, field, slot):
    assert read_schema(one(name, field)).slots[name] == Slot(**slot)


@pytest.mark.parametrize(
    ("field", "said", "parsed"),
    [
        (TEXT, "next week", "next week"),  # a type from the name alone refuses nothing
        (TEXT | {"description": "YYYY-MM-DD"}, "2027-03-05", "2027-03-05"),
        (TEXT | {"description": "YYYY-MM-DD"}, "next week", None),
        (TEXT | {"maxLength": 3}, "long", None),
        (TEXT | {"pattern": "@"}, "a@b", "a@b"),
        (TEXT | {"pattern": "@"}, "ab", None),
        ({"type": "integer"}, "2.5", None),
        ({"type": "integer", "multipleOf": 5}, "12", None),
        ({"type": "number", "exclusiveMinimum": 0}, "0", None),
        ({"type": "number", "exclusiveMinimum": 0}, "0.5", 0.5),
        ({"enum": ["1", "2"]}, "2", "2"),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "maxItems": 1}, {"a": 1, "b": 1}, None),
    ],
)
def test_a_value_is_checked_as_the_schema_would(field, said, parsed):
    turn = scripted.session(one("date", field)).update(says(date=[said, 1]))
    assert turn.parse(partial=True).get("date") == parsed
    assert ("date" in turn.invalid) == (parsed is None)


def test_a_date_and_time_that_is_written_as_text():
    session = scripted.session(one("start_at", TEXT | {"description": "In ISO 8601"}))
    assert session.set("start_at.date", "2027-03-05").missing == ["start_at.time"]
    assert session.set("start_at.time", "5 pm").parse() == {"start_at": "2027-03-05T17:00:00"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (one("x", {"$ref": "other.json#/x"}), "cannot track x: .* is not in this schema"),
        (one("x", {"$ref": "#/properties/x"}), "cannot track x: it refers to itself"),
        (one("x", {"$ref": "#"}), "cannot track x: it holds itself"),
        (one("x", one("y", {"type": ["boolean", "string"]})), r"cannot track x\.y: it may be"),
        (one("x", TEXT | {"pattern": "(?=a)"}), "cannot track x: .* not a usable pattern"),
        ({"type": "function", "function": {"name": "ping"}}, "slots|nothing to track"),
        ([TOOL | {"input_schema": ARGUMENTS}] * 2, "2 tools"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(SlotwiseError, match=message):
        read_schema(source)


WORDS = st.sampled_from(
    "type properties items enum const anyOf allOf $ref required format pattern minimum x-slotwise "
    "exclusiveMaximum examples # string integer array object null date-time many min values".split()
)
JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@given(st.dictionaries(WORDS, JSON, max_size=3))
def test_any_json_is_a_schema_or_a_refusal(field):
    with suppress(SlotwiseError):
        assert read_schema(one("x", field)).slots
