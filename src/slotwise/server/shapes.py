"""The bodies of requests and answers."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from slotwise.core.details import SlotDetails
from slotwise.core.message import Message
from slotwise.errors import shorten, suggest
from slotwise.formats.logs import openai_chat
from slotwise.server.settings import MAX_MESSAGES

_CONTENT = {"type": ["string", "null", "array", "object"], "items": {"type": ["string", "object"]}}
_BESIDE_MESSAGES = ("schema", "values", "today")
_FIRST_ERROR = Field(fail_fast=True)  # one is reported, and a long list could have very many
_Given = StrictStr | StrictBool | StrictInt | StrictFloat


class RequestMessage(Message):
    """A chat message. `set` corrects the state at this point; null clears a slot."""

    content: Annotated[str | list[Any] | None, WithJsonSchema(_CONTENT)] = None
    state: Annotated[Any, Field(description="Ignored.")] = None
    set: dict[str, _Given | Annotated[list[_Given], _FIRST_ERROR] | None] = Field(
        default_factory=dict
    )
    set_by: Literal["application", "fallback"] | None = None

    @field_validator("state", mode="plain", json_schema_input_type=Any)
    @classmethod
    def _values_as_text(cls, state: object, info: ValidationInfo) -> None:
        return None

    @model_validator(mode="after")
    def _has_its_words(self) -> "RequestMessage":
        """A message must not be taken for silence because its text is somewhere else."""
        if self.role in ("user", "assistant") and not self.text:
            fields = {"role": self.role, **(self.model_extra or {})}
            if "content" in self.model_fields_set:
                fields["content"] = self.content
            openai_chat.check_no_text_elsewhere(fields)
            openai_chat.check_words(fields)
        return self

    @model_validator(mode="after")
    def _nothing_misplaced(self) -> "RequestMessage":
        """Our own fields must not be passed over, as a vendor's are."""
        for name in _BESIDE_MESSAGES:
            if name in (self.model_extra or {}):
                raise ValueError(f'{name!r} goes beside "messages", and not on a message')
        if self.role in ("user", "assistant") and isinstance(self.content, list):
            for part in self.content:
                if isinstance(part, dict) and "set" in part:
                    raise ValueError("'set' goes on the message, and not on a part of its content")
        return self


class Aliased(BaseModel):
    model_config = ConfigDict(extra="forbid")

    value: StrictStr
    aliases: Annotated[list[StrictStr], _FIRST_ERROR] = []


class TrackRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"messages": [{"role": "user", "content": "A cheap hotel, please."}]}]
        },
    )

    messages: list[RequestMessage] = Field(max_length=MAX_MESSAGES, fail_fast=True)
    slots: dict[str, Any] | None = Field(
        None, alias="schema", description="A schema, a JSON Schema or a tool definition."
    )
    values: dict[str, Annotated[list[StrictStr | Aliased], _FIRST_ERROR]] | None = None
    today: StrictStr | None = Field(None, description="The reference date, as YYYY-MM-DD.")

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, body: object) -> object:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in body if isinstance(body, dict) else ():
            if name == "set":
                raise ValueError("'set' goes on the message after which it applies")
            if name not in known:
                raise ValueError(f"{shorten(name)} is not a known field. {suggest(name, known)}")
        return body


class TrackAnswer(BaseModel):
    state: dict[str, str | list[str]]
    changes: dict[str, str | list[str] | None]
    slots: dict[str, SlotDetails]
    confidence: float = Field(description="That the turn's changes are right, and all there.")
    missing: list[str] = Field(description="The required slots that are not set.")
    invalid: dict[str, str] = Field(description="The slots that the schema would refuse, and why.")


class SchemaText(BaseModel):
    text: StrictStr


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Problem(BaseModel):
    detail: str
