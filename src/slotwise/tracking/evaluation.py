"""Tracking labelled dialogues, then scoring the result."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from slotwise.core.beliefs import read_reported
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import State
from slotwise.core.ontology import labels_under
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource
from slotwise.scoring.api import read_gold
from slotwise.scoring.pairing import Pair
from slotwise.scoring.protocols import Strict
from slotwise.scoring.report import write_report
from slotwise.scoring.scores import Background, Scores, score_pairs
from slotwise.tracking.parallel import in_order
from slotwise.tracking.timeline import Timeline
from slotwise.tracking.timelines import Timelines
from slotwise.tracking.tracker import Tracker, follow, load
from slotwise.tracking.value_lists import Values

Tracked = tuple[Pair, dict[str, tuple[int, int]]]


def _tracked(timelines: Timelines, gold_previous: bool, dialogue: Dialogue) -> Tracked:
    rules = timelines.of(dialogue)
    points = list(follow(rules, dialogue, gold_previous))
    states: list[State | None] = []
    details = []
    for point in points:
        written = point.turn.prediction(details=True)  # so that it scores as a saved file would
        states.append(written["state"])
        details.append(read_reported(written["slots"]))
    labels = labels_under(rules.ontology.schema, dialogue)
    pair = Pair(dialogue, labels, states, details, rules.today).within_labels(rules.ontology.schema)
    if pair.gaps:  # an architecture's own measures take every label
        return pair, {}
    return pair, rules.engine.diagnose([point.memory for point in points], labels)


def score_timeline(
    timeline: Callable[[], Timeline], gold: Sequence[Dialogue], protocol: Strict
) -> Scores:
    """The scores of a model that need not have a folder, as in training."""
    return _score(Timelines(timeline), gold, protocol, gold_previous=False, workers=1)


def _score(
    timelines: Timelines,
    gold: Sequence[Dialogue],
    protocol: Strict,
    gold_previous: bool,
    workers: int,
) -> Scores:
    for dialogue in gold:  # a fault in the labels is reported before any tracking
        schema = dialogue.own_schema or timelines.usual.ontology.schema
        schema.require_slots()
        labels_under(schema, dialogue)
        if gold_previous:
            dialogue.refuse_gaps("--gold-previous needs the whole state of every turn.")
    order = sorted(range(len(gold)), key=lambda at: gold[at].schema_id or "")  # to bind each once
    work = partial(_tracked, timelines, gold_previous)
    tracked = dict(zip(order, in_order(work, (gold[at] for at in order), workers), strict=True))
    pairs = []
    parts: Counter[str] = Counter()
    wholes: Counter[str] = Counter()
    for at in range(len(gold)):
        pair, measures = tracked[at]
        pairs.append(pair)
        for name, (part, whole) in measures.items():
            parts[name] += part
            wholes[name] += whole
    background = replace(
        Background() if gold[0].own_schema else _background(timelines.usual),
        gold_previous=gold_previous,
        diagnostics={name: parts[name] / whole for name, whole in wholes.items() if whole},
    )
    return score_pairs(pairs, protocol, background)


def _background(rules: Timeline) -> Background:
    ontology = rules.ontology
    candidates = {}
    for name, slot_type in ontology.types.items():
        if slot_type.choices or not rules.engine.open_vocabulary:
            candidates[name] = ontology.known(name)
    return Background(ontology.schema, ontology.seen, candidates, value_lists=bool(rules.lists))


def evaluate(
    gold: Source,
    model: Tracker | str | Path | None = None,
    *,
    schema: SchemaSource | None = None,
    protocol: str = "strict",
    split: str | None = None,
    all_domains: bool = False,
    encoding: str | None = None,
    values: Values | None = None,
    today: date | str | None = None,
    gold_previous: bool = False,
    report: str | Path | None = None,
    workers: int = 1,
) -> Scores:
    """Track the dialogues and score them.

    `gold_previous` gives the model the true state before each turn. It is a diagnostic, and
    the signature says so.
    """
    if isinstance(model, Tracker):
        tracker = model if schema is None else model.with_schema(schema)
    else:
        tracker = load(model, schema=schema)
    if values:
        tracker = tracker.with_values(values)
    corpus = Corpus(gold, split, all_domains, encoding)
    dialogues, rule = read_gold(corpus, protocol, tracker.schema)
    dialogues = list(tracker.taking(dialogues))
    scores = _score(tracker.timelines(today), dialogues, rule, gold_previous, workers)
    if report:
        write_report(scores, report, tracker.folder.title, corpus.title("dialogues"))
    return scores
