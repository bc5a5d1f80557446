"""A field of a JSON Schema that holds one value, or a list of them, as a slot."""

from dataclasses import dataclass, field
from decimal import Decimal
from math import ceil, floor
from typing import Any

from slotwise.core.labels import label_text
from slotwise.errors import SlotwiseError
from slotwise.schemas import guesses
from slotwise.schemas.nodes import Node
from slotwise.values import patterns

_FORMATS = {
    "date": "date",
    "time": "time",
    "date-time": guesses.MOMENT,
    "duration": "duration",
    "email": "email",
    "idn-email": "email",
    "phone": "phone",
}
_UNBOUNDED = 10**15  # generators write the limits of a machine's numbers, which nobody means


@dataclass
class Notes:
    """What a Python class says of a field, beyond its JSON Schema."""

    description: str = ""
    is_decimal: bool = False
    members: dict[str, Any] = field(default_factory=dict)  # of an enumeration, by their values
    meanings: dict[str, str] = field(default_factory=dict)
    slot: dict[str, Any] = field(default_factory=dict)  # fields of its `Slot`


@dataclass
class Reading:
    """What a field says: the fields of its `Slot`, and those of its `Leaf`."""

    slot: dict[str, Any] = field(default_factory=dict)
    leaf: dict[str, Any] = field(default_factory=dict)

    def take(self, notes: Notes) -> None:
        """Add what the class says of the values."""
        if notes.is_decimal:
            self.leaf |= {"python": Decimal, "limits": {}}  # the class checks its own
        for text in self.slot.get("values", ()):
            self.slot["values"][text] = notes.meanings.get(text, self.slot["values"][text])
            self.leaf["members"][text] = notes.members.get(text, self.leaf["members"][text])


def read_value(node: Node, key: str, description: str, chosen: dict[str, Any]) -> Reading:
    """`chosen` is what the author says of the slot outright, and then nothing is guessed."""
    if node.enum and not all(isinstance(value, bool) for value in node.enum):
        return _closed(node)
    if node.enum or node.kind == "boolean":
        return Reading({"type": "boolean"})
    if node.kind in ("integer", "number"):
        return _number(node, key)
    if node.kind != "string" or node.format in ("binary", "byte", "base64"):
        raise SlotwiseError(f"nobody can say a value of the type {node.format or node.kind}.")
    if node.format in _FORMATS:
        limits = _given(min=node.format_minimum, max=node.format_maximum)
        return Reading({"type": _FORMATS[node.format], **limits})
    may_guess = not (node.format or {"type", "values"}.intersection(chosen))
    return _text(node, key, description, may_guess)


def _given(**named: Any) -> dict[str, Any]:
    return {name: value for name, value in named.items() if value is not None}


def _closed(node: Node) -> Reading:
    meanings, members = {}, {}
    for value, meaning in node.described_values().items():
        if text := label_text("", value).strip():
            meanings[text], members[text] = meaning, value
    return Reading({"values": meanings}, {"members": members})


def _number(node: Node, key: str) -> Reading:
    """A slot's own limits include their ends, so the leaf checks what they cannot."""
    python = int if node.kind == "integer" else float
    least, most = _bound(node.minimum), _bound(node.maximum)
    above, below = _bound(node.exclusive_minimum), _bound(node.exclusive_maximum)
    if above is not None:
        least = Decimal(floor(above) + 1) if python is int else above
    if below is not None:
        most = Decimal(ceil(below) - 1) if python is int else below
    is_money = guesses.is_money(key) and not (python is int and key.lower().endswith("amount"))
    slot = {"type": "money" if is_money else "number"}
    for name, bound in _given(min=least, max=most).items():
        slot[name] = f"{bound.normalize():f}"
    limits = {} if python is int else _given(gt=above, lt=below)
    if node.multiple_of and (python is float or node.multiple_of % 1 == 0):
        limits["multiple_of"] = node.multiple_of
    limits = {name: python(limit) for name, limit in limits.items()}
    return Reading(slot, {"python": python, "limits": limits})


def _bound(bound: Decimal | None) -> Decimal | None:
    return bound if bound is not None and abs(bound) < _UNBOUNDED else None


def _text(node: Node, key: str, description: str, may_guess: bool) -> Reading:
    """A string stays a string, whichever type reads it."""
    pattern = node.pattern
    limits = _given(min_length=node.min_length, max_length=node.max_length, pattern=pattern)
    reading = Reading({}, {"python": str, "limits": limits})
    try:
        patterns.matcher(pattern or ".*")
    except ValueError as error:
        raise SlotwiseError(f"{error}.") from None
    if pattern and guesses.is_code(pattern):
        reading.slot["pattern"] = pattern
    if not may_guess:
        return reading
    named = guesses.named_type(key, description)
    if iso := guesses.stated_type(key, description, pattern):
        reading.slot = {"type": iso}
    elif laid_out := guesses.stated_layout(named, description):
        stated, reading.leaf["layout"] = laid_out
        reading.slot = {"type": stated}
    elif named == "phone" and not (pattern and guesses.is_short_number(pattern)):
        reading.slot, reading.leaf["is_guessed"] = {"type": named}, True
    elif "pattern" in reading.slot:
        reading.slot["type"] = "code"
    elif named:
        reading.slot["type"], reading.leaf["is_guessed"] = named, True
    return reading
