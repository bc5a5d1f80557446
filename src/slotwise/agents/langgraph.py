"""Middleware for LangChain's `create_agent`, whose parts also serve in a graph of one's own."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import date
from typing import Any, NotRequired, TypedDict

from slotwise.agents.note import note, summary
from slotwise.agents.transcript import Line, continued, newest_turn, track
from slotwise.core.beliefs import SURE
from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError, needs_extra, shorten
from slotwise.tracking.tracker import Tracker

with needs_extra("langgraph", "The adapter for LangGraph"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
    from langgraph.runtime import Runtime


class Transcript(TypedDict):
    """All that a thread's state is worked out from. A checkpointer stores it."""

    lines: list[Line]
    today: str | None


class SlotState(AgentState[Any]):
    """A graph's state with `slots`: state, qualifiers, unsure, missing and invalid."""

    slots: NotRequired[dict[str, Any]]
    slot_transcript: NotRequired[Transcript]


class SlotMiddleware(AgentMiddleware[SlotState, Any]):
    """Tells the model the state. It holds no conversation, so one serves every thread.

    `today` is a function, such as `date.today`, since an agent outlives a day.
    """

    state_schema = SlotState

    def __init__(self, tracker: Tracker, *, today: Callable[[], date] | None = None) -> None:
        if not (today is None or callable(today)):
            raise SlotwiseError(
                f"today should be a function, such as date.today, not {shorten(today)}."
            )
        self._tracker, self._today = tracker, today

    def node(self, state: SlotState) -> dict[str, Any]:
        """A graph node that brings `slots` up to date with the messages."""
        kept = state.get("slot_transcript", Transcript(lines=[], today=None))
        today = self._today().isoformat() if self._today else None
        if kept["today"] and kept["today"] != today:
            kept = self._with_dates_fixed(kept)
        lines = continued(kept["lines"], _lines_of(state["messages"]))
        slots = summary(track(self._tracker, lines, today))
        return {"slots": slots, "slot_transcript": Transcript(lines=lines, today=today)}

    def tracked_turn(self, state: Mapping[str, Any]) -> Turn:
        """The user's newest turn. A tool passes its `runtime.state`."""
        kept: Transcript = state["slot_transcript"]
        return track(self._tracker, kept["lines"], kept["today"])

    def before_model(self, state: SlotState, runtime: Runtime[Any]) -> dict[str, Any]:
        """Not `before_agent`, which would read what other middleware has yet to redact."""
        return self.node(state)

    async def abefore_model(self, state: SlotState, runtime: Runtime[Any]) -> dict[str, Any]:
        """The same, off the event loop."""
        return await asyncio.to_thread(self.node, state)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        """Give this call the note. The thread's messages stay as they are."""
        return handler(_told(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """The same, for an asynchronous run."""
        return await handler(_told(request))

    def _with_dates_fixed(self, kept: Transcript) -> Transcript:
        """Yesterday's "tomorrow" must not move. A set date is sure, so doubtful ones go."""
        lines = [line.copy() for line in kept["lines"]]
        turn, last = track(self._tracker, lines, kept["today"]), newest_turn(lines)
        types = self._tracker.timeline().ontology.types
        for name, belief in turn.slots.items():
            if last and types[name].needs_today:
                holds = belief.confidence >= SURE and not belief.qualifier
                value = belief.value if holds and name not in turn.invalid else None
                last["set"] = {**last.get("set", {}), name: value}
        return Transcript(lines=lines, today=kept["today"])


def with_note(messages: list[AnyMessage], state: Mapping[str, Any]) -> list[AnyMessage]:
    """The messages for a model, with the state's `slots` before the user's last one."""
    turns = [at for at, message in enumerate(messages) if isinstance(message, HumanMessage)]
    if not turns:
        return messages
    return [*messages[: turns[-1]], HumanMessage(note(state["slots"])), *messages[turns[-1] :]]


def _told(request: ModelRequest[Any]) -> ModelRequest[Any]:
    return request.override(messages=with_note(request.messages, request.state))


def _lines_of(messages: list[AnyMessage]) -> list[Line]:
    lines: list[Line] = []
    for message in messages:
        is_summary = message.additional_kwargs.get("lc_source") == "summarization"
        if isinstance(message, HumanMessage | AIMessage) and not is_summary:
            role = "user" if isinstance(message, HumanMessage) else "assistant"
            lines.append({"id": message.id, "role": role, "content": str(message.text)})
    return lines
