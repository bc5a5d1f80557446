import asyncio
import runpy
import threading
from datetime import date, timedelta

import pytest
from scripted import says

pytest.importorskip("livekit.agents")

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, AgentSession, function_tool, llm
from livekit.agents.voice import audio_recognition as heard

from slotwise.agents.livekit import TrackingAgent

DANA, FRIDAY = says(name=["Dana", 1]), says(day=["friday", 1])


class ScriptedLLM(llm.LLM):
    """It gives its replies in order. One that ends in () calls that tool."""

    def __init__(self, *replies):
        super().__init__()
        self.replies, self.prompts, self.asked = iter(replies), [], asyncio.Event()

    def chat(self, *, chat_ctx, tools=None, **options):
        self.prompts.append([message.text_content for message in chat_ctx.messages()])
        self.asked.set()
        return Reply(self, chat_ctx=chat_ctx, tools=tools, conn_options=DEFAULT_API_CONNECT_OPTIONS)


class Reply(llm.LLMStream):
    async def _run(self):
        text = next(self._llm.replies, "Go on.")
        delta = llm.ChoiceDelta(role="assistant", content=text)
        if text.endswith("()"):
            call = llm.FunctionToolCall(name=text[:-2], arguments="{}", call_id=f"{id(self)}")
            delta = llm.ChoiceDelta(role="assistant", tool_calls=[call])
        self._event_ch.send_nowait(llm.ChatChunk(id="reply", delta=delta))


def converse(agent, talk, *replies):
    """Run `talk` on a text session, and give the prompts that the LLM got."""

    async def run():
        model = ScriptedLLM(*replies)
        handling = {"turn_detection": None}
        async with AgentSession(llm=model, vad=None, turn_handling=handling) as session:
            await session.start(agent)
            await asyncio.wait_for(talk(session), 30)
        return model.prompts

    return asyncio.run(run())


def typing(*texts):
    async def talk(session):
        for text in texts:
            await session.run(user_input=text)

    return talk


def test_the_example_books(root, notes):
    agent = runpy.run_path(str(root / "examples/livekit_agent.py"))["Receptionist"]()

    async def talk(session):
        early = await session.run(user_input="Hello, my name is Dana Okafor.")
        early.expect.contains_function_call_output(
            output="Not booked. Ask for: ['day', 'start']", is_error=True
        )
        done = await session.run(user_input="Tomorrow at 3 pm, please.")
        booked = f"Booked Dana Okafor for {date.today() + timedelta(1)} at 15:00."
        done.expect.contains_function_call_output(output=booked)

    prompts = converse(agent, talk, "book()", "When would you like to come?", "book()")
    assert [notes(each)[0]["missing"] for each in prompts] == [["day", "start"]] * 2 + [[]] * 2


def test_each_turn_is_tracked_once_and_off_the_loop(tracker, steps, notes):
    agent = TrackingAgent(instructions="Book.", tracker=tracker, today="2027-03-01")
    *_, last = converse(agent, typing(DANA, FRIDAY, says()))
    assert [each["state"] for each in notes(last)] == [{"name": "Dana", "day": "2027-03-05"}]
    assert last[-1] == says()
    assert not notes(message.text_content for message in agent.chat_ctx.messages())
    assert len(steps) == 3 and threading.main_thread() not in steps


def test_the_state_outlasts_a_handoff(tracker, notes):
    class Desk(TrackingAgent):
        @function_tool
        async def transfer(self):
            return TrackingAgent(instructions="Second.", tracker=tracker)

    desk = Desk(instructions="First.", tracker=tracker)

    async def talk(session):
        await session.run(user_input=DANA)
        await session.generate_reply()
        await session.run(user_input=FRIDAY)

    _, greeting, last = converse(desk, talk, "transfer()")
    assert DANA not in last and notes(greeting)[0]["state"] == {"name": "Dana"}
    assert notes(last)[0]["state"] == {"name": "Dana", "day": "friday"}


def test_an_edit_of_the_agents_context_counts(tracker, notes):
    agent = TrackingAgent(instructions="Book.", tracker=tracker)

    async def talk(session):
        await session.run(user_input=DANA)
        edited = agent.chat_ctx.copy()
        (said,) = [message for message in edited.messages() if message.role == "user"]
        mended = said.model_copy(update={"content": [says(name=["Al", 1])]})
        edited.items[edited.index_by_id(said.id)] = mended
        await agent.update_chat_ctx(edited)
        await session.run(user_input=FRIDAY)

    assert notes(converse(agent, talk)[-1])[0]["state"] == {"name": "Al", "day": "friday"}


def test_the_tracker_reads_a_contexts_items(tracker):
    context = llm.ChatContext()
    context.add_message(role="system", content="Book.")
    context.add_message(role="user", content=[DANA, llm.ImageContent(image="data:,")])
    context.items.append(llm.FunctionCall(call_id="1", name="look", arguments="{}"))
    context.items.append(llm.FunctionCallOutput(call_id="1", output="Free.", is_error=False))
    context.items.append(llm.AgentHandoff(new_agent_id="desk"))
    context.add_message(role="assistant", content="Which", interrupted=True)
    context.add_message(role="user", content=[llm.AudioContent(frame=[], transcript=FRIDAY)])
    assert tracker.replay(context.items).events == [("", DANA), ("Which", FRIDAY)]


def test_a_context_from_before_the_session_counts(tracker, notes):
    earlier = llm.ChatContext()
    earlier.add_message(role="user", content=DANA)
    agent = TrackingAgent(instructions="Book.", tracker=tracker, chat_ctx=earlier)
    (prompt,) = converse(agent, typing(FRIDAY))
    assert notes(prompt)[0]["missing"] == []


@pytest.mark.parametrize(("guess", "calls"), [(FRIDAY, 2), (says(start=["09:00", 1]), 3)])
def test_a_preemptive_reply_is_kept_if_right_and_leaves_no_trace_if_wrong(
    tracker, notes, guess, calls
):
    """These are the calls that LiveKit's speech recognition makes."""
    agent = TrackingAgent(instructions="Book.", tracker=tracker)

    async def talk(session):
        await session.run(user_input=DANA)
        session.llm.asked.clear()
        session._activity.on_preemptive_generation(
            heard._PreemptiveGenerationInfo(guess, 1.0, None)
        )
        await session.llm.asked.wait()
        assert (await agent.tracked_turn()).state == {"name": "Dana"}
        answered, times = asyncio.Event(), heard._EndOfTurnMetrics(None, None, None, None)
        ended = heard._EndOfTurnInfo(False, FRIDAY, transcript_confidence=1.0, metrics=times)
        session.on("conversation_item_added", lambda e: e.item.role == "user" or answered.set())
        session._activity.on_end_of_turn(ended)
        await answered.wait()

    prompts = converse(agent, talk)
    assert len(prompts) == calls
    assert notes(prompts[-1])[0]["state"] == {"name": "Dana", "day": "friday"}


def test_a_fallback_is_asked_once_and_its_answer_lasts(advised, asked, notes):
    agent = TrackingAgent(instructions="Book.", tracker=advised)

    async def talk(session):
        await session.run(user_input=says(name=["Dina", 0.4]))
        assert (await agent.tracked_turn()).slots["name"].evidence.role == "fallback"
        await session.run(user_input=FRIDAY)
        sent, _ = agent.chat_ctx.to_provider_format("openai")
        assert "Dana" not in str(sent)

    assert notes(converse(agent, talk)[-1])[0]["state"] == {"name": "Dana", "day": "friday"}
    assert len(asked) == 1
