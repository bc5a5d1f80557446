"""The output: the conversations that a person accepted, as a file to train on."""

import os
from pathlib import Path
from typing import NamedTuple

from slotwise.core.dialogue import Dialogue
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError
from slotwise.files import check_writable, clear_leftovers, reading, replacing
from slotwise.formats import jsonl
from slotwise.review.conversations import check_slots

KEY = "review_key"  # the field that ties a line to its conversation in the input


class _Line(NamedTuple):
    id: str | None
    content: bytes


class Accepted:
    """The file is the only record of what was accepted, and it is whole at every moment.

    Each change replaces it, since a kill or a full disk could cut an appended line short.
    """

    def __init__(self, path: Path, schema: Schema) -> None:
        self.path, self._schema = path, schema
        self._lines: dict[str, _Line] = {}
        self._stamp: tuple[int, ...] = ()
        check_writable(path)
        self.refresh()

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def keys(self) -> list[str]:
        """From the first accepted to the last."""
        return list(self._lines)

    def dialogue(self, key: str) -> Dialogue:
        """The conversation as the file has it."""
        place = str(self.path)
        return jsonl.parse(jsonl.decode(self._lines[key].content, place), place)

    def clear_leftovers(self) -> None:
        """Remove what a killed change left beside the file. No other review may be running."""
        clear_leftovers(self.path.resolve())

    def refresh(self) -> None:
        """Take in what someone else did to the file, so that the next change does not undo it."""
        stamp = self._current_stamp()
        if stamp != self._stamp:
            self._lines = self._read() if stamp else {}
            self._stamp = stamp

    def _current_stamp(self) -> tuple[int, ...]:
        if not self.path.exists():
            return ()
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _read(self) -> dict[str, _Line]:
        lines: dict[str, _Line] = {}
        with reading(self.path), self.path.open("rb") as stream:
            for number, content in jsonl.lines(stream):
                dialogue = jsonl.parse_line(content, f"{self.path}, line {number}")
                if dialogue is None:
                    continue
                key = (dialogue.model_extra or {}).get(KEY)
                if not isinstance(key, str):
                    raise SlotwiseError(
                        f"{dialogue.place} was not accepted in a review, and the output holds "
                        "nothing else. Write to another file."
                    )
                if key in lines:
                    raise SlotwiseError(f"{dialogue.place} repeats an earlier line. Delete one.")
                check_slots(dialogue, self._schema)
                lines[key] = _Line(_id_of(dialogue), content.rstrip() + b"\n")
        return lines

    def add(self, key: str, labelled: Dialogue) -> None:
        """Write a conversation. Training refuses a repeated id, so one gains a part of its key."""
        fields = {KEY: key}
        taken = {line.id for line in self._lines.values()}
        if labelled.id is not None and _id_of(labelled) in taken:
            fields["id"] = f"{labelled.id}~{key[:8]}"
        labelled = labelled.model_copy(update=fields)
        content = f"{jsonl.line(labelled)}\n".encode()
        if len(content) > jsonl.MAX_LINE_BYTES:
            raise SlotwiseError(
                "With its labels, this conversation is too long for a line. Skip it."
            )
        self._write({**self._lines, key: _Line(_id_of(labelled), content)})

    def remove(self, key: str) -> None:
        """Take a conversation out of the file."""
        lines = dict(self._lines)
        del lines[key]
        self._write(lines)

    def _write(self, lines: dict[str, _Line]) -> None:
        with replacing(self.path) as new, new.open("wb") as out:
            out.writelines(line.content for line in lines.values())
            out.flush()
            os.fsync(out.fileno())
        self._lines, self._stamp = lines, self._current_stamp()


def _id_of(dialogue: Dialogue) -> str | None:
    return None if dialogue.id is None else str(dialogue.id)
