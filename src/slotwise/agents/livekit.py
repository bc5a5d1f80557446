"""An agent for LiveKit Agents."""

import asyncio
from collections.abc import AsyncIterable
from datetime import date
from typing import Any

from slotwise.agents.note import note, summary
from slotwise.agents.transcript import Line, track
from slotwise.core.turn import Turn
from slotwise.errors import needs_extra
from slotwise.tracking.tracker import Tracker, as_date

with needs_extra("livekit", "The adapter for LiveKit Agents"):
    from livekit.agents import Agent, FlushSentinel, ModelSettings, llm

_ADVICE = "slotwise_fallback"  # a key of a message's `extra`, which no provider is sent


class TrackingAgent(Agent):
    """An `Agent` whose LLM is told the state before each reply. Other arguments are `Agent`'s."""

    def __init__(self, *, tracker: Tracker, today: date | str | None = None, **others: Any) -> None:
        super().__init__(**others)
        self._slot_tracker, self._today = tracker, as_date(today)

    async def tracked_turn(self) -> Turn:
        """The user's newest finished turn, for a tool to act on."""
        return await self._tracked(self._said())

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterable[llm.ChatChunk | str | FlushSentinel]:
        """The default node, on a copy of the context that has the note.

        It also runs for a turn that is not finished, and may never be, so the agent keeps no state.
        """
        chat_ctx = chat_ctx.copy()
        turns = [message for message in chat_ctx.messages() if message.role == "user"]
        turn = await self._tracked(self._said().merge(llm.ChatContext([*turns[-1:]])))
        if turns or turn.state:  # after a handoff, the context may have none of the user's words
            at = chat_ctx.items.index(turns[-1]) if turns else len(chat_ctx.items)
            chat_ctx.items.insert(at, llm.ChatMessage(role="user", content=[note(summary(turn))]))
        return Agent.default.llm_node(self, chat_ctx, tools, model_settings)

    def _said(self) -> llm.ChatContext:
        """The agent's context has any edits. The session's history outlasts handoffs and trims."""
        return self.chat_ctx.copy().merge(self.session.history)

    async def _tracked(self, said: llm.ChatContext) -> Turn:
        """A fallback's answer is kept on its message, and so goes wherever the history does."""
        messages = list(filter(_is_spoken, said.messages()))
        lines = list(map(_as_line, messages))
        turn = await asyncio.to_thread(track, self._slot_tracker, lines, self._today)
        for message, line in zip(messages, lines, strict=True):
            if "advice" in line:
                message.extra[_ADVICE] = line["advice"]
        return turn


def _is_spoken(message: llm.ChatMessage) -> bool:
    return message.role in ("user", "assistant") and not message.extra.get("is_summary")


def _as_line(message: llm.ChatMessage) -> Line:
    line = Line(id=message.id, role=message.role, content=message.text_content or "")
    if _ADVICE in message.extra:
        line["advice"] = message.extra[_ADVICE]
    return line
