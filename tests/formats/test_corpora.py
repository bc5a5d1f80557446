import json
import shutil
import tarfile

import pytest
from toy import dialogue, save_json, states

import slotwise
from slotwise import SlotwiseError
from slotwise.core.labels import as_state
from slotwise.formats import labels, sources
from slotwise.formats.corpus import Corpus


def multiwoz_dialogue(area):
    metadata = {
        "hotel": {
            "book": {"booked": [], "day": "monday"},
            "semi": {"area": area, "name": "not mentioned"},
        },
        "hospital": {"book": {}, "semi": {"department": "eyes"}},
    }
    return {
        "goal": {},
        "log": [{"text": "hi", "metadata": {}}, {"text": "ok", "metadata": metadata}],
    }


@pytest.fixture
def multiwoz(tmp_path):
    folder = tmp_path / "MultiWOZ_2.1"
    areas = {"A.json": "east|west", "B.json": "do n't care", "C.json": "north"}
    save_json(folder / "data.json", {name: multiwoz_dialogue(area) for name, area in areas.items()})
    save_json(folder / "train_db.json", [{"day": "monday"}])
    (folder / "valListFile.txt").write_text("B.json\n")
    (folder / "testListFile.txt").write_text("C.json\nGONE.json\n")
    return folder


def sgd_turn(**services):
    frames = [{"service": s, "state": {"slot_values": values}} for s, values in services.items()]
    return {"frames": frames, "speaker": "USER", "utterance": "text"}


@pytest.mark.parametrize("form", ["folder", "zip", "file"])
def test_multiwoz_as_downloaded(multiwoz, form, caplog):
    zipped = shutil.make_archive(multiwoz, "zip", multiwoz.parent, multiwoz.name)
    source = {"folder": multiwoz, "zip": zipped, "file": multiwoz / "data.json"}[form]
    expected = {"train": ["east", "west"], "dev": "dontcare", "test": "north"}
    for split, area in expected.items():
        assert states(slotwise.read(source, split)) == [
            [{"hotel-area": area, "hotel-bookday": "monday"}]
        ]
    assert "lacks 1 of the dialogues in the split list, such as GONE" in caplog.text
    assert "hospital-department" in states(slotwise.read(source, "dev", all_domains=True))[0][0]


def test_no_split_is_used_by_accident(multiwoz):
    assert [d.id for d in Corpus(multiwoz).read(default="train")] == ["A"]
    assert [d.id for d, _ in slotwise.score(multiwoz, multiwoz).judged] == ["C"]
    with pytest.raises(SlotwiseError, match="several splits"):
        slotwise.read(multiwoz)
    (multiwoz / "testListFile.txt").unlink()
    with pytest.raises(SlotwiseError, match="may hold all of MultiWOZ"):
        Corpus(multiwoz).read(default="train")


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["hotel-semi-area", "hotel-area"], "hotel-area"),
        (["hotel-book day", "hotel-bookday", "hotel-day"], "hotel-bookday"),
        (["train-leaveAt", "train-leaveat", "train-leave at", "train-leave"], "train-leaveat"),
        (["train-day"], "train-day"),
    ],
)
def test_one_slot_for_each_spelling(spellings, name):
    assert {labels.slot_name(*spelling.split("-", 1)) for spelling in spellings} == {name}


def test_a_service_keeps_its_state_and_values_need_no_span(tmp_path):
    turns = [
        sgd_turn(hotel={"hotel-name": ["acorn", "the acorn"]}),
        sgd_turn(Bus_1={"to": ["Ely"]}),
    ]
    save_json(tmp_path / "dev" / "dialogues_001.json", [{"dialogue_id": "1", "turns": turns}])
    hotel = {"hotel-name": ["acorn", "the acorn"]}
    assert states(slotwise.read(tmp_path, "dev")) == [[hotel, {**hotel, "Bus_1-to": "Ely"}]]


def test_sgd_protocol_scores_frames(tmp_path):
    turns = [
        sgd_turn(A={"city": ["new york"], "seats": ["1"]}, B={"city": ["ely"]}),
        sgd_turn(B={}),
    ]
    save_json(tmp_path / "dialogues_001.json", [{"dialogue_id": "d", "turns": turns}])
    slots = [{"name": "seats", "is_categorical": True, "possible_values": ["1", "10"]}]
    save_json(tmp_path / "schema.json", [{"service_name": "A", "slots": slots}])
    predicted = dialogue(
        {"A-city": "York, New", "A-seats": "1", "B-city": "elm"}, {"A-seats": "10"}
    )
    scores = slotwise.score(tmp_path, [predicted], protocol="sgd")
    assert scores.joint_goal_accuracy == pytest.approx((1 + 0.67 + 1) / 3)


@pytest.mark.parametrize("shape", ["mwzeval", "convlab"])
def test_prediction_shapes_both_ways(tmp_path, shape):
    state = {"train-leaveat": "09:15", "hotel-bookday": "monday", "train-day": "dontcare"}
    gold = [dialogue({}, state, name="SNG1"), dialogue({"hotel-pricerange": "cheap"}, name="SNG2")]
    slotwise.write(gold, tmp_path / "p.json", shape, gold=gold)
    assert slotwise.score(gold, tmp_path / "p.json").joint_goal_accuracy == 1
    written = json.loads((tmp_path / "p.json").read_text())
    if shape == "mwzeval":
        assert written["sng1"][1]["state"]["train"] == {"leave": "09:15", "day": "dontcare"}
        assert written["sng1"][1]["state"]["hotel"] == {"bookday": "monday"}
    else:
        assert written[0]["predictions"]["state"]["hotel"] == {"book day": "", "price range": ""}
        with pytest.raises(SlotwiseError, match="same order"):
            slotwise.score(gold[::-1], tmp_path / "p.json")


def test_damaged_and_oversized_corpora(multiwoz, monkeypatch):
    zipped = multiwoz.parent / "cut.zip"
    shutil.make_archive(multiwoz.parent / "cut", "zip", multiwoz)
    with monkeypatch.context() as patch, pytest.raises(SlotwiseError, match="over the limit"):
        patch.setattr(sources, "MAX_BYTES", 100)
        slotwise.read(zipped, "test")
    zipped.write_bytes(zipped.read_bytes()[:200])
    with pytest.raises(SlotwiseError, match=r"cut\.zip.*byte 200"):
        slotwise.read(zipped)
    text = (multiwoz / "data.json").read_text()
    for broken, message in [
        (text[:300], r"data\.json, line 1, column \d+"),
        (text.replace("B.json", "A.json"), "'A.json' is a duplicate"),
        (text.replace('"text"', '"said"'), "entry 1.*lacks 'text'"),
    ]:
        (multiwoz / "data.json").write_text(broken)
        with pytest.raises(SlotwiseError, match=message):
            list(slotwise.read(multiwoz, "train"))


@pytest.mark.parametrize(
    ("sample", "split", "counts"),
    [
        ("multiwoz-2.0/test.json.zip", None, (1000, 7372)),
        ("multiwoz-2.1", "test", (1000, 7372)),
        ("multiwoz-2.2", None, (100, 736)),
        ("trade/test_dials.json.gz", None, (999, 7368)),
        ("woz", "dev", (200, 830)),
        ("convlab/woz-data.zip", "test", (400, 1646)),
    ],
)
def test_real_samples(corpora, sample, split, counts):
    read = list(slotwise.read(corpora / "formats" / sample, split))
    assert (len(read), sum(len(each.labels()) for each in read)) == counts


def test_real_sgd(corpora, tmp_path):
    with tarfile.open(corpora / "sgd.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    read = list(slotwise.read(tmp_path / "sgd", "dev"))
    assert (len(read), sum(len(each.labels()) for each in read)) == (1282, 11650)


def test_real_trade_file_holds_the_2_4_labels(corpora):
    first = [
        each.with_predictions({"state": as_state(s)} for s in each.labels())
        for each in slotwise.read(corpora / "formats/trade/test_dials.json.gz")
    ]
    assert slotwise.score(corpora / "multiwoz/test-2.4.jsonl.gz", first).joint_goal_accuracy == 1


def test_real_predictions_with_a_missing_turn(corpora):
    files = (
        corpora / "formats/multiwoz-2.1/test.json.zip",
        corpora / "formats/predictions/pptod.json.gz",
    )
    with pytest.raises(SlotwiseError, match=r"dialogue '\w+'.*no prediction"):
        slotwise.score(*files)
    assert "missing-as-wrong:1" in slotwise.score(*files, missing_as_wrong=True).signature


def test_predictions_saved_in_the_corpus_never_become_its_labels(multiwoz):
    slotwise.write([dialogue({}, name="C")], multiwoz / "test_predictions.jsonl")
    with pytest.raises(SlotwiseError, match="duplicate id"):
        slotwise.score(multiwoz, multiwoz / "test_predictions.jsonl")


@pytest.mark.parametrize("content", ["", '[{"dialogue_id": "2", "serv', "version 1\noid abc"])
def test_a_damaged_file_in_a_folder_is_not_passed_over(tmp_path, content):
    save_json(tmp_path / "dialogues_001.json", [{"dialogue_id": "1", "turns": [sgd_turn()]}])
    (tmp_path / "dialogues_002.json").write_text(content)
    with pytest.raises(SlotwiseError, match="dialogues_002"):
        list(slotwise.read(tmp_path))


def test_a_users_own_slot_names_survive_another_shape(tmp_path):
    gold = [dialogue({"restaurant-time": "noon", "hotel-room_type": "twin", "size": "big"})]
    slotwise.write(gold, tmp_path / "p.json", "mwzeval")
    assert slotwise.score(gold, tmp_path / "p.json").joint_goal_accuracy == 1
