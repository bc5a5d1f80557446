"""A score, with everything that says how it was made."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from typing import Any

from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import Label
from slotwise.core.schema import Schema
from slotwise.errors import SlotwiseError
from slotwise.scoring import bootstrap, breakdowns
from slotwise.scoring.lists import with_lists
from slotwise.scoring.own_schemas import all_slots, full_names, judge_under
from slotwise.scoring.pairing import Pair, labelled_slots
from slotwise.scoring.protocols import Strict
from slotwise.scoring.typed_labels import raw_slots, with_typed_labels
from slotwise.scoring.verdicts import Verdict, judge
from slotwise.version import __version__


@dataclass(frozen=True)
class Background:
    """What is known of the system, beyond its predictions."""

    schema: Schema | None = None
    seen: Mapping[str, Iterable[str]] | None = None  # each slot's values in training
    candidates: Mapping[str, Iterable[str]] | None = None  # for slots that can take no others
    gold_previous: bool = False
    value_lists: bool = False
    diagnostics: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Scores:
    """Every figure is a fraction. `docs/scoring.md` defines them."""

    joint_goal_accuracy: float
    slot_accuracy: float
    slot_f1: float
    change_accuracy: float | None  # None if every labelled turn follows an unlabelled one
    intervals: dict[str, tuple[float, float]]
    turns: int  # that are labelled
    dialogues: int
    unlabelled_turns: int
    partly_labelled_turns: int  # among `turns`
    signature: str
    by_domain: dict[str, Any]
    by_slot: dict[str, Any]
    by_depth: list[dict[str, Any]]
    by_closedness: dict[str, Any] | None
    by_novelty: dict[str, Any] | None
    out_of_reach: int | None
    calibration: dict[str, Any] | None
    errors: dict[str, Any]
    diagnostics: dict[str, float]
    judged: list[tuple[Dialogue, list[Verdict]]] = field(repr=False, compare=False)
    counts: bootstrap.Floats = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]


def score_pairs(pairs: Sequence[Pair], protocol: Strict, background: Background) -> Scores:
    """Judge every turn once, and work out each figure from those verdicts."""
    repairs = {pair.gold.repairs for pair in pairs} - {""}
    if any(pair.gold.own_schema for pair in pairs):
        dialogues, names = _judge_under_own_schemas(pairs, protocol)
        together = all_slots(pair.gold for pair in pairs)
        background, slots = replace(background, schema=together), len(together.slots)
        repairs.add("typed")
    else:
        pairs = with_lists(pairs, background.schema, protocol)
        if background.schema and (raw := raw_slots(pairs, background.schema)):
            pairs = [with_typed_labels(pair, raw) for pair in pairs]
            repairs.add("typed")
        dialogues = [judge(pair, protocol) for pair in pairs]
        names = [labelled_slots(pairs)] * len(pairs)
        slots = max(1, len(names[0]))

    turns = list(chain.from_iterable(dialogues))
    protocol.remark_on(turn.state for turn in turns)
    counts = bootstrap.counts(dialogues, names)
    joint, slot_accuracy, slot_f1, changes = bootstrap.figures(counts.sum(0)).tolist()
    intervals = dict(zip(bootstrap.FIGURES, bootstrap.intervals(counts), strict=True))
    if all(turn.changes_credit is None for turn in turns):
        changes = None
        del intervals["change_accuracy"]

    by_closedness = by_novelty = out_of_reach = None
    if background.schema:
        by_closedness = breakdowns.by_closedness(turns, background.schema)
    if background.seen is not None:
        by_novelty = breakdowns.by_novelty(turns, background.seen)
    candidates = _candidates(background)
    if candidates is not None:
        out_of_reach = breakdowns.out_of_reach(turns, candidates)

    return Scores(
        joint_goal_accuracy=joint,
        slot_accuracy=slot_accuracy,
        slot_f1=slot_f1,
        change_accuracy=changes,
        intervals=intervals,
        turns=len(turns),
        dialogues=len(counts),
        unlabelled_turns=sum(len(pair.labels) for pair in pairs) - len(turns),
        partly_labelled_turns=sum(bool(turn.gap) for turn in turns),
        signature=_signature(pairs, protocol, background, slots, repairs),
        by_domain=breakdowns.by_domain(turns),
        by_slot=breakdowns.by_slot(turns),
        by_depth=breakdowns.by_depth(dialogues),
        by_closedness=by_closedness,
        by_novelty=by_novelty,
        out_of_reach=out_of_reach,
        calibration=breakdowns.calibration(breakdowns.confidences(turns)),
        errors=breakdowns.errors(dialogues),
        diagnostics=dict(background.diagnostics),
        judged=[(pair.gold, verdicts) for pair, verdicts in zip(pairs, dialogues, strict=True)],
        counts=counts,
    )


def _judge_under_own_schemas(
    pairs: Sequence[Pair], protocol: Strict
) -> tuple[list[list[Verdict]], list[Collection[str]]]:
    """Each dialogue's verdicts, and the full names of its slots."""
    dialogues = []
    names: list[Collection[str]] = []
    for pair in pairs:
        schema = pair.gold.own_schema
        if schema is None:
            raise SlotwiseError(
                f"{pair.gold.place} has no schema of its own, and others have. Score them apart."
            )
        dialogues.append(judge_under(schema, pair, protocol))
        names.append(full_names(pair.gold, schema.slots))
    return dialogues, names


def _candidates(background: Background) -> Mapping[str, Iterable[str]] | None:
    """The system's own lists if they are known, or else the schema's."""
    if background.candidates is not None or background.schema is None:
        return background.candidates
    return {name: slot.choices for name, slot in background.schema.slots.items() if slot.choices}


def _signature(
    pairs: Sequence[Pair], protocol: Strict, background: Background, slots: int, repairs: set[str]
) -> str:
    """Everything that two scores must share to be comparable."""
    parts = [
        f"protocol:{protocol.name}",
        f"slots:{slots}",
        f"gold:{_fingerprint(pairs)}",
        "labels:" + ("+".join(sorted(repairs)) or "as-given"),
        "previous:gold" if background.gold_previous else "previous:predicted",
    ]
    if any(pair.gaps for pair in pairs):
        parts.append("labelled:partly")
    if background.value_lists:
        parts.append("value-lists:yes")
    missing = sum(pair.predicted.count(None) for pair in pairs)
    if missing:
        parts.append(f"missing-as-wrong:{missing}")
    parts.append(f"slotwise:{__version__}")
    return "|".join(parts)


def _fingerprint(pairs: Sequence[Pair]) -> str:
    """A hash of the gold text and labels that does not depend on the dialogues' order."""
    lines = []
    for pair in pairs:
        content: list[object] = [pair.gold.exchanges(), pair.labels]
        content += [gap.is_whole or sorted(gap.slots) for gap in pair.gaps]
        lines.append(json.dumps(content, sort_keys=True, default=Label.to_json))
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:8]
