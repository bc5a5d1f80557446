"""The conversation view and the state panel, on a page that has nothing else."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import assert_accessible
from playwright.sync_api import expect

from slotwise.pages import SHARED

MARKUP = "<img src=x onerror=alert(1)>"
MESSAGES = [
    {"role": "user", "content": f"🙂 Two rooms for two at Ely Lodge. {MARKUP}"},
    {"role": "assistant", "content": "Sure 🙂"},
    {"role": "assistant", "content": "Is Friday fine?"},
    {"role": "user", "content": "Yes, with eggs and tea."},
]
SCHEMA = {
    "slots": {name: {} for name in ["people", "hotel", "town", "day", "constructor"]}
    | {"agreed": {"type": "boolean"}, "extras": {"many": True}}
}


def said(words, turn=0, role="user", **more):
    text = {(0, "user"): MESSAGES[0]["content"], (1, "user"): MESSAGES[3]["content"]}
    start = text.get((turn, role), "Sure 🙂\nIs Friday fine?").rindex(words)
    place = {"role": role, "quoted_turn": turn, "start": start, "end": start + len(words)}
    evidence = {"turn": turn, "text": words, **place}
    return {"value": words, "confidence": 0.95, "evidence": evidence, **more}


ANSWER = {
    "slots": {
        "people": said("two", alternatives=[{"value": "3", "confidence": 0.04}]),
        "hotel": said("Ely Lodge"),
        "town": said("Ely", confidence=0.6),
        "day": said("Friday", 1, "assistant"),
        "agreed": {"value": "true", "confidence": 0.999, "evidence": {"turn": 1}},
        "extras": said("tea", 1, value=["eggs", "tea"], items=[said("eggs", 1), said("tea", 1)]),
    },
    "missing": ["constructor"],
    "invalid": {"day": MARKUP},
}
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>view</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="shared/base.css">
<main class="card"><h1>view</h1><div id="talk"></div><div id="state"></div></main>
<script type="module">
import { conversationView, selectedWords } from "./shared/conversation.js";
import { linkEvidence, quotesOf } from "./shared/evidence.js";
import { StatePanel } from "./shared/state.js";
const [messages, schema, answer] = DATA;
window.sets = [];
window.selected = () => selectedWords(talk);
function onSet(name, value) {
  if (value === "bad") throw new Error("Refused.");
  sets.push([name, value]);
}
talk.append(conversationView(messages, quotesOf(answer.slots)));
new StatePanel(state, { onSet, words: () => selected()?.text }).show(schema, answer);
linkEvidence(document.body);
</script>"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("view")
    (folder / "shared").symlink_to(SHARED)
    page = PAGE.replace("DATA", json.dumps([MESSAGES, SCHEMA, ANSWER]))
    (folder / "index.html").write_text(page, encoding="utf-8")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def value(page, slot):
    return page.locator(f'.slot[data-slot="{slot}"] .value')


def test_each_slot_lights_its_own_words(address, page):
    page.goto(address)
    assert page.locator(".text").all_text_contents() == [each["content"] for each in MESSAGES]
    assert page.locator("img").count() == 0
    lights = {"hotel": ["Ely", " Lodge"], "town": ["Ely"], "day": ["Friday"], "agreed": []}
    for slot, words in (lights | {"extras": ["eggs", "tea"]}).items():
        value(page, slot).focus()
        assert page.locator("mark.lit").all_text_contents() == words
        assert page.locator(".tag.lit").first.get_attribute("data-slot") == slot
    page.locator("mark", has_text="two").hover()
    expect(page.locator(".slot.lit .name")).to_have_text("people")
    expect(page.locator(".slot.missing")).to_contain_text("constructor")
    expect(page.locator(".slot.invalid")).to_contain_text(MARKUP)


def test_values_are_mended_in_place(address, any_page):
    page = any_page
    page.goto(address)
    page.get_by_role("button", name="“3” (4%)").click()
    value(page, "town").press("Enter")
    page.keyboard.type("bad\n")
    expect(page.get_by_role("alert")).to_have_text("Refused.")
    assert_accessible(page)
    page.get_by_role("button", name="Clear").click()
    expect(value(page, "town")).to_be_focused()
    value(page, "agreed").click()
    page.get_by_role("combobox").select_option(label="no")
    page.keyboard.press("Enter")
    value(page, "extras").click()
    page.get_by_label("extras, item 1").fill("")
    page.get_by_label("extras, item 3").fill("jam")
    page.keyboard.press("Enter")

    page.evaluate("""() => {
        const text = document.querySelectorAll(".text")[2];
        getSelection().setBaseAndExtent(text.firstChild, 2, text.lastChild, 5);
    }""")
    place = {"role": "assistant", "turn": 1, "start": 10, "end": 21}
    assert page.evaluate("selected()") == {"text": "Friday fine", **place}
    value(page, "constructor").click()
    page.keyboard.press("Enter")
    assert page.evaluate("sets") == [
        ["people", "3"],
        ["town", None],
        ["agreed", "false"],
        ["extras", ["tea", "jam"]],
        ["constructor", "Friday fine"],
    ]


def test_in_firefox(address, firefox):
    firefox.goto(address)
    firefox.click('.slot[data-slot="hotel"] .value')
    firefox.expect_texts("mark.lit", ["Ely", " Lodge"])
    firefox.type("Elm\n")
    firefox.expect("sets", [["hotel", "Elm"]])
