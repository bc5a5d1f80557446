"""Writing dialogues as a sheet that a person can correct and train on."""

import csv
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from slotwise.core.beliefs import Reported
from slotwise.core.dialogue import Dialogue, unique
from slotwise.core.labels import Labels, as_labels, as_text
from slotwise.errors import SlotwiseError
from slotwise.formats import sheet_marks as marks
from slotwise.formats.workbooks import escaped

MAX_ROWS = 2**20  # of a worksheet
MAX_CELL = 32_767
OWN = ["conversation", "speaker", "text"]


class Note(NamedTuple):
    """A workbook cell's comment."""

    text: str
    is_doubtful: bool


Notes = dict[tuple[int, int], Note]  # by row and column of the grid


class Row(NamedTuple):
    own: list[str]
    today: str
    changes: dict[str, str] | None  # None for a turn that has no state
    details: dict[str, Reported]


def _rows(dialogues: Iterable[Dialogue], is_text: bool) -> Iterator[Row]:
    """Only changes are written, so that one correction mends every later turn."""
    for number, dialogue in enumerate(unique(dialogues), 1):
        name, today = marks.conversation_cell(dialogue, number), str(dialogue.today or "")
        before: dict[str, str] = {}
        for message in dialogue.messages:
            own = [name, message.role, message.text]
            if message.is_turn and message.state is None:
                yield Row(own, today, None, {})
            elif message.is_turn:
                labels = as_labels(message.state or {}, dialogue.none_is_value)
                state = _cells(labels, dialogue.list_slots, is_text)
                state |= dict.fromkeys(dialogue.unknown_at(message), marks.UNKNOWN)
                changes = {k: marks.UNSET for k in before if k not in state}
                changes |= {k: v for k, v in state.items() if before.get(k) != v}
                changes |= {k: v for k, v in state.items() if k in dialogue.per_turn_slots}
                before = state
                yield Row(own, today, changes, message.details)
            elif message.role == "assistant" and message.text:
                yield Row(own, today, {}, {})


def _cells(labels: Labels, list_slots: frozenset[str], is_text: bool) -> dict[str, str]:
    cells = {}
    for name, label in labels.items():
        accepted = (as_text(label.for_many().answer),) if name in list_slots else label.accepted
        cells[name] = marks.label_cell(accepted, is_text)
    return cells


def write(
    dialogues: Iterable[Dialogue], out: Any, to: str, doubt: float, slots: Iterable[str]
) -> None:
    """Write CSV, TSV or XLSX to a text stream, with a column for each of `slots` at least."""
    dialogues = list(dialogues)
    if dialogues and dialogues[0].own_schema:  # and not the one that `slots` is of
        slots = ()
    rows = list(_rows(dialogues, is_text=to != "xlsx"))
    names = list(dict.fromkeys([*slots, *(name for row in rows for name in row.changes or ())]))
    grid = _grid(rows, names)
    if to == "xlsx":
        _write_workbook(grid, _notes(rows, names, doubt), out.buffer)
    else:
        out.write("\ufeff")  # without it, Excel reads UTF-8 as the machine's code page
        writer = csv.writer(out, delimiter="\t" if to == "tsv" else ",")
        writer.writerows(map(marks.guarded, row) for row in grid)


def _grid(rows: list[Row], slots: list[str]) -> list[list[str]]:
    """`today` comes last, so that the slots of sheets with and without it line up when pasted."""
    is_dated = any(row.today for row in rows)
    grid = [[*OWN, *map(marks.heading_of, slots), "today"]]
    for row in rows:
        changes = dict.fromkeys(slots[:1], marks.UNLABELLED) if row.changes is None else row.changes
        grid.append([*row.own, *(changes.get(slot, "") for slot in slots), row.today])
    return grid if is_dated else [cells[:-1] for cells in grid]


def _notes(rows: list[Row], slots: list[str], below: float) -> Notes:
    notes = {}
    for r, row in enumerate(rows, 1):
        for c, slot in enumerate(slots, len(OWN)):
            belief, lines = row.details.get(slot), []
            if belief and belief.qualifier:
                lines.append(f'said with "{belief.qualifier}"')
            is_doubtful = belief is not None and belief.confidence < below
            if belief and is_doubtful:
                lines.append(_doubt(belief))
            if lines:
                notes[r, c] = Note("\n".join(lines), is_doubtful)
    return notes


def _write_workbook(grid: list[list[str]], notes: Notes, out: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    grid = [list(map(escaped, row)) for row in grid]
    if len(grid) > MAX_ROWS or any(len(text) > MAX_CELL for row in grid for text in row):
        raise SlotwiseError(
            f"A workbook holds {MAX_ROWS:,} rows, and {MAX_CELL:,} characters in a cell. "
            "Write CSV or JSON Lines instead."
        )
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "dialogues", "D2"
    wrapped, marked = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFE699")
    for r, row in enumerate(grid):
        for c, text in enumerate(row):
            if not text:
                continue
            cell = sheet.cell(r + 1, c + 1, text)
            cell.data_type, cell.number_format = "s", "@"  # never a formula
            cell.alignment = wrapped
            if note := notes.get((r, c)):
                cell.comment = Comment(escaped(note.text), "slotwise")
            if note and note.is_doubtful:
                cell.fill = marked
    widths = [20, 12, 70, *(max(12, len(heading) + 3) for heading in grid[0][len(OWN) :])]
    for c, width in enumerate(widths, 1):
        sheet.cell(1, c).font = Font(bold=True)
        column = sheet.column_dimensions[get_column_letter(c)]
        column.width, column.number_format = width, "@"
    book.save(out)


def _doubt(slot: Reported) -> str:
    others = (f"{value or marks.UNSET} {chance:.0%}" for value, chance in slot.alternatives)
    return "\nor ".join([f"{slot.confidence:.0%} sure", *others])
