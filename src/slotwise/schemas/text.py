"""A schema as someone typed it, in YAML or JSON, and the line on which it goes wrong."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, explain
from slotwise.schemas.sources import parse_schema

MAX_CHARACTERS = 50_000
MAX_ENTRIES = 20_000  # with YAML's aliases written out, which can make millions of a few lines

Place = tuple[str, ...]  # the keys that lead to an entry


class Mistake(SlotwiseError):
    """`line` counts from 1, and is None if the mistake has no one place."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Typed(NamedTuple):
    """A schema, and the plain data that a request would give for it."""

    schema: Schema
    source: Any


def parse_schema_text(text: str) -> Typed:
    """Read what a schema's file might hold, or raise a `Mistake`. Nothing is opened or imported."""
    if len(text) > MAX_CHARACTERS:
        raise Mistake(f"It has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    try:
        data, lines = _read(text)
    except RecursionError:
        raise Mistake("It holds itself, or is nested too deeply.") from None
    try:
        schema = parse_schema(data)
    except ValidationError as error:
        first = error.errors()[0]
        line = _line_at(first["loc"], lines) or _line_named(explain(first), lines)
        raise Mistake(explain(first), line) from None
    except SlotwiseError as error:
        raise Mistake(str(error), _line_named(str(error), lines)) from None
    if isinstance(data, list) or "slots" in data:  # a JSON Schema says more than its slots do
        data = schema.model_dump(exclude_defaults=True)
    return Typed(schema, data)


def _read(text: str) -> tuple[Any, dict[Place, int]]:
    """The data, and the line of each entry. As in a file, YAML's `no` and `19:30` stay text."""
    if text.lstrip().startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON is YAML, unless it is indented with tabs
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        lines = list(islice(_entries(root, ()), MAX_ENTRIES + 1))
        if len(lines) > MAX_ENTRIES:
            raise Mistake(f"It has over {MAX_ENTRIES:,} entries.")
        with suppress(ValueError):
            return json.loads(text), dict(lines)
        return root and yaml.BaseLoader("").construct_document(root), dict(lines)
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error) from None
    except yaml.YAMLError as error:
        raise Mistake(f"This is not YAML or JSON: {str(error).splitlines()[0]}.") from None


def _not_yaml(error: yaml.MarkedYAMLError) -> Mistake:
    """A bracket or a quote that is left open is noticed only later, so its own line is given."""
    is_left_open = re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if is_left_open else error.problem_mark
    return Mistake(f"This is not YAML or JSON: {error.problem}.", mark.line + 1 if mark else None)


def _entries(node: yaml.Node | None, place: Place) -> Iterator[tuple[Place, int]]:
    children = []
    if isinstance(node, yaml.MappingNode):
        children = [(key.value, key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(str(at), member, member) for at, member in enumerate(node.value)]
    for name, start, child in children:
        if not isinstance(name, str):
            raise Mistake("A name should be plain text.", start.start_mark.line + 1)
        yield (*place, name), start.start_mark.line + 1
        yield from _entries(child, (*place, name))


def _line_at(path: Sequence[str | int], lines: dict[Place, int]) -> int | None:
    """The line of the deepest part of the path that is written."""
    place = tuple(map(str, path))
    while place and place not in lines:
        place = place[:-1]
    return lines.get(place)


def _line_named(message: str, lines: dict[Place, int]) -> int | None:
    """The line of the slot or the field that a message starts with."""
    named = re.match(r"(?:cannot track (?:[^.:]+\.)*)?([^:]+?)(?::| is required)", message)
    for place, line in lines.items():
        if named and place[-2:] in (("slots", named[1]), ("properties", named[1])):
            return line
    return None
