"""What is written reads back the same, in every format."""

from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from toy import dialogue, states

import slotwise
from slotwise import Dialogue
from slotwise.values.text import is_unset

AWKWARD = [
    *("2.0", "-3,0", "1:30:00", "7:30:00 PM", "TRUE", "02134", "#N/A", "(unlabelled)", "a | b"),
    "(unknown slot)",
    *("=1", "+1", "'", "|", '"', ",", ";", " ", "\t", "\r", "\n", "\0", "\uffff", "\ufeff"),
    *("_x0041_", "_x0041", "x005F_", "é", "🙂", "speaker", "text", "slot:", "#"),
]
NAMES = ["id", "turn", "Timestamp", "today", "text", "role", "#1", "slot:id", "slot:a", "=a", "a"]

texts = st.lists(st.sampled_from(AWKWARD), max_size=3).map("".join) | st.text(max_size=6)
values = texts.map(str.strip).filter(lambda value: not is_unset(value))
labels = values | st.lists(values, min_size=2, max_size=3, unique=True)
users = st.fixed_dictionaries(
    {"role": st.just("user"), "content": texts},
    optional={"state": st.dictionaries(st.sampled_from(NAMES), labels, max_size=4)},
)
assistants = st.fixed_dictionaries({"role": st.just("assistant"), "content": texts.filter(bool)})
dialogues = st.fixed_dictionaries(
    {"messages": st.lists(users | assistants, min_size=1, max_size=4)},
    optional={"id": values, "today": st.just(date(2027, 1, 6))},
).map(Dialogue.model_validate)


@pytest.mark.parametrize("to", ["jsonl", "csv", "tsv", "xlsx"])
@settings(max_examples=60)
@given(written=st.lists(dialogues, min_size=1, max_size=2, unique_by=lambda each: each.id))
@example(written=[dialogue(*((each, {"id": f"{each}".strip() or "x"}) for each in AWKWARD))])
def test_dialogues_read_back_whole(tmp_path_factory, to, written):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{to}"
    slotwise.write(written, path, slots=["a"])
    assert list(slotwise.read(path)) == written


@pytest.mark.parametrize("to", ["mwzeval", "convlab"])
@settings(max_examples=30)
@given(
    written=st.lists(
        st.dictionaries(
            st.sampled_from(["hotel-bookday", "train-leaveat", "train-day", "shop-id", "size"]),
            values,
        ),
        min_size=1,
        max_size=4,
    )
)
def test_predicted_states_read_back(tmp_path_factory, to, written):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{to}"
    slotwise.write([dialogue(*written)], path, to)
    assert states(slotwise.read(path)) == [written]
