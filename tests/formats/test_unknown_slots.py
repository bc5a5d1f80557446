import pytest

import slotwise
from slotwise import Dialogue, SlotwiseError


def unknown(dialogue):
    return [dialogue.unknown_at(message) for message in dialogue.user_messages]


@pytest.mark.parametrize("copy", ["copy.jsonl", "copy.csv", "copy.xlsx"])
def test_the_stored_sample_keeps_its_meaning(root, tmp_path, copy):
    slotwise.write(slotwise.read(root / "tests/stored/dialogues-3.jsonl"), tmp_path / copy)
    (dialogue,) = slotwise.read(tmp_path / copy)
    cover = {"insurance": "none"}
    assert [message.state for message in dialogue.user_messages] == [None, cover, cover]
    assert unknown(dialogue) == [[], ["branch"], []] and dialogue.none_is_value


def test_in_an_earlier_version_the_field_is_the_users_own():
    message = {"role": "user", "content": "Hi", "state": {"a": "x"}, "unknown_slots": ["a"]}
    assert unknown(Dialogue(messages=[message], format_version=2)) == [[]]
    with pytest.raises(SlotwiseError, match="both in a state and in its unknown_slots"):
        slotwise.write([{"messages": [message], "format_version": 3}], "-")


def test_a_slot_stays_unknown_in_a_sheet_until_its_cell_is_filled(tmp_path):
    rows = ["x,(unknown slot)", ",", "(unlabelled),", ",(unset)", "(unknown slot),y"]
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("\n1,user,Hm,".join(["conversation,speaker,text,a,b", *rows]))
    (dialogue,) = slotwise.read(sheet)
    assert unknown(dialogue) == [["b"], ["b"], [], [], ["a"]]
    assert dialogue.user_messages[-1].state == {"b": "y"}


def test_predictions_leave_nothing_unknown(root):
    (dialogue,) = slotwise.read(root / "tests/stored/dialogues-3.jsonl")
    assert unknown(dialogue.with_predictions([{"state": {}}] * 3)) == [[], [], []]
