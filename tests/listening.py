"""A slotwise command that listens on loopback, in a process of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


@contextmanager
def listening(*arguments, ready, stop, cwd=None):
    """The process and a client, once the path `ready` answers. It ends with the signal `stop`."""
    command = [sys.executable, "-m", "slotwise", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            url = process.stderr.readline().split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                for _ in range(300):
                    try:
                        client.get(ready)
                        break
                    except httpx.ConnectError:
                        time.sleep(0.1)
                yield process, client
        finally:
            process.send_signal(stop)
