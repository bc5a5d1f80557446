"""CSV, TSV and XLSX files as rows of text."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any, NamedTuple

from slotwise.errors import SlotwiseError
from slotwise.formats.sources import check_size

HEADER_WITHIN = 50  # rows


class Table(NamedTuple):
    name: str
    header: list[str]
    rows: list[tuple[int, list[str]]]  # those that are not empty, with their numbers


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_table(data: bytes, name: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header` accepts, or None if there is none."""
    found = []
    for title, grid in (_worksheets if is_workbook(data) else _delimited)(data, name):
        with suppress(csv.Error):  # above the header, this only shows that the delimiter is wrong
            for number, header in enumerate(islice(grid, HEADER_WITHIN), 1):
                if is_header(header):
                    rows = list(_filled(grid, number, title))
                    found.append(Table(title, [cell.strip() for cell in header], rows))
    if len({table.name for table in found}) > 1:
        raise SlotwiseError(
            f"{found[0].name} and {found[1].name} both have these columns. "
            "Keep one such worksheet in the file."
        )
    return found[0] if found else None


def _filled(grid: Iterator[list[str]], number: int, name: str) -> Iterator[tuple[int, list[str]]]:
    try:
        for row in grid:
            number += 1
            if any(cell.strip() for cell in row):
                yield number, row
    except csv.Error as error:
        raise SlotwiseError(f"{name}, row {number + 1}: {error}. Check its quotes.") from None


def _delimited(data: bytes, name: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The text under each delimiter. Only the right one shows a header."""
    import charset_normalizer

    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise SlotwiseError(f'{name}: cannot read this as text. Save it as XLSX or "CSV UTF-8".')
    for delimiter in "\t;,":
        lines = io.StringIO(str(text), newline="")
        yield name, csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _worksheets(data: bytes, name: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    import openpyxl

    check_size(name, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # openpyxl passes on whatever its XML parser raises
        raise SlotwiseError(
            f"{name}: not a readable workbook ({error}). Save it again as XLSX, "
            "or give a zip of dialogues by its path."
        ) from None
    for sheet in book.worksheets:
        rows = sheet.iter_rows(values_only=True)
        yield f"{name}, sheet {sheet.title!r}", ([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: Any) -> str:
    """A cell as it was typed, before Excel made it a time, a date or a number."""
    if isinstance(cell, datetime):
        if cell.year < 1905:  # a time of day, on Excel's first day
            return _as_text(cell.time())
        return cell.date().isoformat() if cell.time() == time() else f"{cell:%Y-%m-%d %H:%M}"
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second)
    if isinstance(cell, timedelta):
        return "{:02}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else str(cell)
