"""The examples, and the commands that the docs tell a newcomer to run."""

import json
import re
import runpy
import shlex

import openpyxl

import slotwise


def test_the_readme_shows_real_output(root, capsys):
    _, code, _, shown, *_ = (root / "README.md").read_text().split("```")
    exec(code.removeprefix("python"), {"__name__": "readme"})
    assert capsys.readouterr().out == shown.removeprefix("text\n")


def test_the_multiwoz_example(cli, root):
    printed = cli("chat", root / "examples/booking.jsonl").stdout
    assert re.findall(r"(?m)^ +(\S+ = .*?) +\d+%", printed) == [
        "restaurant-bookday = thursday",
        "restaurant-bookpeople = 4",
        "restaurant-booktime = 19:30",
        "restaurant-name = copper lantern",
        "restaurant-bookday = friday",
        "taxi-arriveby = 19:15 (before)",
        "taxi-departure = marlowe house",
        "taxi-destination = copper lantern",
    ]


def teacher_of(sheet):
    """Stands in for an LLM, with the labels that a sheet has for the same conversations."""
    by_text = {tuple(user for _, user in each.exchanges()): each for each in slotwise.read(sheet)}

    def answer(request):
        turns = json.loads(request.data)
        dialogue = by_text[tuple(turn["user"] for turn in turns.values())]
        changes, before = {}, {}
        for key, message in zip(turns, dialogue.user_messages, strict=True):
            changes[key] = [{k: v} for k, v in message.state.items() if before.get(k) != v]
            before = message.state
        return changes

    return answer


def test_the_tutorial(cli, root, tmp_path, llm_server):
    (tmp_path / "examples").symlink_to(root / "examples")
    llm_server.answer = teacher_of(root / "examples/bike-shop/conversations.csv")
    page = (root / "docs/tutorial.md").read_text().replace("\\\n", "")
    commands = [shlex.split(line)[1:] for line in page.splitlines() if line.startswith("slotwise ")]
    untrained, from_calls, from_llm, train, trained, to_sheet, check = commands
    shown = json.loads(page.split("```json")[1].split("```")[0])
    assert json.loads(cli(*untrained).stdout)["messages"][-1]["state"] == shown
    assert "Labelled 30 of" in cli(*from_calls).stderr and not llm_server.requests
    labelling = cli(*from_llm).stderr
    assert "30 of 30 conversation(s) are model-labelled" in labelling and "failed" not in labelling
    done = cli(*train, "--epochs", "2")
    assert "Training guided" in done.stderr and "Next: slotwise chat" in done.stdout
    assert "model-labelled by your-model" in (tmp_path / "bikes/README.md").read_text()
    assert json.loads(cli(*trained).stdout)["messages"][-1]["state"] == shown
    cli(*to_sheet)
    assert openpyxl.load_workbook(tmp_path / "review.xlsx").active["D2"].value == "brakes"
    assert "Nothing to mend" in cli(*check).stdout


def test_the_booking_assistant(bundled, root):
    assistant = runpy.run_path(root / "examples/assistant.py")
    replies = {
        "Which": "I want to eat at the Copper Lantern.",
        "What day": "On Friday.",
        "What time": "At 7 pm.",
        "How many": "For 3 people.",
        "Did you mean": "yes",
    }
    asked = []

    def ask(line):
        asked.append(line)
        assert len(asked) < 10
        return next(reply for start, reply in replies.items() if line.startswith(start))

    assistant["book"].__globals__["CONFIRM_BELOW"] = 0.99999
    booking = assistant["book"](bundled.session(), ask)
    assert booking.pop("restaurant-name").endswith("copper lantern")
    assert list(booking.values()) == ["friday", "3", "19:00"]
    assert "Did you mean friday? (yes/no)" in asked


def test_links_between_pages_hold(root):
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        prose = "".join(page.read_text().split("```")[::2])
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
