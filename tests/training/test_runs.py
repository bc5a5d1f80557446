import json
import os
import shutil
import socket
import subprocess
import sys
from random import Random

import pytest
from toy import SCHEMA, dialogue, save_json, toy_dialogues

import slotwise
from slotwise import SlotwiseError
from slotwise.formats.corpus import Corpus
from slotwise.models.calibration import fit_calibration
from slotwise.training import loop
from slotwise.training.data import load_data
from slotwise.training.recipe import make_plan


def story(folder):
    return json.loads((folder / "config.json").read_text())["training"]


def test_a_killed_run_spares_the_old_model_and_resumes_exactly(
    trained, toy_options, tmp_path, monkeypatch
):
    out, options = tmp_path / "m", toy_options("luna", epochs=3)
    slotwise.train(toy_dialogues(), tmp_path / "whole", **options)
    shutil.copytree(trained("dss"), out)
    (out / "notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    step = loop.Loop._step

    def dying(self, batch):
        if self.record.steps == 8:
            raise KeyboardInterrupt
        return step(self, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop.Loop, "_step", dying)
        slotwise.train(toy_dialogues(), out, **options)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before

    with pytest.raises(SlotwiseError, match="different seed"):
        slotwise.train(toy_dialogues(), out, resume=True, seed=1, **options)
    slotwise.train(toy_dialogues(), out, resume=True, **options)
    weights = [(folder / "model.safetensors").read_bytes() for folder in (out, tmp_path / "whole")]
    assert weights[0] == weights[1]
    assert (out / "notes.txt").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "whole"]


def test_the_clock_ends_a_run_and_the_schedule_fits_it(toy_options, tmp_path):
    slotwise.train(
        toy_dialogues(), tmp_path / "m", max_minutes=0.01, **toy_options("luna", epochs=10**6)
    )
    assert story(tmp_path / "m")["epochs"] < 1000
    assert [loop.rate_factor(p, 0.2) for p in (0, 0.1, 0.2, 0.6, 1)] == pytest.approx(
        [0, 0.5, 1, 0.5, 0]
    )


def test_the_best_checkpoint_on_dev_is_kept(untrained, tmp_path):
    learner = untrained("luna", epochs=3, dev_checks=3)
    items = learner.items(learner.ontology.example(toy_dialogues()[0]))
    weight, scores, seen = learner.model.turn_to_slot.query.weight, iter([0.1, 0.9, 0.5]), []

    def judge():
        seen.append(weight.clone())
        return next(scores)

    loop.Loop(learner, items, judge, tmp_path / "c", {}, loop.make_accelerator()).run()
    assert weight.equal(seen[1]) and not weight.equal(seen[2])


def test_the_default_start_is_warm_and_an_encoder_starts_cold(make_encoder):
    assert make_plan(None, None, None, {}).start_name == "the MultiWOZ model"
    assert make_plan(None, None, None, {}).start is not None
    assert make_plan(None, None, None, {"encoder": make_encoder()}).start is None
    assert make_plan("luna", None, None, {}).start is None


def test_a_conversations_beginnings_are_held_out_with_it():
    talks = [[(f"to {n}", {"to": str(n)}), ("yes", {"to": str(n)})] for n in range(20)]
    logged = [dialogue(*turns[:end], name=f"{turns}{end}") for turns in talks for end in (1, 2)]
    data = load_data(Corpus(logged))
    train, dev = ({each.messages[0].content for each in side} for side in (data.train, data.dev))
    assert len(dev) == 2 and not train & dev


def test_dev_is_held_out_by_dialogue_and_lends_no_values():
    dialogues = [dialogue((f"to {n // 2}", {"to": str(n // 2)}), name=n) for n in range(40)]
    data = load_data(Corpus(dialogues))
    assert (len(data.train), len(data.dev)) == (36, 4)
    assert not {each.labels()[0]["to"].value for each in data.dev} & set(data.ontology.seen["to"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arch": "lunar"}, "Did you mean 'luna'"),
        ({"arch": "luna", "settings": {"beta": 0.5}}, "belongs to --arch dss"),
        ({"settings": {"epoch": 1}}, "Did you mean 'epochs'"),
        ({"settings": {"window": 5}}, "cannot become 5"),
        ({"epochs": 0}, "epochs: should be greater"),
        ({"arch": "dss", "recipe": "papers"}, "Did you mean 'paper'"),
    ],
)
def test_bad_settings_are_refused(tmp_path, options, message):
    with pytest.raises(SlotwiseError, match=message):
        slotwise.train(toy_dialogues(), tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


def test_bad_encoders_and_destinations_are_refused(tmp_path):
    save_json(tmp_path / "gpt" / "config.json", {"model_type": "gpt2"})
    with pytest.raises(SlotwiseError, match="is a gpt2 model"):
        slotwise.train(toy_dialogues(), tmp_path / "m", encoder=tmp_path / "gpt")
    with pytest.raises(SlotwiseError, match="not a model folder"):
        slotwise.train(toy_dialogues(), tmp_path / "gpt")


def test_calibration_corrects_an_overconfident_model():
    random = Random(0)
    outcomes = [(said, random.random() < real) for said, real in [(0.99, 0.9), (0.8, 0.6)] * 2000]
    calibrate = fit_calibration(outcomes)
    found = [calibrate(slotwise.SlotBelief("x", said, (), None)).confidence for said in (0.99, 0.8)]
    assert found == pytest.approx([0.9, 0.6], abs=0.02)


def test_two_processes_under_accelerate(make_encoder, tmp_path):
    slotwise.write(toy_dialogues(), tmp_path / "toy.jsonl")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = (
        "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    )
    train = "train toy.jsonl --dev toy.jsonl --out m --arch luna --epochs 40 --schema schema.json"
    rates = "--set encoder_rate=2e-3 --set head_rate=2e-3 --set slot_layers=1 --set batch_size=4"
    save_json(tmp_path / "schema.json", SCHEMA)
    command = f"{launch} --main_process_port {port} -m slotwise {train} {rates} --encoder".split()
    done = subprocess.run(
        [sys.executable, *command, make_encoder()],
        cwd=tmp_path,
        env=os.environ
        | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Dev joint goal accuracy: 100.0") == 1
    assert story(tmp_path / "m")["steps"] == 40 * 48 // (4 * 2)


def test_dev_text_never_reaches_augmentation(toy_options, tmp_path, monkeypatch):
    from slotwise.models.incremental.everyday import EverydayTalk

    observed = []
    monkeypatch.setattr(EverydayTalk, "observe", lambda _, example: observed.append(example))
    options = toy_options("incremental", epochs=1) | {"dev": [dialogue(("only in dev", {}))]}
    monkeypatch.setattr("slotwise.training.run.save_model", lambda *_: None)
    monkeypatch.setattr("slotwise.training.run.shortfall", lambda *_: None)
    slotwise.train(toy_dialogues(), tmp_path / "m", **options)
    assert [each.exchanges for each in observed] == [each.exchanges() for each in toy_dialogues()]


def test_adding_a_slot_keeps_the_known_values():
    old = load_data(Corpus(toy_dialogues()), min_value_count=1).ontology
    wider = slotwise.Schema.model_validate({"slots": SCHEMA["slots"] | {"note": {}}})
    new = [dialogue({"venue": "red owl", "note": "cake"})]
    seen = load_data(Corpus(new), schema=wider, continued=old, min_value_count=1).ontology.seen
    assert sorted(seen["venue"]) == ["blue owl", "red fox", "red owl"] and seen["note"] == ["cake"]


def test_a_rare_value_is_kept_out_of_the_model(toy_options, tmp_path):
    data = [*toy_dialogues(), dialogue(("book red owl", {"venue": "red owl"}))]
    slotwise.train(data, tmp_path / "m", **toy_options("dss", epochs=1))
    stored = json.loads((tmp_path / "m" / "values.json").read_text())
    assert sorted(stored["venue"]) == ["blue owl", "red fox"]
