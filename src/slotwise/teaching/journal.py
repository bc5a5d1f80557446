"""The answers that have been paid for, kept so that no question is asked twice."""

import json
import threading
from contextlib import suppress
from pathlib import Path

from slotwise.errors import SlotwiseError
from slotwise.files import reading, storing
from slotwise.teaching.questions import Json

_START = b'{"question": "'


class Journal:
    """Answers by their questions' hashes. With a path, each also gets a line there as it comes."""

    def __init__(self, answers: dict[str, Json], path: str | Path | None) -> None:
        self.answers = answers
        self._path = None if path is None else Path(path)
        self._writing = threading.Lock()
        self.is_resumed = False  # whether the file had answers
        if self._path:
            self._open(self._path)

    def _open(self, path: Path) -> None:
        with storing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it quotes the conversations
        with reading(path):
            held = path.read_bytes()
        if not _START.startswith(held[: len(_START)]):
            raise SlotwiseError(f"{path} is not a file of an LLM's answers. Move it away.")
        for line in held.splitlines():
            with suppress(ValueError, KeyError, TypeError):  # a run was killed as it wrote
                entry = json.loads(line)
                self.answers[entry["question"]] = entry["answer"]
                self.is_resumed = True
        self._append("\n" if held and not held.endswith(b"\n") else "")

    def add(self, key: str, answer: Json) -> None:
        """Keep an answer. Any thread may call this."""
        self.answers[key] = answer
        self._append(json.dumps({"question": key, "answer": answer}) + "\n")

    def _append(self, text: str) -> None:
        if self._path:
            with self._writing, storing(self._path), self._path.open("a") as out:
                out.write(text)
