"""One chat message."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from slotwise.core.beliefs import Reported, read_reported
from slotwise.core.labels import label_text
from slotwise.errors import shorten

# The fields that a corpus's reader adds for scoring. A converted file keeps them, and a user's
# own file may use the same names for something else, so they are read through properties.
SERVICES, GOLD_SLOTS = "services", "gold_slots"
UNKNOWN_SLOTS = "unknown_slots"  # counts only in a dialogue of the version that has it


class Message(BaseModel):
    """One chat message. Fields that slotwise does not use are kept and written back."""

    model_config = ConfigDict(extra="allow")

    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[Any] | None = None
    state: dict[str, str | list[str]] | None = None

    @field_validator("role", mode="before")
    @classmethod
    def _any_case(cls, role: object) -> object:
        return role.strip().lower() if isinstance(role, str) else role

    @field_validator("content", mode="plain")
    @classmethod
    def _text_or_parts(cls, content: object, info: ValidationInfo) -> object:
        spoken = info.data.get("role") in ("user", "assistant")
        if content is None or isinstance(content, str) or not spoken:
            return content
        if isinstance(content, list) and all(isinstance(part_text(p), str) for p in content):
            return content
        raise ValueError(f"should be text, null or a list of parts, found {shorten(content)}")

    @field_validator("state", mode="plain")
    @classmethod
    def _values_as_text(cls, state: object, info: ValidationInfo) -> object:
        if state is None or info.data.get("role") != "user":
            return state
        if not isinstance(state, dict):
            raise ValueError(f"should be an object of slots and values, found {shorten(state)}")
        texts: dict[str, str | list[str]] = {}
        for slot, value in state.items():
            if isinstance(value, list | tuple):
                texts[slot] = [label_text(slot, member) for member in value if member is not None]
            elif value is not None:
                texts[slot] = label_text(slot, value)
        return texts

    @property
    def is_turn(self) -> bool:
        """Some chat APIs send a tool's result under the user's role. That is no turn."""
        if self.role != "user":
            return False
        if isinstance(self.content, list) and self.content:
            return not all(map(_is_tool_result, self.content))
        return True

    @property
    def details(self) -> dict[str, Reported]:
        """What `--details` wrote for each slot."""
        return read_reported(self._extra("slots"))

    @property
    def framed_services(self) -> list[str] | None:
        """In SGD, the services that have a frame at this turn. Its protocol scores only those."""
        return self._extra_list(SERVICES)

    @property
    def slots_in_gold(self) -> list[str] | None:
        """In ConvLab-3's predictions, the slots that the file's own gold state sets."""
        return self._extra_list(GOLD_SLOTS)

    @property
    def unknown_slots(self) -> list[str]:
        """What the field lists. `Dialogue.unknown_at` knows whether that counts."""
        return self._extra_list(UNKNOWN_SLOTS) or []

    def check_unknown_slots(self) -> None:
        """Raise ValueError unless the field lists slots that the state does not set."""
        names = self._extra(UNKNOWN_SLOTS) or []
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"{UNKNOWN_SLOTS} should list slots' names, found {shorten(names)}")
        for name in names:
            if (self.state or {}).get(name):
                raise ValueError(f"{name!r} is both in a state and in its {UNKNOWN_SLOTS}")

    def _extra(self, name: str) -> object:
        return (self.model_extra or {}).get(name)

    def _extra_list(self, name: str) -> list[str] | None:
        found = self._extra(name)
        return found if isinstance(found, list) else None

    @property
    def text(self) -> str:
        """The content as plain text. Text parts are joined by line breaks."""
        if isinstance(self.content, list):
            return "\n".join(filter(None, map(part_text, self.content)))
        return self.content or self._spoken_reply

    @property
    def _spoken_reply(self) -> str:
        """OpenAI's Chat API puts the words of an answer in audio beside the content."""
        audio = self._extra("audio")
        return str(audio.get("transcript") or "") if isinstance(audio, dict) else ""


def _is_tool_result(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "tool_result"


def part_text(part: Any) -> Any:
    """What was typed or said in one part of a message's content. An image has no text."""
    if not isinstance(part, dict):
        return part
    if isinstance(part.get("transcript"), str) and not part.get("text"):
        return part["transcript"]
    is_text = part.get("type", "text") in ("text", "input_text", "output_text")
    return part.get("text", "") if is_text else ""
