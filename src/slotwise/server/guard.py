"""What every request must pass before the application sees it."""

import asyncio
import hmac
from collections.abc import Callable
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slotwise.server.settings import BODY_SECONDS, MAX_BODY_BYTES, ServerSettings

KEYED = ("/v1/", "/metrics")  # the rest is the same for every server, and tells nothing


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"detail": detail}, status, headers)


class Guard:
    """A POST to a path that starts with `posts` must bring JSON, and waits in the queue."""

    def __init__(
        self,
        app: ASGIApp,
        settings: ServerSettings,
        refused: Callable[[int], None] = lambda status: None,
        posts: str = "/v1/track",
    ) -> None:
        self.app, self.settings, self.refused, self.posts = app, settings, refused, posts
        self.admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_caller(scope["path"], headers)
            if scope["method"] != "POST" or not scope["path"].startswith(self.posts):
                return await self.app(scope, receive, send)
            self._check_room()
            body = await _json_body(headers, receive)
            self._check_room()  # a slow sender holds no place while it sends
        except Refusal as refusal:
            self.refused(refusal.response.status_code)
            return await refusal.response(scope, receive, send)

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        self.admitted += 1
        try:
            await self.app(scope, replay, send)
        finally:
            self.admitted -= 1

    def _check_room(self) -> None:
        if self.admitted >= self.settings.threads + self.settings.queue:
            raise Refusal(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})

    def _check_caller(self, path: str, headers: Headers) -> None:
        host, hosts, key = (
            headers.get("host", "").lower(),
            self.settings.hosts,
            self.settings.api_key,
        )
        try:
            name = urlsplit(f"//{host}").hostname
            origin = urlsplit(headers["origin"]).netloc.lower() if "origin" in headers else host
        except ValueError:
            raise Refusal(400, "The Host or Origin header is malformed.") from None
        if hosts is not None and name not in hosts:  # a page can point its own name at loopback
            raise Refusal(403, "This Host is not allowed. Start the server with --allow-host.")
        if origin != host:
            raise Refusal(403, "Pages of other sites may not call this server.")
        if key and path.startswith(KEYED):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            given = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
            if not hmac.compare_digest(given.encode("latin-1"), key.encode()):
                detail = "Send the API key as 'Authorization: Bearer KEY'."
                if given:
                    detail = "That is not this server's API key."
                raise Refusal(401, detail, {"WWW-Authenticate": "Bearer"})


async def _json_body(headers: Headers, receive: Receive) -> bytes:
    too_large = Refusal(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
    if headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send JSON, with 'Content-Type: application/json'.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while more:
                message = await receive()
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
        from_json(body, allow_inf_nan=False)  # also refuses deep nesting and lone surrogates
    except TimeoutError:
        raise Refusal(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    except ValueError as error:
        surrogate = " A lone surrogate is not text." * ("hex escape" in str(error))
        raise Refusal(400, f"The body is not valid JSON: {error}.{surrogate}") from None
    return bytes(body)
