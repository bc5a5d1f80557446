"""Dialogues to be read: where they are, and which of them are wanted."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from io import IOBase
from pathlib import Path
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError, shorten
from slotwise.formats import jsonl
from slotwise.formats.labels import Domains
from slotwise.formats.splits import Splits

Given = Iterable[Dialogue | Mapping[str, Any]]
Source = str | Path | Given
"""What the library's functions take: a path, or dialogues, or dictionaries in their shape."""


@dataclass(frozen=True)
class Corpus:
    """A source with the caller's choices. A public function makes one, and passes it inward.

    It holds nothing that it has read, so a long run does not keep a corpus's files in memory.
    """

    source: Source
    split: str | None = None
    all_domains: bool = False
    encoding: str | None = None  # of sheets that are not Unicode
    format: str | None = None  # whose log it is, if that cannot be told

    @property
    def name(self) -> str:
        """What a model's card calls it."""
        if isinstance(self.source, str | Path):
            return Path(self.source).name
        return "given in Python"

    def title(self, contents: str) -> str:
        """What a report calls it. `contents` says what it holds, such as "dialogues"."""
        if not isinstance(self.source, str | Path):
            return f"{contents} {self.name}"
        place = "standard input" if self.name == "-" else self.name
        return f"{contents} from {place}" + (f" ({self.split})" if self.split else "")

    def companion(self, source: Source) -> "Corpus":
        """Another source, read in the same way, to go with this one. It has no split or format."""
        return replace(self, source=source, split=None, format=None)

    def read(self, default: str | None = None) -> Iterator[Dialogue]:
        """The dialogues, lazily. `default` is the split to take if there are several."""
        if not isinstance(self.source, str | Path):
            return _given(self.source)
        splits = self._open(self.source)
        return splits.read(splits.choose(self.split, default))

    def read_with_schema(self, default: str) -> tuple[Iterator[Dialogue], Schema | None]:
        """As `read`, with the corpus's own `schema.json` if it has one."""
        if not isinstance(self.source, str | Path):
            return _given(self.source), None
        splits = self._open(self.source)
        split = splits.choose(self.split, default)
        return splits.read(split), splits.schema(split)

    def train_and_dev(
        self, dev: Source | None
    ) -> tuple[Iterator[Dialogue], Iterator[Dialogue] | None]:
        """The dialogues to train on, and those given as dev or else the corpus's own dev split."""
        held_out = None if dev is None else self.companion(dev).read("dev")
        if not isinstance(self.source, str | Path):
            return _given(self.source), held_out
        splits = self._open(self.source)
        split = splits.choose(self.split, "train")
        if dev is None and split == "train" and "dev" in splits.names:
            held_out = splits.read("dev")
        return splits.read(split), held_out

    def _open(self, path: str | Path) -> Splits:
        return Splits(path, Domains(keeps_all=self.all_domains), self.encoding, self.format)


def _given(dialogues: Given) -> Iterator[Dialogue]:
    if isinstance(dialogues, Dialogue | Mapping):
        raise SlotwiseError("Expected several dialogues, and found one. Put it in a list.")
    if isinstance(dialogues, IOBase) or not isinstance(dialogues, Iterable):
        raise SlotwiseError(
            f"Expected a path or dialogues, and found {shorten(dialogues)}. "
            "For an open file, give its path, or - for standard input."
        )
    return (
        each if isinstance(each, Dialogue) else jsonl.parse(each, f"dialogue {number}")
        for number, each in enumerate(dialogues, 1)
    )


def read(
    source: str | Path,
    split: str | None = None,
    *,
    all_domains: bool = False,
    encoding: str | None = None,
    format: str | None = None,
) -> Iterator[Dialogue]:
    """Dialogues, lazily, from a file, gzip, folder or zip in any known format. `-` is stdin.

    `format` says whose log it is, such as "gemini", where the content leaves that open.
    """
    return Corpus(source, split, all_domains, encoding, format).read()
