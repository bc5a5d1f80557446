"""The review page in a real browser."""

import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from browsing import assert_accessible
from playwright.sync_api import expect
from proxy import proxying
from reviewing import SCHEMA, reviewing, talk, written

from slotwise.review.app import create_app
from slotwise.server.settings import ServerSettings

MARKUP = "<img src=x onerror=alert(1)><i>hi</i>"
TRIP = talk(
    "🙂 I am leaving Bath, Friday or Sunday.",
    ("Where to? I suggest King's Lynn.", "Let me think, perhaps a window seat."),
    ("And when?", "That town will do, at 7 pm. Say hello to Anna."),
    id="trip",
)
LINES = [talk("Off to Ely.", MARKUP, id=MARKUP), TRIP]


class Served:
    """A review on a loopback port, which can be stopped and started there again."""

    def __init__(self, output):
        self.output, self.port, self._stack = output, 0, ExitStack()

    def start(self, lines=LINES, schema=SCHEMA, **settings):
        desk = self._stack.enter_context(reviewing(lines, self.output, schema=schema))
        desk.ranking.run()
        self._stack.enter_context(self._listening(create_app(desk, ServerSettings(**settings))))
        return f"http://127.0.0.1:{self.port}/"

    def stop(self):
        self._stack.close()

    @contextmanager
    def _listening(self, app):
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        with socket.create_server(("127.0.0.1", self.port)) as listener:
            self.port = listener.getsockname()[1]
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            yield
            server.should_exit = True
            thread.join()


@pytest.fixture
def served(tmp_path):
    served = Served(tmp_path / "out.jsonl")
    yield served
    served.stop()


def value(page, turn, slot):
    return page.locator(f'[data-turn="{turn}"] .slot[data-slot="{slot}"] .value')


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def decide(page, key):
    expect(page.locator("#skip")).to_be_enabled()
    press(page, key)


def test_by_keyboard_alone(page, served):
    page.goto(served.start())
    expect(page.locator("#title")).to_have_text("Conversation trip")
    expect(page.locator("#turns mark")).to_have_text(["Bath", "Friday", "Anna"])

    press(page, "ArrowDown", "m", "1")
    expect(value(page, 0, "origin")).to_have_text("Bath")
    press(page, "d", "1")
    expect(value(page, 0, "day")).to_have_text("Sunday")
    press(page, "d")
    expect(value(page, 1, "seat")).to_have_text("not set")
    press(page, "1")
    expect(value(page, 1, "seat")).to_have_text("window")
    press(page, "ArrowDown", "x")
    expect(value(page, 2, "destination")).to_have_text("not set")
    press(page, "n", "t", "i", "Enter", *"soon", "Enter")
    expect(page.locator(".editor [role=alert]")).to_contain_text("time cannot be 'soon'")
    press(page, *["Backspace"] * 4, *"7 pm", "Enter")
    expect(value(page, 2, "time")).to_be_focused()

    press(page, "ArrowUp", "ArrowUp", "ArrowRight", "ArrowLeft", "Shift+ArrowLeft", "ArrowDown")
    expect(page.locator("#picker b")).to_have_text("“King's Lynn”")
    press(page, "2")
    expect(value(page, 2, "destination")).to_have_text("King's Lynn")
    expect(page.locator("#turns mark")).to_have_text(
        ["Bath", "Sunday", "King's Lynn", "window", "7 pm"]
    )
    assert not served.output.exists()

    decide(page, "a")
    expect(page.locator("#title")).to_contain_text(MARKUP)
    first = {"origin": "Bath", "day": "Sunday"}
    second = first | {"seat": "window"}
    third = second | {"destination": "King's Lynn", "time": "19:00"}
    assert written(served.output) == {"trip": [first, second, third]}
    press(page, "u")
    expect(page.locator("#notice")).to_have_text("Reopened trip.")
    assert written(served.output) == {}
    press(page, "u")
    expect(value(page, 2, "destination")).to_have_text("not set")


def test_in_firefox(firefox, served):
    firefox.goto(served.start())
    firefox.expect_texts("#turns mark", ["Bath", "Friday", "Anna"])
    firefox.click("#hint")
    firefox.type("dm1")
    firefox.expect_texts('[data-turn="0"] .changed .name', ["origin", "day"])
    firefox.type("\ue012\ue014\ue012")  # left, right and left
    firefox.expect_texts("#picker b", ["“Sunday”"])
    firefox.type("da\n")
    firefox.expect_texts("#turns mark", ["Bath", "Sunday", "Anna"])
    firefox.expect("document.querySelector('#accept').ariaDisabled", "false")
    firefox.type("a")
    firefox.expect_texts("#notice", ["Accepted trip."])
    assert written(served.output)["trip"][0] == {"origin": "Bath", "day": "Sunday"}


def test_words_by_mouse_and_a_double_press(page, served):
    page.clock.install()
    page.goto(served.start())
    page.locator("#turns mark", has_text="Anna").dblclick()
    page.locator("#picker").get_by_role("button", name="origin").click()
    expect(value(page, 2, "origin")).to_have_text("Anna")
    value(page, 2, "origin").click()
    page.locator("#turns mark", has_text="Bath").dblclick()
    expect(page.locator(".editor input")).to_have_value("Bath")
    page.click("#accept")
    expect(page.locator("#problem")).to_have_text("Save or cancel the correction first.")
    page.press(".editor input", "Enter")
    expect(value(page, 2, "origin")).to_have_text("Bath")

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    press(page, "a", "a")
    expect(page.locator("#title")).to_contain_text(MARKUP)
    press(page, "a")
    expect(page.locator("#accept")).to_be_disabled()
    assert list(written(served.output)) == ["trip"]


def test_by_touch_on_a_phone(phone, served):
    phone.goto(served.start())
    phone.get_by_role("button", name="Sunday").tap()
    expect(value(phone, 0, "day")).to_have_text("Sunday")
    phone.evaluate(
        """() => {
            const text = document.querySelector("#turns mark").firstChild;
            getSelection().setBaseAndExtent(text, 1, text, 3);
        }"""
    )
    expect(phone.locator("#picker b")).to_have_text("“Bath”")
    assert_accessible(phone)
    phone.locator("#picker").get_by_role("button", name="origin").tap()
    expect(value(phone, 0, "origin")).to_have_text("Bath")
    phone.get_by_role("button", name="Drop this change of destination").first.tap()
    expect(value(phone, 0, "destination")).to_have_text("not set")
    expect(phone.locator("#accept")).to_be_in_viewport()
    phone.tap("#accept")
    expect(phone.locator("#notice")).to_have_text("Accepted trip.")
    assert written(served.output)["trip"][0] == {"origin": "Bath", "day": "Sunday"}


def test_skipping_going_back_markup_and_print(page, served):
    page.goto(served.start())
    decide(page, "s")
    expect(page.locator("#turns .text").last).to_have_text(MARKUP)
    page.emulate_media(media="print")
    expect(page.locator("footer")).to_be_hidden()
    expect(value(page, 0, "destination")).to_be_visible()
    expect(page.locator("#turns mark").first).to_have_css("text-decoration-line", "underline")
    page.emulate_media(media="screen")
    value(page, 0, "destination").click()
    page.keyboard.type(f"{MARKUP}\n")
    expect(value(page, 0, "destination")).to_have_text(MARKUP)
    assert_accessible(page)

    decide(page, "a")
    expect(page.locator("#summary")).to_contain_text("You skipped 1")
    page.go_back()
    expect(page.locator("#status")).to_have_text("accepted")
    assert page.locator("#turns button").count() == 0
    page.click("#list")
    expect(page.locator("#decided a")).to_have_count(2)
    assert page.locator("img, i").count() == 0
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    page.locator("#decided a").first.click()
    expect(page.locator("#status")).to_have_text("skipped")
    assert list(written(served.output)) == [MARKUP]


def test_across_a_restart_and_a_second_tab(page, served):
    url = served.start()
    page.goto(url)
    value(page, 0, "day").click()
    served.stop()
    page.keyboard.type("Monday\n")
    expect(page.locator(".editor [role=alert]")).to_contain_text("cannot be reached")
    served.start(LINES[::-1])
    press(page, "Enter")
    expect(value(page, 0, "day")).to_have_text("Monday")
    page.reload()

    seen = page.request.get(f"{url}v1/conversation").json()["conversation"]
    elsewhere = {"key": seen["key"], "seen": seen["seen"], "turn": 0, "set": {"day": "Tuesday"}}
    expect(value(page, 0, "day")).to_have_text("Monday")
    assert page.request.post(f"{url}v1/mend", data=elsewhere).ok
    decide(page, "a")
    expect(page.locator("#problem")).to_contain_text("in another tab")
    expect(value(page, 0, "day")).to_have_text("Tuesday")
    assert not served.output.exists()


def test_behind_a_failing_proxy_no_step_is_lost_or_taken_twice(page, served):
    with proxying(served.start()) as proxy:
        page.goto(proxy.url)
        value(page, 0, "day").click()
        proxy.is_failing = True
        page.keyboard.type("Monday\n")
        expect(page.locator(".editor [role=alert]")).to_contain_text("said 502 Bad Gateway")
        proxy.is_failing = False
        press(page, "Enter")
        expect(value(page, 0, "day")).to_have_text("Monday")

        proxy.loses_answers = True
        decide(page, "a")
        expect(page.locator("#problem")).to_contain_text("said 502 Bad Gateway")
        proxy.loses_answers = False
        decide(page, "a")
        expect(page.locator("#title")).to_contain_text(MARKUP)
    assert served.output.read_text().count("\n") == 1
    assert written(served.output)["trip"][0]["day"] == "Monday"


def test_an_editor_keeps_its_text_through_other_corrections_and_a_reload(page, served):
    page.goto(served.start([TRIP]))
    decide(page, "s")
    expect(page.locator("#end")).to_be_visible()
    page.go_back()
    value(page, 0, "day").click()
    page.keyboard.type("Mon")
    value(page, 2, "destination").click()
    page.keyboard.type("Ely\n")
    expect(value(page, 2, "destination")).to_have_text("Ely")
    expect(page.locator(".editor input")).to_have_value("Mon")
    page.reload()
    page.press(".editor input", "End")
    page.keyboard.type("day\n")
    expect(value(page, 0, "day")).to_have_text("Monday")

    page.get_by_role("button", name="Add a value to turn 2").click()
    press(page, "d", "a", "Enter", "Escape")
    expect(page.locator('[data-turn="1"] .slot .name')).to_have_text(["seat"])


def test_a_list_gives_and_takes_items(page, served):
    schema = {"slots": SCHEMA["slots"] | {"stops": {"many": True}}}
    line = talk("Off to Ely, by Hull and York.", "And to Bath.", id="tour")
    page.goto(served.start([line], schema))
    page.get_by_role("button", name="Add a value to turn 1").click()
    press(page, "6")
    for word in ["Hull", "York"]:
        select = """(text, word) => {
            const node = text.lastChild, at = node.data.indexOf(word);
            getSelection().setBaseAndExtent(node, at, node, at + word.length);
        }"""
        page.locator("#turns .text").first.evaluate(select, word)
        expect(page.locator(".editor input").nth(-2)).to_have_value(word)
    page.get_by_role("button", name="Save").click()
    expect(value(page, 0, "stops")).to_have_text("Hull; York")

    page.locator('[data-turn="1"] .move').click()
    press(page, "5")
    expect(value(page, 1, "stops")).to_have_text("Hull; York; Bath")
    press(page, "m", "1")
    expect(value(page, 1, "origin")).to_have_text("Bath")
    page.locator('[data-turn="0"] [data-slot="destination"] .move').click()
    press(page, "5")
    expect(value(page, 0, "stops")).to_have_text("Hull; York; Ely")
    decide(page, "a")
    expect(page.locator("#end")).to_be_visible()
    first = {"stops": ["Hull", "York", "Ely"]}
    assert written(served.output) == {"tour": [first, first | {"origin": "Bath"}]}


def test_it_asks_for_the_key(page, served):
    page.goto(served.start(api_key="sesame"))
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("salt\n")
    expect(page.locator("#problem")).to_contain_text("not this server's")
    page.get_by_label("API key").fill(" sesame ")
    press(page, "Enter")
    expect(page.locator("#title")).to_have_text("Conversation trip")
