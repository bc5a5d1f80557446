"""A dental receptionist in LangGraph. It needs the [langgraph] extra, and a model's own package.

Run it with: python examples/langgraph_agent.py openai:gpt-4.1-mini
"""

import sys
from datetime import date, time

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import slotwise
from slotwise.agents.langgraph import SlotMiddleware


class Appointment(BaseModel):
    patient_name: str
    day: date
    start: time


slots = SlotMiddleware(slotwise.load(schema=Appointment), today=date.today)


@tool
def book(runtime: ToolRuntime) -> str:
    """Book the appointment that the customer has agreed to."""
    turn = slots.tracked_turn(runtime.state)
    try:
        visit = turn.parse()
    except slotwise.SlotwiseError:
        return f"Not booked. Ask for: {[*turn.missing, *turn.invalid]}"
    return f"Booked {visit.patient_name} for {visit.day} at {visit.start:%H:%M}."


def chat(model, lines):
    """Answer each of the customer's lines."""
    agent = create_agent(
        model,
        tools=[book],
        system_prompt="You book dental appointments. Read the details back before you book.",
        middleware=[slots],
        checkpointer=InMemorySaver(),
    )
    for line in lines:
        state = agent.invoke({"messages": [("user", line)]}, {"configurable": {"thread_id": "1"}})
        print(state["messages"][-1].text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("How can I help?")
    chat(sys.argv[1], map(str.strip, sys.stdin))
