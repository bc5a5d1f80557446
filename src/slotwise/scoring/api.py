"""`score` and `compare`: from files or dialogues to figures."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from slotwise.core.dialogue import Dialogue
from slotwise.core.schema import Schema
from slotwise.formats.corpus import Corpus, Source
from slotwise.schemas.sources import SchemaSource, read_schema
from slotwise.scoring.comparison import Comparison, compare_scores
from slotwise.scoring.own_schemas import full_names
from slotwise.scoring.pairing import gold_dialogues, pair_up
from slotwise.scoring.protocols import Sgd, Strict, protocol_named
from slotwise.scoring.report import write_report
from slotwise.scoring.scores import Background, Scores, score_pairs


def read_gold(gold: Corpus, protocol: str, schema: Schema | None) -> tuple[list[Dialogue], Strict]:
    """The gold dialogues, and the protocol set up for them."""
    rule = protocol_named(protocol)
    if rule is Sgd:
        dialogues, own_schema = gold.read_with_schema("test")
        labelled = gold_dialogues(dialogues)
        return labelled, Sgd.set_up(own_schema or schema or labelled[0].own_schema, labelled)
    return gold_dialogues(gold.read("test")), rule(schema)


def _gold_under(
    gold: Corpus, protocol: str, schema: SchemaSource | None
) -> tuple[list[Dialogue], Strict]:
    """As `read_gold`. A schema that is given overrules the dialogues' own."""
    if schema is None:
        return read_gold(gold, protocol, None)
    dialogues, rule = read_gold(gold, protocol, read_schema(schema))
    return [dialogue.without_own_schema() for dialogue in dialogues], rule


def _read_predictions(predictions: Source, gold: Corpus) -> Iterator[Dialogue]:
    """If they too have several splits, those of the gold data's split."""
    return gold.companion(predictions).read(gold.split or "test")


def _values_in(train: Corpus) -> dict[str, set[str]]:
    seen: dict[str, set[str]] = defaultdict(set)
    for dialogue in train.read("train"):
        for state in dialogue.labels():
            for slot, label in full_names(dialogue, state).items():
                seen[slot].update(label.accepted)
    return seen


def score(
    gold: Source,
    predictions: Source,
    *,
    protocol: str = "strict",
    schema: SchemaSource | None = None,
    train: Source | None = None,
    split: str | None = None,
    all_domains: bool = False,
    encoding: str | None = None,
    missing_as_wrong: bool = False,
    report: str | Path | None = None,
) -> Scores:
    """Score any system's predictions. `schema` and `train` add breakdowns."""
    corpus = Corpus(gold, split, all_domains, encoding)
    dialogues, rule = _gold_under(corpus, protocol, schema)
    seen = None if train is None else _values_in(corpus.companion(train))
    predicted = _read_predictions(predictions, corpus)
    pairs = pair_up(dialogues, predicted, missing_as_wrong, rule.schema, rule.keeps_none)
    scores = score_pairs(pairs, rule, Background(rule.schema, seen))
    if report:
        system = corpus.companion(predictions).title("Predictions")
        write_report(scores, report, system, corpus.title("dialogues"))
    return scores


def compare(
    gold: Source,
    a: Source,
    b: Source,
    *,
    protocol: str = "strict",
    schema: SchemaSource | None = None,
    split: str | None = None,
    all_domains: bool = False,
    encoding: str | None = None,
    missing_as_wrong: bool = False,
) -> Comparison:
    """Test whether two systems' joint goal accuracies differ by more than chance."""
    corpus = Corpus(gold, split, all_domains, encoding)
    dialogues, rule = _gold_under(corpus, protocol, schema)
    both = []
    for predictions in (a, b):
        predicted = _read_predictions(predictions, corpus)
        pairs = pair_up(dialogues, predicted, missing_as_wrong, rule.schema, rule.keeps_none)
        both.append(score_pairs(pairs, rule, Background(rule.schema)))
    return compare_scores(*both)
