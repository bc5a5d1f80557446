"""A Pydantic class as a schema: its JSON Schema, and what only its annotations say."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, get_args, get_origin, get_type_hints

import pydantic
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import is_typeddict

from slotwise.core.labels import label_text
from slotwise.core.schema import Schema, Slot
from slotwise.errors import SlotwiseError
from slotwise.schemas.docstrings import field_docs
from slotwise.schemas.json_schema import from_json_schema
from slotwise.schemas.leaves import Notes
from slotwise.values.text import name_in_words

_ENDS = {"ge": "min", "gt": "min", "le": "max", "lt": "max"}


def from_class(python: type) -> Schema:
    """From a Pydantic model, or a dataclass or TypedDict that Pydantic can check."""
    if not _has_fields(python):
        raise SlotwiseError("expected a Pydantic model, a dataclass or a TypedDict.")
    try:
        written = TypeAdapter(python).json_schema(schema_generator=_Lenient)
        notes = dict(_notes(python, "", ()))
    except (PydanticUserError, NameError) as error:
        cause = str(error).partition("\n")[0]
        raise SlotwiseError(f"Pydantic cannot describe it: {cause}") from None
    return from_json_schema(written, python, notes)


class _Lenient(GenerateJsonSchema):
    """It passes on a type that JSON lacks, so that the refusal can name the field."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {"type": getattr(schema.get("cls"), "__name__", "that it has")}


def _has_fields(python: object) -> bool:
    if not isinstance(python, type) or get_origin(python):
        return False
    return issubclass(python, BaseModel) or is_dataclass(python) or is_typeddict(python)


def _fields(python: type) -> dict[str, FieldInfo]:
    if fields := getattr(python, "__pydantic_fields__", None):
        return dict(fields)
    hints = get_type_hints(python, include_extras=True)
    return {name: FieldInfo.from_annotation(hint) for name, hint in hints.items()}


def _notes(python: type, prefix: str, around: tuple[type, ...]) -> Iterator[tuple[str, Notes]]:
    """Each field's notes, under the name that its slot has: the alias, if there is one."""
    docs = field_docs(python)
    for attribute, info in _fields(python).items():
        alias = info.validation_alias
        if isinstance(alias, pydantic.AliasChoices):
            alias = next((each for each in alias.choices if isinstance(each, str)), None)
        if isinstance(alias, pydantic.AliasPath):
            raise SlotwiseError(
                f"cannot track {prefix}{attribute}: its alias is a path. Give it a plain one."
            )
        name = prefix + (alias if isinstance(alias, str) else attribute)
        notes = Notes(info.description or docs.get(attribute, ""))
        chosen: dict[str, Any] = {}
        for piece in _pieces(info):
            if piece is pydantic.AwareDatetime:
                raise SlotwiseError(
                    f"cannot track {name}: nobody says their time zone. Make it a datetime."
                )
            if isinstance(piece, Slot):
                chosen |= piece.model_dump(exclude_unset=True)
            elif not _has_fields(piece):
                _note(piece, notes)
            elif piece not in around:
                yield from _notes(piece, f"{name}.", (*around, python))
        notes.slot |= chosen
        yield name, notes


def _pieces(annotation: Any) -> Iterator[Any]:
    """Every type and every piece of metadata in an annotation."""
    if isinstance(annotation, FieldInfo):
        inner = [annotation.annotation, *annotation.metadata]
    elif hasattr(annotation, "__value__"):  # a `type` statement, which may refer to itself
        inner = [each for each in [annotation.__value__] if annotation.__name__ not in repr(each)]
    else:
        yield annotation
        inner = [] if get_origin(annotation) is Literal else list(get_args(annotation))
    for each in inner:
        yield from _pieces(each)


def _note(piece: Any, notes: Notes) -> None:
    if piece is Decimal:
        notes.is_decimal = True
    elif piece is pydantic.PastDate or piece is pydantic.PastDatetime:
        notes.slot["max"] = "today"
    elif piece is pydantic.FutureDate or piece is pydantic.FutureDatetime:
        notes.slot["min"] = "today"
    elif isinstance(piece, type) and issubclass(piece, Enum):
        _note_members(piece, notes)
    for attribute, end in _ENDS.items():
        limit = getattr(piece, attribute, None)
        if isinstance(limit, timedelta):
            notes.slot[end] = TypeAdapter(timedelta).dump_python(limit, mode="json")
        elif isinstance(limit, date | time):
            notes.slot[end] = limit.date() if isinstance(limit, datetime) else limit


def _note_members(members: type[Enum], notes: Notes) -> None:
    """A member's name describes its value, if it says more: `ECONOMY = "Y"`."""
    docs = field_docs(members)
    for member in members:
        if not isinstance(member.value, str | int | float):
            continue
        text, words = label_text("", member.value).strip(), name_in_words(member.name).lower()
        meaning = docs.get(member.name, "" if words == name_in_words(text).lower() else words)
        notes.members[text] = member
        if meaning:
            notes.meanings[text] = meaning
