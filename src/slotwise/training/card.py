"""The model card."""

from slotwise.core.schema import Schema
from slotwise.models.folder import ModelFolder
from slotwise.scoring.scores import Scores


def model_card(folder: ModelFolder, dev: Scores) -> str:
    config, run = folder.config, folder.config.training
    processes = f", in each of {run['processes']} processes" if run["processes"] > 1 else ""
    settings = "\n".join(f"{k}: {v}" for k, v in config.settings.items() if v is not None)
    credit = "".join(f"\nCredit: {line}\n" for line in run["credit"])
    low, high = dev.intervals["joint_goal_accuracy"]
    joint = f"{dev.joint_goal_accuracy:.1%} ({low:.1%} to {high:.1%})"
    return f"""---
library_name: slotwise
tags: [dialogue-state-tracking]
---

# A slotwise `{config.architecture}` tracker

Load this folder with `slotwise.load(path)`, or pass it to `--model`. `values.json` holds the open
values that {folder.ontology.least} or more training conversations had, except people's names,
phone numbers, email addresses and codes.

## Training

| | |
|---|---|
| Started from | {run["started_from"]} |
| Data | {run["data"]}: {run["dialogues"]:,} dialogues, {run["turns"]:,} turns |
| Recipe | {run["recipe"]}, seed {config.settings["seed"]} |
| Run | {run["epochs"]} epochs in {run["minutes"]} minutes on {run["device"]}{processes} |
{credit}
## Scores on dev

As saved, on {dev.dialogues:,} dialogues ({dev.turns:,} labelled turns). These also chose the
checkpoint and calibrated the confidence, so test on other dialogues.

| Joint goal accuracy (95% interval) | Slot accuracy | Slot F1 |
|---|---|---|
| {joint} | {dev.slot_accuracy:.1%} | {dev.slot_f1:.1%} |

`{dev.signature}`

## Slots

{_slots(folder.ontology.schema)}

## Settings

```yaml
{settings}
```
"""


def _slots(schema: Schema) -> str:
    if not schema.slots:
        return "It learnt from many schemas, and has none of its own. Give `load` one as `schema=`."
    rows = ["| Slot | Kind | Description |", "|---|---|---|"]
    for name, slot in schema.slots.items():
        kind = slot.type or ("closed" if slot.choices else "open")
        rows.append(f"| `{name}` | {kind} | {slot.description} |")
    return "\n".join(rows)
