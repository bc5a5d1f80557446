"""Reading small files, and writing so that a failure never damages what was there."""

import gzip
import io
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import yaml

from slotwise.errors import SlotwiseError


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Word the ways in which reading a file fails."""
    try:
        yield
    except FileNotFoundError:
        raise SlotwiseError(f"{path}: no such file. Check the path.") from None
    except UnicodeDecodeError:
        raise SlotwiseError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise SlotwiseError(f"{path}: the data is nested too deeply.") from None
    except OSError as error:
        raise SlotwiseError(f"{path}: {error.strerror or error}.") from None


def read_yaml(path: str | Path) -> Any:
    """A JSON or YAML file. In YAML, `no` and `19:30` stay the text that was written."""
    with reading(path):
        text = Path(path).read_text(encoding="utf-8-sig")
        try:
            if Path(path).suffix.lower() == ".json":
                return json.loads(text)
            return yaml.load(text, Loader=yaml.BaseLoader)
        except json.JSONDecodeError as error:
            raise SlotwiseError(f"{path}, line {error.lineno}: not JSON: {error.msg}.") from None
        except yaml.YAMLError as error:
            raise SlotwiseError(f"{path}: not YAML: {' '.join(str(error).split())}.") from None


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a new path, whose file or folder takes the place of `path` if the block succeeds."""
    target = Path(path).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
    except OSError as error:
        raise SlotwiseError(f"{path}: cannot write there: {error.strerror}.") from None
    new, old = scratch / "new", scratch / "old"
    try:
        yield new
        if target.exists():
            shutil.copymode(target, new)
        if new.is_dir() and target.is_dir():
            target.rename(old)
        new.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch)


@contextmanager
def writing(path: str | Path) -> Iterator[IO[str]]:
    """A UTF-8 text stream to a file, gzipped if its name says so. `-` is standard output."""
    target = Path(path)
    if target.is_dir():
        raise SlotwiseError(f"{path} is a folder. Name a file to write.")
    with ExitStack() as stack:
        stream: Any
        if str(path) == "-":
            stream = sys.stdout.buffer
        elif target.exists() and not target.is_file():  # a pipe or device cannot be replaced
            stream = stack.enter_context(target.open("wb"))
        else:
            stream = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        if target.suffix == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", fileobj=stream))
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="\n")
        stack.callback(text.detach)
        yield text
