"""Prometheus metrics. They hold nothing that was said."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from slotwise.server.drift import SlotCounts

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self, slots: Iterable[str]) -> None:
        self._registry = own = CollectorRegistry()
        self._requests = Counter("slotwise_requests", "Requests.", ["status"], registry=own)
        self.seconds = Histogram(
            "slotwise_request_seconds", "Queueing and tracking.", buckets=_SECONDS, registry=own
        )
        self.turns = Counter(
            "slotwise_turns", "Turns computed or reused.", ["source"], registry=own
        )
        self.cache_bytes = Gauge(
            "slotwise_cache_bytes", "The prefix cache.", multiprocess_mode="livesum", registry=own
        )
        self.schema_cache_bytes = Gauge(
            "slotwise_schema_cache_bytes",
            "The schemas that requests brought.",
            multiprocess_mode="livesum",
            registry=own,
        )
        self.slots = SlotCounts(slots, own)

    def answered(self, status: int) -> None:
        self._requests.labels(str(status)).inc()

    def render(self) -> bytes:
        """This process's metrics, or the sum over all workers if there are several."""
        registry = self._registry
        if folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
            _forget_dead_workers(Path(folder))
            MultiProcessCollector(registry := CollectorRegistry())
        return generate_latest(registry)


def _forget_dead_workers(folder: Path) -> None:
    """Their caches went with them. What they counted stays."""
    for file in folder.glob("gauge_livesum_*.db"):
        worker = int(file.stem.rpartition("_")[2])
        if not psutil.pid_exists(worker):
            with suppress(FileNotFoundError):  # another worker was quicker
                mark_process_dead(worker)
