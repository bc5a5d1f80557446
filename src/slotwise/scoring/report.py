"""The HTML report: one file, which loads nothing from elsewhere."""

from pathlib import Path
from typing import Any

from slotwise.core.beliefs import Reported
from slotwise.core.dialogue import Dialogue
from slotwise.core.labels import as_text, is_update, value_keys
from slotwise.files import writing
from slotwise.pages.inline import as_one_file
from slotwise.scoring.scores import Scores
from slotwise.scoring.verdicts import Verdict

_PAGE = Path(__file__).parent / "assets" / "report.html"
_PLACE_FIELDS = ("turn", "role", "quoted_turn", "start", "end")


def _row(slot: str, turn: Verdict, new: bool) -> dict[str, Any]:
    """One slot at one turn, without the fields that are empty."""
    label = turn.labels.get(slot)
    row: dict[str, Any] = {
        "slot": slot,
        "gold": label and as_text(label.answer),  # as the commonest errors name it
        "predicted": as_text(turn.state.get(slot, "")),
        "error": turn.errors.get(slot),
        "new": new,
    }
    if label and not label.items:
        row["also"] = label.accepted[1:]
    reported = turn.details.get(slot) if slot in turn.state else None
    if reported:
        row["evidence"] = _evidence(reported)
    row = {name: value for name, value in row.items() if value}
    if reported and 0 <= reported.confidence <= 1:  # another system's may be NaN
        row["confidence"] = reported.confidence
    return row


def _evidence(reported: Reported) -> list[dict[str, Any]]:
    """Where the words behind a value lie. Another system's file may hold anything there."""
    places = []
    for evidence in reported.item_evidence or [reported.evidence]:
        if isinstance(evidence, dict) and evidence.get("role") != "application":
            fields = ((name, evidence.get(name)) for name in _PLACE_FIELDS)
            places.append({name: own for name, own in fields if isinstance(own, int | str)})
    return [place for place in places if place]


def _turns(dialogue: Dialogue, verdicts: list[Verdict]) -> list[dict[str, Any]]:
    """Each turn with the slots worth a look: those that change on either side, or are wrong."""
    turns: list[dict[str, Any]] = []
    for exchange in dialogue.exchanges():
        turns.append({**exchange._asdict(), "right": None, "rows": []})  # None is unlabelled
    for before, turn in zip([None, *verdicts], verdicts, strict=False):
        labels, state = (before.labels, before.state) if before else ({}, {})
        rows = []
        for slot in turn.gap.removed_from({**labels, **state, **turn.labels, **turn.state}):
            moved = value_keys(state.get(slot)) != value_keys(turn.state.get(slot))
            new = moved or is_update(slot, labels, turn.labels)
            if new or slot in turn.errors:
                rows.append(_row(slot, turn, new))
        turns[turn.turn] |= {"right": turn.right, "rows": rows}
    return turns


def write_report(scores: Scores, path: str | Path, system: str, data: str) -> None:
    """`system` and `data` are what the page calls the tracker and the gold dialogues."""
    dialogues = [
        {"id": str(number if dialogue.id is None else dialogue.id), "turns": _turns(dialogue, own)}
        for number, (dialogue, own) in enumerate(scores.judged, 1)
        if own
    ]
    subject = {"system": system, "data": data}
    content = {"subject": subject, "scores": scores.to_dict(), "dialogues": dialogues}
    with writing(path) as out:
        out.write(as_one_file(_PAGE, content))
