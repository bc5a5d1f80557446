"""What the order of `slotwise review` is worth: python benchmarks/review.py [--picture]

Flights after 30 conversations of the train split, with gold labels standing in for the person.
The random 30 are those of domains.py, whose model is used if it is there.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from common import COMMAND, DATA, ROOT, RUNS, announce, joint, train
from playwright.sync_api import sync_playwright

import slotwise
from slotwise.core.labels import as_state, value_keys
from slotwise.review.conversations import gather
from slotwise.review.desk import opened

FLIGHTS = DATA / "flights"
SCHEMA = FLIGHTS / "schema.json"


def unlabelled(dialogue):
    return dialogue.with_labels([None] * len(dialogue.user_messages))


def corrections(desk, key, gold):
    """Mend a conversation from the top until it has the gold labels. Gives the values mended."""
    count = 0
    for turn, labels in enumerate(gold.labels()):
        case, wanted = desk.case(key), as_state(labels)
        wrong = {}
        for name in desk.schema.slots:
            held = value_keys(case.states[turn].get(name))
            accepted = value_keys(list(labels[name].accepted)) if name in labels else set()
            if held != accepted and held.isdisjoint(accepted):
                wrong[name] = wanted.get(name)
        if wrong:
            desk.mend(key, case.seen, turn, wrong)
        count += len(wrong)
    return count


def choose(pool, count):
    """The two sets of conversations, each with the corrections that it took."""
    tracker = slotwise.load(schema=SCHEMA)
    gold = gather(pool, tracker.schema)
    logs = {key: unlabelled(own) for key, own in gold.items()}
    with (
        tempfile.TemporaryDirectory() as scratch,
        opened(logs, tracker.timelines(), "", Path(scratch, "out.jsonl")) as desk,
    ):
        desk.ranking.run()
        ranked = []
        for _ in range(count):
            ranked.append(desk.next_key())
            desk.skip(ranked[-1])
        orders = {"review": ranked, "random": list(gold)[:count]}
        costs = {key: corrections(desk, key, gold[key]) for key in {*ranked, *orders["random"]}}
    for name, keys in orders.items():
        yield name, [gold[key] for key in keys], sum(costs[key] for key in keys)


def compare(count, pool, no_training, random_model):
    announce()
    dialogues = list(slotwise.read(FLIGHTS / "train.jsonl"))[:pool]
    for order, chosen, mended in choose(dialogues, count):
        exchanges = [exchange for each in chosen for exchange in each.exchanges()]
        words = sum(len(f"{system} {user}".split()) for system, user in exchanges)
        print(f"{order}: {len(exchanges)} turns, {words:,} words, {mended} corrections", flush=True)
        if no_training:
            continue
        if order == "random" and random_model:
            tracker = slotwise.load(random_model)
        else:
            run = f"{'domain' if order == 'random' else 'review'}-{count}"
            data = RUNS / f"flights-{order}-{count}.jsonl"
            slotwise.write(chosen, data)
            tracker = train(run, data, "--max-minutes", 5, "--schema", SCHEMA)
        print(f"{order}: {joint(slotwise.evaluate(FLIGHTS / 'test.jsonl', tracker))}")


def picture(path=ROOT / "docs/images/review.png"):
    """The page on the bike shop's conversations, at the first doubtful value."""
    shop = ROOT / "examples/bike-shop"
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        logs = Path(scratch, "logs.jsonl")
        slotwise.write(map(unlabelled, slotwise.read(shop / "conversations.csv")), logs)
        command = [*COMMAND, "review", logs, "--schema", shop / "schema.yaml", "--port", "0"]
        command += ["--today", "2027-01-06", "-o", Path(scratch, "labelled.jsonl")]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = next(line for line in process.stderr if "http://" in line).split()[-1]
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 760})
                while True:
                    time.sleep(2)
                    page.goto(url)
                    if "ranked" not in page.locator("#progress:not(:empty)").inner_text():
                        break
                page.keyboard.press("d")
                page.screenshot(path=path)
            finally:
                process.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--pool", type=int, help="choose among only so many")
    parser.add_argument("--no-training", action="store_true", help="print only the costs")
    parser.add_argument("--random-model", help="the model that domains.py trained on as many")
    parser.add_argument("--picture", action="store_true", help="only take the page's picture")
    arguments = vars(parser.parse_args())
    if arguments.pop("picture"):
        picture()
    else:
        compare(**arguments)
