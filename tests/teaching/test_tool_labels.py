import json

import pytest

import slotwise
from slotwise import SlotwiseError
from slotwise.core.dialogue import Exchange
from slotwise.core.ontology import Ontology
from slotwise.teaching import tool_labels
from slotwise.teaching.arguments import as_slots
from slotwise.teaching.calls import says_failure
from slotwise.teaching.said import Said

SLOTS = {
    "name": {"type": "name"},
    "phone": {"type": "phone"},
    "account": {"type": "code"},
    "day": {"type": "date"},
    "time": {"type": "time"},
    "people": {"type": "number"},
    "reason": {"values": ["check_up", "toothache"]},
    "stay": {"type": "duration"},
    "insured": {"type": "boolean"},
    "allergies": {"many": True},
}
SCHEMA = slotwise.read_schema({"slots": SLOTS})


def user(text, **more):
    return {"role": "user", "content": text, **more}


def call(arguments, result="Done.", tool="book"):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {
            "role": "assistant",
            "tool_calls": [{"id": tool, "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": tool, "content": result},
    ]


def states(*messages, **options):
    (labelled,) = slotwise.label_from_tool_calls([{"messages": messages}], SCHEMA, **options)
    return [message.state for message in labelled.user_messages]


def label(name, value, said, system="", today=None, tracked=0.0):
    ontology = Ontology(SCHEMA, {})
    return Said(ontology, [Exchange(system, said)], today, lambda *_: tracked).label(name, value)


def test_the_command_labels_the_turn_before_a_call_and_leaves_the_rest_open(cli, tmp_path):
    arguments = {"name": "Dana Okafor", "time": "14:40:00", "account": "ZX-991", "source": "web"}
    messages = [user("I'm Dana Okafor."), user("At 2:40 pm."), *call(arguments), user("Thanks.")]
    (tmp_path / "log.jsonl").write_text(json.dumps(messages))
    (tmp_path / "s.json").write_text(json.dumps({"slots": SLOTS}))
    command = ["label", "log.jsonl", "--schema", "s.json", "--from-tool-calls", "-o"]
    done = cli(*command, "out.jsonl")
    assert "Labelled 1 of 3 turns" in done.stderr and "'account' (1)" in done.stderr
    (labelled,) = slotwise.read(tmp_path / "out.jsonl")
    first, second, third = labelled.user_messages
    assert (first.state, third.state) == (None, None)
    assert second.state == {"name": "Dana Okafor", "time": "14:40"}
    assert set(labelled.unknown_at(second)) == SLOTS.keys() - second.state.keys()
    assert "also an input" in cli(*command, "log.jsonl", fails=True).stderr


def test_failed_calls_and_other_tools_give_no_labels():
    said = user("In Paris at 3 pm or 4 pm.")
    failed = call({"time": "15:00"}, '{"error": "full"}')
    weather = call({"time": "15:00", "city": "Paris"}, tool="weather")
    with pytest.raises(SlotwiseError, match=r"1 call\(s\) that failed.*'weather' \(1\)"):
        states(said, *failed, *weather)
    assert states(said, *failed, *weather, *call({"time": "16:00"})) == [{"time": "16:00"}]
    assert states(said, *weather, *call({"time": "16:00"}), tools="weather") == [{"time": "15:00"}]


def test_anthropics_blocks_and_their_errors():
    def attempt(time, **marks):
        use = {"type": "tool_use", "id": time, "name": "book", "input": {"time": time}}
        result = {"type": "tool_result", "tool_use_id": time, "content": "Hm.", **marks}
        return [{"role": "assistant", "content": [use]}, user([result])]

    messages = [user("3 pm"), *attempt("15:00", is_error=True), user("4 pm"), *attempt("16:00")]
    assert states(*messages) == [None, {"time": "16:00"}]


def test_values_that_calls_disagree_on_and_parts_of_lists_stay_unknown():
    said = user("Dana, at 3 pm or 4 pm. No latex or nuts.")
    first = call({"time": "15:00", "name": "Dana", "allergies": ["latex", "dust"]})
    assert states(said, *first, *call({"time": "16:00"})) == [{"name": "Dana"}]
    assert states(said, *call({"allergies": ["latex", "nuts"]})) == [
        {"allergies": ["latex", "nuts"]}
    ]


def test_a_state_that_is_there_is_kept_with_its_meaning():
    labelled = user("Dana", state={"name": "Dana O", "reason": "none"})
    found = states(labelled, *call({"name": "Dana"}), user("3 pm"), *call({"time": "15:00"}))
    assert found == [{"name": "Dana O"}, {"time": "15:00"}]


def test_calls_that_share_an_id_and_langchains_calls():
    calls = [
        {"id": "0", "name": "book", "args": {"time": "15:00"}},
        {"id": "0", "name": "book", "args": {"name": "Dana"}},
    ]
    results = [{"role": "tool", "tool_call_id": "0", "content": each} for each in ("Error", "OK")]
    made = {"role": "assistant", "tool_calls": calls}
    assert states(user("Dana, 3 pm."), made, *results) == [{"name": "Dana"}]


def test_what_is_misnamed_is_named(caplog):
    messages = [user("At 3 pm."), *call({"slot": {"start": "15:00"}})]
    with pytest.raises(SlotwiseError, match=r"no slot is named after: 'slot\.start'"):
        states(*messages)
    with pytest.raises(SlotwiseError, match="other tools"):
        states(*messages, tools="bok")
    assert "Did you mean 'book'?" in caplog.text


def test_a_default_is_no_label_where_the_user_says_it_of_something_else(monkeypatch):
    def last_state(*others):
        texts = [*others, "At 3 pm. I am on floor 2."]
        logs = [[user(text), *call({"time": "15:00", "people": 2})] for text in texts]
        return slotwise.label_from_tool_calls(logs, SCHEMA)[-1].user_messages[0].state

    monkeypatch.setattr(tool_labels, "_chance", lambda *_: 0.0)
    assert last_state("At 3 pm.", "3 pm, please.") == {"time": "15:00"}
    assert last_state("Two at 3 pm.", "At 3 pm for 2.") == {"time": "15:00", "people": "2"}


def test_a_value_that_the_user_has_just_replaced_is_no_label(monkeypatch):
    def tracked(_, turn, name, value):
        return float((name, value) == ("time", ["15:00", "16:00"][turn]))

    monkeypatch.setattr(tool_labels._Labeller, "_tracked", tracked)
    said = user("Dana, at 3 pm."), user("Make it 4 pm.")
    assert states(*said, *call({"name": "Dana", "time": "15:00"}))[1] == {"name": "Dana"}
    schema = {"slots": {"time": {"type": "time"}, "end": {"type": "time"}}}
    both = {"time": "15:00", "end": "16:00"}
    (mixed_up,) = slotwise.label_from_tool_calls([[*said, *call(both)]], schema)
    assert mixed_up.user_messages[1].state == both


def test_a_date_is_anchored_by_today():
    messages = [user("On Thursday."), *call({"day": "2027-03-04"})]
    assert states(*messages, today="2027-03-01") == [{"day": "2027-03-04"}]


@pytest.mark.parametrize(
    ("name", "value", "said", "alone", "if_tracked"),
    [
        ("reason", "CHECK_UP", "A check-up, please.", "check_up", "check_up"),
        ("reason", "toothache", "My tooth hurts.", None, "toothache"),
        ("reason", "surgery", "I need surgery.", None, None),
        ("insured", "false", "No problem.", None, "false"),
        ("people", "2", "At 2 pm.", None, None),
        ("people", "2", "For two.", "2", "2"),
        ("people", "1", "Just one, thanks.", None, "1"),
        ("time", "09:15", "The first.", None, "09:15"),
        ("time", "10:00", "The first.", None, None),
        ("account", "KX-48291", "Great.", None, None),
        ("account", "HX-4471", "It's HX 4471.", "HX4471", "HX4471"),
        ("stay", "90", "For 90 minutes.", None, None),
        ("phone", "+12065550147", "It's 206-555-0147.", "2065550147", "2065550147"),
        ("day", "2027-03-04", "On Thursday.", None, "thursday"),
        ("day", "2027-03-05", "On Thursday.", None, None),
        ("day", "next week", "Some time next week.", "next week", "next week"),
    ],
)
def test_what_counts_as_given_by_the_user(name, value, said, alone, if_tracked):
    system = "I found your account, KX-48291. Is 9:15 or 11:30 better?"
    assert label(name, value, said, system) == alone
    assert label(name, value, said, system, tracked=1.0) == if_tracked


def test_a_leaning_backs_an_offer_but_not_what_may_be_a_default():
    assert label("time", "09:15", "The first.", "9:15 or 11:30?", tracked=0.6) == "09:15"
    assert label("people", "1", "The first one.", "9:15 or 11:30?", tracked=0.6) is None


def test_arguments_find_their_slots():
    properties = {"start": {"type": "string", "format": "date-time"}, "party_size": {}}
    schema = slotwise.read_schema({"properties": properties})
    arguments = {"start": "2027-03-04T14:40:00Z", "b": {"partySize": 2.0}, "id": 7, "note": None}
    slots = {"start.date": ["2027-03-04"], "start.time": ["14:40"], "party_size": ["2"]}
    assert as_slots(arguments, schema) == (slots, {"id": ["7"]})
    nested = {"guide": {"party_size": 1}, "party_size": 2}
    assert as_slots(nested, schema) == ({"party_size": ["2"]}, {"guide.party_size": ["1"]})


@pytest.mark.parametrize(
    ("failed", "fine"),
    [
        ({"error": {"code": 1}}, {"error": None, "errors": []}),
        ({"success": False}, {"success": True, "available": False}),
        ({"status": "FAILED"}, {"status": "confirmed"}),
        ({"statusCode": 503}, {"statusCode": 201, "result": 450}),
        ({"response": {"error": "x"}}, {"booking": {"note": "error on my bill"}}),
        ("{'success': False}", "{'error': None, 'id': 4}"),
        ({"status": "404"}, {"status": "200"}),
        ({"detail": "Not Found"}, {"message": "Booked."}),
        ([{"type": "text", "text": '{"error": "x"}'}], [{"status": "denied"}, {"status": "paid"}]),
        ({"body": '{"data": {"ok": false}}'}, {"body": "{'cut off"}),
        ("404 Not Found", "404 Elm Road is booked."),
        ("Error: no such day", "Errol is booked in."),
        ("ValueError('bad')", "Booked with no errors"),
        ("Booking failed.", "No error."),
        ("Could not reach the calendar", "Cancelled."),
    ],
)
def test_plain_failures(failed, fine):
    assert says_failure(failed) and not says_failure(fine)
