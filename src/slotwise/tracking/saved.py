"""A saved conversation. It holds what was said and done, so that any model can replay it."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from slotwise.core.dialogue import Exchange
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.tracking.events import Correction, Event

FORMAT_VERSION = 1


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
    value: str | Annotated[list[str], Field(min_length=1)] | None

    def replayable(self) -> Event:
        return Correction(self.slot, self.value)


class Saved(_Strict):
    format_version: int
    events: list[Annotated[_Turn | _Set, Field(discriminator="event")]]
    values: dict[str, list[Any]] = {}
    today: date | None = None

    def replayable(self) -> list[Event]:
        """The events, as a timeline takes them."""
        return [event.replayable() for event in self.events]


def dump(events: list[Event], values: Mapping[str, list[Any]], today: date | None) -> str:
    """A conversation as JSON, which `parse` reads."""
    listed = []
    for event in events:
        kind = "turn" if isinstance(event, Exchange) else "set"
        listed.append({"event": kind, **event._asdict()})
    saved = {
        "format_version": FORMAT_VERSION,
        "events": listed,
        "values": values,
        "today": today and today.isoformat(),
    }
    return json.dumps(saved)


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
    if version not in (None, FORMAT_VERSION):
        raise SlotwiseError(
            f"The saved conversation has format {shorten(version)}, and this slotwise reads "
            f"format {FORMAT_VERSION}. Upgrade slotwise."
        )
    with located("The saved conversation is damaged"):
        return Saved.model_validate(data)
