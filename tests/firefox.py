"""Just enough WebDriver BiDi for a short pass in Firefox. Playwright cannot drive its ESR."""

import itertools
import json
import subprocess
import tempfile
import time
from contextlib import contextmanager

import websocket

KEYS = {"\n": "\ue006", "\t": "\ue004", "\x1b": "\ue00c"}  # WebDriver's Enter, Tab and Escape
PATIENCE = 30  # seconds


@contextmanager
def running(program):
    """A headless Firefox with an empty profile, on a free loopback port."""
    with tempfile.TemporaryDirectory() as profile:
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                announcement = next(line for line in process.stderr if "ws://" in line)
                yield Firefox(announcement.split()[-1])
            finally:
                process.terminate()
                process.communicate()


class Firefox:
    """One tab. `errors` collects its scripts' errors."""

    def __init__(self, address):
        self.errors, self._ids = [], itertools.count()
        self._socket = websocket.create_connection(
            f"{address}/session", PATIENCE, suppress_origin=True, http_no_proxy=["*"]
        )
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=str(url), wait="complete")

    def evaluate(self, expression):
        """The value of a JavaScript expression, by way of JSON."""
        return json.loads(self._script(f"JSON.stringify(({expression}) ?? null)")["value"])

    def click(self, selector):
        """Wait for the first element that matches, and click it with the mouse."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.expect(f"{found} !== null", True)
        self.evaluate(f"{found}.scrollIntoView({{block: 'center'}})")
        origin = {"type": "element", "element": {"sharedId": self._script(found)["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *press])

    def type(self, text):
        """Press a key for each character. Enter is \\n, Tab \\t and Escape \\x1b."""
        strokes = itertools.product(text, ["keyDown", "keyUp"])
        self._perform("key", [{"type": kind, "value": KEYS.get(key, key)} for key, kind in strokes])

    def expect(self, expression, wanted):
        """Wait until the expression has this value."""
        deadline = time.monotonic() + PATIENCE
        while (found := self.evaluate(expression)) != wanted:
            assert time.monotonic() < deadline, f"{expression} is {found!r}, not {wanted!r}"
            time.sleep(0.05)

    def expect_texts(self, selector, wanted):
        """Wait until the elements that match have these texts."""
        matches = f"document.querySelectorAll({json.dumps(selector)})"
        self.expect(f"Array.from({matches}, (each) => each.textContent)", wanted)

    def _perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._tab, actions=[source])

    def _script(self, expression):
        target = {"context": self._tab}
        outcome = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return outcome["result"]

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message["params"].get("type") == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
