"""`invent`, against a small local server."""

import json
import zlib

import jsonschema
import pytest

import slotwise
from slotwise import LLM, SlotwiseError
from slotwise.teaching import briefs

SCHEMA = {
    "locale": "en-GB",
    "slots": {
        "size": {"values": ["small", "large"]},
        "toppings": {"many": True},
        "order": {"type": "code", "pattern": r"[A-Z]\d{4}"},
        "from": {"type": "date", "min": "today"},
        "until": {"type": "date"},
        "count": {"type": "number"},
    },
}


def conversation(request, count=None):
    """The user gives a number that differs with the brief, and then toppings."""
    count = count or zlib.crc32(request.data.encode()) % 9000 + 1
    turn = {"assistant": "More?", "user": "Ham and egg.", "changes": [{"toppings": ["ham", "egg"]}]}
    answer = dict.fromkeys(request.shape["properties"], turn)
    answer["turn_1"] = {
        "assistant": "",
        "user": f"{count} please",
        "changes": [{"count": f"{count}"}],
    }
    jsonschema.validate(answer, request.shape)
    return answer


def test_the_command_writes_what_trains_and_pays_only_for_more(llm_server, cli, tmp_path):
    llm_server.answer = conversation
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))
    arguments = ["invent", "--schema", "schema.json", "--llm", "small", "-o", "out.jsonl"]
    assert "5 of 5 conversation(s)" in cli(*arguments, "--count", 5).stderr
    written = list(slotwise.read(tmp_path / "out.jsonl"))
    assert all(each.labelling_model == "small" and each.today for each in written)
    assert written[0].user_messages[-1].state["toppings"] == ["Ham", "egg"]
    assert {each.kind for each in slotwise.check(written, schema=SCHEMA)} == {"few examples"}

    llm = LLM("small", llm_server.url)
    more = slotwise.invent(SCHEMA, llm, 7, answers=tmp_path / "out.jsonl.answers")
    assert more[:5] == written and len(llm_server.requests) == 7
    slotwise.write(more, tmp_path / "out.csv")
    assert "Ham; egg" in (tmp_path / "out.csv").read_text()


def test_a_conversation_is_cut_at_a_fault_and_replaced_if_nothing_is_left(llm_server, caplog):
    def answer(request):
        written = conversation(request)
        key = "turn_1" if len(llm_server.requests) == 1 else "turn_3"
        return written | {key: written[key] | {"changes": [{"toppings": ["tuna"]}]}}

    llm_server.answer = answer
    written = slotwise.invent(SCHEMA, LLM("small", llm_server.url, concurrency=1), 2)
    assert [(each.id, len(each.user_messages)) for each in written] == [
        ("invented-0-2", 2),
        ("invented-0-3", 2),
    ]
    assert "3 with a value not in the text" in caplog.text


def test_a_poor_writer_is_paid_for_twice_the_count_at_most(llm_server, caplog):
    def answer(request):
        written = conversation(request, count=2)
        return written | {"turn_2": written["turn_2"] | {"user": " "}}

    llm_server.answer = answer
    assert len(slotwise.invent(SCHEMA, LLM("small", llm_server.url), 3)) == 1
    assert len(llm_server.requests) == 6 and "1 of 3 conversation(s)" in caplog.text
    silent = {"assistant": "", "user": "", "changes": []}
    llm_server.answer = lambda request: dict.fromkeys(request.shape["properties"], silent)
    with pytest.raises(SlotwiseError, match="no conversation that passes"):
        slotwise.invent(SCHEMA, LLM("small", llm_server.url), 1)
    llm_server.answer = lambda _: {}
    with pytest.raises(SlotwiseError, match="no usable answer"):
        slotwise.invent(SCHEMA, LLM("small", llm_server.url), 1)


def test_briefs_vary_as_far_as_the_schema_allows():
    schema = slotwise.read_schema(SCHEMA)
    texts = ["\n".join(briefs.brief(schema, 0, number).lines) for number in range(200)]
    assert len(set(texts)) == 200 and sum(briefs.SPOKEN in text for text in texts) == 50
    for wanted in "adds to toppings", "size, such as large", "from and until", "withdraws", "en-GB":
        assert any(wanted in text for text in texts), wanted
    assert not any("adds to size" in text for text in texts)
    assert briefs.brief(schema, 1, 0) != briefs.brief(schema, 0, 0)
    assert briefs.brief(slotwise.read_schema({"slots": {"only": {}}}), 0, 0).lines
