"""`review`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from slotwise.cli import options as o
from slotwise.cli.overwrites import protect_inputs
from slotwise.errors import SlotwiseError, needs_extra
from slotwise.formats.corpus import Corpus
from slotwise.review.conversations import digest, gather
from slotwise.review.desk import opened
from slotwise.server.settings import ServerSettings
from slotwise.tracking.tracker import load
from slotwise.tracking.value_lists import lists_from_specs
from slotwise.version import __version__


def review(
    file: o.File,
    output: Annotated[
        Path, Option("--output", "-o", help="The .jsonl file of accepted conversations.")
    ],
    model: o.Model = None,
    schema: o.SchemaFile = None,
    values: o.ValueLists = None,
    today: o.Today = None,
    split: o.Split = None,
    encoding: o.Encoding = None,
    format: o.Format = None,
    host: o.Host = "127.0.0.1",
    port: o.Port = 8000,
    api_key: o.ApiKey = None,
    no_auth: o.NoAuth = False,
    allow_host: o.AllowHost = None,
) -> None:
    """Correct tracked conversations in the browser, and keep those that you accept."""
    with needs_extra("serve", "Reviewing"):
        from slotwise.review.app import create_app
        from slotwise.server import launch

    hosts = launch.allowed_hosts(host, api_key, no_auth, allow_host)
    _keep_apart(file, output)
    port = launch.free_port(host, port)
    lists = lists_from_specs(values, encoding)
    tracker = load(model, schema=schema, values=lists)
    tracker.schema.require_slots()
    timelines = tracker.timelines(today)
    dialogues = Corpus(file, split, encoding=encoding, format=format).read()
    conversations = gather(tracker.taking(dialogues), tracker.schema)
    answers_by = digest([__version__, tracker.folder.config, tracker.schema, lists, today])
    with opened(conversations, timelines, answers_by, output) as desk, desk.ranking.running():
        settings = ServerSettings(api_key=api_key or None, hosts=hosts)
        launch.listen(create_app(desk, settings), host, port)


def _keep_apart(file: str, output: Path) -> None:
    """An output in an input's folder would be read as input at the next start."""
    protect_inputs(output, file, because="a review keeps only what is accepted")
    if Path(file).resolve() in output.resolve().parents:
        raise SlotwiseError(f"{output} lies in the input, {file}. Write to another folder.")
