"""A tool call's arguments as the values of a schema's slots."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from slotwise.core.labels import label_text
from slotwise.core.schema import Schema

_MOMENT = re.compile(
    r"(?:(?P<date>\d{4}-\d\d-\d\d)[T ])?(?P<time>\d\d:\d\d)(?::\d\d[\d.]*)?(?:Z|[+-]\d\d:?\d\d)?"
)


class Arguments(NamedTuple):
    """Each value is a list, of one text unless the argument was an array."""

    slots: dict[str, list[str]]
    others: dict[str, list[str]]  # that no slot takes, by their paths


def as_slots(arguments: Mapping[str, Any], schema: Schema) -> Arguments:
    """Names match in any case, with or without underscores and the objects around them.

    A slot takes the argument that is nearest to its name: `name`, and then not `contact.name`.
    """
    names = {bare(name): name for name in schema.slots}
    slots: dict[str, list[str]] = {}
    others = dict(_leaves(arguments, ()))
    for skipped in range(max(map(len, others), default=0)):
        taken = set(slots)
        for path, texts in list(others.items()):
            matches = _matches(path[skipped:], texts, names, schema)
            if matches and taken.isdisjoint(matches):
                del others[path]
                for name, values in matches.items():
                    slots.setdefault(name, []).extend(values)
    return Arguments(slots, {".".join(path): texts for path, texts in others.items()})


def bare(text: str) -> str:
    """The letters and digits, in one case."""
    return "".join(filter(str.isalnum, text.casefold()))


def _leaves(held: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The plain values and arrays of them. Null and what is empty say nothing."""
    if isinstance(held, Mapping):
        for key, inner in held.items():
            yield from _leaves(inner, (*path, str(key)))
        return
    members = held if isinstance(held, list) else [held]
    if all(isinstance(member, str | int | float) for member in members):
        texts = [label_text(path[-1], member).strip() for member in members]
        if any(texts):
            yield path, list(filter(None, texts))


def _matches(
    path: tuple[str, ...], texts: list[str], names: Mapping[str, str], schema: Schema
) -> dict[str, list[str]]:
    """An argument fills one slot, or two if it is a date with a time."""
    key = bare("".join(path))
    if name := names.get(key):
        return {name: [_part(text, schema.slots[name].type) for text in texts]}
    halves = {half: names.get(key + half) for half in ("date", "time")}
    if key and all(halves.values()):
        return {str(name): [_part(texts[0], half)] for half, name in halves.items()}
    return {}


def _part(text: str, kind: str | None) -> str:
    """The date or the time of an ISO 8601 moment, for a slot of that type."""
    moment = _MOMENT.fullmatch(text)
    if moment and kind in ("date", "time"):
        return moment[kind] or text
    return text
