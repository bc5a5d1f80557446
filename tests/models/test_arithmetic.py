"""Totals, changes by a count and weekdays by an offset, with no network."""

import pytest

from slotwise import Evidence, Schema
from slotwise.core.ontology import Ontology
from slotwise.models.belief import UNSET, answers
from slotwise.models.quoting import Quoter, Quoting
from slotwise.models.revision import revised
from slotwise.models.windows import Source
from slotwise.values.calendar_days import WEEKDAYS

SLOTS = {
    "party_size": {"type": "number"},
    "stay": {"type": "number", "description": "number of nights"},
    "day": {"values": [day.title() for day in WEEKDAYS]},
}


def tracked(bundled, turns, slots=SLOTS):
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


@pytest.mark.parametrize(
    ("text", "pointed", "total"),
    [
        ("2 adults and 3 kids", "2", "5"),
        ("Twenty two adults, a child and one baby", "one", "24"),
        ("4 of us, with 2 kids and a baby", "4", "4"),
        ("a hundred and five adults and two kids", "a hundred and five", "105"),
    ],
)
def test_a_party_is_added_up(bundled, text, pointed, total):
    assert tracked(bundled, [(text, {"party_size": pointed})])["party_size"].value == total


def test_a_party_stays_apart_for_a_schema_that_counts_its_parts(bundled):
    slots = SLOTS | {"children": {"type": "number"}}
    state = tracked(bundled, [("2 adults and 3 kids", {"party_size": "2"})], slots)
    assert state["party_size"].value == "2"


@pytest.mark.parametrize(
    ("turns", "party", "stay"),
    [
        ([("one more person is coming", {"party_size": "one"})], "5", "3"),
        ([("add an extra night", {})], "4", "4"),
        ([("No, two fewer guests", {})], "2", "3"),
        ([("one more person", {}), ("yes, one more person", {})], "5", "3"),
        ([("two more people, so 7", {"party_size": "7"})], "7", "3"),
        ([("how much is one more night?", {})], "4", "3"),
        ([("we can't do one more night", {})], "4", "3"),
        ([("one more thing", {})], "4", "3"),
    ],
)
def test_a_count_changes_by_what_is_said_of_its_things(bundled, turns, party, stay):
    state = tracked(bundled, [("4 for 3 nights", {"party_size": "4", "stay": "3"}), *turns])
    assert (state["party_size"].value, state["stay"].value) == (party, stay)


def test_a_weekday_is_counted_from_another(bundled):
    day = tracked(bundled, [("say two days before Monday", {"day": "Monday"})])["day"]
    assert day.value == "Saturday" and day.confidence < 0.9
    assert day.evidence == Evidence(0, "two days before Monday", "user", 0, 4, 26)
