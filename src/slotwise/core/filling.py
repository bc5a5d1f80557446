"""A state as the application's own object, and what keeps it from being one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from slotwise.core.form import Constant, Group, Leaf, Moment, Part
from slotwise.core.labels import State, Value, items_of
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError, explain
from slotwise.values import patterns
from slotwise.values.slot_type import SlotType
from slotwise.values.text import DONTCARE


class _Refused(Exception):
    """Why a slot's value does not fit its field."""


class Filling:
    """One state, put into the form of a schema."""

    def __init__(self, ontology: Ontology, state: State, today: date | None) -> None:
        self._ontology, self._state, self._today = ontology, state, today
        self._form = ontology.schema.form
        self._values: dict[str, Any] = {}
        self._faults: dict[str, str] = {}
        self.missing: list[str] = []
        self._read(self._form, is_wanted=True)

    def _read(self, part: Part, is_wanted: bool) -> None:
        """An optional object needs its own required fields only once it is begun."""
        if isinstance(part, Group):
            is_wanted = part is self._form or (is_wanted and part.is_needed) or self._is_begun(part)
            for inner in part.parts:
                self._read(inner, is_wanted)
        elif isinstance(part, Leaf):
            self._read_leaf(part, is_needed=is_wanted and part.is_needed)

    def _is_begun(self, group: Group) -> bool:
        return any(self._state.get(name, DONTCARE) != DONTCARE for name in group.slots())

    def _read_leaf(self, leaf: Leaf, is_needed: bool) -> None:
        value = self._state.get(leaf.name)
        if value is None:
            if is_needed or self._is_required(leaf.name):
                self.missing.append(leaf.name)
        elif value != DONTCARE:
            try:
                self._values[leaf.name] = self._in_python(leaf, value)
            except _Refused as refusal:
                self._faults[leaf.name] = str(refusal)
        elif is_needed:
            self._faults[leaf.name] = "the user has no preference, and the field needs a value"
        elif leaf.is_nullable:
            self._values[leaf.name] = None

    def _is_required(self, name: str) -> bool:
        required = self._ontology.schema.slots[name].required
        if isinstance(required, bool):
            return required
        for other, values in required.items():
            wanted = {self._ontology.resolve(other, value) or value for value in values}
            if wanted.intersection(items_of(self._state.get(other, []))):
                return True
        return False

    def _in_python(self, leaf: Leaf, value: Value) -> Any:
        if isinstance(value, str):
            return self._one_in_python(leaf, value)
        items = [self._one_in_python(leaf, item) for item in value]
        _check(items, leaf.list_limits)
        return items

    def _one_in_python(self, leaf: Leaf, text: str) -> Any:
        slot_type = self._ontology.types[leaf.name]
        if text in leaf.members:
            return leaf.members[text]
        if leaf.layout and _is_written_as(leaf.layout, text):  # 05/03/2027, with no locale
            return _as_text(leaf, slot_type, text)
        if not leaf.is_guessed and (fault := slot_type.fault(text, self._today)):
            raise _Refused(fault)
        if leaf.python is str:
            return _as_text(leaf, slot_type, text)
        value = slot_type.to_python(text)
        if leaf.python and type(value) in (int, float, Decimal):
            if leaf.python is int and value != int(value):
                raise _Refused(f"{text} is not a whole number")
            value = leaf.python(text)
        _check(value, leaf.limits)
        return value

    @cached_property
    def invalid(self) -> dict[str, str]:
        """Why the schema would refuse each of the values that it would."""
        if self._form.python is None:
            return self._faults
        try:
            self._instance(self._form.python)
        except ValidationError as refusal:
            return self._refused_by_class(refusal) | self._faults
        except (KeyError, TypeError):  # the class's own validators count on every field
            if not (self.missing or self._faults):
                raise
        return self._faults

    def _instance(self, python: type) -> Any:
        data = self._nested(self._form, {}, is_whole=True)
        return _adapter(python).validate_python(data, strict=False)

    def _refused_by_class(self, refusal: ValidationError) -> dict[str, str]:
        """By slot. What is refused as a whole goes under its field's name, or the class's."""
        faults: dict[str, str] = {}
        for error in refusal.errors():
            if error["type"] == "missing" and (self.missing or self._faults):
                continue
            part: Part = self._form
            for key in error["loc"]:
                if isinstance(part, Group):
                    part = next((inner for inner in part.parts if inner.key == key), part)
            faults.setdefault(part.name, explain({**error, "loc": ()}))
        return faults

    def parse(self, partial: bool) -> Any:
        """The object, or with `partial` a dictionary of the values that are fit for it."""
        if partial:
            return self._nested(self._form, self.invalid, is_whole=False)
        problems = [f"{name} is missing" for name in self.missing]
        problems += [f"{name}: {fault}" for name, fault in self.invalid.items()]
        if problems:
            raise SlotwiseError(
                f"The state cannot be parsed yet: {'; '.join(problems)}. "
                "Ask for what turn.missing and turn.invalid list, or use parse(partial=True)."
            )
        if self._form.python:
            return self._instance(self._form.python)
        return self._nested(self._form, {}, is_whole=True)

    def _nested(self, group: Group, refused: Mapping[str, str], is_whole: bool) -> dict[str, Any]:
        """A whole object also has the keys that it must, though nobody gave them a value."""
        data: dict[str, Any] = {}
        for part in group.parts:
            if part.name in refused:
                continue
            if part.name in self._values:
                data[part.key] = self._values[part.name]
            elif isinstance(part, Moment) and self._is_begun(part):
                day, hour = map(self._values.get, part.slots())
                if day is not None and hour is not None:
                    moment = datetime.combine(day, hour)
                    data[part.key] = moment.isoformat() if part.is_text else moment
            elif isinstance(part, Group) and self._is_begun(part):
                data[part.key] = self._nested(part, refused, is_whole)
            elif is_whole:
                self._add_unsaid(part, data)
        return data

    def _add_unsaid(self, part: Part, data: dict[str, Any]) -> None:
        if isinstance(part, Constant):
            data[part.key] = part.value
        elif part.is_nullable and part.is_listed and part.name not in self._faults:
            data[part.key] = None
        elif part.is_needed and type(part) is Group:
            data[part.key] = self._nested(part, {}, is_whole=True)


def _as_text(leaf: Leaf, slot_type: SlotType, text: str) -> str:
    """A value in the form that a string field asks for."""
    if leaf.layout and slot_type.is_value(text):
        text = slot_type.to_python(text).strftime(leaf.layout)
    try:
        _check(text, leaf.limits)
    except _Refused:
        for form in _other_forms(leaf, slot_type, text):
            with suppress(_Refused):
                _check(form, leaf.limits)
                return form
        raise
    return text


def _is_written_as(layout: str, text: str) -> bool:
    try:
        return datetime.strptime(text, layout).strftime(layout) == text
    except ValueError:
        return False


def _other_forms(leaf: Leaf, slot_type: SlotType, text: str) -> Iterator[str]:
    pattern = leaf.limits.get("pattern")
    for form in slot_type.other_forms(text) if slot_type.is_value(text) else ():
        yield form
        if pattern and (laid_out := patterns.laid_out(form, pattern)):
            yield laid_out


def _check(value: Any, limits: Mapping[str, Any]) -> None:
    if limits:
        try:
            python: type = type(value)
            _limited(python, tuple(limits.items())).validate_python(value)
        except ValidationError as refusal:
            raise _Refused(explain(refusal.errors()[0])) from None


@lru_cache(maxsize=256)
def _limited(python: type, limits: tuple[tuple[str, Any], ...]) -> TypeAdapter[Any]:
    annotation: Any = Annotated[python, Field(**dict(limits))]
    return TypeAdapter(annotation)


@lru_cache(maxsize=64)
def _adapter(python: type) -> TypeAdapter[Any]:
    return TypeAdapter(python)
