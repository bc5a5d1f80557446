"""`label --llm`, against a small local server."""

import json
import logging
import os
import signal
import subprocess
import sys
import threading

import pytest
from fake_llm import SILENCE, completion, error

import slotwise
from slotwise import LLM, SlotwiseError
from slotwise.teaching.asking import PATIENCE

SCHEMA = {
    "slots": {
        "guests": {"type": "number"},
        "day": {"type": "date"},
        "dishes": {"many": True},
        "agreed": {"type": "boolean", "per_turn": True},
    }
}


def chat(*texts):
    return {"messages": [{"role": "user", "content": text} for text in texts]}


def parties(count):
    return [chat(f"We are {guests}.") for guests in range(count)]


def guests_in(request):
    return int(json.loads(request.data)["turn_1"]["user"].removeprefix("We are ")[:-1])


def rightly(request):
    return {"turn_1": [{"guests": str(guests_in(request))}]}


def states(dialogue):
    return [message.state for message in dialogue.user_messages]


def label(server, dialogues, answers=None, **settings):
    llm = LLM("small", server.url, **settings)
    return slotwise.label(dialogues, SCHEMA, llm, today="2027-03-01", answers=answers)


def test_changes_become_states_that_say_who_labelled_them(llm_server, caplog):
    caplog.set_level(logging.INFO)
    llm_server.answer = lambda _: {
        "turn_1": [{"guests": "Two"}, {"dishes": ["soup"]}, {"day": "Friday"}],
        "turn_2": [{"agreed": "true"}, {"dishes": ["soup", "pie"]}],
        "turn_3": [{"day": None}],
    }
    [done] = label(llm_server, [chat("Two for soup on Friday.", "Yes, and pie.", "Not then.")])
    assert states(done) == [
        {"guests": "2", "day": "2027-03-05", "dishes": ["soup"]},
        {"guests": "2", "day": "2027-03-05", "dishes": ["soup", "pie"], "agreed": "true"},
        {"guests": "2", "dishes": ["soup", "pie"]},
    ]
    assert done.to_dict()["labelled_by_model"] == "small" and done.to_dict()["today"]
    assert "100 tokens in and 10 out" in caplog.text


def test_a_value_that_is_not_yet_said_leaves_its_turns_changes_unknown(llm_server, caplog):
    llm_server.answer = lambda _: {
        "turn_1": [{"guests": "six"}, {"day": "Friday"}],
        "turn_2": [{"dishes": ["soup"]}],
        "turn_3": [{"guests": "six"}],
    }
    [done] = label(llm_server, [chat("Friday.", "Soup.", "We are six.")])
    unknown = [done.unknown_at(each) for each in done.user_messages]
    assert unknown == [["guests", "day"], ["guests", "day"], ["day"]]
    assert states(done) == [{}, {"dishes": ["Soup"]}, {"guests": "6", "dishes": ["Soup"]}]
    assert "1 of 4 value(s) failed" in caplog.text and "try another model" in caplog.text


def test_labels_that_were_there_stay_and_are_not_paid_for(llm_server):
    whole, part = chat("We are 9."), chat("We are 2 or 3 on Friday.", "Thanks.")
    whole["messages"][0]["state"] = {"guests": "9"}
    part["messages"][0] |= {"state": {"guests": "3"}, "unknown_slots": ["day"]}
    llm_server.answer = lambda _: {"turn_1": [{"guests": "2"}, {"day": "Friday"}], "turn_2": []}
    kept, filled = label(llm_server, [whole, part | {"format_version": 3}])
    assert kept.to_dict() == whole and len(llm_server.requests) == 1
    assert states(filled) == [{"guests": "3", "day": "2027-03-05"}] * 2
    assert not filled.unknown_at(filled.user_messages[0])
    assert label(llm_server, [kept, filled]) == [kept, filled] and len(llm_server.requests) == 1


def test_failures_lose_nothing_and_only_they_are_asked_again(llm_server, tmp_path, caplog):
    failures = [
        error(429),
        SILENCE,
        completion('{"turn_1": [{"gu'),
        completion("{", "length"),
        completion(None, refusal="No."),
        error(403, "flagged"),
        {"turn_2": []},
    ]
    replies = dict(enumerate(failures))
    llm_server.answer = lambda request: replies.get(guests_in(request)) or rightly(request)
    done = label(llm_server, parties(9), tmp_path / "kept", retries=0, timeout=1)
    assert [each.to_dict() for each in done[:7]] == parties(7)
    assert states(done[8]) == [{"guests": "8"}]
    for why in "rate limited", "timed out", "broken JSON", "cut off", "refused", "error 403":
        assert f"1 {why}" in caplog.text

    llm_server.requests.clear()
    replies.clear()
    done = label(llm_server, parties(9), tmp_path / "kept")
    assert sorted(map(guests_in, llm_server.requests)) == list(range(7))
    assert [states(each) for each in done] == [[{"guests": str(n)}] for n in range(9)]


def test_a_rate_limit_is_waited_out(llm_server):
    llm_server.answer = lambda each: error(429) if len(llm_server.requests) < 4 else rightly(each)
    assert states(label(llm_server, parties(1))[0]) == [{"guests": "0"}]


@pytest.mark.parametrize(
    "reply, why",
    [
        (error(401), "another API key"),
        (error(429, "Pay up", code="insufficient_quota"), "Pay up"),
        (error(400, "No JSON Schemas here"), f"{PATIENCE} requests in a row.*No JSON Schemas"),
    ],
)
def test_a_hopeless_run_stops_early(llm_server, reply, why):
    llm_server.answer = lambda _: reply
    with pytest.raises(SlotwiseError, match=why):
        label(llm_server, parties(300), retries=0, concurrency=1)
    assert len(llm_server.requests) < 300


def test_so_many_requests_are_under_way_and_no_more(llm_server):
    together, room = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def answer(request):
        if not room.acquire(blocking=False):
            return error(400)
        together.wait()
        room.release()
        return rightly(request)

    llm_server.answer = answer
    assert all(each.labelling_model for each in label(llm_server, parties(9), concurrency=3))


def test_a_question_is_paid_for_once_for_each_model(llm_server):
    llm_server.answer, llm = rightly, LLM("small", llm_server.url)
    slotwise.label(parties(2) * 2, SCHEMA, llm)
    slotwise.label(parties(3), SCHEMA, llm)
    assert len(llm_server.requests) == 3 and llm.tokens.prompt == 300


def test_a_higher_limit_or_reordered_options_pay_nothing_again(llm_server, tmp_path, caplog):
    llm_server.answer, kept = rightly, tmp_path / "kept"
    label(llm_server, parties(2), kept, options={"seed": 1, "top_p": 1})
    label(llm_server, parties(2), kept, options={"top_p": 1, "seed": 1, "max_tokens": 999})
    assert len(llm_server.requests) == 2 and "asked anew" not in caplog.text
    label(llm_server, parties(2), kept, options={"seed": 2})
    assert len(llm_server.requests) == 4 and "asked anew" in caplog.text


def test_a_log_of_every_request_pays_for_each_conversation_once(llm_server):
    llm_server.answer = lambda _: {"turn_1": [{"guests": "2"}], "turn_2": [{"guests": "3"}]}
    logged = [chat("We are 2."), chat("We are 2.", "No, 3."), chat("We are 2.", "Or 3.")]
    first, second, _ = label(llm_server, logged)
    assert len(llm_server.requests) == 2
    assert states(first) == [{"guests": "2"}] and states(second)[1] == {"guests": "3"}


def test_a_file_of_answers_survives_a_torn_line_and_is_no_other_file(llm_server, tmp_path):
    llm_server.answer, kept = rightly, tmp_path / "kept"
    label(llm_server, parties(2), kept)
    kept.write_bytes(kept.read_bytes()[:-9])
    label(llm_server, parties(2), kept)
    label(llm_server, parties(2), kept)
    assert len(llm_server.requests) == 3
    slotwise.label(parties(2), SCHEMA, LLM("large", llm_server.url), answers=kept)
    assert len(llm_server.requests) == 5
    kept.write_text("my notes")
    with pytest.raises(SlotwiseError, match="not a file of an LLM's answers"):
        label(llm_server, parties(1), kept)


def test_bad_input_is_refused_before_anything_is_sent(llm_server):
    with pytest.raises(SlotwiseError, match=r"dialogue 2.*limit is 10,000"):
        label(llm_server, [chat("Hi."), chat("a" * 10_001)])
    assert not llm_server.requests


def test_an_interrupted_command_goes_on_without_paying_twice(llm_server, cli, tmp_path):
    slotwise.write(parties(40), tmp_path / "logs.jsonl")
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))
    arguments = "label logs.jsonl --schema schema.json --llm small -o out.jsonl".split()
    arguments += ["--base-url", llm_server.url, "--concurrency", "2", "--option", "seed=7"]
    key, heard = "sk-made-up-0123456789", threading.Event()

    def answer(request):
        if guests_in(request) == 5:
            running.send_signal(signal.SIGTERM)
        if guests_in(request) >= 5:
            heard.wait(20)
        return rightly(request)

    llm_server.answer = answer
    command = [sys.executable, "-m", "slotwise", *arguments]
    env = os.environ | {"SLOTWISE_LLM_API_KEY": key}
    running = subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True)
    with running:
        assert any("Stopping" in line for line in running.stderr)
        heard.set()
    assert len(llm_server.requests) < 10 and not (tmp_path / "out.jsonl").exists()

    llm_server.answer = rightly
    assert "40 of 40 conversation(s) are model-labelled" in cli(*arguments).stderr
    assert sorted(map(guests_in, llm_server.requests)) == list(range(40))
    assert llm_server.requests[0].key == key and llm_server.requests[0].body["seed"] == 7
    assert not any(key in file.read_text() for file in tmp_path.iterdir())
    assert states(list(slotwise.read(tmp_path / "out.jsonl"))[-1]) == [{"guests": "39"}]
