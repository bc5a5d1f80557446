"""Serving a browser page beside an application's routes."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from slotwise.pages import SHARED

_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


def add_page(app: FastAPI, assets: Path) -> None:
    """Serve the folder's index.html at /, with its own files and those that all pages share."""
    app.mount("/assets", StaticFiles(directory=assets))
    app.mount("/shared", StaticFiles(directory=SHARED))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(assets / "index.html", headers={"Content-Security-Policy": _POLICY})
