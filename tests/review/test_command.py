"""`slotwise review` as a process, with the general model."""

import json
import signal

import pytest
from listening import listening
from reviewing import SCHEMA, talk, written

COMMAND = ["review", "in.jsonl", "--schema", "schema.json", "--port", "0"]
KEY = {"Authorization": "Bearer sesame"}


@pytest.fixture(autouse=True)
def files(tmp_path):
    lines = [talk("A train to Ely.", id="ely"), talk("From York \ud83d", "To Hull.", id="hull")]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))


def running(folder):
    options = ["-o", "out.jsonl", "--api-key", "sesame"]
    return listening(*COMMAND, *options, ready="/", stop=signal.SIGKILL, cwd=folder)


def test_it_is_guarded_and_goes_on_after_a_kill(tmp_path, cli):
    with running(tmp_path) as (_, client):
        answer = client.get("/v1/conversation", headers=KEY)
        assert answer.headers["cache-control"] == "no-store"
        assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
        first = answer.json()["conversation"]
        decision = {"key": first["key"], "seen": first["seen"]}
        assert client.get("/v1/conversation").status_code == 401
        for headers, status in [
            ({}, 401),
            (KEY | {"Origin": "http://other.test"}, 403),
            (KEY | {"Content-Type": "text/plain"}, 415),
        ]:
            assert client.post("/v1/accept", json=decision, headers=headers).status_code == status
        assert "'turn' is missing" in client.post("/v1/mend", json=decision, headers=KEY).text
        assert not (tmp_path / "out.jsonl").exists()
        assert client.post("/v1/accept", json=decision, headers=KEY).status_code == 200
        assert "Another review" in cli(*COMMAND, "-o", "out.jsonl", fails=True).stderr

    with running(tmp_path) as (process, client):
        second = client.get("/v1/conversation", headers=KEY).json()["conversation"]
        decision = {"key": second["key"], "seen": second["seen"]}
        assert client.post("/v1/accept", json=decision, headers=KEY).status_code == 200
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert sorted(written(tmp_path / "out.jsonl")) == ["ely", "hull"]


def test_the_output_is_never_the_input(cli):
    assert "also an input" in cli(*COMMAND, "-o", "in.jsonl", fails=True).stderr
    assert "lies in the input" in cli("review", ".", "-o", "out.jsonl", fails=True).stderr
