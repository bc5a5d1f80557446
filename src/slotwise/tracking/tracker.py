"""A loaded model."""

import hashlib
import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import as_state
from slotwise.core.ontology import Ontology
from slotwise.core.schema import Schema
from slotwise.core.turn import Turn
from slotwise.errors import SlotwiseError, located, shorten
from slotwise.formats.corpus import Corpus, Source
from slotwise.models.folder import GENERAL, open_folder
from slotwise.models.registry import Architecture
from slotwise.schemas.sources import SchemaSource, read_schema
from slotwise.tracking import saved
from slotwise.tracking.cache import PointCache
from slotwise.tracking.events import Correction
from slotwise.tracking.fallback import BELOW, TIMEOUT, Ask, Fallback
from slotwise.tracking.history import History, events_of
from slotwise.tracking.lessons import as_dialogue
from slotwise.tracking.parallel import in_order
from slotwise.tracking.point import Point
from slotwise.tracking.replay import Replay
from slotwise.tracking.session import Session
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.timelines import Timelines
from slotwise.tracking.value_lists import Values, catalogues, plain_lists

log = logging.getLogger(__name__)

CACHE_MEGABYTES = 64


class Tracker:
    """No answer depends on an earlier call, so threads and tasks can share one."""

    def __init__(
        self,
        model: str | Path | None = None,
        values: Values | None = None,
        schema: SchemaSource | None = None,
    ) -> None:
        if not isinstance(model, str | PathLike | None):
            raise SlotwiseError(
                f"A model is a folder or hf://owner/name, and this is {shorten(model)}. "
                "For a schema, write load(schema=...)."
            )
        given = None if schema is None else read_schema(schema)
        self.folder = folder = open_folder(GENERAL if given and model is None else model)
        self._is_default = model is None and given is None
        engine = Architecture(folder.config.architecture).load(folder)
        self._as_trained = Timeline(engine, folder.ontology, folder.config.calibration)
        self.cache = PointCache(CACHE_MEGABYTES * 2**20)
        self._fallback: Fallback | None = None
        self._take_schema(given)
        self._take_values(plain_lists(values))

    def _take_schema(self, given: Schema | None) -> None:
        trained = self.folder.ontology
        self._given, self.schema = given, given or trained.schema
        self._values: dict[str, list[Any]] = {}
        if given is None:
            self._unlisted = self._as_trained
        elif given.tracks_like(trained.schema):  # so the values that training saw still hold
            ontology = Ontology(given, trained.seen, trained.least)
            self._unlisted = replace(self._as_trained, ontology=ontology)
        else:
            self._unlisted = self._as_trained.with_schema(given)
        self._timeline = self._unlisted
        self._rules = _digest(self.folder.path, self.schema.model_dump_json())

    def _take_values(self, lists: dict[str, list[Any]]) -> None:
        self._values, self._timeline = self._values | lists, self.timeline(lists)
        self._rules = _digest(self._rules, lists)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the folder for itself."""
        model = None if self._is_default else self.folder.path
        settings = {"cache": self.cache, "_fallback": self._fallback}
        return Tracker, (model, self._values, self._given), settings

    def __copy__(self) -> "Tracker":
        other = object.__new__(Tracker)
        vars(other).update(vars(self))
        return other

    def with_values(self, values: Values) -> "Tracker":
        """A tracker on the same loaded model, with these slots' lists replaced."""
        other = copy(self)
        other._take_values(plain_lists(values))
        return other

    def with_schema(self, schema: SchemaSource) -> "Tracker":
        """A tracker on the same loaded model for another schema, with no value lists.

        The MultiWOZ model that `load()` gives hands over to the general one.
        """
        given = read_schema(schema)
        if self._is_default and not given.tracks_like(self.schema):
            other = copy(self._general)
            other.cache, other._fallback = self.cache, self._fallback
        else:
            other = copy(self)
        other._is_default = False
        other._take_schema(given)
        return other

    def with_cache(self, megabytes: float) -> "Tracker":
        """A tracker on the same loaded model, whose `turn` has a new cache of this size.

        The trackers that are made from it share that cache.
        """
        if not isinstance(megabytes, int | float) or not 0 <= megabytes < math.inf:
            raise SlotwiseError(f"A cache has 0 megabytes or more, not {shorten(megabytes)}.")
        other = copy(self)
        other.cache = PointCache(int(megabytes * 2**20))
        return other

    def with_fallback(
        self, fallback: Ask | None, below: float = BELOW, timeout: float | None = None
    ) -> "Tracker":
        """A tracker on the same loaded model that asks `fallback` about doubtful turns, or none.

        It waits `timeout` seconds: by default 5, or an `LLM`'s `turn_timeout`.
        """
        if timeout is None:
            timeout = getattr(fallback, "turn_timeout", TIMEOUT)
        other = copy(self)
        other._fallback = None if fallback is None else Fallback(fallback, below, timeout)
        return other

    @cached_property
    def _general(self) -> "Tracker":
        return Tracker(GENERAL)

    def timeline(self, values: Values | None = None, today: date | str | None = None) -> Timeline:
        """The rules for one conversation. Its lists replace the tracker's, slot by slot."""
        own = catalogues(plain_lists(values), self._timeline.ontology, self.folder.tokenizer)
        timeline, lists = self._timeline, {**self._timeline.lists, **own}
        if any(self.schema.slots[name].values for name in own):
            timeline = self._unlisted.with_choices(lists)
        return replace(timeline, lists=lists, today=as_date(today))

    def session(
        self,
        restore: str | bytes | Mapping[str, Any] | None = None,
        *,
        values: Values | None = None,
        today: date | str | None = None,
    ) -> Session:
        """A new conversation, or one that `to_json` saved. `today` anchors relative dates."""
        lists = plain_lists(values)
        if restore is None:
            return Session(self.timeline(lists, today), lists, (), self._fallback)
        earlier = saved.parse(restore)
        events, lists = earlier.replayable(), earlier.values | lists
        corrections = [event for event in events if isinstance(event, Correction)]
        gone = set(earlier.values) - set(self.schema.slots)
        if unfit := gone | {each.slot for each in corrections if not each.fits(self.schema)}:
            log.warning("This model lacks slots of the saved conversation: %s", sorted(unfit))
        usable = {slot: names for slot, names in lists.items() if slot not in gone}
        return Session(self.timeline(usable, today or earlier.today), lists, events, self._fallback)

    def turn(
        self, messages: History, *, values: Values | None = None, today: date | str | None = None
    ) -> Turn:
        """The turn of a chat history's last user message, with any `set` that follows it.

        It costs one turn if an earlier call had the history up to the user's message before.
        """
        replay = self.replay(messages, values=values, today=today)
        turn = replay.finish()
        if self._fallback is None:
            return turn
        point, _ = self._fallback.consult(replay.timeline, replay.events, replay.point)
        return point.turn

    def replay(
        self, messages: History, *, values: Values | None = None, today: date | str | None = None
    ) -> Replay:
        """The work of `turn`, to be done a step at a time. It checks the history, and no more."""
        lists = plain_lists(values)
        timeline = self.timeline(lists, today)
        rules = _digest(self._rules, lists, timeline.today)
        return Replay(timeline, events_of(messages, timeline), self.cache, rules)

    def to_dialogue(
        self, messages: History, *, values: Values | None = None, today: date | str | None = None
    ) -> Dialogue:
        """A history as training data, labelled on the turns whose fallback's answers it holds."""
        timeline = self.timeline(values, today)
        return as_dialogue(timeline, events_of(messages, timeline))

    def track(
        self,
        dialogues: Source,
        *,
        details: bool = False,
        today: date | str | None = None,
        workers: int = 1,
    ) -> Iterator[Dialogue]:
        """The dialogues with predicted states, lazily and in order.

        With `workers` above 1, a long input is spread over that many processes.
        """
        work = partial(_track_one, self.timelines(today), details)
        return in_order(work, self.taking(Corpus(dialogues).read()), workers)

    def taking(self, dialogues: Iterable[Dialogue]) -> Iterable[Dialogue]:
        """The dialogues as they are tracked: a schema that was given overrules their own."""
        return map(Dialogue.without_own_schema, dialogues) if self._given else dialogues

    def timelines(self, today: date | str | None = None) -> Timelines:
        """The rules for each dialogue of a corpus. Worker processes can be sent them."""
        sent = self.with_fallback(None)
        sent._given = self._given and self._given.plain()
        return Timelines(partial(sent.timeline, None, as_date(today)), sent._timeline_under)

    def _timeline_under(self, schema: Schema) -> Timeline:
        if self._values:
            raise SlotwiseError(
                "Value lists are for one schema, and these dialogues each name their own. "
                "Leave out the lists, or give the schema."
            )
        return self.with_schema(schema).timeline()


def _track_one(timelines: Timelines, details: bool, dialogue: Dialogue) -> Dialogue:
    timeline = timelines.of(dialogue)
    dialogue = dialogue.dated(timeline.today)
    predictions = (point.turn.prediction(details) for point in follow(timeline, dialogue))
    return dialogue.with_predictions(predictions).shaped_by(timeline.ontology.schema)


def follow(timeline: Timeline, dialogue: Dialogue, gold_previous: bool = False) -> Iterator[Point]:
    """The point after each turn. Labels are read only for the `gold_previous` diagnostic."""
    point = timeline.start()
    labels = timeline.ontology.example(dialogue).labels if gold_previous else []
    for t, exchange in enumerate(dialogue.exchanges()):
        if gold_previous and t:
            state = as_state(labels[t - 1])
            memory = timeline.engine.assume(point.memory, state)
            point = replace(point, memory=memory, sentence=None)
        with located(f"{dialogue.place}, turn {t + 1}"):
            point = timeline.after(point, exchange)
        yield point


def _digest(*parts: object) -> bytes:
    """A short name for what decides a tracker's answers."""

    def plain(part: object) -> object:
        return dict(part) if isinstance(part, Mapping) else str(part)

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).digest()


def as_date(today: date | str | None) -> date | None:
    """The day that a caller gave as `today`."""
    if isinstance(today, datetime):
        return today.date()
    try:
        return today if isinstance(today, date | None) else date.fromisoformat(today)
    except (TypeError, ValueError):
        raise SlotwiseError(
            f"today should be a date, as YYYY-MM-DD, not {shorten(today)}."
        ) from None


def load(
    model: str | Path | None = None,
    *,
    schema: SchemaSource | None = None,
    values: Values | None = None,
    fallback: Ask | None = None,
    fallback_below: float = BELOW,
    fallback_timeout: float | None = None,
) -> Tracker:
    """A folder, or `hf://owner/name` on the Hugging Face Hub, for its own schema or this one.

    With no model, a schema gets the bundled general model, and no schema the MultiWOZ one.
    `fallback` is asked about each live turn whose confidence is below `fallback_below`.
    """
    return Tracker(model, values, schema).with_fallback(fallback, fallback_below, fallback_timeout)
