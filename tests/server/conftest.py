import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest


@contextmanager
def _serving(*options):
    command = [sys.executable, "-m", "slotwise", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                for _ in range(300):
                    try:
                        client.get("/healthz")
                        break
                    except httpx.ConnectError:
                        time.sleep(0.1)
                yield process, client
        finally:
            process.terminate()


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
