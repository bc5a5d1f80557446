"""The playground in real browsers."""

import json
import subprocess

import pytest
from browsing import assert_accessible
from playwright.sync_api import expect
from proxy import proxying

import slotwise

MARKUP = "<img src=x onerror=alert(1)><b>it's</b>"
TRAIN = "🙂 A train to Ely, please."
SCHEMA = f"""slots:
  time: {{type: time, max: "18:00"}}
  "<b>who</b>": {{description: "{MARKUP}", type: email, required: true}}
  extras: {{values: [cake, candles], many: true}}
"""


def value(page, slot):
    return page.locator(f'.slot[data-slot="{slot}"] .value')


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def say(page, text, speaker="User"):
    page.get_by_role("radio", name=speaker).check()
    page.fill("#text", text)
    page.press("#text", "Enter")


def expect_said(page, *lines):
    expect(page.locator(".message .text")).to_have_text(list(lines))


def exported(page, title):
    page.get_by_role("radio", name=title).check()
    expect(page.locator("#copy")).to_be_enabled()
    return page.input_value("#exported")


@pytest.fixture
def proxy(server):
    with proxying(server.base_url) as running:
        yield running


def test_by_keyboard_nothing_that_is_typed_is_lost(server, page):
    page.goto(str(server.base_url))
    expect(page.locator("#welcome")).to_contain_text("No assistant will answer")
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type(f"{TRAIN}\n")
    expect(value(page, "train-destination")).to_have_text("ely")
    for key in ["Tab", "ArrowRight", "Shift+Tab"]:
        page.keyboard.press(key)
    page.keyboard.insert_text(MARKUP)
    page.keyboard.type("\nhalf")
    expect(page.locator(".speaker")).to_have_text(["User", "Assistant"])
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.locator("mark.lit")).to_have_text("Ely")

    page.goto("about:blank")
    page.go_back()
    page.reload()
    expect_said(page, TRAIN, MARKUP)
    expect(page.locator("#text")).to_have_value("half")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("localStorage.length + document.cookie.length") == 0

    press(page, "Examples")
    page.keyboard.press("ArrowDown")
    expect_said(page, TRAIN, MARKUP)
    page.locator("#examples").get_by_role("button", name="A place to stay").press("Enter")
    expect(page.locator(".message")).to_have_count(5)
    press(page, "Undo")
    expect_said(page, TRAIN, MARKUP)
    press(page, "Undo")
    expect(page.locator("#text")).to_have_value(f"{MARKUP}\nhalf")
    expect(page.get_by_role("radio", name="Assistant")).to_be_checked()
    press(page, "Redo")
    expect_said(page, TRAIN, MARKUP)

    expect(page.locator("mark")).to_have_text("Ely")
    page.emulate_media(media="print")
    expect(page.locator("#compose")).to_be_hidden()
    expect(page.locator("mark")).to_have_css("text-decoration-line", "underline")
    expect(page.locator(".tag")).to_be_visible()


def test_an_editor_keeps_its_text_and_its_turn(server, page):
    page.goto(str(server.base_url))
    say(page, TRAIN)
    say(page, "On Friday.")
    expect(value(page, "train-day")).to_have_text("friday")
    press(page, "State after turn 1")
    expect(page.locator("#when")).to_contain_text("after turn 1")
    value(page, "train-destination").click()
    page.keyboard.type("King's L")
    page.click(".idle summary")
    value(page, "train-departure").click()
    typed = page.get_by_role("textbox", name="train-destination")
    page.reload()
    expect(typed).to_have_value("King's L")
    expect(page.locator(".editor")).to_have_count(1)

    say(page, "Thanks.")
    expect(page.locator("#when")).to_have_text("after turn 3")
    expect(typed).to_be_hidden()
    press(page, "Undo")
    press(page, "State after turn 1")
    typed.press("End")
    page.keyboard.type("ynn\n")
    expect(page.locator('[data-turn="0"] .chip')).to_contain_text("King's Lynn")
    expect(typed).to_be_hidden()
    page.reload()
    expect(value(page, "train-destination")).to_have_text("king's lynn", ignore_case=True)


def test_a_typed_schema_is_tracked_corrected_and_taken_away(server, page, tmp_path):
    page.goto(str(server.base_url))
    press(page, "Schema")
    page.fill("#schema-text", SCHEMA.replace("email", "emial"))
    expect(page.locator("#mistake")).to_contain_text("emial")
    expect(page.locator("#lines .faulty")).to_contain_text("who")
    page.reload()
    press(page, "Line 3")
    page.keyboard.insert_text(SCHEMA.splitlines()[2])
    expect(page.locator(".slot.missing .name")).to_have_text("<b>who</b>")
    expect(page.locator("#mistake")).to_be_empty()

    say(page, "The time is 7:30 pm.")
    expect(page.locator(".slot.invalid")).to_contain_text("19:30")
    say(page, MARKUP, "Assistant")
    say(page, "Thanks.")
    expect(page.locator("#when")).to_have_text("after turn 2")
    value(page, "time").click()
    page.keyboard.type("soon\n")
    expect(page.locator(".editor .problem")).to_contain_text("time cannot be 'soon'")
    assert_accessible(page)
    page.get_by_role("textbox", name="time").fill("5 pm")
    page.keyboard.press("Enter")
    expect(value(page, "time")).to_have_text("17:00")
    press(page, "State after turn 1")
    expect(value(page, "time")).to_have_text("19:30")
    value(page, "extras").click()
    page.get_by_label("extras, item 1").select_option("cake")
    press(page, "Save")
    expect(value(page, "extras")).to_have_text("cake")
    assert page.locator("img, b").count() == 0

    press(page, "Export")
    with page.expect_download() as download:
        page.click("#download")
    (dialogue,) = slotwise.read(download.value.path())
    first, last = dialogue.user_messages
    assert (first.state, dialogue.unknown_at(first)) == ({"extras": ["cake"]}, ["time"])
    assert last.state["time"] == "17:00"
    program = {}
    exec(exported(page, "Python"), program)
    assert program["session"].state == last.state
    echo = 'curl() { printf %s "$5"; }\n' + exported(page, "HTTP call")
    body = subprocess.run(["sh", "-c", echo], capture_output=True, check=True).stdout
    assert server.post("/v1/track", json=json.loads(body)).json()["state"] == last.state
    page.keyboard.press("Escape")

    press(page, "You set time")
    press(page, "Show latest")
    expect(value(page, "time")).to_have_text("19:30")


def test_on_a_phone(server, phone):
    phone.goto(str(server.base_url))
    example = phone.locator("#welcome").get_by_role("button", name="Dinner, then a taxi")
    example.wait_for()
    assert_accessible(phone)
    example.tap()
    slots = phone.locator(".slot:not(.unset)")
    expect(slots).to_have_count(7)
    for slot in slots.all():
        expect(slot).to_be_in_viewport(ratio=0.95)
    assert phone.locator("#text").bounding_box()["width"] > 300
    phone.locator(".slot .name", has_text="restaurant-booktime").tap()
    expect(phone.locator("mark.lit")).to_have_text("7:30 pm")
    expect(phone.locator("mark.lit")).to_be_in_viewport()

    phone.tap("#show-schema")  # the server's own, as text that reads back
    phone.keyboard.type("# mine\n")
    with phone.expect_response("**/v1/track/schema") as read:
        phone.keyboard.type("\n")
    assert read.value.json()["source"] == server.get("/v1/schema").json()


def test_behind_a_failing_proxy_each_line_keeps_its_speaker(proxy, page):
    page.goto(proxy.url)
    expect(page.locator("#when")).to_have_text("nothing said yet")
    proxy.is_failing = True
    say(page, TRAIN)
    say(page, "Do you also want a cheap hotel?", "Assistant")
    expect(page.locator("#problem")).to_contain_text("502 Bad Gateway. What you typed is kept.")
    proxy.is_failing = False
    press(page, "Try again")
    expect(page.locator(".slot:not(.unset) .name")).to_have_text(["train-destination"])
    expect(page.locator(".speaker")).to_have_text(["User", "Assistant"])
    expect(page.locator("#trouble")).to_be_hidden()

    say(page, "x" * 10_001)
    expect(page.locator("#problem")).to_contain_text("the limit is 10,000")
    press(page, "Undo")
    expect(page.locator("#text")).to_have_value("x" * 10_001)


def test_across_a_restart_that_brings_a_key(serving, page):
    with serving() as (_, client):
        page.goto(str(client.base_url))
        expect(page.locator("#when")).to_have_text("nothing said yet")
    say(page, TRAIN)
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    with serving("--port", str(client.base_url.port), "--api-key", "sésame"):
        press(page, "Try again")
        expect(page.locator("#problem")).to_have_text("This server needs its API key.")
        page.keyboard.type("open\n")
        expect(page.locator("#problem")).to_have_text("That is not this server's API key.")
        page.fill("#key", "  sésame ")
        page.keyboard.press("Enter")
        expect(value(page, "train-destination")).to_have_text("ely")
        press(page, "Export")
        assert "$SLOTWISE_API_KEY" in exported(page, "HTTP call")
        assert "sésame" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_in_firefox(server, firefox):
    firefox.goto(server.base_url)
    firefox.click("#text")
    firefox.type("A train to Ely.\n")
    firefox.expect_texts("mark", ["Ely"])
    firefox.click(".slot .value")
    firefox.type("Leeds\n")
    firefox.expect_texts(".slot:not(.unset) .standing", ["set by you"])
    firefox.goto(server.base_url)
    firefox.expect_texts(".slot:not(.unset) .value", ["Leeds"])
