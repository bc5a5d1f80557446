from datetime import datetime, time

import openpyxl
import pytest
from toy import dialogue, states

import slotwise
from slotwise import SlotwiseError

CLEAN = """conversation,speaker,text,venue,time
c1,user,"Café Noël, s’il vous plaît",Café Noël,
c1,assistant,When?,,
c1,user,At 19:30,,19:30
c1,user,Not there,none,
"""
STATES = [[{"venue": "Café Noël"}, {"venue": "Café Noël", "time": "19:30"}, {"time": "19:30"}]]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    return list(slotwise.read(tmp_path / "s.csv"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CLEAN, encoding) for encoding in ("utf-8-sig", "cp1252", "utf-16")),
        (CLEAN.replace(",", ";").replace("; ", ", ").replace("\n", "\r\n"), "utf-8"),
        ("Bookings, March\n\n" + CLEAN.replace("\n", "\n,,,,\n"), "utf-8"),
        (CLEAN.replace("user", "Customer").replace("assistant", "Agent"), "utf-8"),
        (CLEAN.replace("conversation,speaker,text", "Conversation ID,SPEAKER, Text"), "utf-8"),
        (CLEAN.replace(",,19:30", ",,7:30:00 PM"), "utf-8"),
        (CLEAN.replace(",,19:30", ",Café Noël,19:30:00"), "utf-8"),
        (CLEAN.replace("c1,assistant", ",assistant"), "utf-8"),
    ],
    ids=range(10),
)
def test_sheets_as_people_save_them(tmp_path, text, encoding):
    clean = read(tmp_path, CLEAN)
    assert states(clean) == STATES
    assert read(tmp_path, text, encoding) == clean


def test_cells_that_excel_retyped(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["conversation", "speaker", "text", "time", "people", "day"])
    book.active.append([1, "user", 4, time(19, 30), 4.0, datetime(2027, 1, 8)])
    book.save(tmp_path / "s.xlsx")
    (found,) = slotwise.read(tmp_path / "s.xlsx")
    assert found == dialogue(("4", {"time": "19:30", "people": "4", "day": "2027-01-08"}), name="1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c1,assistant", "c1,Sam", "row 3: the speaker 'Sam'"),
        ("When?,,", "When?,,20:00", "row 3: time changes on the assistant's row"),
        ("At 19:30,,", "At, say, 19:30,,", "row 4: .* no header"),
        ("venue,time", "venue,Venue", "two columns"),
        ("conversation,", "topic,", "which conversation"),
        ("Not there,none,", '"Not there,none,', "row 5.*quote"),
    ],
)
def test_what_is_ambiguous_names_the_row(tmp_path, old, new, message):
    with pytest.raises(SlotwiseError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_round_trip_keeps_text_as_text(tmp_path, suffix):
    written = [dialogue(("=1+1", {"a": "-2"}), ('\'=x\n"é"', {"b": ["07:30", "x"]}), ("@", {}))]
    path = tmp_path / f"out.{suffix}"
    slotwise.write(written, path)
    assert list(slotwise.read(path)) == written
    if suffix == "xlsx":
        assert openpyxl.load_workbook(path).active["C2"].data_type == "s"
    else:
        assert "'=1+1" in path.read_text(encoding="utf-8")


def test_doubtful_cells_are_marked(tmp_path):
    slots = {"a": {"confidence": 0.55, "alternatives": [{"value": "z", "confidence": 0.4}]}}
    predicted = dialogue({}).with_predictions([{"state": {"a": "x", "b": "y"}, "slots": slots}])
    slotwise.write([predicted], tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["D2"].comment.text, sheet["D2"].fill.fill_type) == ("55% sure\nor z 40%", "solid")
    assert (sheet["E2"].comment, sheet["E2"].fill.fill_type) == (None, None)


def test_an_export_with_message_ids_and_timestamps(tmp_path):
    rows = "1,s,9:01,user,With mustard\n2,s,9:02,agent,Ok\n3,s,9:03,user,Thanks"
    (found,) = read(tmp_path, f"[Export] March\nid,session_id,timestamp,role,content\n{rows}")
    assert found.exchanges() == [("", "With mustard"), ("Ok", "Thanks")]


def test_a_header_in_another_case_and_a_retyped_time_score_the_same(tmp_path):
    rows = "".join(f"1,user,text,{hour}:15\n" for hour in range(9, 15))
    gold = read(tmp_path, f"conversation,speaker,text,TIME\n{rows}")
    predicted = dialogue(*({"time": f"{hour:02}:15"} for hour in range(9, 15)), name="1")
    schema = slotwise.Schema(slots={"time": {"type": "time"}})
    assert slotwise.score(gold, [predicted], schema=schema).joint_goal_accuracy == 1
