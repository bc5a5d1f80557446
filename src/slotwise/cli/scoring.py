"""`evaluate`, `score` and `compare`."""

import gc
import json
import sys
from typing import Annotated, Any

from typer import Argument, Option

from slotwise.cli import options as o
from slotwise.cli.display import percent, table
from slotwise.cli.overwrites import protect_inputs
from slotwise.errors import SlotwiseError
from slotwise.scoring import api
from slotwise.scoring.comparison import Comparison
from slotwise.scoring.scores import Scores
from slotwise.tracking import evaluation
from slotwise.tracking.parallel import available_cores
from slotwise.tracking.value_lists import files_of_specs, lists_from_specs

Predictions = Annotated[str, Argument(help="A system's output, in any known format.")]
_TITLES = {
    "joint_goal_accuracy": "Joint goal accuracy",
    "slot_accuracy": "Slot accuracy",
    "slot_f1": "Slot F1",
    "change_accuracy": "Change accuracy",
}
_MOST_DOMAINS = 24  # on one line
_OVERWRITTEN = "the report would replace it"


def evaluate(
    file: o.Gold,
    model: o.Model = None,
    schema: o.SchemaFile = None,
    protocol: o.Protocol = "strict",
    as_json: o.AsJson = False,
    report: o.Report = None,
    split: o.Split = None,
    all_domains: o.AllDomains = False,
    encoding: o.Encoding = None,
    values: o.ValueLists = None,
    today: o.Today = None,
    gold_previous: Annotated[
        bool, Option("--gold-previous", help="A diagnostic: start each turn from the gold state.")
    ] = False,
    workers: o.Workers = None,
    fail_under: Annotated[
        float, Option(metavar="PERCENT", help="Exit with 1 below this joint goal accuracy.")
    ] = 0,
) -> None:
    """Track labelled dialogues, and score the result."""
    if fail_under and not 1 <= fail_under <= 100:  # a fraction would pass nearly any model
        raise SlotwiseError(
            f"--fail-under takes a percentage from 1 to 100, such as 85, and not {fail_under:g}."
        )
    protect_inputs(report, file, schema, *files_of_specs(values), because=_OVERWRITTEN)
    scores = evaluation.evaluate(
        file,
        model,
        schema=schema,
        protocol=protocol,
        split=split,
        all_domains=all_domains,
        encoding=encoding,
        values=lists_from_specs(values, encoding),
        today=today,
        gold_previous=gold_previous,
        report=report,
        workers=workers or available_cores(),
    )
    print(json.dumps(scores.to_dict()) if as_json else summary(scores))
    reached = round(100 * scores.joint_goal_accuracy, 9)  # 100 * 0.29 is just under 29
    if reached < fail_under:
        sys.exit(f"Joint goal accuracy is {reached:g}, which is under {fail_under:g}.")


def score(
    gold: o.Gold,
    predictions: Predictions,
    schema: o.SchemaFile = None,
    train: Annotated[str | None, Option(help="Training data, to tell unseen values apart.")] = None,
    protocol: o.Protocol = "strict",
    as_json: o.AsJson = False,
    report: o.Report = None,
    split: o.Split = None,
    all_domains: o.AllDomains = False,
    encoding: o.Encoding = None,
    missing_as_wrong: o.MissingAsWrong = False,
) -> None:
    """Score any system's predictions."""
    protect_inputs(report, gold, predictions, schema, train, because=_OVERWRITTEN)
    gc.disable()  # all that is read stays in use, and searching it takes a third of the time
    scores = api.score(
        gold,
        predictions,
        protocol=protocol,
        schema=schema,
        train=train,
        split=split,
        all_domains=all_domains,
        encoding=encoding,
        missing_as_wrong=missing_as_wrong,
        report=report,
    )
    print(json.dumps(scores.to_dict()) if as_json else summary(scores))


def compare(
    gold: o.Gold,
    a: Predictions,
    b: Predictions,
    schema: o.SchemaFile = None,
    protocol: o.Protocol = "strict",
    as_json: o.AsJson = False,
    split: o.Split = None,
    all_domains: o.AllDomains = False,
    encoding: o.Encoding = None,
    missing_as_wrong: o.MissingAsWrong = False,
) -> None:
    """Say whether two systems really differ, and where."""
    result = api.compare(
        gold,
        a,
        b,
        protocol=protocol,
        schema=schema,
        split=split,
        all_domains=all_domains,
        encoding=encoding,
        missing_as_wrong=missing_as_wrong,
    )
    print(json.dumps(result.to_dict()) if as_json else _difference(result))


def weakest_slots(scores: Scores) -> str:
    labelled = [(slot, own) for slot, own in scores.by_slot.items() if own["gold"]]
    ranked = sorted(labelled, key=lambda item: item[1]["f1"])[:3]
    return ", ".join(f"{slot} {percent(own['f1'])}" for slot, own in ranked if own["f1"] < 1) or "-"


def _domains(domains: dict[str, Any]) -> tuple[str, str]:
    title, shown = "By domain", [(n, own["joint_goal_accuracy"]) for n, own in domains.items()]
    if len(shown) > _MOST_DOMAINS:
        title, shown = "Weakest domains", sorted(shown, key=lambda each: each[1])[:3]
    return title, ", ".join(f"{name} {percent(accuracy)}" for name, accuracy in shown)


def _extent(scores: Scores) -> str:
    extent = f"{scores.turns} turns in {scores.dialogues} dialogues"
    if scores.partly_labelled_turns:
        extent += f", {scores.partly_labelled_turns} of those turns on some slots only"
    if scores.unlabelled_turns:
        extent += f"; {scores.unlabelled_turns} more turns are unlabelled"
    return extent


def summary(scores: Scores) -> str:
    rows = [
        (
            title,
            "{}  (95% interval {} to {})".format(*map(percent, (scores[n], *scores.intervals[n]))),
        )
        for n, title in _TITLES.items()
        if n in scores.intervals
    ]
    if domains := scores.by_domain:
        rows.append(_domains(domains))
    if kinds := scores.by_closedness:
        each = (f"{name.replace('_', '-')} {percent(own)}" for name, own in kinds.items())
        rows.append(("By kind of slot", ", ".join(each)))
    if novelty := scores.by_novelty:
        found = {name: own for name, own in novelty.items() if own["values"]}
        each = (f"{n} {percent(own['accuracy'])} of {own['values']}" for n, own in found.items())
        rows.append(("Values found", ", ".join(each) or "-"))
    if scores.out_of_reach:
        rows.append(("Out of reach", f"{scores.out_of_reach} gold values are in no candidate list"))
    if scores.calibration:
        rows.append(
            ("Calibration error", f"{scores.calibration['expected_calibration_error']:.3f}")
        )
    rows += [(n.replace("_", " ").capitalize(), percent(v)) for n, v in scores.diagnostics.items()]
    rows += [
        ("Weakest slots (F1)", weakest_slots(scores)),
        ("Errors", ", ".join(f"{kind} {own['count']}" for kind, own in scores.errors.items())),
        ("Scored", _extent(scores)),
        ("Signature", scores.signature),
    ]
    if "previous:gold" in scores.signature:
        rows.append(("Diagnostic only", "each turn started from the gold previous state"))
    return table(rows)


def _difference(result: Comparison) -> str:
    better = "B is better than A" if result.difference > 0 else "A is better than B"
    low, high = map(percent, result.interval)
    parts = [
        f"Joint goal accuracy: A {percent(result.a)}, B {percent(result.b)}\n"
        f"B - A: {100 * result.difference:+.1f} (95% interval {low} to {high}), "
        f"p = {result.p_value:.3f} by paired bootstrap\n"
        + (f"{better}." if result.significant else "The difference is not significant.")
    ]
    if slots := result.slots[:10]:
        accuracies = ([row["slot"], percent(row["a"]), percent(row["b"])] for row in slots)
        parts.append(table([["Slot accuracy", "A", "B"], *accuracies]))
    if dialogues := result.dialogues[:10]:
        right = ([row["id"], row["a"], row["b"], row["turns"]] for row in dialogues)
        parts.append(table([["Right turns", "A", "B", "of"], *right]))
    return "\n\n".join([*parts, "\n".join(dict.fromkeys(result.signatures))])
