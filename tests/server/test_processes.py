"""Workers that die, and connections that stall."""

import asyncio
import socket
import time

import psutil
import pytest
import uvicorn
from starlette.responses import PlainTextResponse

from slotwise.server import connections

REQUEST = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"


def eventually(holds):
    for _ in range(600):
        if holds():
            return True
        time.sleep(0.1)
    return False


def test_a_dead_worker_leaves_the_metrics_and_a_killed_parent_frees_its_port(serving):
    with serving("--workers", "2") as (process, client):
        client.post("/v1/track", json={"messages": [{"role": "user", "content": "A hotel."}]})
        assert "slotwise_cache_bytes 0.0" not in client.get("/metrics").text

        port = client.base_url.port
        for worker in psutil.Process(process.pid).children():
            if any(each.raddr and each.laddr.port == port for each in worker.net_connections()):
                worker.kill()
                worker.wait(60)
        metrics = client.get("/metrics").text
        assert "slotwise_cache_bytes 0.0" in metrics
        assert 'slotwise_requests_total{status="200"} 1.0' in metrics

        def is_free():
            try:
                socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                return False
            return True

        process.kill()
        assert eventually(is_free)


@pytest.mark.parametrize(
    ("sent", "answers"), [(b"", 0), (REQUEST[:-2], 0), (REQUEST + REQUEST[:-2], 1)]
)
def test_unfinished_headers_are_cut_off_and_a_slow_answer_is_not(
    run_async, monkeypatch, sent, answers
):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)

    async def slow(scope, receive, send):
        await asyncio.sleep(0.4)
        await PlainTextResponse("late")(scope, receive, send)

    async def all_that_comes_back():
        config = uvicorn.Config(
            slow, http=connections.Connection, lifespan="off", timeout_keep_alive=600
        )
        server = uvicorn.Server(config)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            writer.write(sent)
            serving = asyncio.create_task(server.serve([listener]))
            received = await asyncio.wait_for(reader.read(), 30)
            writer.close()
            server.should_exit = True
            await serving
        return received

    assert run_async(all_that_comes_back()).count(b"late") == answers
