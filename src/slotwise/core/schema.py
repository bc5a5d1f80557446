"""The slots that a tracker fills."""

from dataclasses import replace
from datetime import date, time
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    PrivateAttr,
    field_validator,
    model_validator,
)
from pydantic_core import CoreSchema

from slotwise.core.form import Form, Leaf
from slotwise.errors import SlotwiseError, suggest
from slotwise.values import patterns
from slotwise.values.locales import conventions
from slotwise.values.registry import TypeName, build_type
from slotwise.values.slot_type import Options, SlotType
from slotwise.values.text import is_none, name_in_words


def _as_text(value: object) -> object:
    """What YAML or Python made a boolean, a date or a time, as a schema's text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, time):
        return value.isoformat("minutes")
    return value.isoformat() if isinstance(value, date) else value


Text = Annotated[str, BeforeValidator(_as_text)]


class Slot(BaseModel):
    """A boolean slot, or one with `values`, is closed. Others take values never seen before.

    `values` may be given as a mapping from each value to its description. The descriptions are
    then in `meanings`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    description: str = ""
    values: tuple[Text, ...] | None = Field(default=None, min_length=1)
    meanings: dict[Text, str] = {}
    examples: tuple[Text, ...] = ()
    type: TypeName | None = None
    min: Text | None = None
    max: Text | None = None
    pattern: str | None = Field(default=None, max_length=1000)
    many: bool = False
    per_turn: bool = False
    required: bool | dict[str, tuple[Text, ...]] = False

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        """So that `Annotated[str, Slot(...)]` leaves its field a string."""
        return handler(source)

    def __hash__(self) -> int:
        """`Annotated` hashes what it holds, and dicts have no hash."""
        return hash((self.description, self.values, self.type))

    @model_validator(mode="before")
    @classmethod
    def _described_values(cls, slot: object) -> object:
        if isinstance(slot, dict) and isinstance(values := slot.get("values"), dict):
            meanings = {value: meaning for value, meaning in values.items() if meaning}
            return {**slot, "values": list(values), "meanings": meanings}
        return slot

    @field_validator("required", mode="before")
    @classmethod
    def _lone_values_as_lists(cls, required: object) -> object:
        if not isinstance(required, dict):
            return required
        return {
            name: values if isinstance(values, list | tuple) else [values]
            for name, values in required.items()
        }

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.pattern:
            patterns.matcher(self.pattern)
        if unlisted := set(self.meanings) - set(self.values or ()):
            raise ValueError(f"{min(unlisted)!r} has a meaning, but is not among the values")
        slot_type = self.build_type()
        least = slot_type.options.min
        if least and slot_type.is_value(least) and slot_type.outside(least, None):
            raise ValueError(f"min, {self.min}, is above max, {self.max}")
        return self

    def build_type(self, locale: str | None = None) -> SlotType:
        """The object that reads this slot's values."""
        slot_type = build_type(self.type, Options(self.values, locale, pattern=self.pattern))
        if not (self.min or self.max):
            return slot_type
        plain = build_type(self.type, Options())  # a limit reads alike in every locale
        least, most = (limit and plain.limit(limit) for limit in (self.min, self.max))
        return build_type(self.type, replace(slot_type.options, min=least, max=most))

    @property
    def choices(self) -> tuple[str, ...] | None:
        """The values of a closed slot. A boolean slot is closed without listing any."""
        return self.build_type().choices


class Schema(BaseModel):
    """Slots by name, in the order in which states list them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    description: str = ""
    locale: str | None = Field(default=None, max_length=35)
    slots: dict[str, Slot] = Field(min_length=1)
    _form: Form | None = PrivateAttr(None)

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, locale: str | None) -> str | None:
        conventions(locale)
        return locale

    @model_validator(mode="after")
    def _conditions_can_hold(self) -> Self:
        for name, slot in self.slots.items():
            conditions = slot.required if isinstance(slot.required, dict) else {}
            for other, values in conditions.items():
                if other not in self.slots:
                    fix = suggest(other, self.slots)
                    raise ValueError(f"{name} is required by {other!r}, which is no slot. {fix}")
                choices = self.slots[other].choices
                if choices and (unlisted := set(values) - set(choices)):
                    raise ValueError(
                        f"{name} is required by {other} = {min(unlisted)!r}, which {other} does "
                        f"not list. {suggest(min(unlisted), choices)}"
                    )
        return self

    @field_validator("slots", mode="before")
    @classmethod
    def _bare_names(cls, slots: object) -> object:
        if isinstance(slots, dict):
            return {
                name: {} if slot in (None, "", "null", "~") else slot
                for name, slot in slots.items()
            }
        return slots

    def filling(self, form: Form) -> Self:
        """Note the object that the slots came from."""
        self._form = form
        return self

    @property
    def form(self) -> Form:
        """What the slots fill: the object that they came from, or else a flat dictionary."""
        if self._form:
            return self._form
        leaves = tuple(Leaf(name=name, key=name, is_nullable=True) for name in self.slots)
        return Form(name="", key="", parts=leaves)

    def build_types(self) -> dict[str, SlotType]:
        """Each slot's type, by the slot's name."""
        types = {}
        for name, slot in self.slots.items():
            words, description = name_in_words(name).lower(), slot.description.lower()
            types[name] = slot.build_type(self.locale).described(words, description)
        return types

    def lists_none(self, name: str) -> bool:
        """Whether `none` is an ordinary value of the slot of this name."""
        slot = self.slots.get(self.own_name(name))
        return slot is not None and any(map(is_none, slot.values or ()))

    @property
    def list_slots(self) -> frozenset[str]:
        """The names of the `many` slots."""
        return frozenset(name for name, slot in self.slots.items() if slot.many)

    @property
    def per_turn_slots(self) -> frozenset[str]:
        """The names of the slots that are unset again at every turn."""
        return frozenset(name for name, slot in self.slots.items() if slot.per_turn)

    def tracks_like(self, other: "Schema") -> bool:
        """Whether a model of one schema serves for the other. They may require different slots."""
        ignored: Any = {"description": True, "slots": {"__all__": {"required"}}}
        return self.model_dump(exclude=ignored) == other.model_dump(exclude=ignored)

    def require_slots(self) -> None:
        """Refuse to work with `NO_SCHEMA`."""
        if not self.slots:
            raise SlotwiseError(
                "This model takes any schema, and has none of its own. Give it one with --schema, "
                "or in Python with load(model, schema=...)."
            )

    def plain(self) -> "Schema":
        """The slots alone, without a class that another process may be unable to import."""
        return Schema.model_validate(self.model_dump())

    def own_name(self, name: str) -> str:
        """The schema's spelling of a slot name that may be in another letter case."""
        if name in self.slots:
            return name
        return next((own for own in self.slots if own.casefold() == name.casefold()), name)


NO_SCHEMA = Schema.model_construct(slots={})
"""What a model that learnt from many schemas has, until it is given one."""
