import json
import subprocess
import sys

import pytest
from toy import dialogue

import slotwise

LINE = (
    '{"id": "c", "note": 1, "messages": [{"role": "user", "content": "A train to Ely, please."}]}\n'
)


def test_track_from_standard_input(cli):
    tracked = json.loads(cli("track", "-", "--details", stdin=LINE).stdout)
    (message,) = tracked["messages"]
    assert tracked["note"] == 1 and message["state"] == {"train-destination": "ely"}
    assert message["slots"]["train-destination"]["evidence"]["text"] == "Ely"


def test_writing_over_the_input_loses_nothing(cli, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(LINE)
    cli("track", path, "-o", path)
    tracked = path.read_text()
    assert json.loads(tracked)["messages"][0]["state"]
    assert "states would be replaced" in cli("track", path, "-o", path, fails=True).stderr
    cli("track", tmp_path, "-o", path, fails=True)
    cli("evaluate", path, "--report", path, fails=True)
    assert path.read_text() == tracked


def test_a_catalogue_is_never_overwritten(cli, tmp_path):
    (names := tmp_path / "names.csv").write_text("venue\nRed Fox\n")
    values = "restaurant-name=names.csv:venue"
    done = cli("track", "-", "--values", values, "-o", names, stdin=LINE, fails=True)
    assert "lists would be replaced" in done.stderr and names.read_text() == "venue\nRed Fox\n"


def test_a_bad_line_leaves_the_old_output(cli, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    done = cli("track", "-", "-o", "out.jsonl", stdin=LINE + "{oops\n", fails=True)
    assert "line 2" in done.stderr and len(done.stderr.splitlines()) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_chat(cli):
    shown = cli("chat", stdin="A train to Ely.\nassistant: Which day?\nOn Monday.\n/undo\n").stdout
    assert shown.count("train-destination = ely") == 2 and shown.count("train-day = monday") == 1


def test_evaluate_is_track_then_score(cli, tmp_path):
    gold = dialogue(
        ("A train to Ely.", {"train-destination": "ely"}), ("Bye.", {"train-day": "monday"})
    )
    slotwise.write([gold], tmp_path / "gold.jsonl")
    cli("track", "gold.jsonl", "-o", "p.json", "--to", "mwzeval")
    scored = json.loads(cli("score", "gold.jsonl", "p.json", "--json").stdout)
    evaluated = json.loads(cli("evaluate", "gold.jsonl", "--json").stdout)
    for name in (
        "joint_goal_accuracy",
        "slot_accuracy",
        "slot_f1",
        "turns",
        "dialogues",
        "signature",
    ):
        assert scored[name] == evaluated[name]
    assert "Joint goal accuracy  50.0" in cli("score", "gold.jsonl", "p.json").stdout
    assert "B - A: +50.0" in cli("compare", "gold.jsonl", "p.json", "gold.jsonl").stdout
    cli("convert", "p.json", "--to", "convlab", "--gold", "gold.jsonl", "-o", "c.json")
    assert slotwise.score([gold], tmp_path / "c.json").joint_goal_accuracy == 0.5


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [("torch", ["train", "x", "--out", "m"], "train"), ("fastapi", ["serve"], "serve")],
)
def test_a_missing_extra_gives_its_install_command(tmp_path, missing, arguments, extra):
    code = (
        f"import sys; sys.modules[{missing!r}] = None; from slotwise.cli.main import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 1 and done.stderr.endswith(f'pip install ".[{extra}]"\n')
    assert len(done.stderr.splitlines()) == 1


def test_standard_input_does_not_get_round_the_guard(cli, tmp_path):
    path = tmp_path / "gold.jsonl"
    slotwise.write([dialogue(("A train to Ely.", {"mine": "label"}))], path)
    labels = path.read_text()
    with path.open() as redirected:
        command = [sys.executable, "-m", "slotwise", "track", "-", "-o", path]
        done = subprocess.run(command, stdin=redirected, capture_output=True, text=True)
    assert done.returncode == 1 and "also an input" in done.stderr
    assert "also an input" in cli("track", "-", "-o", path, stdin=labels, fails=True).stderr
    assert path.read_text() == labels
    cli("track", "-", "-o", path, stdin=labels.replace("Ely", "Norwich"))


def test_fail_under_holds_an_accuracy(cli, tmp_path):
    right, wrong = {"train-destination": "ely"}, {"train-day": "monday"}
    gold = [dialogue(("A train to Ely.", right if n < 29 else wrong), name=n) for n in range(100)]
    slotwise.write(gold, tmp_path / "gold.jsonl")
    evaluate = "evaluate", "gold.jsonl", "--workers", 1, "--json", "--fail-under"
    cli(*evaluate, 29)
    under = cli(*evaluate, 29.5, "--report", "report.html", fails=True)
    assert under.returncode == 1 and "is 29, which is under 29.5" in under.stderr
    assert json.loads(under.stdout)["turns"] == 100 and (tmp_path / "report.html").exists()
    assert "a percentage" in cli(*evaluate, 0.9, fails=True).stderr
