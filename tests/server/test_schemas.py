"""Serving a model that takes any schema."""

import pytest
from playwright.sync_api import expect
from toy import SCHEMA, save_json

SLOTS = SCHEMA["slots"] | {"extras": {"many": True, "required": True}}
TALK = [{"role": "user", "content": "I'd like to book for 12 noon."}]


@pytest.fixture(scope="module")
def client(serving, tmp_path_factory):
    schema = save_json(tmp_path_factory.mktemp("served") / "schema.json", {"slots": SLOTS})
    with serving("--schema", schema) as (_, client):
        yield client


def test_a_request_may_bring_its_schema_and_set_a_list(client):
    def track(messages, **more):
        return client.post("/v1/track", json={"messages": messages, **more})

    assert track([]).json()["missing"] == ["extras"]
    assert track(TALK).json()["state"]["time"] == "12:00"
    time = {"description": "time of the booking", "format": "time", "formatMaximum": "11:00"}
    tool = {"name": "book", "input_schema": {"properties": {"time": time}}}
    answer = track(TALK, schema=tool).json()  # and not the cached answer to the same talk
    assert (answer["state"], list(answer["invalid"])) == ({"time": "12:00"}, ["time"])
    assert track(TALK, schema="schema.json").status_code == 422

    answer = track([TALK[0] | {"set": {"extras": ["cake", "candles"]}}]).json()
    assert answer["state"]["extras"] == answer["changes"]["extras"] == ["cake", "candles"]
    assert [item["confidence"] for item in answer["slots"]["extras"]["items"]] == [1, 1]


def test_numbers_and_booleans_are_set_as_json_writes_them(client):
    schema = {"slots": {"guests": {"type": "number"}, "agreed": {"type": "boolean"}}}
    messages = [{"role": "system", "content": "", "set": {"guests": 3, "agreed": True}}]
    answer = client.post("/v1/track", json={"messages": messages, "schema": schema}).json()
    assert answer["state"] == {"guests": "3", "agreed": "true"}


def test_the_playground_has_the_servers_slots_and_examples_that_read(client, page):
    page.goto(str(client.base_url))
    expect(page.locator(".slot .name")).to_have_text(list(SLOTS))
    expect(page.locator("#welcome button").first).to_contain_text("This server's schema")
    for example in page.evaluate("import('./assets/examples.js').then((own) => own.BUSINESSES)"):
        assert client.post("/v1/track/schema", json={"text": example["schemaText"]}).is_success
