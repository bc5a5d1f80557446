"""A JSON Schema of an object, as slots and the form that they fill."""

from collections.abc import Mapping
from typing import Any

from slotwise.core.form import Constant, Form, Group, Leaf, Moment, Part
from slotwise.core.schema import Schema, Slot
from slotwise.errors import SlotwiseError, located
from slotwise.schemas.guesses import MOMENT
from slotwise.schemas.leaves import Notes, Reading, read_value
from slotwise.schemas.nodes import Document, Node
from slotwise.values.text import name_in_words

MAX_NESTING = 8
_OR_SKIP = ', or leave it out with SkipJsonSchema in a class or "readOnly": true in JSON.'


def from_json_schema(
    written: Mapping[str, Any], python: type | None = None, notes: Mapping[str, Notes] = {}
) -> Schema:
    """`python` is the class that the JSON Schema is of, and `notes` are by its slots' names."""
    reader = _Reader(written, notes)
    root = reader.document.node(written)
    parts = reader.parts(root, "", is_needed=True, around=())
    if not reader.slots:
        raise SlotwiseError('it has nothing to track. Give an object with "properties".')
    summary = root.description.split("\n\n")[0]
    fields = {"description": " ".join(summary.split()), **root.slotwise, "slots": reader.slots}
    form = Form(name=python.__name__ if python else "", key="", parts=parts, python=python)
    return Schema.model_validate(fields).filling(form)


class _Reader:
    """Walks the objects, and collects their slots."""

    def __init__(self, written: Mapping[str, Any], notes: Mapping[str, Notes]) -> None:
        self.document, self._notes = Document(written), notes
        self.slots: dict[str, Slot] = {}

    def parts(
        self, node: Node, prefix: str, is_needed: bool, around: tuple[Node, ...]
    ) -> tuple[Part, ...]:
        """An object's fields. `is_needed` is false inside an object that may be left out."""
        parts = []
        for key, written in (node.properties or {}).items():
            name = prefix + key
            with located(f"cannot track {name}"):
                own = self.document.node(written)
                if own.read_only or own.kind == "null":
                    continue
                is_listed = key in node.required or own.is_marked_required
                place = Part(name=name, key=key, is_listed=is_listed, is_nullable=own.nullable)
                is_required = is_needed and place.is_needed
                if own.kind != "object":
                    parts.append(self._field(own, place, is_required))
                    continue
                self._check_object(own, name, (*around, node))
            inner = self.parts(own, f"{name}.", is_required, (*around, node))
            parts.append(Group(**vars(place), parts=inner))
        return tuple(parts)

    def _check_object(self, node: Node, name: str, around: tuple[Node, ...]) -> None:
        if not node.properties:
            raise SlotwiseError(
                "it is an object that may have any keys. Name its fields" + _OR_SKIP
            )
        if len(around) > MAX_NESTING or any(node.properties == each.properties for each in around):
            raise SlotwiseError("it holds itself, or is nested too deeply. Flatten it.")
        if node.slotwise or self._notes.get(name, Notes()).slot:
            raise SlotwiseError("it is an object, and no slot. Annotate its fields.")

    def _field(self, node: Node, place: Part, is_required: bool) -> Part:
        notes = self._notes.get(place.name, Notes())
        value = self._item(node) if node.kind == "array" else node
        match node.enum:
            case [str(only)] if not node.nullable:
                return Constant(**vars(place), value=only)
        description = notes.description or _description(node, place.key) or value.description
        chosen = value.slotwise | node.slotwise | notes.slot
        reading = read_value(value, place.key, description, chosen)
        reading.slot |= {"description": " ".join(description.split()), "required": is_required}
        if examples := _examples(node, value):
            reading.slot["examples"] = examples
        if value is not node:
            reading.slot["many"] = True
            limits = {"min_length": node.min_items, "max_length": node.max_items}
            reading.leaf["list_limits"] = {name: n for name, n in limits.items() if n}
        reading.take(notes)
        reading.slot |= chosen
        if reading.slot.get("type") == MOMENT:
            return self._moment(place, reading)
        self._add(place.name, reading.slot)
        return Leaf(**vars(place), **reading.leaf)

    def _item(self, node: Node) -> Node:
        if node.prefix_items or isinstance(node.items, list):
            raise SlotwiseError("it is a tuple. Give each of its places a field.")
        item = self.document.node({} if node.items is None else node.items)
        if item.kind in ("object", "array"):
            raise SlotwiseError(
                f"it is a list of {item.kind}s, and a slot holds a list of plain values at most. "
                f"Make it such a list{_OR_SKIP}"
            )
        return item

    def _moment(self, place: Part, reading: Reading) -> Moment:
        """A limit goes to the time if it is one, and otherwise to the date."""
        if reading.slot.get("many"):
            raise SlotwiseError("it is a list of dates with times. Make it a list of either.")
        leaves = []
        for half in "date", "time":
            slot = reading.slot | {"type": half, "examples": ()}
            for name in {"min", "max"}.intersection(slot):
                limit = str(slot.pop(name)).partition("T")[0]
                if (":" in limit) == (half == "time"):
                    slot[name] = limit
            leaves.append(Leaf(name=f"{place.name}.{half}", key=half, is_listed=True))
            self._add(leaves[-1].name, slot)
        return Moment(**vars(place), parts=tuple(leaves), is_text=reading.leaf.get("python") is str)

    def _add(self, name: str, slot: dict[str, Any]) -> None:
        if name in self.slots:
            raise SlotwiseError("another field makes a slot of the same name. Rename one.")
        self.slots[name] = Slot.model_validate(slot)


def _description(node: Node, key: str) -> str:
    """A title stands in for it, unless that is only the name again, as Pydantic writes it."""
    if node.description or node.enum:
        return node.description
    is_name = "".join(node.title.lower().split()) == "".join(name_in_words(key).lower().split())
    return "" if is_name else node.title


def _examples(node: Node, value: Node) -> list[Any]:
    examples: list[Any] = []
    for example in node.examples or value.examples:
        examples += example if isinstance(example, list) else [example]
    return [example for example in examples if isinstance(example, str | int | float)]
