import signal

import pytest
from listening import listening


def _serving(*options):
    return listening("serve", "--port", "0", *options, ready="/healthz", stop=signal.SIGTERM)


@pytest.fixture(scope="session")
def serving():
    """Starts `slotwise serve` on a free loopback port, and gives its process and a client."""
    return _serving


@pytest.fixture(scope="session")
def server():
    with _serving() as (_, client):
        yield client


@pytest.fixture(scope="session")
def finished():
    """Takes all of a request's steps, and gives their result."""

    def run(steps):
        try:
            while True:
                next(steps)
        except StopIteration as stop:
            return stop.value

    return run
