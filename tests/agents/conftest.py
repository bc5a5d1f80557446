import json
import os
import socket
import threading
from copy import copy

import pytest
import scripted

from slotwise.agents.note import OPENING

SCHEMA = {
    "slots": {
        "name": {"required": True},
        "day": {"type": "date", "required": True},
        "start": {"type": "time", "max": "18:00"},
    }
}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No framework traces a test, and one that reaches for the network fails it."""
    for name in list(os.environ):
        if name.startswith(("LANGSMITH_", "LANGCHAIN_", "LIVEKIT_", "OTEL_")):
            monkeypatch.delenv(name)
    tried = []

    def refuse(*arguments, **options):
        tried.append(arguments)
        raise OSError("tests are offline")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert not tried


@pytest.fixture
def steps():
    """The thread of each turn that `tracker` works out."""
    return []


@pytest.fixture
def tracker(general, steps):
    """It believes what `scripted.says`."""
    tracker = copy(general.with_schema(SCHEMA).with_cache(8))
    tracker._timeline = tracker._unlisted = timeline = scripted.timeline(SCHEMA)
    step = timeline.engine.step

    def counted(*arguments):
        steps.append(threading.current_thread())
        return step(*arguments)

    timeline.engine.step = counted
    return tracker


@pytest.fixture
def asked():
    """The messages of each call that `advised` makes to its fallback."""
    return []


@pytest.fixture
def advised(tracker, asked):
    """Its fallback answers that the name is Dana."""
    return tracker.with_fallback(lambda messages, turn: asked.append(messages) or {"name": "Dana"})


@pytest.fixture
def notes():
    """The data of each note among a prompt's texts."""
    return lambda texts: [json.loads(t.splitlines()[2]) for t in texts if t.startswith(OPENING)]
