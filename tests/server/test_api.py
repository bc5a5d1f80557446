import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

JSON = {"Content-Type": "application/json"}
PARTS = [{"text": "To Ely"}]
TALK = [
    {"role": "user", "content": "A train to Ely, please."},
    {"role": "assistant", "content": "Which day?"},
    {"role": "user", "content": "On Monday."},
]


def track(client, messages, **more):
    return client.post("/v1/track", json={"messages": messages, **more})


def said(text, **more):
    return {"role": "user", "content": text, **more}


def test_the_answer_is_what_track_gives(server, bundled):
    last = next(bundled.track([{"messages": TALK}], details=True)).messages[-1]
    track(server, TALK[:1])
    expected = {"state": last.state, "changes": {"train-day": "monday"}, "slots": last.slots}
    expected |= {"confidence": last.turn_confidence, "missing": [], "invalid": {}}
    assert track(server, TALK).json() == expected == track(server, TALK).json()
    assert server.get("/v1/schema").json()["slots"]["taxi-leaveat"]["type"] == "time"


def test_values_and_corrections_stay_with_their_request(server):
    listed = track(server, TALK, values={"train-destination": [{"value": "ELY", "aliases": ["x"]}]})
    assert listed.json()["state"]["train-destination"] == "ELY"
    corrected = [
        TALK[0],
        TALK[1] | {"set": {"train-destination": None}},
        TALK[2] | {"set": {"train-leaveat": "9am"}},
    ]
    answer = track(server, corrected).json()
    assert answer["state"] == answer["changes"] == {"train-day": "monday", "train-leaveat": "09:00"}
    assert track(server, TALK).json()["state"] == {
        "train-day": "monday",
        "train-destination": "ely",
    }


def test_messages_keep_their_vendors_fields_and_may_be_wordless(server):
    wordless = [
        {"role": "assistant", "content": None, "tool_calls": [], "parts": [{"functionCall": {}}]},
        said([{"type": "tool_result", "content": "ok"}]),
    ]
    talk = [TALK[0] | {"name": "dana", "parts": PARTS}, *wordless, *TALK[1:]]
    assert track(server, talk).json() == track(server, TALK).json()
    assert track(server, [said(""), said([{"type": "image_url"}])]).status_code == 200


def test_the_openapi_document_describes_the_request(server):
    request = server.get("/openapi.json").json()["components"]["schemas"]["TrackRequest"]
    assert list(request["properties"]) == ["messages", "schema", "values", "today"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"messages": [', 400, "not valid JSON"),
        ("[" * 50_000, 400, "recursion"),
        ('{"messages": [{"role": "user", "content": "\\ud83d"}]}', 400, "surrogate"),
        (b"\xff\xfe", 400, "not valid JSON"),
        ([], 422, "expected an object"),
        ({"messages": [said(3)]}, 422, "messages[0].content"),
        ({"messages": [], "values": {"colour": ["red"]}}, 422, "no such slot"),
        ({"messages": [said("", set={"colour": "red"})]}, 422, "no slot 'colour'"),
        ({"messages": [], "today": "soon"}, 422, "YYYY-MM-DD"),
        ({"messages": [], "todya": "2027-03-10"}, 422, "known field. Did you mean 'today'"),
        ({"messages": [], "slots": {}}, 422, "'slots' is not a known field"),
        ({"messages": [], "set": {"hotel-area": "east"}}, 422, "'set' goes on the message"),
        ({"messages": [said([PARTS[0] | {"set": {}}])]}, 422, "not on a part"),
        ({"messages": [said("", today="2027-03-10")]}, 422, "messages[0]: 'today' goes beside"),
        ({"messages": [{"role": "user", "parts": PARTS}]}, 422, 'not in "parts"'),
        ({"messages": [said("") | {"text": "To Ely"}]}, 422, 'not in "text"'),
        ({"messages": [{"role": "assistant", "parts": PARTS}]}, 422, "messages[0]: the assistant"),
        ({"messages": [{"role": "user", "contnet": "Ely", "state": {}}]}, 422, "cannot find"),
        ({"messages": [said([{"type": "input_audio"}])]}, 422, "no transcript"),
        ({"messages": [said("x" * 10_001)]}, 422, "limit is 10,000"),
        ({"messages": [said("x" * 10_000)] * 21}, 422, "limit is 200,000"),
        ({"messages": [said("")] * 2001}, 422, "at most 2000"),
        ({"messages": [said("x" * 2**20)]}, 413, "limit"),
    ],
    ids=range(23),
)
def test_bad_requests_get_their_cause(server, body, status, cause):
    content = body if isinstance(body, str | bytes) else json.dumps(body)
    answer = server.post("/v1/track", content=content, headers=JSON)
    assert answer.status_code == status and cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "rebound.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_sites_cannot_call_it(server, headers, status):
    answer = server.post("/v1/track", content='{"messages": []}', headers=JSON | headers)
    assert answer.status_code == status and "access-control-allow-origin" not in answer.headers


def test_overload_is_refused_and_not_queued(serving):
    with serving("--queue", "0") as (_, client), ThreadPoolExecutor(64) as pool:
        answers = list(pool.map(lambda n: track(client, [said(str(n))] * 40), range(64)))
    assert {answer.status_code for answer in answers} == {200, 503}
    assert all(a.headers["Retry-After"] == "1" for a in answers if a.status_code == 503)


def test_workers_with_a_key_give_the_same_answer_and_tell_nothing(serving, server):
    with serving("--workers", "2", "--api-key", "sesame") as (process, client):
        assert track(client, TALK).status_code == client.get("/metrics").status_code == 401
        client.headers["Authorization"] = "Bearer sesame"
        assert track(client, TALK).json() == track(server, TALK).json()
        metrics = client.get("/metrics").text
        process.terminate()
        logs = process.stderr.read()
        assert process.wait(30) == 0
    assert 'slotwise_requests_total{status="200"} 1.0' in metrics
    assert 'slotwise_slot_filled_total{slot="train-day"} 1.0' in metrics
    assert "Ely" not in metrics + logs and "Traceback" not in logs


def test_refusals_to_start(server, cli):
    assert "API key" in cli("serve", "--host", "0.0.0.0", fails=True).stderr
    in_use = cli("serve", "--port", server.base_url.port, fails=True).stderr
    assert "already in use" in in_use and len(in_use.splitlines()) == 1


def test_the_api_keeps_to_its_openapi_document(server, tmp_path):
    checks = "not_a_server_error," + ",".join(
        f"{each}_conformance" for each in ("status_code", "content_type", "response_schema")
    )
    options = f"--checks {checks} --max-examples 60 --seed 1 --phases examples,fuzzing"
    command = ["-m", "schemathesis.cli", "run", f"{server.base_url}/openapi.json", *options.split()]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
