import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import dialogue

import slotwise
from slotwise import Dialogue, SlotwiseError
from slotwise.core.labels import Label
from slotwise.formats import jsonl

GOOD = '{"id": "a", "messages": [{"role": "user", "content": "hi", "state": {}}]}'


def test_what_makes_a_turn():
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "content": "Hello."},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": {"ok": True}, "state": "done"},
        {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
        {"role": "assistant", "content": "Where to?"},
        {"role": "user", "content": [{"type": "text", "text": "Ely"}, {"type": "image_url"}]},
        {"role": "user", "content": "today"},
    ]
    assert Dialogue(messages=messages).exchanges() == [("Hello.\nWhere to?", "Ely"), ("", "today")]


def test_unset_values_and_lists_in_labels():
    state = {"a": "", "b": None, "c": "None", "d": ["x", "y"], "e": 2, "f": []}
    assert dialogue(state).labels() == [{"d": Label.of("x", "y"), "e": Label.of("2")}]


def test_a_users_own_fields_are_not_taken_for_slotwises():
    own = {"role": "user", "content": "hi", "services": "spa", "slots": {"a": {"free": True}}}
    (message,) = Dialogue(messages=[own]).messages
    assert (message.framed_services, message.details) == (None, {})
    assert message.model_dump(exclude_unset=True) == own


@given(st.text(st.characters(exclude_categories=())).filter(lambda t: t > "\udbff" or t < "\ud800"))
def test_any_text_and_extra_fields_survive(text):
    data = {"meta": [1], "messages": [{"role": "user", "content": text, "at": 3}]}
    again = jsonl.parse_line(jsonl.line(Dialogue.model_validate(data)).encode(), "here")
    assert again.to_dict() == json.loads(json.dumps(data))


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "text", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["role", "content", "state", "type", "text"]), inner)
    ),
    max_leaves=8,
)


@given(JSON, JSON)
def test_any_json_is_read_or_refused_in_words(content, state):
    try:
        read = jsonl.parse(
            {"messages": [{"role": "user", "content": content, "state": state}]}, "here"
        )
    except SlotwiseError as error:
        assert str(error).startswith("here: messages[0]")
    else:
        assert isinstance(read.exchanges()[0].user, str)


def test_files_as_editors_save_them(tmp_path):
    path = tmp_path / "d.txt"
    path.write_bytes(gzip.compress(f"\ufeff{GOOD}\r\n\r\n{GOOD}".encode()))
    assert len(list(slotwise.read(path))) == 2
    path.write_text(json.dumps([json.loads(GOOD)], indent=2))
    assert [d.id for d in slotwise.read(path)] == ["a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{GOOD}\n{GOOD[:30]}".encode(), "line 2: not valid JSON"),
        (f"{GOOD[:30]}\n{GOOD}".encode(), "line 1.*not valid JSON"),
        (f'{GOOD}\n{{"messages": [{{"role": "robot"}}]}}'.encode(), r"line 2: messages\[0\].role"),
        (f"{GOOD}\n{'[' * 100_000}".encode(), "line 2: not valid JSON"),
        (GOOD.encode("utf-16"), "not UTF-8"),
        (b'{"format_version": 4, "messages": []}', "Upgrade slotwise"),
        (gzip.compress(GOOD.encode() * 50)[:-12], "cut short"),
        (b'{"rows": 1}', "Known formats"),
        (b"just some words", "Known formats"),
    ],
    ids=range(9),
)
def test_bad_files_name_the_place_and_cause(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SlotwiseError, match=f"bad.*{message}"):
        list(slotwise.read(tmp_path / "bad"))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield dialogue({})
        raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        slotwise.write(failing(), tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
