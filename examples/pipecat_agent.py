"""A dental receptionist in Pipecat. It needs the [pipecat] extra and OPENAI_API_KEY.

It reads what you type. For a call, put a transport, STT and TTS around the same four processors.

Run it with: python examples/pipecat_agent.py
"""

import asyncio
import os
import sys
from datetime import date, time

from loguru import logger
from pipecat.frames.frames import LLMMessagesAppendFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.workers.runner import WorkerRunner
from pydantic import BaseModel

import slotwise
from slotwise.agents.pipecat import SlotProcessor

PROMPT = "You book dental appointments. Read the details back before you book."


class Appointment(BaseModel):
    patient_name: str
    day: date
    start: time


tracker = slotwise.load(schema=Appointment)


async def chat(llm, lines):
    """Answer each of the customer's lines."""
    slots = SlotProcessor(tracker, today=date.today())

    async def book(params: FunctionCallParams):
        """Book the appointment that the customer has agreed to."""
        turn = await slots.tracked_turn(params.context)
        try:
            visit = turn.parse()
            result = f"Booked {visit.patient_name} for {visit.day} at {visit.start:%H:%M}."
        except slotwise.SlotwiseError:
            result = f"Not booked. Ask for: {[*turn.missing, *turn.invalid]}"
        await params.result_callback(result)

    user, assistant = LLMContextAggregatorPair(LLMContext(tools=[book]))
    worker = PipelineWorker(Pipeline([user, slots, llm, assistant]), cancel_on_idle_timeout=False)

    async def listen():
        line = await asyncio.to_thread(next, lines, None)
        if line is None:
            await worker.stop_when_done()
        else:
            said = {"role": "user", "content": line}
            await worker.queue_frame(LLMMessagesAppendFrame([said], run_llm=True))

    @worker.event_handler("on_pipeline_started")
    async def begin(worker, frame):
        print("How can I help?")
        await listen()

    @assistant.event_handler("on_assistant_turn_stopped")
    async def show(assistant, message):
        if message.content:
            print(message.content)
            await listen()

    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.configure(handlers=[{"sink": sys.stderr, "level": "WARNING"}])
    settings = OpenAILLMService.Settings(system_instruction=PROMPT)
    openai = OpenAILLMService(api_key=os.environ["OPENAI_API_KEY"], settings=settings)
    asyncio.run(chat(openai, map(str.strip, sys.stdin)))
