"""A proxy on loopback, in front of one of the tests' servers."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not proxy.is_failing:
            headers = dict(self.headers)
            answer = proxy.client.request(self.command, self.path, content=body, headers=headers)
        if proxy.is_failing or proxy.loses_answers:
            answer = httpx.Response(502, html="<h1>502 Bad Gateway</h1>")
        self.send_response(answer.status_code)
        self.send_header("Content-Type", answer.headers["Content-Type"])
        self.end_headers()
        self.wfile.write(answer.content)

    do_POST = do_GET


@contextmanager
def proxying(url):
    """It answers 502, as nginx would, while it `is_failing`. While it `loses_answers`, it does so
    after the server has acted."""
    with (
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy,
    ):
        proxy.client, proxy.url = client, f"http://127.0.0.1:{proxy.server_port}/"
        proxy.is_failing = proxy.loses_answers = False
        threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
