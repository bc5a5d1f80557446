"""Showing how training goes: a bar in a terminal, and a line a minute in a log."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(shown: bool) -> Iterator[Callable[[float, float, float], None]]:
    """Yield a function of (share done, epochs done, loss), to be called after each step."""
    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        disable=not (shown and console.is_interactive),
        speed_estimate_period=120,
    )
    task = bar.add_task("starting", total=1.0)
    losses: deque[float] = deque(maxlen=100)
    logged = time.monotonic()

    def show(share: float, epochs: float, loss: float) -> None:
        nonlocal logged
        losses.append(loss)
        description = f"epoch {epochs:.2f}, loss {fmean(losses):.3f}"
        bar.update(task, completed=share, description=description)
        if bar.disable and time.monotonic() - logged >= 60:
            logged = time.monotonic()
            minutes = (bar.tasks[0].time_remaining or 0) / 60
            log.info("%3.0f%% %s, %.0f min left", 100 * share, description, minutes)

    with bar:
        yield show
