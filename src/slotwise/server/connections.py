"""Closing the connections that never get as far as a request."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from slotwise.server.settings import HEADER_SECONDS


class Connection(H11Protocol):
    """uvicorn's HTTP/1.1, with a deadline for each request's headers.

    Its own timer starts only after a first answer, and any byte that arrives stops it.
    """

    _overdue: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def on_response_complete(self) -> None:
        self._overdue.cancel()
        self._start_waiting()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._overdue.cancel()
        super().connection_lost(exc)

    def _start_waiting(self) -> None:
        self._overdue = self.loop.call_later(HEADER_SECONDS, self._close_unless_busy)

    def _close_unless_busy(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()
