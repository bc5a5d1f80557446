"""What a review's decisions do, and that none is lost."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest
import scripted
from hypothesis import given, settings
from hypothesis import strategies as st
from reviewing import SCHEMA, reviewing, talk, written

import slotwise
from slotwise import SlotwiseError
from slotwise.formats.corpus import Corpus
from slotwise.review import views
from slotwise.review.desk import Stale
from slotwise.training.data import load_data

SURE = talk("A train to Ely.", "I go on Monday.", id="sure")
TORN = talk("Friday or Sunday, to Hull.", "Thanks.", "Now the way back.", id="torn")
LINES = [SURE, TORN, talk("I am leaving Bath.", "That is all for now, thank you.", id="bath")]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def key_of(desk, name):
    return next(key for key, dialogue in desk.conversations.items() if dialogue.id == name)


def act(desk, action, name, *more, **named):
    """Decide on what is now shown, and give the states that follow."""
    key = name if name in desk.conversations else key_of(desk, name)
    seen = [] if action in ("skip", "reopen") else [desk.case(key).seen]
    getattr(desk, action)(key, *seen, *more, **named)
    return desk.case(key).states


def column(states, name):
    return [state.get(name) for state in states]


def test_later_turns_follow_a_correction_and_only_they_are_read_again(out):
    with reviewing(LINES, out) as desk:
        engine = desk.case(key_of(desk, "torn")).timeline.engine
        engine.read = 0
        states = act(desk, "mend", "torn", 1, {"destination": "Leeds", "time": "7 pm"})
        assert engine.read == 1
        assert column(states, "destination") == ["Hull", "Leeds", "Leeds"]
        assert column(states, "origin") == [None, None, "Leeds"]
        assert column(states, "time") == [None, "19:00", "19:00"]
        assert column(act(desk, "undo", "torn"), "origin") == [None, None, "Hull"]


def test_a_dropped_change_follows_what_is_before_it(out):
    with reviewing([talk("Go to Ely.", "Say hello to Anna.", id=1)], out) as desk:
        assert column(act(desk, "mend", 1, 1, {}, ["destination"]), "destination") == ["Ely"] * 2
        assert column(act(desk, "mend", 1, 0, {"destination": "Rye"}), "destination") == ["Rye"] * 2


@pytest.mark.parametrize(
    ("turn", "values", "cause"),
    [(0, {"seat": "roof"}, "aisle"), (0, {"dey": "x"}, "'day'"), (2, {"day": "x"}, "0 to 1")],
)
def test_a_refused_correction_is_not_kept(out, turn, values, cause):
    with reviewing(LINES, out) as desk:
        with pytest.raises(SlotwiseError, match=cause):
            act(desk, "mend", "sure", turn, values)
        assert not desk.case(key_of(desk, "sure")).draft.mends


def test_only_what_was_accepted_is_written_and_it_trains(out):
    twins = [talk("To go to Rye.", id="sure", shop=7), talk("And to Ayr."), talk("Or to Ryde.")]
    with reviewing([*LINES, *twins], out) as desk:
        act(desk, "mend", "torn", 0, {"day": "Sunday"})
        act(desk, "skip", "bath")
        assert not out.exists()
        act(desk, "mend", "sure", 1, {"seat": "none"})
        for key, dialogue in desk.conversations.items():
            if dialogue.id in ("sure", None):
                act(desk, "accept", key)
                act(desk, "accept", key)
    lines = [each.to_dict() for each in slotwise.read(out)]
    assert [line.get("id", "")[:5] for line in lines] == ["sure", "sure~", "", ""]
    assert lines[1]["shop"] == 7
    data = load_data(Corpus(out), schema=slotwise.read_schema(SCHEMA))
    assert len(data.train) == 4
    last = {name: label.value for name, label in data.examples[0].labels[1].items()}
    assert last == {"destination": "Ely", "day": "Monday", "seat": "none"}


def test_a_restart_goes_on_though_the_input_was_reordered_renamed_and_grown(out):
    with reviewing(LINES, out) as desk:
        act(desk, "accept", "sure")
        act(desk, "mend", "torn", 0, {"day": "Sunday"})
        act(desk, "skip", "bath")
    grown = talk("A train to Ely.", "I go on Monday.", "No, on Friday.", id="sure")
    changed = [grown, *({**line, "id": n} for n, line in enumerate(reversed(LINES)))]
    with reviewing(changed, out) as desk:
        statuses = [desk.status(key) for key in desk.conversations]
        assert statuses == ["open", "skipped", "open", "accepted"]
        assert column(desk.case(desk.next_key()).states, "day") == ["Sunday"] * 3
    with reviewing([TORN], out) as desk:
        act(desk, "accept", "torn")
        assert desk.next_key() is None
        with pytest.raises(Stale, match="no longer in the input"):
            desk.case("gone")
    assert list(written(out)) == ["sure", "torn"]


def test_an_output_that_was_stored_earlier_goes_on(out, root):
    out.write_bytes((root / "tests/stored/review-1.jsonl").read_bytes())
    with reviewing(LINES, out) as desk:
        assert desk.with_status("accepted") == [key_of(desk, "sure")]


def test_an_accept_is_taken_back_with_its_states_whatever_else_was_lost(out):
    with reviewing(LINES, out) as desk:
        act(desk, "mend", "torn", 0, {"day": "Sunday"})
        accepted = act(desk, "accept", "torn")
        act(desk, "accept", "sure")
    out.with_name("out.jsonl.review").unlink()
    with reviewing(LINES, out) as desk:
        assert act(desk, "reopen", "torn") == accepted
        assert list(written(out)) == ["sure"]
    with reviewing(LINES, out) as desk:
        assert desk.case(desk.next_key()).states == accepted
        assert column(act(desk, "mend", "torn", 0, {"day": "Friday"}), "day") == ["Friday"] * 3


def test_a_second_tab_cannot_decide_on_what_it_has_not_seen(out):
    with reviewing(LINES, out) as desk:
        key = key_of(desk, "torn")
        seen = desk.case(key).seen
        act(desk, "mend", key, 0, {"day": "Sunday"})
        with pytest.raises(Stale, match="changed"):
            desk.accept(key, seen)
        act(desk, "accept", key)
        with pytest.raises(Stale, match="Reopen"):
            act(desk, "mend", key, 0, {"day": "Friday"})
        desk.skip(key)
        assert desk.status(key) == "accepted"


def test_a_second_review_of_one_output_is_refused_under_any_name(out):
    link = out.with_name("link.jsonl")
    link.symlink_to(out)
    with reviewing(LINES, out):
        for name in (out, link):
            with pytest.raises(SlotwiseError, match="Another review"), reviewing(LINES, name):
                pass


def test_an_edit_of_the_output_is_not_undone(out):
    with reviewing(LINES, out) as desk:
        act(desk, "accept", "sure")
        out.write_text(out.read_text().replace('"Monday"', '"Tuesday"').strip())
        desk.accepted.refresh()
        act(desk, "accept", "torn")
        assert desk.case(key_of(desk, "sure")).states[1]["day"] == "Tuesday"
    assert written(out)["sure"][1]["day"] == "Tuesday"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("out.jsonl", json.dumps(SURE), "line 1.* not accepted in a review"),
        ("out.jsonl", "my notes", "line 1: not valid JSON"),
        ("out.jsonl", json.dumps(talk("Hi", states=[{"x": "y"}], review_key="k")), "schema lacks"),
        ("out.csv", "", r"ends in \.jsonl"),
    ],
)
def test_a_file_that_is_not_this_reviews_stays_as_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(SlotwiseError, match=cause), reviewing(LINES, tmp_path / name):
        pass
    assert [each.read_text() for each in tmp_path.iterdir()] == [content]


def test_damaged_notes_are_named(out):
    out.with_name("out.jsonl.review").write_text("not what SQLite writes" * 10)
    with pytest.raises(SlotwiseError, match=r"\.review: .* Moving it away"), reviewing(LINES, out):
        pass


def test_an_accept_that_cannot_be_written_does_not_count(out, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with reviewing(LINES, out) as desk:
        act(desk, "accept", "sure")
        monkeypatch.setattr(os, "fsync", full)
        with pytest.raises(SlotwiseError, match="No space"):
            act(desk, "accept", "torn")
        assert desk.status(key_of(desk, "torn")) == "open"
    assert list(written(out)) == ["sure"]


KILLED = """
import json, os, pathlib, sys
from reviewing import reviewing
with reviewing(json.loads(sys.argv[1]), pathlib.Path(sys.argv[2])) as desk:
    first, second, _ = desk.conversations
    desk.accept(first, desk.case(first).seen)
    desk.mend(second, desk.case(second).seen, 0, {"day": "Sunday"})
    os.fsync = lambda file: os.ftruncate(file, 400) or os._exit(9)
    desk.accept(second, desk.case(second).seen)
"""


def test_a_kill_in_mid_write_loses_only_that_step(out, root):
    command = [sys.executable, "-c", KILLED, json.dumps(LINES), out]
    assert subprocess.run(command, cwd=root / "tests").returncode == 9
    assert list(written(out)) == ["sure"]
    with reviewing(LINES, out) as desk:
        assert desk.case(desk.next_key()).states[0]["day"] == "Sunday"
    assert sorted(each.name for each in out.parent.iterdir()) == ["out.jsonl", "out.jsonl.review"]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["accept", "skip", "reopen", "mend", "undo"]),
            st.sampled_from(["sure", "torn"]),
        ),
        max_size=8,
    )
)
def test_the_output_is_what_stands_accepted_after_any_decisions(tmp_path_factory, decisions):
    out, expected = tmp_path_factory.mktemp("review") / "out.jsonl", {}
    out.touch()
    for number, (action, name) in enumerate(decisions):
        if action in ("mend", "undo") and name in expected:
            continue
        with reviewing(LINES, out) as desk:
            more = (0, {"origin": f"town {number}"}) if action == "mend" else ()
            states = act(desk, action, name, *more)
        if action == "accept":
            expected[name] = states
        elif action == "reopen":
            assert expected.pop(name, states) == states
        assert written(out) == expected


def test_copies_and_what_cannot_be_tracked_are_left_out_and_counted(out, caplog):
    lines = [SURE, {**SURE, "id": "copy"}, talk(), talk("long " * 3000)]
    with caplog.at_level("INFO"), reviewing(lines, out) as desk:
        assert [each.id for each in desk.conversations.values()] == ["sure"]
    assert "Left out 1 that repeat" in caplog.text and "Left out 2 that cannot" in caplog.text


@pytest.mark.parametrize(
    ("lines", "cause"),
    [([], "nothing to review"), ([talk("Hi", states=[{"dey": "x"}])], "Did you mean 'day'")],
)
def test_an_input_that_does_not_suit_is_refused(out, lines, cause):
    with pytest.raises(SlotwiseError, match=cause), reviewing(lines, out):
        pass


def test_labels_are_the_starting_point_and_a_correction_outlasts_them(out):
    rye, ayr = {"destination": "Rye", "time": "7 pm"}, {"destination": "Ayr"}
    line = talk("A train to Ely.", "Well.", "Hm.", "No.", states=[rye, rye, None, ayr], id=1)
    with reviewing([line], out) as desk:
        case = desk.case(key_of(desk, 1))
        assert column(case.states, "destination") == ["Rye", "Rye", "Rye", "Ayr"]
        assert column(case.states, "time") == ["19:00", "19:00", "19:00", None]
        row = views.shown(case)["turns"][0]["rows"]["destination"]
        assert (row["by"], row["alternatives"][0]["value"]) == ("file", "Ely")
        states = act(desk, "mend", 1, 0, {"destination": "Ely"})
        assert column(states, "destination") == ["Ely", "Ely", "Ely", "Ayr"]


def test_the_model_fills_in_what_a_tool_call_leaves_unknown(out):
    line = talk("A train to Ely.", "On my way.", states=[None, {"day": "Monday"}], id=1)
    line["messages"][1]["unknown_slots"] = ["destination"]
    with reviewing([{**line, "format_version": 3}], out) as desk:
        act(desk, "accept", 1)
    assert written(out)[1] == [{"destination": "Ely"}, {"destination": "Ely", "day": "Monday"}]
    assert "unknown_slots" not in out.read_text()


def test_lists_and_the_date_are_written_as_shown(out):
    schema = {"slots": {"toppings": {"many": True}, "day": {"type": "date"}}}
    timeline = replace(scripted.timeline(schema), today=date(2027, 1, 6))
    line = talk(scripted.says(toppings=[{"ham": 0.9}, 1]), scripted.says(), id=1)
    with reviewing([line], out, timeline=timeline) as desk:
        act(desk, "mend", 1, 0, {"toppings": ["ham", "egg"], "day": "tomorrow"})
        shown = views.shown(desk.case(key_of(desk, 1)))["turns"]
        assert [list(turn["rows"]) for turn in shown] == [["toppings", "day"], []]
        assert shown[0]["rows"]["toppings"]["items"][0]["evidence"]["text"] == "ham"
        act(desk, "accept", 1)
    assert written(out)[1] == [{"toppings": ["ham", "egg"], "day": "2027-01-07"}] * 2
    assert json.loads(out.read_text())["today"] == "2027-01-06"


def test_doubt_counts_for_each_character_to_read(out):
    long = talk("Friday or Sunday.", "Monday or Tuesday.", *["Thanks. " * 20] * 9, id="long")
    disputed = talk("A train to Rye.", states=[{"destination": "Ayr"}], id="disputed")
    order = []
    with reviewing([long, *LINES, disputed], out) as desk:
        assert desk.next_key() is not None  # before any is ranked
        desk.ranking.run()
        while key := desk.next_key():
            order.append(desk.conversations[key].id)
            desk.skip(key)
    assert order == ["disputed", "torn", "bath", "long", "sure"]


def test_ranks_last_until_the_model_or_the_labels_change(out):
    with reviewing(LINES, out) as desk:
        desk.ranking.run()
    labelled = talk("A train to Ely.", "I go on Monday.", states=[{}, {}])
    for lines, model, kept in [(LINES, "first", 3), ([labelled, TORN], "first", 1), (LINES, "", 0)]:
        with reviewing(lines, out, model) as desk:
            assert len(desk.ranking.worths) == kept


def test_ranking_gives_way_and_stops_with_the_review(out):
    with reviewing(LINES, out) as desk:
        running = desk.ranking.running()
        with desk.ranking.paused():
            running.__enter__()
            assert act(desk, "accept", "sure")
            assert not desk.ranking.worths
        running.__exit__(None, None, None)
        finished = dict(desk.ranking.worths)
        desk.ranking.run()
        assert desk.ranking.worths == finished
