import asyncio
import runpy
import threading
from datetime import date, timedelta

import pytest
from scripted import says

pytest.importorskip("pipecat")

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_context import LLMContext, standard_message_text
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.llm_service import LLMService
from pipecat.tests.utils import SleepFrame, run_test
from pipecat.turns.user_turn_strategies import EagerUserTurnStrategies

from slotwise import SlotwiseError
from slotwise.agents.pipecat import SlotProcessor

DANA, FRIDAY = says(name=["Dana", 1]), says(day=["friday", 1])


class ScriptedLLM(LLMService):
    """It gives its replies in order. One that ends in () calls that tool."""

    def __init__(self, *replies):
        super().__init__()
        self.replies, self.prompts = iter(replies), []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            return await self.push_frame(frame, direction)
        self.prompts.append(list(map(standard_message_text, frame.context.messages)))
        text = next(self.replies, "Go on.")
        await self.push_frame(frames.LLMFullResponseStartFrame())
        if text.endswith("()"):
            call = frames.FunctionCallFromLLM(text[:-2], f"{frame.id}", {}, frame.context)
            await self.run_function_calls([call])
        else:
            await self.push_frame(frames.LLMTextFrame(text))
        await self.push_frame(frames.LLMFullResponseEndFrame())


def user(text):
    return {"role": "user", "content": text}


def send(processor, *sent):
    return asyncio.run(run_test(processor, frames_to_send=sent, start_timeout=30))


def test_the_example_books(root, notes, capsys):
    chat = runpy.run_path(str(root / "examples/pipecat_agent.py"))["chat"]
    llm = ScriptedLLM("book()", "When would you like to come?", "book()", "See you then.")
    typed = iter(["Hello, my name is Dana Okafor.", "Tomorrow at 3 pm, please."])
    asyncio.run(asyncio.wait_for(chat(llm, typed), 60))
    assert "Not booked. Ask for: ['day', 'start']" in llm.prompts[1][-1]
    assert f"Booked Dana Okafor for {date.today() + timedelta(1)} at 15:00." in llm.prompts[3][-1]
    assert [notes(each)[-1]["missing"] for each in llm.prompts] == [["day", "start"]] * 2 + [[]] * 2
    assert capsys.readouterr().out.endswith("See you then.\n")


def test_each_turn_is_tracked_once_and_off_the_loop(tracker, steps, notes):
    turns = [frames.LLMMessagesAppendFrame([user(t)], run_llm=True) for t in (DANA, FRIDAY, says())]
    context, llm = LLMContext(), ScriptedLLM()
    heard, spoken = LLMContextAggregatorPair(context)
    slots = SlotProcessor(tracker, today="2027-03-01")
    send(Pipeline([heard, slots, llm, spoken]), *turns)
    assert notes(llm.prompts[-1])[-1]["state"] == {"name": "Dana", "day": "2027-03-05"}
    assert len(steps) == 3 and threading.main_thread() not in steps


def test_a_note_is_added_only_when_it_has_news(tracker, notes):
    context = LLMContext([user(DANA)])
    send(SlotProcessor(tracker), frames.LLMContextFrame(context), frames.LLMContextFrame(context))
    assert [message["role"] for message in context.messages] == ["developer", "user"]


def test_the_state_outlasts_a_summary_and_a_reset(tracker, notes):
    first, second = user(DANA), user(f"([tone calm=0.86, glad=0.10]) {FRIDAY}")
    held = [[first, second], [user("Conversation summary: it is Dana."), second], []]
    contexts = [LLMContext(messages) for messages in held]
    send(SlotProcessor(tracker), *map(frames.LLMContextFrame, contexts))
    for context in contexts:
        (told,) = notes(map(standard_message_text, context.messages))
        assert told["state"] == {"name": "Dana", "day": "friday"}


@pytest.mark.parametrize("guess", [FRIDAY, DANA])
def test_a_speculation_is_told_the_state_and_leaves_no_trace_if_wrong(tracker, notes, guess):
    context, llm, slots = LLMContext(), ScriptedLLM(), SlotProcessor(tracker)
    eager = LLMUserAggregatorParams(user_turn_strategies=EagerUserTurnStrategies())
    heard, spoken = LLMContextAggregatorPair(context, user_params=eager)
    send(
        Pipeline([heard, slots, llm, spoken]),
        frames.ProposedUserStartedSpeakingFrame(),
        SleepFrame(0.1),
        frames.EagerTranscriptionFrame(guess, "caller", ""),
        SleepFrame(0.3),
        frames.TranscriptionFrame(FRIDAY, "caller", ""),
        SleepFrame(0.1),
        frames.ProposedUserStoppedSpeakingFrame(),
        SleepFrame(0.6),
    )
    assert [prompt[-1] for prompt in llm.prompts].count(FRIDAY) == 1
    assert [each["state"] for each in notes(llm.prompts[-1])] == [{"day": "friday"}]
    assert asyncio.run(slots.tracked_turn(context)).state == {"day": "friday"}


def test_a_failure_is_reported_and_the_llm_still_runs(tracker):
    frame = frames.LLMContextFrame(LLMContext([user("No script says this.")]))
    down, up = send(SlotProcessor(tracker), frame)
    assert frame in down
    assert "slots were not tracked" in up[0].error


def test_a_wrong_today_is_refused_before_the_call(tracker):
    with pytest.raises(SlotwiseError, match="today should be a date"):
        SlotProcessor(tracker, today=date.today)


def test_a_fallback_is_asked_once_and_its_answer_lasts(advised, asked, notes):
    doubtful = says(name=["Dina", 0.4])
    guess = frames.LLMContextFrame(LLMContext([user(doubtful)]), speculation=True)
    context, slots = LLMContext([user(doubtful), user(FRIDAY)]), SlotProcessor(advised)
    send(slots, guess, frames.LLMContextFrame(context))
    (told,) = notes(map(standard_message_text, context.messages))
    assert told["state"] == {"name": "Dana", "day": "friday"}
    assert len(asked) == 1
