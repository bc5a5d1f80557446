"""The guided tracker's own parts. What it shares with the others is in test_life_cycle.py."""

import json
from datetime import date
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy import SCHEMA, dialogue, states, toy_dialogues

import slotwise
from slotwise import Evidence, Schema, SlotwiseError
from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.models import kernels
from slotwise.models.belief import Guess
from slotwise.models.folder import open_folder
from slotwise.models.guided import runtime, wording
from slotwise.models.guided.arrays import CLEAR, KEEP, YES, Columns
from slotwise.models.guided.choices import spelt_choices
from slotwise.models.guided.export import InTorch, as_tensors
from slotwise.models.guided.features import MarkerFlag
from slotwise.models.guided.items import Items, with_changes
from slotwise.models.guided.learner import GuidedLearner
from slotwise.models.guided.list_wording import keeps, names_only
from slotwise.models.guided.mistakes import Mistakes
from slotwise.models.guided.outline import MAX_CHOICES, Outline
from slotwise.models.guided.picks import Picks
from slotwise.models.guided.rejection import (
    doubted,
    is_bare_no,
    is_rejection,
    lists_after_read_back,
)
from slotwise.models.guided.settings import GuidedSettings
from slotwise.models.guided.swaps import swapped
from slotwise.models.guided.targets import steps_of
from slotwise.models.windows import Source, windows_of_turn
from slotwise.values.mentions import Mentions


def ontology_of(**slots):
    return Ontology(Schema(slots=slots), {})


def steps_for(learner, ontology, labelled):
    [lesson] = learner.items_of(labelled, ontology)
    outline = Outline(ontology, learner.tokenizer)
    return outline, steps_of(lesson, outline, learner.windows(lesson))


def logits_by_step(engine, windows):
    memory, logits = engine.start(), []
    for window in windows:
        _, moves, memory = engine.read(memory, window)
        logits.append(moves.logits)
    return logits


def test_step_by_step_gives_what_whole_dialogues_give(untrained):
    learner = untrained("guided")
    turns = [(text, {}) for text in ["book red fox", "at 7:30 pm", "thanks"] * 5]  # past the window
    outline, steps = steps_for(learner, learner.ontology, dialogue(*turns))
    network = InTorch(learner.network, learner.row).network
    seen = [as_tensors(step.features.seen, learner.device) for step in steps]
    _, whole = network(as_tensors(outline.words, learner.device), [seen[:2], seen])
    stepped = logits_by_step(learner.engine(), [step.window for step in steps])
    for moves, logits in zip(whole, stepped, strict=True):
        np.testing.assert_allclose(moves.logits.numpy(), logits, rtol=1e-4, atol=1e-3)


def test_the_saved_graphs_give_what_torch_gives(trained):
    folder = open_folder(trained("guided"))
    settings = GuidedSettings(**folder.config.settings)
    learner = GuidedLearner.from_folder(folder, settings)
    _, steps = steps_for(learner, folder.ontology, toy_dialogues(1)[0])
    windows = [step.window for step in steps]
    plain = logits_by_step(learner.engine(), windows)
    for slow, fast in zip(
        plain, logits_by_step(runtime.load(folder, settings), windows), strict=True
    ):
        np.testing.assert_allclose(slow, fast, rtol=0.05, atol=0.3)


def test_going_on_from_a_saved_model_starts_at_its_very_weights():
    model = torch.nn.Sequential(torch.nn.Linear(128, 128))
    saved = {f"0.{name}": each for name, each in kernels.Int8Linear(model[0]).state_dict().items()}
    exact, dithered = (kernels.dequantised(saved, dithered=each) for each in (False, True))
    model.load_state_dict(dithered)
    assert not torch.allclose(dithered["0.weight"], exact["0.weight"])
    torch.testing.assert_close(kernels.rounded(model)["0.weight"], exact["0.weight"])


def test_a_short_run_keeps_part_of_its_start(trained):
    folder = open_folder(trained("guided"))
    learner = GuidedLearner.from_folder(folder, GuidedSettings(keep_start=0.25))
    start = learner.network.kinds.detach().clone()
    learner.network.kinds.data += 1
    torch.testing.assert_close(learner.engine().runner.network.kinds, start + 0.75)


def test_every_move_that_gives_the_label_is_a_target(untrained):
    ontology = ontology_of(home={}, venue={}, time={"type": "time"}, sure={"type": "boolean"})
    labelled = dialogue(
        ("red fox at 7:30 pm", {"home": "red fox", "time": "19:30"}),
        ("book", {"home": "red fox", "venue": "red fox", "sure": "true"}),
    )
    _, (first, second) = steps_for(untrained("guided"), ontology, labelled)
    columns = Columns.of(markers=4, slots=4)
    red = columns.starts + first.window.user_start
    home, venue, time, _ = first.targets.single
    assert (home.spans, venue.columns) == ([(red, 1)], [KEEP])
    assert set(time.columns) >= set(range(red + 3, red + 7))  # any token of "7 : 30 pm"
    home, venue, time, sure = second.targets.single
    assert (home.columns, home.spans) == ([KEEP], [])  # old words are no new evidence
    assert (venue.columns, venue.spans) == ([columns.copies], [(red, 1)])
    assert (time.columns, sure.columns) == ([CLEAR], [YES])


def test_a_value_that_is_said_again_is_learnt_from_a_wrong_state(untrained):
    learner, ontology = untrained("guided"), ontology_of(home={}, venue={})
    state = {"home": "red fox", "venue": "owl"}
    [lesson] = learner.items_of(dialogue(("red fox , owl", state), ("red fox", state)), ontology)
    outline = Outline(ontology, learner.tokenizer)
    for seed in range(6):
        _, step = steps_of(lesson, outline, learner.windows(lesson), Mistakes(1, Random(seed)))
        home, venue = step.targets.single
        assert home.spans and KEEP not in home.columns and venue.columns == [KEEP]


def test_limits_hide_a_time_only_from_a_slot_that_has_a_sibling(untrained):
    morning = {"type": "time", "min": "08:00", "max": "11:00"}
    for slots, is_marked in (({"a": morning}, 1), ({"a": morning, "b": {"type": "time"}}, 0)):
        labelled = dialogue(("at 7:30 pm", {}))
        _, [step] = steps_for(untrained("guided"), ontology_of(**slots), labelled)
        assert step.features.seen.marker_flags[0, MarkerFlag.user_said] == is_marked


def swaps_of(untrained, *turns):
    """The last text and state of a dialogue, under each of several swaps."""
    learner = untrained("guided")
    ontology = ontology_of(town={}, seat={"values": ["economy", "first class", "sleeper"]})
    [lesson] = learner.items_of(dialogue(*turns), ontology)
    outline, pools = Outline(ontology, learner.tokenizer), {"town": ["Ely", "York"]}
    lessons = [swapped(lesson, outline, pools, 1, Random(seed)) for seed in range(30)]
    return {
        (each.exchanges[-1].user, *(label.value for label in each.labels[-1].values()))
        for each in lessons
    }


def test_values_are_swapped_in_the_text_and_the_labels_together(untrained):
    swaps = swaps_of(untrained, ("economy to Hull", {"town": "Hull", "seat": "economy"}))
    assert len(swaps) == 6 and all(text == f"{seat} to {town}" for text, town, seat in swaps)


@pytest.mark.parametrize("text", ["the cheap seats", "economy, not first"])
def test_a_choice_that_is_implied_or_said_in_part_stays(untrained, text):
    assert swaps_of(untrained, (text, {"seat": "economy"})) == {(text, "economy")}


def marked(untrained, flag, *turns):
    """The choices that have the flag at the last of these (system, user) turns."""
    learner = untrained("guided")
    ontology = ontology_of(seat={"values": ["economy", "premium economy", "sleeper"]})
    engine = learner.engine().bound_to(ontology)
    memory = engine.start()
    for turn in turns:
        [window] = windows_of_turn(Exchange(*turn), learner.tokenizer, learner.row)
        features, _, memory = engine.read(memory, window)
    choices = engine.outline.slots[0].choices
    return [value for value, row in choices.items() if features.seen.marker_flags[row, flag]]


def test_a_choice_is_spelt_whole_or_in_the_plural(untrained):
    said = marked(untrained, MarkerFlag.user_said, ("", "premium economy or sleepers"))
    assert said == ["premium economy", "sleeper"]


def test_a_choice_that_only_overlaps_another_is_spelt(untrained):
    ontology = ontology_of(pet={"values": ["fox", "red_fox", "fox cubs", "owls", "ox"]})
    [slot] = Outline(ontology, untrained("guided").tokenizer).slots
    text = "A red fox cub, an owl and a fox"
    spelt = spelt_choices(slot, Mentions(text))
    assert [text[a:b] for a, b in sorted(spelt)] == ["red fox", "fox cub", "owl", "fox"]


def test_the_last_offer_stands_for_a_few_turns(untrained):
    offers, aside = [("economy?", "no"), ("a sleeper?", "how much")], ("$9", "hm")
    assert marked(untrained, MarkerFlag.offered, *offers) == []
    assert marked(untrained, MarkerFlag.offered, *offers, aside, aside) == ["sleeper"]
    assert marked(untrained, MarkerFlag.offered, *offers, *[aside] * 5) == []


def test_a_list_learns_its_additions_and_removals(untrained):
    learner, ontology = untrained("guided"), ontology_of(pets={"many": True})
    labelled = dialogue(("fox , owl", {"pets": ["fox", "owl"]}), ("thanks", {"pets": ["owl"]}))
    _, (first, second) = steps_for(learner, ontology, labelled)
    assert [goal.words for goal in first.targets.added] == ["fox", "owl"]
    assert second.targets.removed == {1: True, 2: False} and not second.targets.added
    assert learner(learner.items_of(labelled, ontology), Random(0), 0.0).isfinite()


def test_a_long_list_is_quoted_and_a_huge_schema_is_refused(untrained):
    tokenizer = untrained("guided").tokenizer
    listed = [f"v{n}" for n in range(MAX_CHOICES + 1)]
    ontology = ontology_of(long={"values": listed}, short={"values": listed[1:]})
    assert [slot.quotes for slot in Outline(ontology, tokenizer).slots] == [True, False]
    with pytest.raises(SlotwiseError, match="more than 400 slots and listed values"):
        Outline(ontology_of(**{f"s{n}": {} for n in range(401)}), tokenizer)


def test_batches_hold_every_lesson_once(untrained):
    learner = untrained("guided")
    ontologies = [ontology_of(**SCHEMA["slots"]) for _ in range(3)]
    lessons = [
        lesson
        for number, each in enumerate(toy_dialogues(30))
        for lesson in learner.items_of(each, ontologies[number % 3])
    ]
    batched = [lesson for batch in learner.batches(lessons, Random(1)) for lesson in batch]
    assert sorted(map(id, batched)) == sorted(map(id, lessons))


def test_training_on_many_schemas(toy_options, tmp_path):
    """The same words fill the slot that each dialogue's own schema has."""
    schemas = {
        "a": {"slots": {"venue": {}}},
        "b": {"slots": {"seating": SCHEMA["slots"]["seating"]}},
    }
    gold = []
    for number in range(8):
        name, state = [("a", {"venue": "red fox"}), ("b", {"seating": "indoor"})][number % 2]
        messages = [{"role": "user", "content": "book red fox we sit indoor", "state": state}]
        gold.append(slotwise.Dialogue(id=number, schema=name, messages=messages))
    slotwise.write(gold, tmp_path / "data/dialogues.jsonl")
    (tmp_path / "data/schemas.json").write_text(json.dumps(schemas))
    options = toy_options("guided") | {"dev": tmp_path / "data", "schema": None, "arch": None}
    assert slotwise.train(tmp_path / "data", tmp_path / "m", **options).joint_goal_accuracy == 1
    assert states(slotwise.load(tmp_path / "m", schema=schemas["b"]).track(gold[:1])) == [
        [{"seating": "indoor"}]
    ]
    with pytest.raises(SlotwiseError, match="Only --arch guided"):
        slotwise.train(tmp_path / "data", tmp_path / "n", arch="incremental")


@pytest.mark.parametrize(
    ("system", "user", "picked"),
    [
        ("We have:\n1. Oak, $30\n2. Ash, $25\n3. Elm, $40", "the second one", "Ash, $25"),
        ("We have:\n- Oak, $30\n- Ash, $25\n- Elm, $40", "Last!", "Elm, $40"),
        ("We have:\n- Oak, $30\n- Ash, $25\n- Elm, $40", "the cheapest", "Ash, $25"),
        ("We have:\n- Oak\n- Ash", "1", "Oak"),
        ("Sure. Oak, Ash or Dr. Elm?", "option 3", "Dr. Elm"),
        ("We have:\n- Oak\n- Ash", "the third", None),
        ("Which one?", "the first", None),
        (
            "We have:\n- 6 May at the pier\n- 9 April at the mill",
            "the april one",
            "9 April at the mill",
        ),
        ("We have:\n- 6 May, morning\n- 9 May, morning", "a morning in May", None),
    ],
)
def test_an_option_is_picked_by_its_place_price_or_words(system, user, picked):
    assert [system[a:b] for a, b in Picks(system, user).among([])] == [picked] * bool(picked)


@given(st.text(max_size=60))
def test_wording_stays_inside_the_text(text):
    plain = wording.plain(text)
    spans = wording.last_question(plain) + [span for _, span in wording.user_scopes(plain)]
    assert len(plain) == len(text) and all(0 <= a <= b <= len(text) for a, b in spans)


chances = st.floats(0, 1)
names = st.sampled_from(["a", "b", "c", "dontcare"])


@given(st.lists(st.tuples(st.lists(st.tuples(names, chances)), st.dictionaries(names, chances))))
def test_a_list_holds_distinct_likely_items(turns):
    items = Items()
    for added, removed in turns:
        items = with_changes(items, [Guess(*each, Evidence(0)) for each in added], removed)
        values = [guess.value for guess in items.held]
        assert len(set(values)) == len(values) and ("dontcare" not in values or len(values) == 1)
        assert all(0.5 < guess.chance <= 1 for guess in items.held) and 0 <= items.complete <= 1


def test_a_doubted_item_that_is_then_added_leaves_no_doubt():
    doubted = with_changes(Items(), [Guess("egg", 0.45, Evidence(0))], {})
    assert doubted.answer() is None and doubted.complete == pytest.approx(0.55)
    assert with_changes(doubted, [Guess("egg", 0.99, Evidence(1))], {}).answer().confidence == 0.99


def test_overlapping_words_add_one_item():
    def said(words, start, chance):
        return Guess(words, chance, Evidence(0, words, "user", 0, start, start + len(words)))

    additions = [said("nuts", 5, 0.6), said("pine nuts", 0, 0.9), said("egg", 14, 0.8)]
    items = with_changes(Items(), additions, {})
    assert items.answer().value == ["pine nuts", "egg"]
    assert with_changes(items, [], {"egg": 0.9}).answer().value == ["pine nuts"]


@pytest.mark.parametrize(
    ("reply", "is_doubted"),
    [
        ("No, that's wrong.", True),
        ("that isn't right", True),
        ("Um, no.", True),
        ("Yes.", False),
        ("No problem.", False),
        ("not right now", False),
        ("You sent the wrong size", False),
    ],
)
def test_a_rejected_read_back_is_doubted(untrained, reply, is_doubted):
    outline = Outline(ontology_of(time={"type": "time"}, venue={}), untrained("guided").tokenizer)
    beliefs = [(Guess(value, 1.0, Evidence(0)),) for value in ("19:30", "red fox")]
    message = Source(reply, "user", 1, answers="So that is 7:30 pm. Is that right?")
    assert is_rejection(outline, beliefs, beliefs, message) == is_doubted
    time, venue = doubted(outline, beliefs, message, None)
    assert (time[0].value, time[0].chance < 0.6, venue) == ("19:30", True, beliefs[1])


def test_a_date_is_doubted_though_it_was_read_back_in_other_words(untrained):
    outline = Outline(ontology_of(day={"type": "date"}), untrained("guided").tokenizer)
    message = Source("That's wrong", "user", 1, answers="So that is March 5?")
    [day] = doubted(outline, [(Guess("2027-03-05", 1.0, Evidence(0)),)], message, date(2027, 3, 1))
    assert day[0].chance < 0.6


def test_a_rejected_list_is_doubted_until_it_passes_or_changes(untrained):
    outline = Outline(ontology_of(toppings={"many": True}), untrained("guided").tokenizer)
    message = Source("Yes", "user", 1, answers="So that is ham?")
    lists = {0: Items((Guess("ham", 1.0, Evidence(0)),))}
    rejected = lists_after_read_back(outline, lists, message, None, is_rejected=True)
    assert with_changes(rejected[0], [], {}).answer().confidence < 0.6
    assert with_changes(rejected[0], [Guess("egg", 1.0, Evidence(2))], {}).answer().confidence == 1
    assert lists_after_read_back(outline, rejected, message, None, is_rejected=False) == lists
    waiting = message._replace(text="Hang on")
    assert lists_after_read_back(outline, rejected, waiting, None, is_rejected=False) == rejected


@pytest.mark.parametrize(
    ("question", "rejects"),
    [
        ("Four at 7 pm, right?", True),
        ("Four at 7 pm. Did I get that right?", True),
        ("Four at 7 pm. No allergies, right?", False),
        ("Four at 7 pm. A table on the right?", False),
        ("Four at 7 pm. Anything to correct?", False),
    ],
)
def test_a_bare_no_rejects_only_when_asked_if_it_is_right(question, rejects):
    assert is_bare_no(Source("No", "user", 1, answers=question)) == rejects


def test_an_item_outlasts_many_slight_chances_of_removal():
    items = Items((Guess("ham", 0.9, Evidence(0)),))
    for _ in range(30):
        items = with_changes(items, [], {"ham": 0.05})
    assert items.answer().value == ["ham"]


def test_wording_that_rules_out_a_change_to_a_list():
    assert names_only("A piano and some pool tables.", ["piano", "pool_table"])
    assert not names_only("Ham and a coke", ["ham"])
    assert not names_only("Everything except the piano", ["piano"])
    assert not keeps("", "Add onions and delete the ham", "ham")
    assert not keeps("", "Also ditch the extra ham", "ham")
    assert not keeps("So you want to get rid of the ham?", "Yes please", "ham")
    assert keeps("", "No olives. And extra ham too!", "ham")
    assert not keeps("", "Add egg instead of the ham", "ham")
    assert keeps("So that is ham. Correct?", "Oh, yes.", "ham")
    assert not keeps("Shall I take off the ham?", "Yes.", "ham")


def test_any_time_after_six_is_a_time():
    turn = slotwise.load(schema={"slots": {"time": {"type": "time"}}}).turn(
        [("assistant", "What time suits you?"), ("user", "Any time after 6 pm.")]
    )
    assert (turn.state, turn.slots["time"].qualifier) == ({"time": "18:00"}, "after")


def test_indifference_takes_the_value_that_is_listed_for_it():
    schema = {"slots": {"seating": {"values": ["indoor", "terrace", "no_preference"]}}}
    turn = slotwise.load(schema=schema).turn(
        [("assistant", "Indoor or terrace seating?"), ("user", "I don't mind, either is fine.")]
    )
    assert turn.state == {"seating": "no_preference"}
