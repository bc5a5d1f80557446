"""Dialogue state tracking: what the user wants so far, how sure that is, and which words say so."""

from slotwise import telemetry

telemetry.switch_off()  # before anything can import a library that reports

from slotwise.core.beliefs import Alternative, Evidence, Item, SlotBelief
from slotwise.core.dialogue import Dialogue
from slotwise.core.message import Message
from slotwise.core.schema import Schema, Slot
from slotwise.core.turn import FallbackResult, Turn
from slotwise.errors import SlotwiseError
from slotwise.formats.corpus import read
from slotwise.formats.names import read_names
from slotwise.formats.writer import write
from slotwise.schemas.sources import read_schema
from slotwise.scoring.api import compare, score
from slotwise.scoring.comparison import Comparison
from slotwise.scoring.scores import Scores
from slotwise.teaching.inventing import invent
from slotwise.teaching.labelling import label
from slotwise.teaching.llm import LLM
from slotwise.teaching.tool_labels import label_from_tool_calls
from slotwise.tracking.evaluation import evaluate
from slotwise.tracking.session import Session
from slotwise.tracking.tracker import Tracker, load
from slotwise.training.api import train
from slotwise.training.checks import check
from slotwise.version import __version__

__all__ = [
    "LLM",
    "Alternative",
    "Comparison",
    "Dialogue",
    "Evidence",
    "FallbackResult",
    "Item",
    "Message",
    "Schema",
    "Scores",
    "Session",
    "Slot",
    "SlotBelief",
    "SlotwiseError",
    "Tracker",
    "Turn",
    "__version__",
    "check",
    "compare",
    "evaluate",
    "invent",
    "label",
    "label_from_tool_calls",
    "load",
    "read",
    "read_names",
    "read_schema",
    "score",
    "train",
    "write",
]
