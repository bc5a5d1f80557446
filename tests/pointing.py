"""Tracking with no network: a test says which words each slot points at."""

from slotwise import Schema
from slotwise.core.ontology import Ontology
from slotwise.models.belief import UNSET, answers
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import revised
from slotwise.models.windows import Source


def tracked(bundled, turns, slots):
    """The last state. A turn is a text, the words that each slot points at, and any question."""
    quoter = Quoter(Ontology(Schema(slots=slots), {}), bundled.folder.tokenizer)
    beliefs = (UNSET,) * len(slots)
    for turn, (text, pointed, *asked) in enumerate(turns):
        quoting = Quoting(quoter, beliefs, turn, {}, None)
        source = Source(text, "user", turn, "".join(asked))
        proposals = {}
        for name, words in pointed.items():
            said = source if words in text else Source(source.answers, "assistant", turn)
            start = said.text.index(words)
            proposals[name] = quoting.quoted(name, said, start, start + len(words), 1).guesses()
        beliefs = revised(quoting, proposals, source, {})
    return answers(slots, beliefs)
