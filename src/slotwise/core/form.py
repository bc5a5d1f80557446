"""The object that a schema's slots fill, as a Pydantic class or a JSON Schema shapes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Part:
    """One field of an object. `name` is its `key`, after those of the objects around it."""

    name: str
    key: str
    is_listed: bool = False  # as required: the object must have the key
    is_nullable: bool = False

    @property
    def is_needed(self) -> bool:
        """Whether its object cannot do without a value."""
        return self.is_listed and not self.is_nullable

    def slots(self) -> Iterator[str]:
        """The names of the slots that fill it."""
        return iter(())


@dataclass(frozen=True, kw_only=True)
class Constant(Part):
    """A field that can hold only one value, so that nobody has to say it."""

    value: str


@dataclass(frozen=True, kw_only=True)
class Leaf(Part):
    """A field that the slot of its name fills. The limits are arguments of `pydantic.Field`."""

    python: type | None = None  # None leaves it to the slot's type
    is_guessed: bool = False  # the field takes any text, and only its name gave the slot a type
    layout: str | None = None  # how a string field writes its date or time, for `strftime`
    members: Mapping[str, Any] = field(default_factory=dict)  # what the listed values stand for
    limits: Mapping[str, Any] = field(default_factory=dict)
    list_limits: Mapping[str, Any] = field(default_factory=dict)

    def slots(self) -> Iterator[str]:
        yield self.name


@dataclass(frozen=True, kw_only=True)
class Group(Part):
    """An object."""

    parts: tuple[Part, ...]

    def slots(self) -> Iterator[str]:
        for part in self.parts:
            yield from part.slots()


@dataclass(frozen=True, kw_only=True)
class Moment(Group):
    """A date and a time, which make one value."""

    is_text: bool = False


@dataclass(frozen=True, kw_only=True)
class Form(Group):
    """The outermost object, and its class if it has one."""

    python: type | None = None
