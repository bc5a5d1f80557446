import asyncio
import runpy
import threading
from datetime import date, timedelta

import pytest
from scripted import says

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from slotwise import SlotwiseError
from slotwise.agents.langgraph import SlotMiddleware, SlotState, with_note

DANA, FRIDAY = says(name=["Dana", 1]), says(day=["friday", 1])


class ScriptedLLM(GenericFakeChatModel):
    prompts: list

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        self.prompts.append([message.text for message in messages])
        return super()._generate(messages, *arguments, **options)


def scripted_llm(*replies):
    return ScriptedLLM(messages=iter([*replies, *["Go on."] * 9]), prompts=[])


def agent_with(*middleware):
    llm = scripted_llm()
    return create_agent(llm, middleware=middleware, checkpointer=InMemorySaver()), llm.prompts


def turn(text, thread="1", **fields):
    return {"messages": [HumanMessage(text, **fields)]}, {"configurable": {"thread_id": thread}}


def test_the_example_books(root, notes, capsys):
    chat = runpy.run_path(str(root / "examples/langgraph_agent.py"))["chat"]
    early, late = (AIMessage("", tool_calls=[{"name": "book", "args": {}, "id": n}]) for n in "12")
    llm = scripted_llm(early, "When would you like to come?", late, "See you then.")
    chat(llm, ["Hello, my name is Dana Okafor.", "Tomorrow at 3 pm, please."])
    assert llm.prompts[1][-1] == "Not booked. Ask for: ['day', 'start']"
    assert llm.prompts[3][-1] == f"Booked Dana Okafor for {date.today() + timedelta(1)} at 15:00."
    assert [notes(each)[0]["missing"] for each in llm.prompts] == [["day", "start"]] * 2 + [[]] * 2
    assert capsys.readouterr().out.endswith("See you then.\n")


def test_each_turn_is_tracked_once_and_off_the_loop(tracker, steps, notes):
    agent, prompts = agent_with(SlotMiddleware(tracker, today=lambda: date(2027, 3, 1)))
    for text in (DANA, FRIDAY, says()):
        state = asyncio.run(agent.ainvoke(*turn(text)))
    assert state["slots"]["state"] == {"name": "Dana", "day": "2027-03-05"}
    assert notes(prompts[-1]) == [state["slots"]] and prompts[-1][-1] == says()
    assert not notes(message.text for message in state["messages"])
    assert len(steps) == 3 and threading.main_thread() not in steps


def test_threads_are_apart_and_an_edit_counts(tracker):
    agent, _ = agent_with(SlotMiddleware(tracker))
    agent.invoke(*turn(DANA, id="first"))
    assert agent.invoke(*turn(FRIDAY, "2"))["slots"]["state"] == {"day": "friday"}
    assert agent.invoke(*turn(says(name=["Al", 1]), id="first"))["slots"]["state"] == {"name": "Al"}


def test_the_state_outlasts_a_summary(tracker):
    summariser = SummarizationMiddleware(
        scripted_llm(), trigger=("messages", 3), keep=("messages", 1)
    )
    agent, prompts = agent_with(summariser, SlotMiddleware(tracker))
    agent.invoke(*turn(DANA))
    assert agent.invoke(*turn(FRIDAY))["slots"]["state"] == {"name": "Dana", "day": "friday"}
    assert DANA not in prompts[-1]


def test_what_earlier_middleware_redacts_stays_out_of_the_prompt(tracker):
    agent, prompts = agent_with(PIIMiddleware("email"), SlotMiddleware(tracker))
    state = agent.invoke(*turn(says(name=["dana@example.org", 1])))
    assert "dana@" not in str([prompts, state]) and "REDACTED" in state["slots"]["state"]["name"]


@pytest.mark.parametrize(("chance", "kept"), [(0.95, "2027-03-02"), (0.5, None)])
def test_a_date_does_not_move_when_a_thread_goes_on_days_later(tracker, chance, kept):
    days = iter([date(2027, 3, 1), *[date(2027, 3, 20)] * 2])
    agent, _ = agent_with(SlotMiddleware(tracker, today=lambda: next(days)))
    agent.invoke(*turn(says(day=["tomorrow", chance])))
    assert agent.invoke(*turn(DANA))["slots"]["state"].get("day") == kept
    assert agent.invoke(*turn(says(day=["today", 1])))["slots"]["state"]["day"] == "2027-03-20"


def test_the_tracker_reads_langchains_messages(tracker):
    history = [
        SystemMessage("Book."),
        HumanMessage(DANA),
        AIMessage("", tool_calls=[{"name": "look", "args": {}, "id": "1"}]),
        ToolMessage("Free.", tool_call_id="1"),
        AIMessage([{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "When?"}]),
        HumanMessage([{"type": "text", "text": FRIDAY}, {"type": "image", "url": "data:,"}]),
    ]
    assert tracker.replay(history).events == [("", DANA), ("When?", FRIDAY)]


def test_a_fixed_date_is_refused(tracker):
    with pytest.raises(SlotwiseError, match="today should be a function"):
        SlotMiddleware(tracker, today=date.today())


def test_a_graph_of_ones_own(tracker, steps, notes):
    llm = scripted_llm()

    def reply(state):
        return {"messages": [llm.invoke(with_note(state["messages"], state))]}

    graph = StateGraph(SlotState)
    graph.add_sequence([("track", SlotMiddleware(tracker).node), reply]).add_edge(START, "track")
    state = asyncio.run(graph.compile().ainvoke({"messages": [("user", DANA)]}))
    assert state["slots"]["missing"] == ["day"] and notes(llm.prompts[0]) == [state["slots"]]
    assert threading.main_thread() not in steps


def test_a_fallback_is_asked_once_and_its_answer_lasts(advised, asked):
    slots = SlotMiddleware(advised)
    agent, _ = agent_with(slots)
    state = agent.invoke(*turn(says(name=["Dina", 0.4])))
    assert slots.tracked_turn(state).slots["name"].evidence.role == "fallback"
    assert agent.invoke(*turn(FRIDAY))["slots"]["state"] == {"name": "Dana", "day": "friday"}
    assert len(asked) == 1
