"""`label` and `invent`."""

import json
import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from slotwise.cli import options as o
from slotwise.cli.overwrites import protect_inputs
from slotwise.errors import SlotwiseError, shorten
from slotwise.files import check_writable
from slotwise.formats.corpus import Corpus
from slotwise.formats.writer import output_format, write
from slotwise.schemas.sources import read_schema
from slotwise.teaching import inventing, labelling
from slotwise.teaching.llm import CONCURRENCY, LLM, TIMEOUT
from slotwise.teaching.tool_labels import label_from_tool_calls

log = logging.getLogger(__name__)

_Schema = Annotated[
    str, Option(help="A schema, JSON Schema or tool definition in a file, or module:Class.")
]
_BaseUrl = Annotated[
    str | None,
    Option(help="The LLM's server, such as http://localhost:8080/v1.", show_default="OpenAI's"),
]
_Concurrency = Annotated[int, Option(min=1, help="Requests to the LLM at a time.")]
_Timeout = Annotated[float, Option(help="Seconds to wait for each of the LLM's answers.")]
_Options = Annotated[
    list[str] | None,
    Option("--option", help="A field of each request, as NAME=VALUE. Can be repeated."),
]


def label(
    file: o.File,
    schema: _Schema,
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
    llm: Annotated[
        str | None, Option(help="Send the conversations to this model, which labels them.")
    ] = None,
    base_url: _BaseUrl = None,
    concurrency: _Concurrency = CONCURRENCY,
    timeout: _Timeout = TIMEOUT,
    options: _Options = None,
    today: o.Today = None,
    to: o.To = None,
    split: o.Split = None,
    encoding: o.Encoding = None,
    format: o.Format = None,
) -> None:
    """Write logs back with labels to train on. With both sources, the LLM fills the gaps."""
    if not (from_tool_calls or llm):
        raise SlotwiseError("Say where the labels come from: --from-tool-calls, or --llm MODEL.")
    if tools and not from_tool_calls:
        raise SlotwiseError("--tool goes with --from-tool-calls. Add that, or leave it out.")
    to = output_format(output, to)
    protect_inputs(output, file, schema, because="some of its content could be lost")
    slots = read_schema(schema)
    dialogues = list(Corpus(file, split, encoding=encoding, format=format).read())
    if from_tool_calls:
        dialogues = label_from_tool_calls(dialogues, slots, tools=tools or (), today=today)
    if llm:
        teacher = _connected(llm, base_url, concurrency, timeout, options)
        dialogues = labelling.label(dialogues, slots, teacher, today=today, answers=_beside(output))
    write(dialogues, output, to, slots=slots.slots)


def invent(
    schema: _Schema,
    llm: Annotated[str, Option(help="The model that writes the conversations.")],
    output: Annotated[str, Option("--output", "-o", help="Where to write.")],
    count: Annotated[int, Option(min=1, help="Conversations.")] = inventing.COUNT,
    seed: Annotated[int, Option(help="Another number asks for other conversations.")] = 0,
    base_url: _BaseUrl = None,
    concurrency: _Concurrency = CONCURRENCY,
    timeout: _Timeout = TIMEOUT,
    options: _Options = None,
    to: o.To = None,
) -> None:
    """Have an LLM write labelled conversations from a schema alone."""
    to = output_format(output, to)
    protect_inputs(output, schema, because="the schema would be replaced")
    slots = read_schema(schema)
    teacher = _connected(llm, base_url, concurrency, timeout, options)
    dialogues = inventing.invent(slots, teacher, count, seed=seed, answers=_beside(output))
    write(dialogues, output, to, slots=slots.slots)


def _connected(
    model: str, base_url: str | None, concurrency: int, timeout: float, options: list[str] | None
) -> LLM:
    fields: dict[str, Any] = {}
    for option in options or ():
        name, is_pair, value = option.partition("=")
        if not is_pair:
            raise SlotwiseError(f"--option takes NAME=VALUE, and was given {shorten(option)}.")
        try:
            fields[name] = json.loads(value)
        except ValueError:
            fields[name] = value
    return LLM(model, base_url, options=fields, concurrency=concurrency, timeout=timeout)


def _beside(output: str) -> Path:
    """The file for the LLM's answers."""
    if output == "-" or (Path(output).exists() and not Path(output).is_file()):
        raise SlotwiseError("Name a file with -o. The LLM's answers are kept beside it.")
    check_writable(output)
    log.info("Keeping the LLM's answers in %s.answers, so that none is paid for twice.", output)
    return Path(f"{output}.answers")
