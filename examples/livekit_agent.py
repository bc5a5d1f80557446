"""A dental receptionist in LiveKit Agents. It needs the [livekit] extra and LiveKit Cloud's keys.

Run it with: python examples/livekit_agent.py console
"""

from datetime import date, time

from livekit.agents import AgentServer, AgentSession, JobContext, ToolError, cli, function_tool
from pydantic import BaseModel

import slotwise
from slotwise.agents.livekit import TrackingAgent


class Appointment(BaseModel):
    patient_name: str
    day: date
    start: time


tracker = slotwise.load(schema=Appointment)
server = AgentServer()


class Receptionist(TrackingAgent):
    def __init__(self):
        instructions = "You book dental appointments. Read the details back before you book."
        super().__init__(instructions=instructions, tracker=tracker, today=date.today())

    @function_tool
    async def book(self):
        """Book the appointment that the caller has agreed to."""
        turn = await self.tracked_turn()
        try:
            visit = turn.parse()
        except slotwise.SlotwiseError:
            raise ToolError(f"Not booked. Ask for: {[*turn.missing, *turn.invalid]}") from None
        return f"Booked {visit.patient_name} for {visit.day} at {visit.start:%H:%M}."


@server.rtc_session()
async def answer(job: JobContext):
    session = AgentSession(stt="deepgram/nova-3", llm="openai/gpt-4.1-mini", tts="cartesia/sonic-3")
    await session.start(Receptionist(), room=job.room)
    await session.generate_reply(instructions="Greet the caller.")


if __name__ == "__main__":
    cli.run_app(server)
