"""The model folder: finding one, and the files that every architecture's has."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tokenizers
from pydantic import BaseModel, TypeAdapter

from slotwise.core.ontology import Ontology
from slotwise.core.schema import NO_SCHEMA, Schema
from slotwise.errors import SlotwiseError, located
from slotwise.files import read_yaml
from slotwise.models.calibration import Calibration
from slotwise.models.tokens import SpecialTokens, Tokenizer
from slotwise.schemas.sources import read_schema
from slotwise.values.text import is_none

FORMAT_VERSION = 4
BUNDLED = Path(__file__).parent.parent / "bundled"
GENERAL = BUNDLED.with_name("bundled_general")  # it takes any schema
CONFIG, SCHEMA, VALUES, TOKENIZER = "config.json", "schema.json", "values.json", "tokenizer.json"
WEIGHTS, GRAPH, CARD = "model.safetensors", "step.onnx", "README.md"
BINDING_GRAPH = "bind.onnx"
FILES = (CONFIG, SCHEMA, VALUES, TOKENIZER, WEIGHTS, GRAPH, BINDING_GRAPH, CARD)
CHECKED = tuple(name for name in FILES if name not in (CONFIG, CARD))
HUB = "hf://"


class Config(BaseModel):
    format_version: int = FORMAT_VERSION
    architecture: str
    settings: dict[str, Any]
    encoder: dict[str, Any]
    special_tokens: SpecialTokens
    calibration: Calibration = Calibration()
    training: dict[str, Any] = {}
    checksums: dict[str, str] = {}  # SHA-256 by file. Older folders have none


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: Config
    ontology: Ontology
    tokenizer: Tokenizer

    @property
    def title(self) -> str:
        """What a report calls the model. A whole path could name a person, so it is left out."""
        bundled = {BUNDLED: "The bundled MultiWOZ model", GENERAL: "The bundled general model"}
        path = self.path.resolve()
        name = path.name
        if path.parent.name == "snapshots":  # in the Hub's cache, under models--owner--name
            name = HUB + path.parent.parent.name.removeprefix("models--").replace("--", "/")
        return bundled.get(self.path, f"The {self.config.architecture} model {name}")

    def write(self) -> None:
        """Write everything but the weights and the card, with checksums of the files now there."""
        self.path.mkdir(exist_ok=True)
        if self.ontology.names:  # a model of many schemas has none of its own
            self._write_json(SCHEMA, self.ontology.schema.model_dump(exclude_defaults=True))
        self._write_json(VALUES, self.ontology.seen)
        (self.path / TOKENIZER).write_text(self.tokenizer.backend.to_str(), encoding="utf-8")
        present = [self.path / name for name in CHECKED if (self.path / name).exists()]
        self.config.checksums = {file.name: _checksum(file) for file in present}
        self._write_json(CONFIG, self.config.model_dump())

    def _write_json(self, name: str, data: object) -> None:
        (self.path / name).write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")


def used_by(graph: str) -> str:
    """The key under which the weights' metadata lists those that a graph reads."""
    return "used_by_graph" if graph == GRAPH else f"used_by_{graph}"


@contextmanager
def loading(path: Path) -> Iterator[Path]:
    """Word a failure to load one of a model's files. Their libraries raise bare Exceptions."""
    if not path.is_file():
        raise SlotwiseError(f"{path} is missing. Copy or download the whole model folder again.")
    try:
        yield path
    except (SlotwiseError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:160]
        raise SlotwiseError(
            f"{path} is damaged ({cause}). Copy or download the model folder again."
        ) from None


def is_model_folder(path: Path) -> bool:
    """Whether slotwise wrote this folder. The names of its files are too common to tell."""
    try:
        config = Config.model_validate(read_yaml(path / CONFIG))
    except ValueError:
        return False
    return "format_version" in config.model_fields_set and (path / WEIGHTS).is_file()


def locate(model: str | Path | None) -> Path:
    """The folder of the bundled model, of a path, or of `hf://owner/name` on the Hub."""
    if model is None:
        return BUNDLED
    if isinstance(model, str) and model.startswith(HUB):
        return _download(model)
    path = Path(os.path.expanduser(model))  # noqa: PTH111  # Path's own fails on "~bikes"
    if path.is_dir():
        return path
    if path.exists():
        raise SlotwiseError(
            f"{model} is a file. Give the model's folder. A schema goes after --schema or schema=."
        )
    raise SlotwiseError(
        f"{path}: no such model folder. Give a folder that `slotwise train` wrote, "
        f"or {HUB}owner/name for a model on the Hugging Face Hub."
    )


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model.removeprefix(HUB), allow_patterns=list(FILES)))
    except Exception as error:  # the Hub client's errors, and its HTTP library's
        raise SlotwiseError(
            f"{model} could not be fetched from the Hugging Face Hub ({type(error).__name__}). "
            "Check the id and the connection."
        ) from None


def _checksum(file: Path) -> str:
    if file.suffix == ".json":  # git may change its line ends
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _verify(path: Path, checksums: dict[str, str]) -> None:
    """Wrong weights of the right shape would load, and answer with confidence."""
    changed = []
    for name in CHECKED:
        if name in checksums:
            with loading(path / name) as file:
                if _checksum(file) != checksums[name]:
                    changed.append(name)
    if changed:
        raise SlotwiseError(
            f"{path} is damaged, or mixes files of two models: the checksums in {CONFIG} do not "
            f"match {', '.join(changed)}. Copy or download the whole model folder again."
        )


def _migrated(config: Config) -> Config:
    """Format 1 has no settings for the parts of `incremental` that it always had in full."""
    if config.format_version == 1 and config.architecture == "incremental":
        layers = config.settings.get("layers")
        config.settings |= {"turn_layers": layers, "slot_layers": layers, "expansion": 2}
    config.format_version = FORMAT_VERSION
    return config


def _without_listed_none(schema: Schema) -> Schema:
    """Before format 3 a listed `none` meant unset, so the network has no class for it."""
    slots = dict(schema.slots)
    for name, slot in schema.slots.items():
        if schema.lists_none(name):
            values = tuple(value for value in slot.values or () if not is_none(value))
            meanings = {value: text for value, text in slot.meanings.items() if value in values}
            slots[name] = slot.model_copy(update={"values": values, "meanings": meanings})
    return schema.model_copy(update={"slots": slots})


def open_folder(model: str | Path | None) -> ModelFolder:
    path = locate(model)
    data = read_yaml(path / CONFIG) if (path / CONFIG).is_file() else None
    if not isinstance(data, dict) or "format_version" not in data:
        raise SlotwiseError(
            f"{path} is not a slotwise model: it has no {CONFIG} with a format_version. "
            "Give a folder that `slotwise train` wrote."
        )
    if data["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise SlotwiseError(
            f"{path} has model format {data['format_version']}, and this slotwise reads formats "
            f"1 to {FORMAT_VERSION}. Upgrade slotwise to use this newer model."
        )
    with located(path / CONFIG):
        config = _migrated(Config.model_validate(data))
    _verify(path, config.checksums)
    with loading(path / VALUES) as file:
        seen = TypeAdapter(dict[str, list[str]]).validate_python(read_yaml(file))
    with loading(path / TOKENIZER) as file:
        tokenizer = Tokenizer(tokenizers.Tokenizer.from_file(str(file)), config.special_tokens)
    has_schema = SCHEMA in config.checksums or not config.checksums
    schema = read_schema(path / SCHEMA) if has_schema else NO_SCHEMA
    if has_schema and data["format_version"] < 3:
        schema = _without_listed_none(schema)
    ontology = Ontology(schema, seen, config.settings.get("min_value_count", 1))
    return ModelFolder(path.resolve(), config, ontology, tokenizer)
