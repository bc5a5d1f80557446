"""Tracking with no network: a test says which words each slot points at."""

from slotwise import Schema
from slotwise.core.ontology import Ontology
from slotwise.models.belief import UNSET, answers
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import revised
from slotwise.models.windows import Source


def tracked(bundled, turns, slots):
    """The last state. Each turn is a text, and the words that each slot points at."""
    quoter = Quoter(Ontology(Schema(slots=slots), {}), bundled.folder.tokenizer)
    beliefs = (UNSET,) * len(slots)
    for turn, (text, pointed) in enumerate(turns):
        quoting, source = Quoting(quoter, beliefs, turn, {}, None), Source(text, "user", turn, "")
        proposals = {}
        for name, words in pointed.items():
            start = text.index(words)
            proposals[name] = quoting.quoted(name, source, start, start + len(words), 1).guesses()
        beliefs = revised(quoting, proposals, source, {})
    return answers(slots, beliefs)
