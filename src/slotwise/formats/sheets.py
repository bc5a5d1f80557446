"""A sheet with a row for each message and a column for each slot.

An empty cell leaves its slot as it was, and `(unset)` clears it. So a sheet that gives only the
changes and one that repeats the whole state mean the same. `none` also clears a slot, unless the
schema lists it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slotwise.core.dialogue import WITH_NONE, WITH_UNKNOWN, Dialogue
from slotwise.core.labels import holds_none
from slotwise.core.message import UNKNOWN_SLOTS
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.formats import sheet_marks as marks
from slotwise.formats.tables import Table, read_table
from slotwise.formats.workbooks import is_workbook
from slotwise.values.text import is_none

REPAIRS = "sheet.2"
ROLES = dict.fromkeys(("user", "customer", "client", "caller", "guest", "visitor"), "user")
ROLES |= dict.fromkeys(("assistant", "agent", "bot", "operator", "staff", "support"), "assistant")

Changes = dict[str, str | list[str]]


def read(data: bytes, name: str, encoding: str | None, known_formats: str) -> Iterator[Dialogue]:
    """The dialogues of a CSV, TSV or XLSX file."""
    table = read_table(data, name, _is_header, encoding)
    if table is None:
        raise SlotwiseError(
            f"{name}: unknown format. A sheet needs a header row with the columns conversation, "
            f"speaker and text. {known_formats}"
        )
    conversations = _conversations(table, is_text=not is_workbook(data))
    uses = Counter(map(marks.id_of, conversations))
    for cell, conversation in conversations.items():
        fields: dict[str, Any] = {"messages": conversation.messages}
        if (own_id := marks.id_of(cell)) is not None:
            fields["id"] = own_id if uses[own_id] == 1 else cell
        if conversation.today:
            fields["today"] = conversation.today
        if any(holds_none(message.get("state", {})) for message in conversation.messages):
            fields["format_version"] = WITH_NONE
        if any(UNKNOWN_SLOTS in message for message in conversation.messages):
            fields["format_version"] = WITH_UNKNOWN
        place = f"{table.name}, row {conversation.number}"
        with located(place):
            dialogue = Dialogue.model_validate(fields)
        dialogue.with_cells(conversation.filled, conversation.bare_nones)
        yield dialogue.found_at(place, REPAIRS)


def _own_columns(header: list[str]) -> dict[str, int]:
    keys = list(map(marks.header_key, header))
    columns = {}
    for own, names in marks.HEADERS.items():
        if places := [keys.index(name) for name in names if name in keys]:
            columns[own] = places[0]
    return columns


def _is_header(row: list[str]) -> bool:
    return {"speaker", "text"} <= set(_own_columns(row))


class _Row(NamedTuple):
    conversation: str
    role: str
    text: str
    today: str
    stamp: list[str]  # its turn, time or id, if the sheet is an export that has them
    changes: Changes | None  # None if the row is not labelled
    bare_nones: set[str]  # the slots whose cell says `none`
    unknown: list[str]  # the slots whose cell says that they are unknown. `changes` clears them


class _Columns:
    """What the columns under one header row hold."""

    def __init__(self, header: list[str], is_text: bool) -> None:
        self.is_text = is_text
        self.header = self._unguarded([cell.strip() for cell in header])
        self.own = _own_columns(self.header)
        if "conversation" not in self.own:
            raise SlotwiseError(
                'no column says which conversation a row belongs to. Add one headed "conversation".'
            )
        self.slots: dict[int, str] = {}
        self.stamps: list[int] = []
        for at, heading in enumerate(self.header):
            if not heading or at in self.own.values():
                continue
            if marks.header_key(heading) in marks.STAMPS:
                self.stamps.append(at)
            elif not heading.startswith("#"):
                slot = marks.slot_of(heading)
                if slot.casefold() in map(str.casefold, self.slots.values()):
                    raise SlotwiseError(f"two columns are headed {heading!r}. Keep one.")
                self.slots[at] = slot

    def _unguarded(self, row: list[str]) -> list[str]:
        return list(map(marks.unguarded, row)) if self.is_text else row

    def role(self, row: list[str]) -> str | None:
        speaker = row[self.own["speaker"]] if self.own["speaker"] < len(row) else ""
        return ROLES.get(speaker.strip().lower())

    def read(self, row: list[str]) -> _Row:
        cells = self._unguarded(row) + [""] * (len(self.header) - len(row))
        for at, cell in enumerate(cells):
            if cell.strip() and not any(self.header[at : at + 1]):
                raise SlotwiseError(
                    f"{shorten(cell)} is in a column with no header. "
                    "Name the column, or put quotes around text that holds the separator."
                )
        if (role := self.role(row)) is None:
            raise SlotwiseError(
                f"the speaker {shorten(cells[self.own['speaker']].strip())} could be either side. "
                'Write "user" or "customer", and "assistant" or "agent".'
            )
        return _Row(
            conversation=cells[self.own["conversation"]].strip(),
            role=role,
            text=cells[self.own["text"]],
            today=cells[self.own["today"]].strip() if "today" in self.own else "",
            stamp=[cells[at].strip() for at in self.stamps],
            changes=self._changes(cells),
            bare_nones={slot for at, slot in self.slots.items() if is_none(cells[at])},
            unknown=[slot for at, slot in self.slots.items() if cells[at].strip() == marks.UNKNOWN],
        )

    def _changes(self, cells: list[str]) -> Changes | None:
        filled = {slot: cells[at].strip() for at, slot in self.slots.items() if cells[at].strip()}
        if not self.slots or list(filled.values()) == [marks.UNLABELLED]:
            return None
        if marks.UNLABELLED in filled.values():
            raise SlotwiseError(f"this row has labels, and says {marks.UNLABELLED}. Clear one.")
        return {slot: marks.label_of(cell, self.is_text) for slot, cell in filled.items()}


@dataclass
class _Conversation:
    number: int  # of its first row
    first: _Row
    messages: list[dict[str, Any]] = field(default_factory=list)
    state: Changes = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    nones: set[str] = field(default_factory=set)
    today: str = ""
    bare_nones: list[set[str]] = field(default_factory=list)  # after each of the user's rows
    filled: list[set[str]] = field(default_factory=list)  # on each of them

    def add(self, row: _Row) -> None:
        message: dict[str, Any] = {"role": row.role, "content": row.text}
        if row.role == "user" and row.changes is not None:
            merged = self.state | row.changes
            self.state = message["state"] = {slot: value for slot, value in merged.items() if value}
            self.unknown = [slot for slot in self.unknown if slot not in row.changes] + row.unknown
            if self.unknown:
                message[UNKNOWN_SLOTS] = self.unknown
        if row.role == "user":
            self.filled.append(set(row.changes or ()))
            self.nones = self.nones.difference(row.changes or ()) | row.bare_nones
            self.bare_nones.append(set() if row.changes is None else self.nones)
        for slot, value in (row.changes or {}).items():
            if self.state.get(slot, "") != value:
                raise SlotwiseError(
                    f"{slot} changes on the assistant's row. A state follows the user's "
                    "message, so move the value to the user's row that accepts it. If this "
                    f"column is not a slot, head it #{slot}."
                )
        self.messages.append(message)
        self.today = row.today or self.today

    def check_return(self, row: _Row) -> None:
        """An export may interleave conversations. Only stamps tell that from a name used twice."""
        starts_again = (row.role, row.stamp) == (self.first.role, self.first.stamp)
        if starts_again or not any(row.stamp):
            raise SlotwiseError(
                f"conversation {shorten(row.conversation)} began at row {self.number}, and comes "
                "again here. If this is another one, give it a name of its own. If it is the "
                "same, keep its rows together under one header, or add a timestamp column."
            )


def _conversations(table: Table, is_text: bool) -> dict[str, _Conversation]:
    """The conversations, by what their conversation cells say."""
    with located(table.name):
        columns = _Columns(table.header, is_text)
    conversations: dict[str, _Conversation] = {}
    name = ""
    under_new_header = False
    for number, cells in table.rows:
        with located(f"{table.name}, row {number}"):
            if columns.role(cells) is None and _is_header(cells):  # of a sheet pasted below
                columns, under_new_header = _Columns(cells, is_text), True
                continue
            row = columns.read(cells)
            previous, name = name, row.conversation or name
            if not name:
                raise SlotwiseError("the conversation cell is empty. Give it a name or number.")
            renumbered = under_new_header and row.conversation == next(iter(conversations), None)
            if name not in conversations:
                conversations[name] = _Conversation(number, row)
            elif name != previous or renumbered:
                conversations[name].check_return(row)
            conversations[name].add(row)
            under_new_header = False
    return conversations
