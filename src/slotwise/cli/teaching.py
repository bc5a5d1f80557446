"""`label`."""

from typing import Annotated

from typer import Option

from slotwise.cli import options as o
from slotwise.cli.overwrites import protect_inputs
from slotwise.errors import SlotwiseError
from slotwise.formats.corpus import Corpus
from slotwise.formats.writer import output_format, write
from slotwise.schemas.sources import read_schema
from slotwise.teaching.tool_labels import label_from_tool_calls


def label(
    file: o.File,
    schema: Annotated[
        str, Option(help="A schema, JSON Schema or tool definition in a file, or module:Class.")
    ],
    output: o.Output = "-",
    from_tool_calls: Annotated[
        bool, Option("--from-tool-calls", help="Take labels from logged tool calls' arguments.")
    ] = False,
    tools: Annotated[
        list[str] | None,
        Option(
            "--tool",
            help="With --from-tool-calls, take only this tool's calls. Can be repeated.",
            show_default="all that fit",
        ),
    ] = None,
    today: o.Today = None,
    to: o.To = None,
    split: o.Split = None,
    encoding: o.Encoding = None,
    format: o.Format = None,
) -> None:
    """Write logs back with labels to train on."""
    if not from_tool_calls:
        raise SlotwiseError("Say where the labels come from: --from-tool-calls.")
    to = output_format(output, to)
    protect_inputs(output, file, schema, because="some of its content could be lost")
    slots = read_schema(schema)
    dialogues = Corpus(file, split, encoding=encoding, format=format).read()
    labelled = label_from_tool_calls(dialogues, slots, tools=tools or (), today=today)
    write(labelled, output, to, slots=slots.slots)
