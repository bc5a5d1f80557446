"""The routes."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import WrapValidator

from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, explain
from slotwise.schemas.text import Mistake, parse_schema_text
from slotwise.server.guard import Guard
from slotwise.server.metrics import Metrics
from slotwise.server.page import add_page
from slotwise.server.replay import Replayer
from slotwise.server.settings import ServerSettings
from slotwise.server.shapes import Health, Problem, SchemaText, TrackAnswer, TrackRequest
from slotwise.server.sharing import Cores
from slotwise.tracking.tracker import Tracker
from slotwise.version import __version__

_ASSETS = Path(__file__).parent / "assets"
_UNCHECKED = WrapValidator(lambda body, check: body)  # its type is still in the OpenAPI document


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem} for status in statuses}


def in_body(error: RequestValidationError) -> str:
    """The first problem, at its place in the request's body."""
    first = error.errors()[0]
    return explain({**first, "loc": first["loc"][1:] or first["loc"]})


def create_app(tracker: Tracker, settings: ServerSettings) -> FastAPI:
    app = FastAPI(
        title="slotwise",
        version=__version__,
        docs_url=None,  # FastAPI's own pages load scripts from elsewhere
        redoc_url=None,
        responses=_problems(400, 401, 403),
    )
    metrics = Metrics(tracker.schema.slots)
    replayer, cores = Replayer(tracker, settings), Cores(settings.threads)
    app.add_middleware(Guard, settings=settings, refused=metrics.answered)
    add_page(app, _ASSETS)

    @app.exception_handler(SlotwiseError)
    @app.exception_handler(RequestValidationError)
    async def refuse(
        request: Request, error: SlotwiseError | RequestValidationError
    ) -> JSONResponse:
        metrics.answered(422)
        detail = str(error) if isinstance(error, SlotwiseError) else in_body(error)
        return JSONResponse({"detail": detail}, 422)

    @app.post("/v1/track", response_model=TrackAnswer, responses=_problems(408, 413, 415, 422, 503))
    async def track(body: Annotated[TrackRequest, _UNCHECKED, Body()]) -> JSONResponse:
        """The state after the last user turn."""
        with metrics.seconds.time():  # the steps check the body too, since that can take long
            answer, computed, reused, news = await cores.run(replayer.steps(body))
        metrics.answered(200)
        metrics.turns.labels("computed").inc(computed)
        metrics.turns.labels("cached").inc(reused)
        metrics.cache_bytes.set(replayer.cached_bytes)
        metrics.schema_cache_bytes.set(replayer.bindings.size)
        metrics.slots.count(news)
        return JSONResponse(answer)

    @app.post("/v1/track/schema", include_in_schema=False)
    def typed_schema(request: SchemaText) -> JSONResponse:
        """For the playground: a typed schema's slots, and what a request would give for it."""
        try:
            typed = parse_schema_text(request.text)
        except Mistake as mistake:
            return JSONResponse({"detail": str(mistake), "line": mistake.line}, 422)
        slots = typed.schema.model_dump(exclude_defaults=True)["slots"]
        return JSONResponse({"slots": slots, "source": typed.source})

    @app.get("/v1/schema", response_model_exclude_defaults=True)
    async def schema() -> Schema:
        """The model's slots."""
        return tracker.schema

    @app.get("/healthz")
    async def health() -> Health:
        return Health()

    @app.get("/metrics", response_class=PlainTextResponse)
    def prometheus() -> PlainTextResponse:
        return PlainTextResponse(metrics.render(), media_type="text/plain; version=0.0.4")

    return app
