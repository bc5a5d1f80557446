"""A small server with OpenAI's Chat Completions call, which misbehaves as real ones do."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: str
    status: int = 200


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Reply(json.dumps({"choices": [choice], "usage": usage}))


def error(status, message="no", **fields):
    return Reply(json.dumps({"error": {"message": message, **fields}}), status)


SILENCE = Reply("", 0)


class Request(NamedTuple):
    body: dict
    key: str
    headers: dict

    @property
    def data(self):
        return self.body["messages"][-1]["content"]

    @property
    def shape(self):
        return self.body["response_format"]["json_schema"]["schema"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["Authorization"].removeprefix("Bearer ")
        request = Request(body, key, dict(self.headers))
        self.server.requests.append(request)
        reply = self.server.answer(request)
        if not isinstance(reply, Reply):
            reply = completion(json.dumps(reply))
        if reply is SILENCE:
            self.server.closing.wait(30)
            return
        with suppress(ConnectionError):
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Set the server's `answer` to a function from a `Request` to a `Reply` or to JSON data."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
