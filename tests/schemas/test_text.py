import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotwise import read_schema
from slotwise.schemas.text import Mistake, parse_schema_text

TOOL = {"name": "book", "input_schema": {"properties": {"seats": {"type": "integer"}}}}
NESTED = {"properties": {"trip": {"properties": {"stops": {"type": "object"}}}}}
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_text_reads_as_a_file_does():
    typed = parse_schema_text("slots:\n  at: {values: [no, 19:30], required: true}\n  name:")
    slots = {"at": {"values": ("no", "19:30"), "required": True}, "name": {}}
    assert typed.source == {"slots": slots}
    assert read_schema(typed.source) == typed.schema
    typed = parse_schema_text(json.dumps(TOOL, indent="\t"))
    assert (typed.source, typed.schema.slots["seats"].type) == (TOOL, "number")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("slots:\n  a: {}\n  b:\n    type: dat\n", 4, "slots.b.type"),
        ("slots:\n  a: {}\n  b:\n    descripton: x\n", 4, "not a known field"),
        ("slots:\n  a: {}\n  b: {required: {c: x}}\n", 3, "which is no slot"),
        ("slots:\n  a: {values: [x, y\n  b: {}\n  c: {}\n", 2, "not YAML"),
        ("slots:\n  a: {}\n b: {}\n", 3, "not YAML"),
        ("slots:\n  a: {}\n  [b]: {}\n", 3, "plain text"),
        ("locale: nowhere\nslots: {a: {}}", 1, "locale"),
        (json.dumps(NESTED, indent=1), 5, "cannot track trip.stops"),
        ("schema.yaml", None, "expected"),
        ("", None, "expected"),
        ("&a [*a]", None, "holds itself"),
        (LAUGHS, None, "entries"),
        (" " * 50_001, None, "limit"),
    ],
    ids=range(13),
)
def test_a_mistake_has_its_line(text, line, cause):
    with pytest.raises(Mistake, match=cause) as raised:
        parse_schema_text(text)
    assert raised.value.line == line


@given(st.lists(st.sampled_from(["slots", "a", "type", *"\n\t :,{}[]'\"&*!-\0"]), max_size=12))
def test_any_text_is_a_schema_or_a_mistake_on_one_of_its_lines(pieces):
    text = "".join(pieces)
    try:
        assert parse_schema_text(text).schema.slots
    except Mistake as mistake:
        assert 1 <= (mistake.line or 1) <= text.count("\n") + 1
