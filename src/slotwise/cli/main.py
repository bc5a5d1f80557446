"""The `slotwise` command."""

import logging
import signal
import sys
from typing import Annotated

import typer

from slotwise.cli import chat, dialogues, review, scoring, serve, teaching, training
from slotwise.errors import SlotwiseError
from slotwise.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(dialogues.track, chat.chat, teaching.label, teaching.invent),
    *(review.review, training.train, training.check),
    *(scoring.evaluate, scoring.score, scoring.compare, dialogues.convert, serve.serve),
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"slotwise {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Track what the user wants, turn by turn."""


class _Messages(logging.Handler):
    """Writes to whatever standard error is now, so that a progress bar can make room."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def main() -> None:
    logger = logging.getLogger("slotwise")
    logger.handlers, logger.propagate = [_Messages()], False
    logger.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # runs the clean-ups
    try:
        app(prog_name="slotwise")
    except SlotwiseError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename or 'cannot go on'}: {error.strerror or error}.")
