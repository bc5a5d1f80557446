"""The training and dev dialogues of a run, and the slots that they teach."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random

from slotwise.core.dialogue import Dialogue, Example, unique, wholes
from slotwise.core.labels import Gap, Label
from slotwise.core.ontology import COMMON, Ontology, labels_under, learn_ontology
from slotwise.core.schema import NO_SCHEMA, Schema
from slotwise.errors import SlotwiseError
from slotwise.formats.corpus import Corpus, Source
from slotwise.models.folder import ModelFolder
from slotwise.tracking.events import check_turns
from slotwise.training import checks
from slotwise.training.completion import completed
from slotwise.training.first_pass import FirstPass
from slotwise.training.stored_values import storable

log = logging.getLogger(__name__)

HELD_OUT = 0.1
MOST_HELD_OUT = 500


@dataclass(frozen=True)
class Data:
    train: list[Dialogue]  # with a state at every turn, in which an unknown slot holds a guess
    dev: list[Dialogue]  # as labelled
    ontology: Ontology
    examples: list[Example]  # under `ontology`; none if each dialogue has its own schema
    has_held_out: bool
    _ontologies: dict[int, Ontology] = field(default_factory=dict)

    @property
    def turns(self) -> int:
        return sum(len(dialogue.user_messages) for dialogue in self.train)

    @property
    def extent(self) -> str:
        """How many slots there are, or else how many schemas."""
        if self.ontology.names:
            return f"{len(self.ontology.names)} slots"
        return f"{len({dialogue.schema_id for dialogue in self.train})} schemas"

    def ontology_of(self, dialogue: Dialogue) -> Ontology:
        """The run's ontology, or the one that the dialogues of this one's schema share."""
        schema = dialogue.own_schema
        if schema is None:
            return self.ontology
        if id(schema) not in self._ontologies:
            self._ontologies[id(schema)] = Ontology(schema, {})
        return self._ontologies[id(schema)]

    @property
    def fingerprint(self) -> str:
        examples: object = self.examples or [[d.exchanges(), d.labels()] for d in self.train]
        content = [examples, self.ontology.schema.model_dump(), self.ontology.seen]
        text = json.dumps(content, sort_keys=True, default=Label.to_json)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def dev_sample(self, turns: int) -> list[Dialogue]:
        """Dev dialogues, the same ones each time, up to about this many turns."""
        sample = []
        for dialogue in Random(0).sample(self.dev, len(self.dev)):
            if turns > 0:
                sample.append(dialogue)
                turns -= len(dialogue.user_messages)
        return sample


def load_data(
    corpus: Corpus,
    *,
    dev: Source | None = None,
    schema: Schema | None = None,
    continued: Ontology | None = None,
    min_value_count: int = COMMON,
    start: ModelFolder | None = None,
    takes_gaps: bool = True,
) -> Data:
    """`continued` is the ontology of a model given by --from.

    Its common values are kept, and so is its schema if none is given and the labels use it.
    `start` is the model that the run starts from, and `takes_gaps` what its learner says.
    """
    training, checking = corpus.train_and_dev(dev)
    train = _usable(training, "train")
    given = None if checking is None else _usable(checking, "dev")
    for dialogue in () if takes_gaps else train:
        dialogue.refuse_gaps(
            "This architecture needs the whole state of every turn. Give each user message one, "
            "or train with --arch guided or incremental."
        )
    if train[0].own_schema:
        return _of_many_schemas(train, given, schema, start)
    slots = {name for dialogue in train for state in dialogue.labels() for name in state}
    if continued and not schema:
        known = {name for name in slots if continued.schema.own_name(name) in continued.names}
        if known:  # so a slot that it lacks is refused, and its types and lists are never lost
            schema = continued.schema
    if not schema and slots:  # from all the labels, so that no slot is lost with the held-out part
        in_dev = {name for dialogue in given or () for state in dialogue.labels() for name in state}
        schema = Schema.model_validate({"slots": dict.fromkeys(sorted(slots | in_dev))})
    train, held_out = _hold_out(train, _whole_texts(train)) if given is None else (train, given)
    ontology = learn_ontology(train, schema)
    if continued:
        ontology = ontology.with_values(continued.seen)
    for dialogue in held_out:
        labels_under(ontology.schema, dialogue)
    examples = list(map(ontology.example, train))
    _report(checks.findings(train, examples, given or [], ontology))
    data = _completed(Data(train, held_out, ontology, examples, held_out is not train), start)
    return replace(data, ontology=storable(ontology, data.examples, min_value_count, continued))


def _completed(data: Data, start: ModelFolder | None) -> Data:
    """With the gaps in the training labels filled."""
    places = [at for at, dialogue in enumerate(data.train) if any(dialogue.gaps())]
    if not places:
        return data
    log.info("Tracking %d dialogues once, to find the turn that sets each value.", len(places))
    first_pass, train, examples = FirstPass(start), list(data.train), list(data.examples)
    for at in sorted(places, key=lambda at: train[at].schema_id or ""):  # to bind each once
        ontology = data.ontology_of(train[at])
        train[at] = completed(train[at], ontology, first_pass(train[at], ontology))
        if examples:
            exchanges, labels = ontology.example(train[at])
            examples[at] = Example(exchanges, list(map(Gap.removed_from, train[at].gaps(), labels)))
    return replace(data, train=train, examples=examples)


def _of_many_schemas(
    train: list[Dialogue],
    dev: list[Dialogue] | None,
    schema: Schema | None,
    start: ModelFolder | None,
) -> Data:
    """Whole schemas are held out, so that dev shows how the model does on a new one."""
    if schema:
        raise SlotwiseError("These dialogues have a schemas.json beside them. Leave out --schema.")
    if dev is None:
        train, dev = _hold_out(train, [str(each.to_dict()["schema"]) for each in train])
    if not dev[0].own_schema:
        raise SlotwiseError("With many schemas, the dev dialogues need a schemas.json as well.")
    return _completed(Data(train, dev, Ontology(NO_SCHEMA, {}), [], dev is not train), start)


def _usable(source: Iterable[Dialogue], split: str) -> list[Dialogue]:
    dialogues = [dialogue for dialogue in unique(source) if dialogue.user_messages]
    if not dialogues:
        raise SlotwiseError(f"The {split} data has no dialogue with a user message.")
    dialogues = checks.labelled(dialogues, split)
    for dialogue in dialogues:
        check_turns(dialogue)
    return dialogues


def _whole_texts(dialogues: list[Dialogue]) -> list[str]:
    """Each one's text, or that of a longer one which it begins."""
    return ["\n".join(whole) for whole in wholes(list(map(checks.text_key, dialogues)))]


def _hold_out(dialogues: list[Dialogue], keys: list[str]) -> tuple[list[Dialogue], list[Dialogue]]:
    """Those with the same key stay on the same side. The choice does not depend on the seed."""
    distinct = sorted(set(keys))
    if len(distinct) < 5:
        log.warning("There are too few dialogues to hold any out: dev scores are training scores.")
        return dialogues, dialogues
    size = min(max(1, round(HELD_OUT * len(distinct))), MOST_HELD_OUT)
    held = set(Random(0).sample(distinct, size))
    dev = [dialogue for dialogue, key in zip(dialogues, keys, strict=True) if key in held]
    log.info("Holding out %d of %d dialogues as dev.", len(dev), len(dialogues))
    return [dialogue for dialogue, key in zip(dialogues, keys, strict=True) if key not in held], dev


def _report(findings: list[checks.Finding]) -> None:
    for kind, count in Counter(finding.kind for finding in findings).items():
        first = next(finding.detail for finding in findings if finding.kind == kind)
        log.warning("Check, %s: %s%s", kind, first, f" (and {count - 1} more)" * (count > 1))
    if findings:
        log.warning("`slotwise check` lists these with their fixes.")
