"""Every way in which a schema can be given."""

import re
import sys
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.files import read_yaml
from slotwise.schemas.classes import from_class
from slotwise.schemas.json_schema import from_json_schema

SchemaSource = Schema | type | Mapping[str, Any] | str | Path
"""A schema, a Pydantic class, a dictionary, a file's path, or `module:Class`."""

_IN_A_MODULE = re.compile(r"(?P<module>[\w.]+|.+\.py):(?P<name>[^\W\d][\w.]*)")
_WRAPPERS = ("function", "json_schema", "toolSpec")  # OpenAI's tools and formats; Bedrock's tools
_ARGUMENTS = ("parameters", "input_schema", "inputSchema", "schema")  # OpenAI, Anthropic and MCP
_JSON_SCHEMA_SIGNS = {"properties", "$ref", "allOf", "anyOf", "oneOf", "type"}


def read_schema(source: SchemaSource) -> Schema:
    """A schema from slotwise's own form, a Pydantic class, a JSON Schema or a tool definition.

    An SGD or MultiWOZ 2.2 `schema.json` is taken too.
    """
    if not isinstance(source, str | Path):
        with located(source.__name__ if isinstance(source, type) else "The schema"):
            return parse_schema(source)
    if not source or str(source).endswith(".py"):
        raise SlotwiseError(
            f"{str(source)!r} names no schema. Give a YAML or JSON file, or module:Class."
        )
    if isinstance(source, str) and (source.lstrip().startswith("{") or "\n" in source):
        raise SlotwiseError(
            f"{shorten(source)} is a schema's text, and no path. Parse it into a dictionary first."
        )
    named = isinstance(source, str) and _IN_A_MODULE.fullmatch(source)
    if named and not Path(source).exists():
        with located(source):
            return parse_schema(_imported(named["module"], named["name"]))
    data = read_yaml(source)
    with located(source):
        return parse_schema(data)


def file_of(source: str) -> str:
    """The path itself, or for `module:Class` the module's file under the current folder."""
    named = _IN_A_MODULE.fullmatch(source)
    if not named or Path(source).exists():
        return source
    module = named["module"]
    return module if module.endswith(".py") else module.replace(".", "/") + ".py"


def parse_schema(data: object) -> Schema:
    """A schema from what is already in memory. Nothing is opened or imported."""
    if isinstance(data, Schema):
        return data
    if isinstance(data, type):
        return from_class(data)
    if isinstance(data, list):
        return _from_list(data)
    if isinstance(data, Mapping):
        if "slots" in data:
            return Schema.model_validate(data)
        if isinstance(data.get("tools"), list):
            return _from_list(data["tools"])
        if found := _json_schema_in(data):
            return from_json_schema(found)
    raise SlotwiseError(
        'expected {"slots": {...}}, a JSON Schema with "properties", a tool with parameters, '
        f"or a class. Found {shorten(data)}."
    )


def _json_schema_in(data: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The data itself, or a tool's arguments with the tool's description."""
    for key in _WRAPPERS:
        if isinstance(data.get(key), Mapping):
            data = data[key]
    for key in _ARGUMENTS:
        if isinstance(data.get(key), Mapping):
            arguments = data[key]
            if isinstance(arguments.get("json"), Mapping):  # Bedrock
                arguments = arguments["json"]
            description = data.get("description") or arguments.get("description")
            return {**arguments, "description": description}
    return data if _JSON_SCHEMA_SIGNS.intersection(data) else None


def _from_list(members: list[Any]) -> Schema:
    if not (members and isinstance(members[0], Mapping) and _json_schema_in(members[0])):
        return Schema.model_validate(_from_services(members))
    if len(members) > 1:
        raise SlotwiseError(
            f"these are {len(members)} tools, and a schema is one. Give the one to track."
        )
    return parse_schema(members[0])


def _from_services(services: list[Any]) -> dict[str, Any]:
    """The slots of an SGD or MultiWOZ 2.2 schema. The latter's names already hold the service."""
    slots = {}
    try:
        for service in services:
            prefix = f"{service['service_name']}-"
            for slot in service["slots"]:
                closed = slot.get("is_categorical") and slot.get("possible_values")
                slots[prefix + slot["name"].removeprefix(prefix)] = {
                    "description": slot.get("description", ""),
                    "values": closed or None,
                }
    except (KeyError, TypeError, AttributeError):
        raise SlotwiseError('expected {"slots": {...}}, or a list of SGD services.') from None
    return {"slots": slots}


def _imported(module: str, name: str) -> object:
    """The module is looked for in the current folder first, or is the path of a file."""
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:  # whatever the user's module raises
        raise SlotwiseError(
            f"cannot import it: {type(error).__name__}: {error}. "
            "Give module:Class, for a module in this folder or on Python's path."
        ) from None
    finally:
        sys.path.remove(str(folder))
