"""`train` and `check`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from slotwise.cli import options as o
from slotwise.cli.display import percent, printable
from slotwise.cli.scoring import weakest_slots
from slotwise.errors import SlotwiseError
from slotwise.training import api, checks
from slotwise.training.allocator import keep_freed_memory
from slotwise.training.outcome import is_undertrained

SHOWN = 20  # findings of each kind


def train(
    file: o.Gold,
    out: Annotated[Path, Option(help="The model folder to write.")],
    dev: o.Dev = None,
    schema: o.SchemaFile = None,
    arch: Annotated[
        str | None, Option(help="guided, incremental, dss or luna.", show_default="by the data")
    ] = None,
    encoder: Annotated[str | None, Option(help="Start cold, from this encoder.")] = None,
    start_from: Annotated[
        str | None, Option("--from", help="A model to go on from.", show_default="a bundled one")
    ] = None,
    recipe: Annotated[str | None, Option(help="A recipe's name, or a YAML file.")] = None,
    epochs: Annotated[int | None, Option(help="The most passes over the data.")] = None,
    max_minutes: Annotated[float | None, Option(help="The most time to train for.")] = None,
    seed: Annotated[int | None, Option(help="The random seed.", show_default="0")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="One setting, as NAME=VALUE. Can be repeated.")
    ] = None,
    split: o.Split = None,
    all_domains: o.AllDomains = False,
    encoding: o.Encoding = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the run's checkpoint.")] = False,
) -> None:
    """Train a tracker, and leave a folder that --model loads."""
    if bad := [each for each in settings or () if "=" not in each]:
        raise SlotwiseError(f"--set takes NAME=VALUE, and was given {bad[0]!r}.")
    keep_freed_memory()
    scores = api.train(
        file,
        out,
        dev=dev,
        schema=schema,
        arch=arch,
        encoder=encoder,
        start_from=start_from,
        recipe=recipe,
        epochs=epochs,
        max_minutes=max_minutes,
        seed=seed,
        settings=dict(each.split("=", 1) for each in settings or ()),
        split=split,
        all_domains=all_domains,
        encoding=encoding,
        resume=resume,
    )
    if scores:
        print(
            f"Dev joint goal accuracy: {percent(scores.joint_goal_accuracy)} ({scores.turns} turns)"
        )
        if scores.partly_labelled_turns:
            print(f"{scores.partly_labelled_turns} of those turns are scored on some slots only.")
        print(f"Signature: {scores.signature}")
        print(f"Weakest slots (F1): {printable(weakest_slots(scores))}")
        if is_undertrained(scores):
            print("Next: train again as advised above, since this model is undertrained.")
        else:
            print(f"Next: slotwise chat --model {shlex.quote(str(out))}")


def check(
    file: o.Gold,
    schema: o.SchemaFile = None,
    dev: o.Dev = None,
    split: o.Split = None,
    all_domains: o.AllDomains = False,
    encoding: o.Encoding = None,
    as_json: o.AsJson = False,
) -> None:
    """List what is worth mending in labelled dialogues."""
    findings = checks.check(
        file, schema=schema, dev=dev, split=split, all_domains=all_domains, encoding=encoding
    )
    if as_json:
        print(json.dumps({"findings": [finding._asdict() for finding in findings]}))
        return
    for kind, advice in checks.ADVICE.items():
        if details := [finding.detail for finding in findings if finding.kind == kind]:
            print(f"{kind.capitalize()} ({len(details)}). {advice}")
            print(*(f"  {printable(detail)}" for detail in details[:SHOWN]), sep="\n")
            if len(details) > SHOWN:
                print(f"  and {len(details) - SHOWN} more, which --json lists")
    if not findings:
        print("Nothing to mend.")
