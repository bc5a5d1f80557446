"""The report in real browsers."""

import pytest
from browsing import assert_accessible
from playwright.sync_api import expect
from toy import dialogue

from slotwise import evaluate, score, write
from slotwise.core.dialogue import Message

MARKUP = "</script><b>bold</b> /*data*/ &amp;#"


def tracked(gold, *states, **slots):
    return gold.with_predictions([{"state": state, "slots": slots} for state in states])


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    north, friday = {"area": "north"}, {"area": "north", "day": "friday"}
    gold = [
        dialogue(("🙂 up north", north), (MARKUP, north | {"day": MARKUP}), name="<i>"),
        dialogue(("north", north), ("then", friday), ("thanks", friday), name="PMUL2195"),
        dialogue(("north, at the week's end", friday), name="MUL2195"),
        dialogue(("up there", {"area": "Zürich"}), name="SNG0073"),
        *(dialogue(("hello", {}), name=f"idle{number}") for number in range(30)),
    ]
    place = {"turn": 0, "quoted_turn": 0, "role": "user", "start": 5, "end": 10}
    quoted, nan = {"confidence": 0.9, "evidence": place}, float("nan")
    odd = {"confidence": nan, "evidence": {"turn": nan, "start": [nan]}}
    predicted = [
        tracked(gold[0], north | {"<b>stray": "north"}, north, area=quoted, **{"<b>stray": quoted}),
        tracked(gold[1], north, north, north, area=odd),
        tracked(gold[2], north, area={"confidence": 0.5, "evidence": "theirs"}),
        *gold[3:],
    ]
    folder = tmp_path_factory.mktemp("report")
    write(gold, folder / "gold.jsonl")
    score(folder / "gold.jsonl", predicted, report=folder / "report.html")
    return (folder / "report.html").as_uri()


def expect_listed(page, *ids):
    expect(page.locator(".dialogue summary bdi")).to_have_text(list(ids))


def test_an_error_opens_exactly_its_cases_and_back_agrees(address, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    expect(page.locator("#subject")).to_contain_text("in Python on dialogues from gold.jsonl")
    expect(page.locator(".big").first).to_have_text("86.5%")
    assert page.locator(".tall table").first.locator("a").all_inner_texts() == ["day", "area"]

    page.get_by_role("link", name="day: gold friday").press("Enter")
    expect_listed(page, "PMUL2195", "MUL2195")
    expect(page.locator("#count")).to_contain_text("2 cases in 2 of 34 dialogues")
    expect(page.locator(".turn:focus")).to_contain_text("Turn 2")
    expect(page.locator(".turn:focus")).to_be_in_viewport()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".turn:focus")).to_contain_text("week's end")
    page.reload()
    expect(page.locator("[open] summary bdi")).to_have_text("MUL2195")

    page.get_by_role("link", name="day: gold </script>").click()
    expect_listed(page, "<i>")
    expect(page.locator(".turn:focus .text").last).to_have_text(MARKUP)
    assert page.locator("b, i").count() == 0
    page.go_back()
    expect(page.locator("[open] summary bdi")).to_have_text("MUL2195")
    expect(page.locator("#error")).to_have_value("missed")
    page.go_back()
    page.go_back()
    expect(page.locator("#count")).to_have_text("All 34 dialogues.")
    expect(page.locator("#slot")).to_have_value("")
    page.click("#more")
    expect(page.locator("summary:focus")).to_contain_text("idle21")


def test_search_finds_ids_and_values_and_says_when_it_cannot(address, page):
    page.goto(address)
    page.locator("#search").press_sequentially("sng0073")
    expect(page.locator("[open] summary bdi")).to_have_text("SNG0073")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    page.fill("#search", " MUL2195.json")
    expect_listed(page, "MUL2195")
    page.fill("#search", "MUL2195")
    expect_listed(page, "MUL2195", "PMUL2195")
    expect(page.locator("[open] summary bdi")).to_have_text("MUL2195")

    page.select_option("#error", "any")
    page.fill("#search", "ZÜRICH")
    page.get_by_role("link", name="The search alone finds 1 dialogue").click()
    expect_listed(page, "SNG0073")
    page.click("#clear")
    expect(page.locator(".dialogue")).to_have_count(25)


def test_each_slot_has_its_evidence_on_screen_and_in_print(address, any_page):
    page = any_page
    page.goto(f"{address}#open=%3Ci%3E&turn=1")
    expect(page.locator("mark")).to_have_text("north")
    page.keyboard.press("Tab")
    expect(page.locator(".tag.lit")).to_have_attribute("data-slot", "area")
    assert_accessible(page)
    page.emulate_media(media="print")
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.locator("mark")).to_have_css("text-decoration-line", "underline")
    names = "(tags) => tags.map((tag) => getComputedStyle(tag, '::after').content)"
    assert page.locator(".tag:visible").evaluate_all(names) == ['"area"', '"<b>stray"']


def test_a_link_shows_its_error_though_the_assistant_is_wordy(phone, tmp_path):
    gold = dialogue(("north", {"area": "north"}), name="wordy")
    gold.messages.insert(0, Message(role="assistant", content="Welcome. " * 300))
    score([gold], [tracked(gold, {})], report=tmp_path / "report.html")
    phone.goto((tmp_path / "report.html").as_uri())
    phone.locator("#errors a").tap()
    expect(phone.locator(".sought")).to_be_in_viewport(ratio=0.9)


def test_one_dialogue_has_no_interval_and_the_model_is_named(bundled, page, tmp_path):
    gold = [dialogue(("A train to Ely.", {"train-destination": "ely"}), ("Thanks.", None))]
    scores = evaluate(gold, bundled, report=tmp_path / "report.html")
    assert scores.intervals["joint_goal_accuracy"] == (0, 1)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".interval").first).to_have_text("One dialogue gives no interval")
    expect(page.locator("#subject")).to_contain_text("The bundled MultiWOZ model")
    verdicts = ["Turn 1: ✓ right", "Turn 2: unlabelled"]
    expect(page.locator(".verdict > p")).to_have_text(verdicts)


def test_in_firefox(address, firefox):
    firefox.goto(address)
    firefox.click("#errors a")
    firefox.expect_texts(".dialogue summary bdi", ["PMUL2195", "MUL2195"])
    firefox.expect_texts(".turn[aria-current] .verdict > p", ["Turn 2: ✗ the first wrong turn"])
    firefox.evaluate("history.back()")
    firefox.expect_texts("#count", ["All 34 dialogues."])
