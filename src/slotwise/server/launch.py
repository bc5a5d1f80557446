"""Starting the server's processes."""

import gc
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess

import uvicorn
from fastapi import FastAPI

from slotwise.errors import SlotwiseError
from slotwise.server.connections import Connection
from slotwise.server.settings import ServerSettings
from slotwise.tracking.tracker import Tracker, load
from slotwise.tracking.value_lists import lists_from_specs

log = logging.getLogger(__name__)

_SETTINGS = "SLOTWISE_SERVER_SETTINGS"  # how workers are told their settings
GRACE_SECONDS = 30
SWITCH_SECONDS = 0.001  # a turn waits this long for the GIL, after each call that gives it up


def worker_app() -> FastAPI:
    """The application of one process, which is the only one or a worker among several."""
    from slotwise.server.app import create_app  # prometheus reads its environment on import

    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=[parent], daemon=True).start()
    sys.setswitchinterval(SWITCH_SECONDS)
    settings = ServerSettings.model_validate_json(os.environ[_SETTINGS])
    app = create_app(_tracker(settings), settings)
    gc.freeze()  # a collection holds up every request, and all that is loaded by now stays
    return app


def _stop_after(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers, and they would keep its port."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)


def _tracker(settings: ServerSettings) -> Tracker:
    values = lists_from_specs(settings.values, settings.encoding)
    return load(settings.model, schema=settings.schema_source, values=values)


def allowed_hosts(
    host: str, api_key: str | None, no_auth: bool, more: list[str] | None
) -> list[str] | None:
    """The Host headers to accept, or None for any. An address that is open to all is refused."""
    local = _is_loopback(host)
    if not (local or api_key or no_auth):
        raise SlotwiseError(
            f"Other machines could reach {host}. Set an API key in SLOTWISE_API_KEY, "
            "or pass --no-auth if something else guards the port."
        )
    if more or (local and not api_key):
        return [*(ServerSettings().hosts or ()), host, *map(str.lower, more or ())]
    return None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def free_port(host: str, port: int) -> int:
    """The port, or for 0 one that the system chooses. One that is taken is refused."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise SlotwiseError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None


def run(settings: ServerSettings, host: str, port: int, workers: int) -> None:
    port = free_port(host, port)
    os.environ[_SETTINGS] = settings.model_dump_json()
    with ExitStack() as stack:
        if workers > 1:
            _tracker(settings)  # fail here, and once
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="slotwise-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch
        listen(f"{__name__}:worker_app" if workers > 1 else worker_app(), host, port, workers)


def listen(app: FastAPI | str, host: str, port: int, workers: int = 1) -> None:
    """Serve until a signal comes. Several workers need the name of a function that makes `app`."""
    log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    uvicorn.run(
        app,
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        http=Connection,
        access_log=False,  # a query string could hold a user's text
        log_level="warning",
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
