"""Writing dialogues in the format that a name asks for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from slotwise.core.dialogue import Dialogue
from slotwise.errors import SlotwiseError, suggest
from slotwise.files import writing
from slotwise.formats import convlab, jsonl, mwzeval, sheet_writer
from slotwise.formats.corpus import Corpus, Source

SHEETS = ("csv", "tsv", "xlsx")
FORMATS = ("jsonl", *SHEETS, "mwzeval", "convlab")
DOUBT = 0.8


def output_format(path: str | Path, to: str | None) -> str:
    if to is None:
        suffix = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
        if suffix in ("xls", "ods") or str(path).lower().endswith(".xlsx.gz"):
            raise SlotwiseError(f"Cannot write {path}. Name a workbook .xlsx.")
        return suffix if suffix in SHEETS else "jsonl"
    if to not in FORMATS:
        raise SlotwiseError(f"Cannot write the format {to!r}. {suggest(to, FORMATS)}")
    return to


def write(
    dialogues: Source,
    path: str | Path,
    to: str | None = None,
    *,
    gold: Iterable[Dialogue] | None = None,
    doubt: float = DOUBT,
    slots: Iterable[str] = (),
) -> None:
    """Write to a file, which is replaced only once all is written. `-` is standard output.

    `gold` is for ConvLab-3's shape, which holds it beside the predictions. A sheet has a column
    for each of `slots` even if it is never set, and a workbook marks confidences below `doubt`.
    """
    to, dialogues = output_format(path, to), _never_emptying(path, Corpus(dialogues).read())
    with writing(path) as out:
        if to in SHEETS:
            sheet_writer.write(dialogues, out, to, doubt, slots)
        elif to == "convlab":
            convlab.write_predictions(map(_plain, dialogues), out, gold and map(_plain, gold))
        elif to == "mwzeval":
            mwzeval.write(map(_plain, dialogues), out)
        else:
            jsonl.write(dialogues, out)


def _plain(dialogue: Dialogue) -> Dialogue:
    """The dialogue, if another system's format can hold its states."""
    dialogue.refuse_gaps("This format cannot say so. Write JSON Lines or a sheet.")
    if dialogue.list_slots:
        raise SlotwiseError(
            f"{min(dialogue.list_slots)} is a `many` slot, and this format has one value for each "
            "slot. Write JSON Lines or a sheet."
        )
    return dialogue


def _never_emptying(path: str | Path, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """An empty input is most often an earlier step that failed, so it replaces nothing."""
    is_empty = True
    for dialogue in dialogues:
        is_empty = False
        yield dialogue
    target = Path(path)
    if is_empty and str(path) != "-" and target.is_file() and target.stat().st_size:
        raise SlotwiseError(
            f"There are no dialogues to write, so {path} stays as it was. "
            "Check the input, or delete that file first."
        )
