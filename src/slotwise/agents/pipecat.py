"""A frame processor for Pipecat."""

import asyncio
import re
from datetime import date
from typing import Any

from slotwise.agents.note import OPENING, note, summary
from slotwise.agents.transcript import Line, continued, track
from slotwise.core.turn import Turn
from slotwise.errors import needs_extra
from slotwise.tracking.tracker import Tracker, as_date

with needs_extra("pipecat", "The adapter for Pipecat"):
    from pipecat.frames.frames import Frame, LLMContextFrame
    from pipecat.processors.aggregators.llm_context import LLMContext, standard_message_text
    from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

# Pipecat may start a message with how the user sounded, as in "([tone calm=0.86]) ", or with the
# LLM's mark for whether the user had finished.
_UNSPOKEN = re.compile(r"^(?:\(\[[^()]*\]\) |[●◐○]\s*)")


class SlotProcessor(FrameProcessor):
    """Tells the LLM the state. It follows one conversation, from just after the user aggregator."""

    def __init__(self, tracker: Tracker, *, today: date | str | None = None, **others: Any) -> None:
        super().__init__(**others)
        self._tracker, self._today = tracker, as_date(today)
        self._lines: list[Line] = []
        self._met: dict[int, object] = {}  # a message's id is its address, so it must stay alive
        self._speculated: object = None

    async def tracked_turn(self, context: LLMContext) -> Turn:
        """The user's newest turn. A tool passes its `params.context`."""
        self._lines = continued(self._lines, self._lines_of(context))
        return await asyncio.to_thread(track, self._tracker, self._lines, self._today)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        """Pass every frame on. A speculative context is tracked too: no other may follow it."""
        await super().process_frame(frame, direction)
        try:
            if isinstance(frame, LLMContextFrame) and direction is FrameDirection.DOWNSTREAM:
                if frame.speculation:
                    self._speculated = frame.context.messages[-1]
                _tell(frame.context, await self.tracked_turn(frame.context))
        except Exception as error:  # the caller must still get an answer
            await self.push_error(f"The slots were not tracked: {error}", exception=error)
        await self.push_frame(frame, direction)

    def _lines_of(self, context: LLMContext) -> list[Line]:
        lines: list[Line] = []
        for message in context.messages:
            role, text = _role(message), _UNSPOKEN.sub("", standard_message_text(message))
            if role in ("user", "assistant"):
                self._met[id(message)] = message
                key = None if message is self._speculated else str(id(message))
                lines.append({"id": key, "role": role, "content": text})
        return lines


def _tell(context: LLMContext, turn: Turn) -> None:
    """Put a note before the user's last message, unless the last note says the same.

    It goes in the context itself, since the inference after a tool call does not pass through
    here. Earlier notes stay, since a summary that is being written counts on messages' places.
    """
    messages, text = list(context.messages), note(summary(turn))
    turns, last_note = [], None
    for at, message in enumerate(messages):
        if _role(message) == "user":
            turns.append(at)
        elif _role(message) == "developer" and standard_message_text(message).startswith(OPENING):
            last_note = standard_message_text(message)
    if (turns or turn.state) and text != last_note:
        at = turns[-1] if turns else len(messages)
        messages.insert(at, {"role": "developer", "content": text})
        context.set_messages(messages)


def _role(message: object) -> str:
    """A message in one service's own format has none."""
    return message.get("role", "") if isinstance(message, dict) else ""
