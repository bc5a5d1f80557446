"""A saved conversation. It holds what was said and done, so that any model can replay it."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from slotwise.core.dialogue import Exchange
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.tracking.events import Advice, Correction, Event

FORMAT_VERSION = 2
"""The latest that is read. It adds a fallback's answers, so one without any is written as 1."""

_Value = str | Annotated[list[str], Field(min_length=1)] | None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Turn(_Strict):
    event: Literal["turn"] = "turn"
    system: str
    user: str

    def replayable(self) -> Event:
        return Exchange(self.system, self.user)


class _Set(_Strict):
    event: Literal["set"] = "set"
    slot: str
    value: _Value

    def replayable(self) -> Event:
        return Correction(self.slot, self.value)


class _Fallback(_Strict):
    event: Literal["fallback"] = "fallback"
    set: dict[str, _Value]

    def replayable(self) -> Event:
        return Advice(self.set)


class Saved(_Strict):
    format_version: int
    events: list[Annotated[_Turn | _Set | _Fallback, Field(discriminator="event")]]
    values: dict[str, list[Any]] = {}
    today: date | None = None

    def replayable(self) -> list[Event]:
        """The events, as a timeline takes them."""
        return [event.replayable() for event in self.events]


def dump(events: list[Event], values: Mapping[str, list[Any]], today: date | None) -> str:
    """A conversation as JSON, which `parse` reads."""
    has_advice = any(isinstance(event, Advice) for event in events)
    saved = {
        "format_version": FORMAT_VERSION if has_advice else 1,
        "events": [_written(event) for event in events],
        "values": values,
        "today": today and today.isoformat(),
    }
    return json.dumps(saved)


def _written(event: Event) -> dict[str, Any]:
    if isinstance(event, Exchange):
        return {"event": "turn", "system": event.system, "user": event.user}
    if isinstance(event, Correction):
        return {"event": "set", "slot": event.slot, "value": event.value}
    return {"event": "fallback", "set": event.values}


def parse(saved: str | bytes | Mapping[str, Any]) -> Saved:
    """A saved conversation, checked, from JSON or from what that decodes to."""
    with located("The saved conversation is damaged"):
        try:
            data = json.loads(saved) if isinstance(saved, str | bytes) else saved
        except (ValueError, RecursionError) as error:
            raise SlotwiseError(
                f"it is not JSON ({error}). Pass what to_json() returned."
            ) from None
    version = data.get("format_version") if isinstance(data, Mapping) else None
    if version not in (None, *range(1, FORMAT_VERSION + 1)):
        raise SlotwiseError(
            f"The saved conversation has format {shorten(version)}, and this slotwise reads "
            f"formats 1 to {FORMAT_VERSION}. Upgrade slotwise."
        )
    with located("The saved conversation is damaged"):
        return Saved.model_validate(data)
