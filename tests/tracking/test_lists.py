from datetime import date

import pytest
import scripted
from rich.console import Console
from scripted import says
from toy import dialogue, save_json, states

import slotwise
from slotwise.cli import chat
from slotwise.models.calibration import Calibration
from slotwise.tracking import saved
from slotwise.tracking.session import Session

SCHEMA = {
    "slots": {
        "toppings": {"values": ["ham", "olives", "egg"], "many": True},
        "days": {"type": "date", "many": True},
        "name": {},
    }
}


def test_changes_give_the_whole_list_and_its_order_is_no_change():
    session = scripted.session(SCHEMA)
    session.update(says(toppings=[{"ham": 0.9}, 1]))
    turn = session.update(says(toppings=[{"ham": 0.9, "egg": 0.5}, 0.8]))
    assert turn.state == turn.changes == {"toppings": ["ham", "egg"]}
    assert turn.slots["toppings"].confidence == pytest.approx(0.9 * 0.5 * 0.8)
    items = turn.prediction(details=True)["slots"]["toppings"]["items"]
    assert [(item["confidence"], item["evidence"]["text"]) for item in items] == [
        (0.9, "ham"),
        (0.5, "egg"),
    ]
    turn.state["toppings"].clear()
    assert session.state == {"toppings": ["ham", "egg"]}
    assert not session.update(says(toppings=[{"egg": 0.9, "ham": 0.9}, 1])).changes


def test_items_are_anchored_and_calibrated_one_by_one():
    session = scripted.session(SCHEMA, today=date(2027, 1, 1), calibration=Calibration(slope=0))
    days = session.update(says(days=[{"tomorrow": 0.9, "2027-01-02": 0.7, "today": 0.8}, 1]))
    assert days.state == {"days": ["2027-01-02", "2027-01-01"]}
    assert [item.confidence for item in days.slots["days"].items] == [0.5, 0.5]
    assert days.slots["days"].confidence == pytest.approx(0.25)


def test_a_list_is_set_saved_and_restored():
    session = scripted.session(SCHEMA)
    assert session.set("toppings", "Ham").state == {"toppings": ["ham"]}
    assert session.set("toppings", "dontcare").state == {"toppings": "dontcare"}
    assert session.set("toppings", []).changes == {"toppings": None}
    assert session.set("toppings", ["egg", "Olives", "EGG"]).state["toppings"] == ["egg", "olives"]
    events = saved.parse(session.to_json()).replayable()
    assert Session(scripted.timeline(SCHEMA), {}, events).slots == session.slots


@pytest.mark.parametrize(
    ("slot", "value", "message"),
    [
        ("toppings", ["ham", "olive"], "olives"),
        ("toppings", ["ham", "dontcare"], "not both"),
        ("toppings", [["ham"]], "short string"),
        ("toppings", ["ham"] * 101, "at most"),
        ("name", ["Ann"], "short string"),
    ],
)
def test_a_wrong_list_is_refused(slot, value, message):
    with pytest.raises(slotwise.SlotwiseError, match=message):
        scripted.session(SCHEMA).set(slot, value)


@pytest.mark.parametrize(
    ("gold", "predicted", "schema", "right"),
    [
        (["ham", "egg"], ["Egg", "ham"], None, True),
        (["ham", "egg"], ["ham"], None, False),
        (["ham"], ["ham", "egg"], None, False),
        (["ham", "egg"], "ham", None, True),  # any of these, for all that anyone has said
        (["ham", "egg"], "ham", SCHEMA, False),
        ("ham; egg", ["egg", "ham"], SCHEMA, True),
        ("ham", ["ham"], SCHEMA, True),
        ("dontcare", "dontcare", SCHEMA, True),
        ("dontcare", ["ham"], SCHEMA, False),
    ],
)
def test_a_list_is_right_with_every_item_and_no_other(gold, predicted, schema, right):
    both = [[dialogue({"toppings": value})] for value in (gold, predicted)]
    scores = slotwise.score(*both, schema=schema)
    assert scores.joint_goal_accuracy == scores.change_accuracy == right


def test_typed_items_are_scored_in_their_final_form():
    gold = dialogue({"days": ["tomorrow", "January 9"]}).model_copy(
        update={"today": date(2027, 1, 1)}
    )
    predicted = dialogue({"days": ["2027-01-09", "2027-01-02"]})
    assert slotwise.score([gold], [predicted], schema=SCHEMA).joint_goal_accuracy == 1


@pytest.mark.parametrize("name", ["review.csv", "review.xlsx"])
def test_lists_come_back_from_a_sheet(tmp_path, name):
    schema = slotwise.read_schema(SCHEMA)
    given = dialogue({"toppings": ["ham"]}, {"toppings": ["ham", "egg"], "name": ["Al", "Alan"]})
    slotwise.write([given.shaped_by(schema)], tmp_path / name)
    [read] = slotwise.read(tmp_path / name)
    assert read.messages[1].state["toppings"] == "ham; egg"
    assert read.shaped_by(schema) == given


def test_a_format_without_lists_refuses_them(tmp_path):
    given = dialogue({"toppings": ["ham", "egg"]}).shaped_by(slotwise.read_schema(SCHEMA))
    with pytest.raises(slotwise.SlotwiseError, match="is a `many` slot"):
        slotwise.write([given], tmp_path / "out.json", "mwzeval")


def test_the_report_shows_whole_lists(tmp_path):
    both = [[dialogue({"toppings": value})] for value in (["ham", "egg"], ["egg", "olives"])]
    slotwise.score(*both, report=tmp_path / "report.html")
    assert '"gold":"ham; egg","predicted":"egg; olives"' in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("kind", ["many", "per_turn"])
def test_only_the_guided_model_learns_such_slots(toy_options, tmp_path, kind):
    options = toy_options("luna") | {"schema": {"slots": {"name": {kind: True}}}, "dev": None}
    with pytest.raises(slotwise.SlotwiseError, match=f"name is a `{kind}` slot"):
        slotwise.train([dialogue({"name": "text"})], tmp_path / "model", **options)


def test_chat_shows_each_item(capsys):
    turn = scripted.session(SCHEMA).update(says(toppings=[{"ham": 0.9, "egg": 0.5}, 1]))
    chat._show(Console(), turn)
    shown = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert shown == ["toppings = ham; egg 45%", '- ham 90% "ham"', '- egg 50% "egg"']


def test_a_sheet_under_a_schema_with_lists_and_slots_of_one_turn(cli, tmp_path):
    schema = {"slots": {"extras": {"many": True}, "agreed": {"per_turn": True}}}
    rows = [
        "conversation,speaker,text,extras,agreed",
        "1,user,a,x; y,yes",
        ",user,b,,yes",
        ",user,c,,",
    ]
    (tmp_path / "typed.csv").write_text("\n".join(rows))
    meant = [{"extras": ["x", "y"], "agreed": "yes"}] * 2 + [{"extras": ["x", "y"]}]
    scores = slotwise.score(tmp_path / "typed.csv", [dialogue(*meant, name="1")], schema=schema)
    assert scores.joint_goal_accuracy == 1

    option = "--schema", save_json(tmp_path / "slots.json", schema)
    cli("convert", "typed.csv", "-o", "again.csv", *option)
    cli("convert", "again.csv", "-o", "again.jsonl", *option)
    assert states(slotwise.read(tmp_path / "again.jsonl")) == [meant]
