"""Settling a run's architecture, starting point and settings."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from slotwise.errors import SlotwiseError, located, suggest
from slotwise.files import read_yaml
from slotwise.models.encoder import pretrained_config
from slotwise.models.folder import BUNDLED, GENERAL, ModelFolder, open_folder
from slotwise.models.registry import NAMES, Architecture
from slotwise.models.settings import Settings, Situation

log = logging.getLogger(__name__)

STARTS = {"incremental": BUNDLED, "guided": GENERAL}


@dataclass(frozen=True)
class Plan:
    architecture: Architecture
    chosen: dict[str, Any]  # by the recipe and the caller
    start: ModelFolder | None
    start_name: str
    automatic: bool
    min_value_count: int  # needed to read the data, which the other settings depend on

    def settings(self, turns: int) -> Settings:
        """The chosen settings, over those that suit the data if no recipe was named."""
        kind, chosen = self.architecture.settings, self.chosen
        if self.start:
            width = self.start.config.encoder["hidden_size"]
        else:
            width = pretrained_config(
                chosen.get("encoder", kind.model_fields["encoder"].default)
            ).hidden_size
        situation = Situation(turns, width, torch.cuda.is_available())
        return kind.model_validate((kind.suited_to(situation) if self.automatic else {}) | chosen)


def make_plan(
    arch: str | None,
    recipe: str | Path | None,
    start_from: str | Path | None,
    overrides: Mapping[str, Any],
) -> Plan:
    """Without a start or an encoder, an architecture starts from its bundled model, if any."""
    start = open_folder(start_from) if start_from else None
    architecture = Architecture(arch or (start.config.architecture if start else "incremental"))
    from_recipe = _read_recipe(recipe, architecture) if recipe else {}
    chosen = from_recipe | dict(overrides)
    _check_names(chosen, architecture)
    if start and start.config.architecture != architecture.name:
        raise SlotwiseError(
            f"{start_from} is a {start.config.architecture} model, so it cannot start a "
            f"{architecture.name} one. Leave out --arch or --from."
        )
    if start and "encoder" in overrides:
        raise SlotwiseError(
            "--encoder starts cold, and --from continues a model. Give one of them."
        )
    if not start and "encoder" not in chosen and architecture.name in STARTS:
        start = open_folder(STARTS[architecture.name])
    shape = _shape(architecture, start) if start else {}
    if str(recipe) in architecture.recipes:
        chosen = _in_shape(from_recipe, shape) | dict(overrides)
    with located("Settings"):
        checked = architecture.settings.model_validate(shape | chosen).model_dump()
    for name, own in shape.items():
        if checked[name] != own:
            raise SlotwiseError(
                f"The model to start from has {name} = {own}, which cannot become "
                f"{checked[name]}. Name an --encoder, without --from, to start cold."
            )
    chosen |= shape
    start_name = "the general model" if architecture.name == "guided" else "the MultiWOZ model"
    if start_from:
        start_name = Path(start_from).name or "a saved model"
    return Plan(architecture, chosen, start, start_name, recipe is None, checked["min_value_count"])


def _shape(architecture: Architecture, start: ModelFolder) -> dict[str, Any]:
    """The settings that fix a saved model's weights. One that it lacks has its default."""
    kind = architecture.settings
    return {n: start.config.settings.get(n, kind.model_fields[n].default) for n in kind.SHAPE}


def _in_shape(recipe: dict[str, Any], shape: dict[str, Any]) -> dict[str, Any]:
    """One of our recipes, for a saved model of its encoder. Its own shape is for a cold start."""
    kept = {name: own for name, own in shape.items() if recipe.get(name, own) != own}
    if not kept or "encoder" in kept:
        return recipe
    listed = ", ".join(f"{name} = {own}" for name, own in kept.items())
    log.warning("The model to start from keeps its shape, which is not the recipe's: %s.", listed)
    return recipe | kept


def _read_recipe(recipe: str | Path, architecture: Architecture) -> dict[str, Any]:
    path = architecture.recipes.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise SlotwiseError(
            f"{recipe} is neither a file nor a recipe of {architecture.name}. "
            + suggest(str(recipe), architecture.recipes)
        )
    data = read_yaml(path)
    if not isinstance(data, dict):
        raise SlotwiseError(f"{path}: a recipe has one `name: value` on each line.")
    return data


def _check_names(chosen: Mapping[str, Any], architecture: Architecture) -> None:
    own = architecture.settings.model_fields
    for name in chosen:
        if name not in own:
            owners = [other for other in NAMES if name in Architecture(other).settings.model_fields]
            fix = f"It belongs to --arch {owners[0]}." if owners else suggest(name, own)
            raise SlotwiseError(f"{name!r} is not a setting of {architecture.name}. {fix}")
