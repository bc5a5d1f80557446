"""Tracking the training dialogues whose labels have gaps, so that `completion` can fill them."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from slotwise.core.beliefs import Alternative, SlotBelief
from slotwise.core.dialogue import Dialogue
from slotwise.core.ontology import Ontology
from slotwise.errors import SlotwiseError
from slotwise.models.folder import GENERAL, ModelFolder
from slotwise.models.registry import Architecture
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.tracker import follow, load

log = logging.getLogger(__name__)


class Believed(NamedTuple):
    """After one turn: the slots that a tracker sets, and what the others may hold after all."""

    slots: Mapping[str, SlotBelief] = {}
    suspects: Mapping[str, tuple[Alternative, ...]] = {}


class FirstPass:
    """It uses the model that the run starts from if that takes the slots, or the general one."""

    def __init__(self, start: ModelFolder | None) -> None:
        self._start = start
        self._bound: tuple[Ontology, Timeline | None] | None = None

    def __call__(self, dialogue: Dialogue, ontology: Ontology) -> list[Believed]:
        if self._bound is None or self._bound[0] is not ontology:
            self._bound = ontology, self._timeline(ontology)
        timeline = self._bound[1]
        if timeline is None:
            return [Believed()] * len(dialogue.user_messages)
        believed = []
        for point in follow(replace(timeline, today=dialogue.today), dialogue):
            believed.append(Believed(point.slots, timeline.engine.suspects(point.memory)))
        return believed

    def _timeline(self, ontology: Ontology) -> Timeline | None:
        if self._start and set(ontology.names) <= set(self._start.ontology.names):
            return load(self._start.path).timeline()
        for_any_schema = self._for_any_schema
        try:
            return for_any_schema.with_schema(ontology.schema)
        except SlotwiseError:
            log.info("The schema is too large for a first pass, so only the text places labels.")
            return None

    @cached_property
    def _for_any_schema(self) -> Timeline:
        start = self._start
        takes_any = start and Architecture(start.config.architecture).settings.ANY_SCHEMA
        return load(start.path if start and takes_any else GENERAL).timeline()
