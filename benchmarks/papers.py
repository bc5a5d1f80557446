"""DSS-DST and LUNA: python benchmarks/papers.py woz|ablations|multiwoz|lean|recipes [dss] [luna]

Finished runs are kept under runs/, so a second call goes on where the first stopped.
"""

import sys

import torch
from accuracy import on_test
from common import DATA, MULTIWOZ, ROOT, RUNS, announce, joint, multiwoz, train

import slotwise
from slotwise.training.loop import fast_bfloat16

WOZ = DATA / "woz"
EVERY_VALUE = "--set=min_value_count=1"  # as in the papers. These corpora are public
ABLATIONS = {
    "dss": [
        ["ultimate_selector=false"],
        ["preliminary_selector=false"],
        ["preliminary_selector=false", "ultimate_selector=false"],
        ["extraction=false"],
        ["selector_history=true"],
        ["k=1"],
        ["k=3"],
    ],
    "luna": [
        ["alignment_module=false"],
        ["overall_slot_to_turn=false"],
        ["ranking_task=false"],
        ["alignment=soft"],
    ],
}


def on_woz(arch, minutes, settings=(), *more):
    name = "-".join(["woz", arch, str(minutes), *settings])
    options = ["--dev", WOZ / "dev.jsonl.gz", "--arch", arch, "--recipe", "cpu", *more]
    options += [EVERY_VALUE]
    options += ["--max-minutes", minutes, *(f"--set={setting}" for setting in settings)]
    tracker = train(name, WOZ / "train.jsonl.gz", *options)
    scores, story = (
        slotwise.evaluate(WOZ / "test.jsonl.gz", tracker),
        tracker.folder.config.training,
    )
    diagnostics = ", ".join(
        f"{name} {100 * value:.1f}" for name, value in scores.diagnostics.items()
    )
    print(
        f"| {arch} | {' '.join(settings)} | {story['epochs']} | {joint(scores)} | {diagnostics} |"
    )


def woz(arch):
    on_woz(arch, 15)


def ablations(arch):
    for settings in [*([f"seed={seed}"] for seed in range(3)), *ABLATIONS[arch]]:
        on_woz(arch, 3, settings, "--set=dev_checks=1", "--set=dev_turns=40")  # no time to choose


def on_multiwoz(name, arch, *more):
    options = ["--dev", MULTIWOZ / "dev.jsonl.gz", "--arch", arch, EVERY_VALUE, *more]
    options += ["--schema", ROOT / "examples/multiwoz-schema.yaml"]
    on_test(train(f"{name}-{arch}", MULTIWOZ / "train.jsonl.gz", *options))


def an_hour(arch):
    on_multiwoz("multiwoz", arch, "--recipe", "cpu", "--max-minutes", 60)


def lean(arch):
    on_multiwoz("lean", arch, "--recipe", "lean", "--epochs", 1, "--set=dev_checks=4")


def recipes(arch):
    """A few steps of the paper's recipe, to show that it runs. DSS-DST gets the base ALBERT."""
    slotwise.write(multiwoz("train", 3), data := RUNS / "few.jsonl")
    options = ["--dev", data, "--arch", arch, "--recipe", "paper", "--epochs", 1]
    options += ["--schema", ROOT / "examples/multiwoz-schema.yaml", "--set=dev_checks=1"]
    options += ["--set=dev_turns=1", *(["--encoder", "albert/albert-base-v2"] * (arch == "dss"))]
    print(
        arch, "ran", train(f"paper-{arch}", data, *options).folder.config.training["steps"], "steps"
    )


if __name__ == "__main__":
    tasks = {
        "woz": woz,
        "ablations": ablations,
        "multiwoz": an_hour,
        "lean": lean,
        "recipes": recipes,
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    announce()
    for arch in sys.argv[2:] or ABLATIONS:
        # Tracking in float32 would take DSS-DST 40 minutes on MultiWOZ's test set.
        with torch.autocast("cpu", torch.bfloat16, enabled=fast_bfloat16(torch.device("cpu"))):
            tasks[sys.argv[1]](arch)
