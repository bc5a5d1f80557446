"""The figures that the scorers behind `sgd` and `mwzeval` give."""

import json
import tarfile

import pytest
from toy import dialogue, save_json

import slotwise
from slotwise import score

MULTIWOZ = ["attraction", "bus", "hospital", "hotel", "police", "restaurant", "taxi", "train"]
LANGUAGES = {"Media_2": {"subtitle_language": ["None", "English"], "title": None}}


def corpus(folder, services, *turns):
    """A dialogue in SGD's format. A turn gives the slots of each service that has a frame."""
    schema = []
    for name, slots in services.items():
        own = [
            {"name": n, "is_categorical": bool(v), "possible_values": v} for n, v in slots.items()
        ]
        schema.append({"service_name": name, "slots": own})
    save_json(folder / "schema.json", schema)
    written = []
    for turn in turns:
        frames = [{"service": name, "state": {"slot_values": own}} for name, own in turn.items()]
        written.append({"frames": frames, "speaker": "USER", "utterance": "text"})
    save_json(folder / "dialogues_001.json", [{"dialogue_id": "d", "turns": written}])
    return folder


def percent(gold, predicted, protocol="sgd", **options):
    if isinstance(predicted, dict):
        predicted = [dialogue(predicted)]
    return round(100 * score(gold, predicted, protocol=protocol, **options).joint_goal_accuracy, 1)


@pytest.mark.parametrize("idle", [MULTIWOZ, []], ids=["official", "without idle frames"])
def test_sgd_on_multiwoz_multiplies_across_the_turn_and_is_not_fuzzy(tmp_path, idle):
    turn = {name: {} for name in idle} | {"train": {"train-leaveat": ["17:15", "5:15 pm"]}}
    gold = corpus(tmp_path / "gold", {name: {f"{name}-leaveat": None} for name in MULTIWOZ}, turn)
    converted = tmp_path / "converted.jsonl"
    slotwise.write(slotwise.read(gold), converted)
    for source in gold, converted:
        schema = {"schema": gold / "schema.json"}
        assert percent(source, {}, **schema) == 0
        assert percent(source, {"train-leaveat": "17:45"}, **schema) == 0
        assert percent(source, {"train-leaveat": "17:15", "taxi-leaveat": "1"}, **schema) == 0
        assert percent(source, {"train-leaveat": "5:15 pm"}, **schema) == 100


def test_sgd_takes_none_as_a_value(tmp_path):
    none = {"Media_2-subtitle_language": "None"}
    gold = corpus(tmp_path / "a", LANGUAGES, {"Media_2": {"subtitle_language": ["None"]}})
    assert (percent(gold, {}), percent(gold, none)) == (0, 100)
    assert (percent(gold, {}, "strict"), percent(gold, gold, "strict")) == (0, 100)
    unset = corpus(tmp_path / "b", LANGUAGES, {"Media_2": {}})
    assert percent(unset, none) == percent(unset, {"Media_2-title": "None"}) == 0


@pytest.mark.parametrize(
    ("slot", "gold", "predicted", "figure"),
    [
        ("title", ["café"], "cafe", 86),
        ("title", ["New York"], "york, NEW", 100),
        ("title", ["a_b"], "a b", 67),
        ("title", ["Up", "Cars"], ["Cars", "Jaws"], 100),
        ("title", ["Up"], ["Jaws", "Up"], 0),
        ("subtitle_language", ["English"], "english", 0),
        ("subtitle_language", ["English"], "English", 100),
    ],
)
def test_sgd_values(tmp_path, slot, gold, predicted, figure):
    folder = corpus(tmp_path, LANGUAGES, {"Media_2": {slot: gold}})
    assert percent(folder, {f"Media_2-{slot}": predicted}) == figure


def test_sgd_keeps_apart_services_whose_names_begin_alike(tmp_path):
    services = {"bank": {"city": None}, "bank-loans": {"term": ["1", "2"]}}
    both = {"bank": {"city": ["Ely"]}, "bank-loans": {"term": ["1"]}}
    predicted = {"bank-city": "Ely", "bank-loans-term": "2"}
    assert percent(corpus(tmp_path, services, both), predicted) == 50

    gold = corpus(tmp_path, services, both, {"bank": both["bank"]})
    scores = score(gold, [dialogue(predicted, predicted)], protocol="sgd")
    assert scores.by_domain == {
        "bank": {"joint_goal_accuracy": 1, "turns": 2},
        "bank-loans": {"joint_goal_accuracy": 0, "turns": 1},
    }


def test_a_service_may_have_the_name_of_a_multiwoz_domain(tmp_path):
    services = {"hotel": {"name": None, "people": None}, "bus": {"to": None}}
    turn = {"hotel": {"name": ["café"], "people": ["2"]}, "bus": {"to": ["Ely"]}}
    gold = corpus(tmp_path, services, turn)
    assert percent(gold, {"hotel-name": "cafe", "hotel-people": "2", "bus-to": "Ely"}) == 93


def test_every_sgd_figure_gives_part_credit_and_counts_only_frames(tmp_path):
    services = LANGUAGES | {"Bus_1": {"to": None}}
    media = {"Media_2": {"title": ["café"], "subtitle_language": ["English"]}}
    gold = corpus(tmp_path, services, media, {"Bus_1": {"to": ["Ely"]}})
    first = {"Media_2-title": "cafe", "Media_2-subtitle_language": "English"}
    details = {"Media_2-title": {"confidence": 0.86}}
    turns = [{"state": first, "slots": details}, {"state": {"Bus_1-to": "Ely"}}]
    predicted = [dialogue({}, {}).with_predictions(turns)]
    scores = score(gold, predicted, protocol="sgd", train=[dialogue({"Media_2-title": "café"})])
    assert scores.signature.startswith("protocol:sgd.2|")
    assert scores.joint_goal_accuracy == scores.change_accuracy == pytest.approx(0.93)
    assert scores.slot_accuracy == pytest.approx(5.86 / 6)
    assert scores.slot_f1 == pytest.approx(2.86 / 3)
    assert scores.by_domain["Media_2"] == {"joint_goal_accuracy": 0.86, "turns": 1}
    assert scores.by_closedness == pytest.approx({"categorical": 1, "non_categorical": 0.93})
    assert scores.by_slot["Media_2-title"] == pytest.approx(
        {"accuracy": 0.93, "f1": 0.86, "gold": 1, "predicted": 1}
    )
    assert scores.by_novelty["seen"] == {"accuracy": 0.86, "values": 1}
    assert scores.calibration["expected_calibration_error"] == 0
    assert sum(own["count"] for own in scores.errors.values()) == 1
    [row] = slotwise.compare(gold, predicted, gold, protocol="sgd").dialogues
    assert (row["a"], row["b"]) == (1.86, 2)


@pytest.mark.parametrize(
    ("slot", "gold", "predicted", "figure"),
    [
        ("hotel-parking", "yes", "free", 100),
        ("hotel-type", "guesthouse", "guest house", 100),
        ("restaurant-food", "seafood", "sea food", 100),
        ("hotel-name", "a and b guest house", "A & B guest house", 100),
        ("train-leaveat", "17:00", "5pm", 100),
        ("taxi-arriveby", "after 5:30 p.m.", "1730", 100),
        ("taxi-arriveby", "09:00", "9", 100),
        ("taxi-arriveby", "12:00", "12pm", 0),
        ("restaurant-booktime", "17:00", "5pm", 0),
        ("hotel-area", "east", "East", 0),
        ("hotel-area", "dontcare", "dontcare", 0),
        ("hotel-area", ["east", "dontcare"], "east", 0),
        ("hotel-area", ["east", "west"], ["east", "north"], 100),
    ],
)
def test_mwzeval_values(slot, gold, predicted, figure):
    assert percent([dialogue({slot: gold})], {slot: predicted}, "mwzeval") == figure


@pytest.mark.parametrize("schema", [None, {"slots": {"area": {}}}])
@pytest.mark.parametrize(
    ("gold", "predicted", "figure"),
    [
        (["east", "west"], ["West", "east"], 100),
        (["east", "west"], ["east"], 0),
        ("east", ["east", "west"], 0),
    ],
)
def test_strict_takes_only_the_golds_own_list(schema, gold, predicted, figure):
    given = [dialogue({"area": gold})], {"area": predicted}
    assert percent(*given, "strict", schema=schema) == figure


def test_one_list_of_spellings_leaves_the_other_labels_as_they_were(tmp_path):
    gold = corpus(tmp_path, LANGUAGES, *[{"Media_2": {"title": ["Up", "Up!"]}}] * 2)
    predicted = [dialogue({"Media_2-title": ["Up", "Up!"]}, {"Media_2-title": "Up"})]
    assert percent(gold, predicted, "strict") == 100


def assert_perfect(gold, **options):
    scores = score(gold, gold, **options)
    assert scores.joint_goal_accuracy == scores.slot_f1 == scores.change_accuracy == 1


@pytest.mark.parametrize("protocol", ["strict", "sgd"])
def test_spellings_score_100_against_themselves(tmp_path, protocol):
    turns = [{"A": {"at": each}} for each in (["7 pm"], ["19:00", "7 pm"], ["8 pm", "eight"])]
    gold = corpus(tmp_path, {"A": {"at": None}}, *turns)
    assert_perfect(gold, protocol=protocol, schema={"slots": {"A-at": {"type": "time"}}})


@pytest.mark.parametrize("protocol", ["strict", "mwzeval", "sgd"])
def test_a_typed_label_still_counts_as_it_was_written(tmp_path, protocol):
    turn = {"A": {"at": ["7:30 pm"], "agreed": ["Yes"]}}
    gold = corpus(tmp_path / "gold", {"A": {"at": None, "agreed": ["Yes", "No"]}}, turn)
    schema = {"slots": {"A-at": {"type": "time"}, "A-agreed": {"type": "boolean"}}}
    converted = tmp_path / "converted.jsonl"
    slotwise.write(slotwise.read(gold), converted)
    assert_perfect(converted, protocol=protocol, schema=schema)
    typed = {"A-at": "19:30", "A-agreed": "true"}
    assert percent(converted, typed, protocol, schema=schema) == 100
    assert percent(converted, typed | {"A-agreed": "No"}, protocol, schema=schema) == 0


def test_a_sheet_scores_100_against_itself(tmp_path):
    slots = {"agreed": {"per_turn": True}, "sauce": {"values": ["none"]}, "extras": {"many": True}}
    rows = ["conversation,role,text,agreed,sauce,extras", "1,user,a,yes,none,x; y", "1,user,b,,,"]
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    assert_perfect(tmp_path / "sheet.csv", schema={"slots": slots})


def test_real_sgd_scores_100_against_itself(corpora, tmp_path):
    with tarfile.open(corpora / "sgd.tar.xz") as archive:
        wanted = ("sgd/dev/schema.json", "sgd/dev/dialogues_001.json")
        archive.extractall(tmp_path, filter(lambda m: m.name in wanted, archive), filter="data")
    for protocol in "strict", "sgd":
        assert_perfect(tmp_path / "sgd/dev", protocol=protocol)


def test_real_multiwoz_against_itself_and_as_an_mwzeval_file(corpora, tmp_path, caplog):
    gold, path = corpora / "formats/multiwoz-2.2", tmp_path / "predictions.json"
    for protocol in "strict", "sgd":
        assert_perfect(gold, protocol=protocol)
    assert percent(gold, gold, "mwzeval") == 92.1 and "predict dontcare" in caplog.text

    slotwise.write(slotwise.read(gold), path, "mwzeval")
    assert '"bookday"' in path.read_text() and percent(gold, path, "mwzeval") == 92.1

    def without_dontcare(fields):
        return {name: value for name, value in fields.items() if value != "dontcare"}

    save_json(path, json.loads(path.read_text(), object_hook=without_dontcare))
    assert percent(gold, path, "mwzeval") == 99.9
    assert score(gold, path, protocol="mwzeval").signature.startswith("protocol:mwzeval.2|")


@pytest.mark.parametrize(("sample", "split"), [("woz", "dev"), ("convlab/woz-data.zip", "test")])
def test_other_real_corpora_score_100_against_themselves(corpora, sample, split):
    assert_perfect(corpora / "formats" / sample, split=split)
