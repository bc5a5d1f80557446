"""Training on labels that only some turns and slots have."""

import logging
from random import Random

import pytest
import torch
from toy import SCHEMA, dialogue, states, toy_dialogues

import slotwise
from slotwise import Evidence, Item, SlotBelief, SlotwiseError
from slotwise.core.labels import as_text
from slotwise.core.ontology import Ontology
from slotwise.formats.corpus import Corpus
from slotwise.training.completion import completed
from slotwise.training.data import load_data
from slotwise.training.first_pass import Believed

SLOTS = {
    "to": {},
    "origin": {},
    "time": {"type": "time"},
    "cabin": {"values": ["economy", "business"]},
    "meals": {"many": True},
    "agreed": {"type": "boolean", "per_turn": True},
}
ONTOLOGY = Ontology(slotwise.read_schema({"slots": SLOTS}), {})


def believed(name, value):
    if value is None:
        return Believed()
    if isinstance(value, list):
        return Believed({name: SlotBelief.of_items(Item(v, 0.8, Evidence(0)) for v in value)})
    return Believed({name: SlotBelief(value, 0.8, (), Evidence(0))})


def path(name, texts, labels, tracked=None, unknown=None):
    """The slot at each turn, with a question mark where it is not taught."""
    messages = []
    for text in texts:
        system, _, user = text.rpartition(" / ")
        messages += [{"role": "assistant", "content": system}, {"role": "user", "content": user}]
    given = slotwise.Dialogue(messages=messages).with_labels(labels, unknown)
    beliefs = [believed(name, value) for value in tracked or [None] * len(texts)]
    filled = completed(given, ONTOLOGY, beliefs)
    cells = zip(states([filled])[0], filled.gaps(), strict=True)
    return [as_text(state.get(name, "-")) + "?" * (name in gap) for state, gap in cells]


def test_a_value_is_set_where_it_is_said_in_whichever_form():
    texts = ["Hello", "At half past seven pm", "To Ely", "Thanks"]
    labels = [None, None, None, {"time": "19:30", "to": "Ely"}]
    assert path("time", texts, labels) == ["-", "19:30", "19:30", "19:30"]
    assert path("to", texts, labels) == ["-", "-", "Ely", "Ely"]


def test_an_offer_is_set_where_it_is_taken():
    texts = ["There is one at 9:15. / How long is it?", "An hour. / Sounds good.", "Bye"]
    assert path("time", texts, [None, None, {"time": "09:15"}]) == ["-", "09:15", "09:15"]


def test_the_tracker_places_what_is_implied_and_without_it_that_is_not_taught():
    texts, labels = ["Hello", "The cheapest", "To Ely", "Bye"], [None] * 3 + [{"cabin": "economy"}]
    tracked = [None, "economy", "economy", "economy"]
    assert path("cabin", texts, labels, tracked) == ["-", *["economy"] * 3]
    assert all(cell.endswith("?") for cell in path("cabin", texts, labels)[:-1])


def test_an_earlier_value_is_shown_and_not_taught_unless_it_is_another_slots():
    texts, tracked = ["Leeds", "No, to Ely", "Bye"], ["Leeds", "Ely", "Ely"]
    assert path("to", texts, [None, None, {"to": "Ely"}], tracked) == ["Leeds?", "Ely", "Ely"]
    both = {"to": "Ely", "origin": "Leeds"}
    assert path("to", texts, [None, None, both], tracked) == ["-", "Ely", "Ely"]


def test_a_slot_that_ends_unset_was_so_unless_the_tracker_saw_it_cleared():
    texts, labels = ["Leeds", "Hm", "Bye"], [None, None, {}]
    assert path("to", texts, labels, ["Leeds"] * 3) == ["-", "-", "-"]
    assert path("to", texts, labels, ["Leeds", None, None]) == ["Leeds?", "-", "-"]


def test_an_unknown_slot_takes_the_trackers_value_and_later_turns_go():
    labels, unknown = [None, {"time": "12:00"}, None], [[], ["to"], []]
    assert path("to", ["Leeds", "Noon", "Bye"], labels, ["Leeds"] * 3, unknown) == ["Leeds?"] * 2


def test_items_come_and_go_one_by_one():
    texts = ["Fish", "And soup", "Skip the fish", "Bye"]
    labels = [{"meals": ["fish"]}, None, None, {"meals": ["soup"]}]
    tracked = [["fish"], ["fish", "soup"], ["soup"], ["soup"]]
    assert path("meals", texts, labels, tracked) == ["fish", "fish; soup", "soup", "soup"]


def test_a_per_turn_label_says_nothing_of_other_turns():
    assert path("agreed", ["Yes", "Yes"], [None, {"agreed": "true"}]) == ["-?", "true"]


def last_turn_only(dialogues):
    for each in dialogues:
        *earlier, last = states([each])[0]
        yield each.with_labels([None] * len(earlier) + [last])


@pytest.mark.parametrize("kind", ["guided", "incremental"])
def test_an_unknown_slot_is_left_out_of_the_loss(untrained, kind):
    learner = untrained(kind)

    def loss(seating, unknown):
        labelled = dialogue(("at noon", {})).with_labels([{"time": "12:00", **seating}], [unknown])
        torch.manual_seed(0)
        return learner(learner.items_of(labelled, learner.ontology), Random(0), 0.0).item()

    guessed = {"seating": "indoor"}
    assert loss({}, ["seating"]) == pytest.approx(loss(guessed, ["seating"]))
    assert loss({}, ["seating"]) < min(loss({}, []), loss(guessed, []))


def test_last_turns_alone_give_training_every_turns_labels(caplog):
    caplog.set_level(logging.INFO)
    whole = toy_dialogues(4)
    given = [*last_turn_only(whole), dialogue(None)]
    data = load_data(Corpus(given), schema=slotwise.read_schema(SCHEMA))
    assert "labels on 4 of 13 turns, in 4 of 5 dialogues" in caplog.text
    assert [each.labels() for each in data.train] == [each.labels() for each in whole]
    assert data.dev == given[:4] and not data.has_held_out


def test_a_name_that_was_given_earlier_is_not_stored():
    turns = ("My name is Dana Okafor", None), ("Bye", {"venue": "Dana Okafor"})
    data = [dialogue(*turns, name=number) for number in range(5)]
    loaded = load_data(Corpus(data), dev=data, schema=slotwise.read_schema(SCHEMA))
    assert loaded.ontology.seen["venue"] == []


@pytest.mark.parametrize("kind", ["dss", "luna"])
def test_the_papers_models_refuse(tmp_path, kind):
    with pytest.raises(SlotwiseError, match=r'turn 1 has no "state".*--arch guided'):
        slotwise.train(last_turn_only(toy_dialogues()), tmp_path / "m", arch=kind)


def test_check_tells_of_empty_states_that_were_meant_as_no_label():
    def kinds(earlier):
        data = [dialogue(earlier, earlier, {"a": "text"}, name=number) for number in range(10)]
        return [finding.kind for finding in slotwise.check(data)]

    assert (kinds({}), kinds(None)) == (["unlabelled or unset"], [])
    with pytest.raises(SlotwiseError, match='No user message of the train data has a "state"'):
        slotwise.check([dialogue(None)])
