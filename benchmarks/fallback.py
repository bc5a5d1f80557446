"""The fallback, with gold labels in the LLM's place: python benchmarks/fallback.py FLIGHTS_MODEL

FLIGHTS_MODEL is tuned on 30 conversations, as `domains.py 30` leaves it in runs/domain-30.
"""

import argparse
from collections import Counter
from itertools import islice
from statistics import fmean

from common import DATA, ROOT, announce
from matplotlib.figure import Figure

import slotwise
from slotwise.core.labels import is_update, value_keys
from slotwise.core.ontology import labels_under
from slotwise.models.folder import GENERAL
from slotwise.scoring.breakdowns import calibration
from slotwise.tracking.fallback import BELOW, Fallback

THRESHOLDS = (0, 0.4, BELOW, 0.9, 0.99, 0.999)


def tracked(timeline, dialogue):
    """For each threshold, the dialogue's turns. What two thresholds share is tracked once."""
    labels = labels_under(timeline.ontology.schema, dialogue)
    points = {(): timeline.start()}  # by whether each turn so far was sent
    turns = {}
    for below in THRESHOLDS:
        path, turns[below] = (), []
        for exchange, gold in zip(dialogue.exchanges(), labels, strict=True):
            kept, sent = (*path, False), (*path, True)
            if kept not in points:
                points[kept] = timeline.after(points[path], exchange)
            path = sent if points[kept].turn.confidence < below else kept
            if path not in points:
                points[path], _ = oracle(gold).consult(timeline, [], points[kept])
            turns[below].append(points[path].turn)
    return turns


def oracle(gold):
    state = {name: label.answer for name, label in gold.items()}
    return Fallback(lambda messages, turn: state, below=1, timeout=60)


def adds_error(last, verdict):
    """Whether a slot is wrong that was right before this turn, or whose value or label is new."""
    for slot in verdict.errors:
        if last is None or slot not in last.errors:
            return True
        has_moved = value_keys(last.state.get(slot)) != value_keys(verdict.state.get(slot))
        if has_moved or is_update(slot, last.labels, verdict.labels):
            return True
    return False


def report_confidence(turns, scores):
    adds = []
    for _, verdicts in scores.judged:
        adds += map(adds_error, [None, *verdicts], verdicts)
    outcomes = [(turn.confidence, 1 - added) for turn, added in zip(turns, adds, strict=True)]
    fifth = sorted(outcomes, key=lambda outcome: outcome[0])[: round(len(outcomes) / 5)]
    held = sum(not right for _, right in fifth)
    print(
        f"  {sum(adds):,} of {len(adds):,} turns add an error. The least confident fifth holds "
        f"{held / max(1, sum(adds)):.1%} of them, and could hold "
        f"{min(1, len(fifth) / max(1, sum(adds))):.1%}\n"
        f"  turn.confidence: mean {fmean(turn.confidence for turn in turns):.3f} against "
        f"{1 - fmean(adds):.3f} right, calibration error "
        f"{calibration(outcomes)['expected_calibration_error']:.3f}"
    )


def curve(name, tracker, dialogues):
    """The share of turns sent and the joint goal accuracy, in percent, at each threshold."""
    print(name)
    timelines = tracker.timelines()
    runs = [tracked(timelines.of(dialogue), dialogue) for dialogue in dialogues]
    schema = None if dialogues[0].own_schema else tracker.schema
    points = []
    for below in THRESHOLDS:
        predictions = []
        for dialogue, run in zip(dialogues, runs, strict=True):
            predictions.append(dialogue.with_predictions({"state": t.state} for t in run[below]))
        scores = slotwise.score(dialogues, predictions, schema=schema)
        turns = [turn for run in runs for turn in run[below]]
        if not below:
            report_confidence(turns, scores)
        asked = Counter(turn.fallback.status for turn in turns if turn.fallback)
        sent, accuracy = 100 * asked.total() / len(turns), 100 * scores.joint_goal_accuracy
        points.append((sent, accuracy))
        print(
            f"  below {below}: {sent:.1f}% of turns sent, joint goal accuracy {accuracy:.1f}, "
            f"{asked['failed']} answer(s) refused"
        )
    return points


def draw(curves, path):
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker="o", label=name)
    defaults = [points[THRESHOLDS.index(BELOW)] for points in curves.values()]
    ring = {"s": 150, "facecolors": "none", "edgecolors": "black"}
    axes.scatter(*zip(*defaults, strict=True), label=f"the default, below {BELOW}", **ring)
    axes.set(xlabel="Turns sent to the fallback (%)", ylabel="Joint goal accuracy")
    axes.set(xlim=(-2, 100), ylim=(0, 104))
    axes.set_title("Gold labels stand in for the LLM", loc="left", fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flights_model")
    parser.add_argument("--general", default=GENERAL)
    parser.add_argument("--flights", default=DATA / "flights/test.jsonl")
    parser.add_argument("--count", type=int, help="of each set's conversations, for a trial")
    parser.add_argument("--picture", default=ROOT / "docs/images/fallback.png")
    arguments = parser.parse_args()
    announce()
    sets = {
        "flights, after 30 conversations": (arguments.flights_model, arguments.flights),
        "businesses/dev, with no training": (arguments.general, DATA / "businesses/dev"),
    }
    curves = {}
    for name, (model, source) in sets.items():
        dialogues = list(islice(slotwise.read(source), arguments.count))
        curves[name] = curve(name, slotwise.load(model), dialogues)
    draw(curves, arguments.picture)
