"""The routes of the review page. They serve that page alone, and are no public API."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict

from slotwise.errors import SlotwiseError
from slotwise.review import views
from slotwise.review.desk import Desk, Stale
from slotwise.server.app import in_body
from slotwise.server.guard import Guard
from slotwise.server.page import add_page
from slotwise.server.settings import ServerSettings

_ASSETS = Path(__file__).parent / "assets"


class Decision(BaseModel):
    """`seen` comes from the answer that showed the conversation."""

    model_config = ConfigDict(extra="forbid")

    key: str
    seen: str


class Mending(Decision):
    turn: int
    set: dict[str, str | list[str] | None] = {}
    keep: list[str] = []


def _json(content: Any, status: int = 200) -> Response:
    """Escaped, since a log may hold half of an emoji. A browser must not store customers' text."""
    return Response(json.dumps(content), status, {"Cache-Control": "no-store"}, "application/json")


def create_app(desk: Desk, settings: ServerSettings) -> FastAPI:
    """The page and its routes, behind the server's guards."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, settings=settings, posts="/v1/")
    add_page(app, _ASSETS)
    lock = threading.Lock()

    @contextmanager
    def at_the_desk() -> Iterator[None]:
        with lock, desk.ranking.paused():
            desk.accepted.refresh()
            yield

    def showing(key: str | None) -> Response:
        conversation = None if key is None else views.shown(desk.case(key))
        return _json({"progress": views.progress(desk), "conversation": conversation})

    @app.exception_handler(SlotwiseError)
    def refuse(request: Request, error: SlotwiseError) -> Response:
        return _json({"detail": str(error)}, 409 if isinstance(error, Stale) else 422)

    @app.exception_handler(RequestValidationError)
    def refuse_body(request: Request, error: RequestValidationError) -> Response:
        return _json({"detail": in_body(error)}, 422)

    @app.get("/v1/conversation")
    def conversation(key: str | None = None) -> Response:
        with at_the_desk():
            return showing(key or desk.next_key())

    @app.get("/v1/decided")
    def decided() -> Response:
        with at_the_desk():
            accepted = [views.listed(desk, key) for key in desk.with_status("accepted")]
            skipped = [views.listed(desk, key) for key in desk.with_status("skipped")]
        return _json({"accepted": accepted, "skipped": skipped})

    @app.post("/v1/mend")
    def mend(body: Mending) -> Response:
        with at_the_desk():
            desk.mend(body.key, body.seen, body.turn, body.set, body.keep)
            return showing(body.key)

    @app.post("/v1/undo")
    def undo(body: Decision) -> Response:
        with at_the_desk():
            desk.undo(body.key, body.seen)
            return showing(body.key)

    @app.post("/v1/accept")
    def accept(body: Decision) -> Response:
        with at_the_desk():
            desk.accept(body.key, body.seen)
            return showing(body.key)

    @app.post("/v1/skip")
    def skip(body: Decision) -> Response:
        with at_the_desk():
            desk.skip(body.key)
            return showing(body.key)

    @app.post("/v1/reopen")
    def reopen(body: Decision) -> Response:
        with at_the_desk():
            desk.reopen(body.key)
            return showing(body.key)

    return app
