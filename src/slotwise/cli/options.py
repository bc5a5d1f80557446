"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[str, Argument(help="Dialogues in any known format; - is standard input.")]
Gold = Annotated[str, Argument(help="Labelled dialogues in any known format.")]
Model = Annotated[
    str | None,
    Option(help="A folder, or hf://owner/name.", show_default="a bundled model"),
]
Output = Annotated[str, Option("--output", "-o", help="Where to write.", show_default="stdout")]
To = Annotated[
    str | None,
    Option(
        help="jsonl, csv, tsv, xlsx, mwzeval or convlab.", show_default="from the name after -o"
    ),
]
Split = Annotated[str | None, Option(help="train, dev, test or all.")]
AllDomains = Annotated[
    bool, Option("--all-domains", help="Keep MultiWOZ's bus, hospital and police slots.")
]
Encoding = Annotated[
    str | None,
    Option(help="The code page of CSV files that are not Unicode.", show_default="cp1252"),
]
Format = Annotated[
    str | None,
    Option(
        help="Whose log the input is: chat, responses, realtime, anthropic, gemini, langchain, "
        "livekit or sharegpt.",
        show_default="from its content",
    ),
]
SchemaFile = Annotated[
    str | None,
    Option(help="A schema, JSON Schema or tool definition in a file, or module:Class."),
]
Dev = Annotated[str | None, Option(help="Labelled dialogues that are not trained on.")]
Protocol = Annotated[str, Option(help="strict, mwzeval or sgd.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Report = Annotated[Path | None, Option(help="Also write an HTML report to this file.")]
MissingAsWrong = Annotated[
    bool, Option("--missing-as-wrong", help="Count turns without a prediction as wrong.")
]
Today = Annotated[str | None, Option(help="The date that 'next Friday' counts from: YYYY-MM-DD.")]
Workers = Annotated[int | None, Option(min=1, help="Processes.", show_default="one for each core")]
ValueLists = Annotated[
    list[str] | None,
    Option(help="Live value lists: a JSON file, or SLOT=FILE:COLUMN. Can be repeated."),
]
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")]
ApiKey = Annotated[
    str | None, Option(envvar="SLOTWISE_API_KEY", help="The key that callers must send.")
]
NoAuth = Annotated[bool, Option("--no-auth", help="Listen beyond loopback without a key.")]
AllowHost = Annotated[
    list[str] | None, Option(help="A name that a proxy reaches loopback by. Can be repeated.")
]
