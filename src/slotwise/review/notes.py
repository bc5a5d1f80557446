"""What a review keeps beside its output: corrections, skips and ranks."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from slotwise.errors import SlotwiseError
from slotwise.files import storing
from slotwise.review.drafts import Draft

VERSION = 1
_TABLES = f"""
CREATE TABLE IF NOT EXISTS drafts (key TEXT PRIMARY KEY, draft TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ranks (key TEXT PRIMARY KEY, basis TEXT NOT NULL, worth REAL NOT NULL);
PRAGMA user_version = {VERSION};
"""


class Notes:
    """An SQLite file, which is locked while it is open. The system frees a killed review's lock."""

    def __init__(self, output: Path) -> None:
        output = output.resolve()  # so that every name of one output leads to one lock
        self.path = output.with_name(f"{output.name}.review")
        self._lock = threading.Lock()
        with storing(output):
            output.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        self._file = sqlite3.connect(
            self.path, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            self._claim()
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SlotwiseError(
                    f"Another review is writing to {output}. Stop it, or give -o a new name."
                ) from None
            raise SlotwiseError(
                f"{self.path}: {error}. Moving it away loses skips, and corrections that were "
                "not yet accepted, but nothing else."
            ) from None

    def _claim(self) -> None:
        self._file.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if self._file.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise sqlite3.DatabaseError("a later slotwise wrote it")
        self._file.executescript(_TABLES)

    def close(self) -> None:
        """Free the output for another review."""
        with self._lock:
            self._file.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._file.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise SlotwiseError(f"{self.path}: {error}.") from None

    def drafts(self) -> dict[str, Draft]:
        """By conversation, with the one that was changed last at the end."""
        rows = self._run("SELECT key, draft FROM drafts ORDER BY rowid")
        return {key: Draft.model_validate_json(draft) for key, draft in rows}

    def keep_draft(self, key: str, draft: Draft) -> None:
        """It is on disk when this returns."""
        self._run("REPLACE INTO drafts VALUES (?, ?)", key, draft.model_dump_json())

    def ranks(self) -> list[tuple[str, str, float]]:
        """Each conversation's key, a fingerprint of what its worth came from, and the worth."""
        return self._run("SELECT key, basis, worth FROM ranks")

    def keep_rank(self, key: str, basis: str, worth: float) -> None:
        """It replaces the conversation's earlier rank."""
        self._run("REPLACE INTO ranks VALUES (?, ?, ?)", key, basis, worth)
