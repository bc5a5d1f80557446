"""The pictures in docs/images.

python benchmarks/pictures.py [playground | report]   with neither, both
python benchmarks/pictures.py comparison | curve | LUNA_MODEL
"""

import re
import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

from common import MULTIWOZ, ROOT, seconds
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from service import server

import slotwise
from slotwise.core.dialogue import Exchange

IMAGES = ROOT / "docs/images"
TALK = [
    Exchange("", "I'm after Corsican food in the north of town."),
    Exchange("Nobody serves Corsican food there. Another kind?", "How about Indian?"),
    Exchange("There are two. Which price range?", "A cheap one, please."),
    Exchange("Royal Spice is cheap and serves Indian food.", "What is their phone number?"),
]


def heat_map(model):
    """LUNA's alignment distribution after the last turn of a conversation about WOZ's slots."""
    timeline = slotwise.load(model).timeline()
    point = timeline.start()
    for exchange in TALK:
        point = timeline.after(point, exchange)
    chances = [row[::-1] for row in point.memory.alignment]  # the first turn first, [BLANK] last
    figure = Figure((8.5, 2.9), layout="constrained")
    axes = figure.subplots()
    axes.imshow(chances, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    turns = [textwrap.fill(f"{n}. {each.user}", 18) for n, each in enumerate(TALK, 1)]
    axes.set_xticks(range(len(TALK) + 1), [*turns, "[BLANK]"])
    state = point.turn.state
    axes.set_yticks(range(len(chances)), [f"{n} = {state.get(n)}" for n in timeline.ontology.names])
    for y, row in enumerate(chances):
        for x, chance in enumerate(row):
            axes.text(x, y, f"{chance:.2f}", ha="center", va="center", color="wk"[chance < 0.5])
    figure.savefig(IMAGES / "alignment.png", dpi=100)


def comparison():
    """Accuracy against latency, from the first table of docs/results.md."""
    table = (ROOT / "docs/results.md").read_text().split("|---", 1)[1].split("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in table.splitlines()[1:]]
    figure = Figure((9, 3.7), layout="constrained")
    for axes, column, labels in zip(figure.subplots(1, 2), (2, 3), ("2.4", "2.1"), strict=True):
        for row in (row for row in rows if row[column]):
            ours, bound = row[0].startswith("**"), row[4].startswith("over")
            at = float(re.sub(r"[^\d.]", "", row[4])), float(row[column])
            axes.plot(*at, ">" if bound else "o", color="C1" if ours else "C0", markersize=8)
            name = row[0].strip("*")
            axes.annotate(
                name,
                at,
                (8 if ours else -8, 0),
                textcoords="offset points",
                ha="left" if ours else "right",
                va="center",
            )
        axes.set(xscale="log", xlim=(3, 20_000), title=f"MultiWOZ {labels}")
        axes.set(xlabel="ms a turn on one core (▶ at least)", ylabel="joint goal accuracy")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(alpha=0.25)
    figure.savefig(IMAGES / "comparison.png", dpi=100)


def curve():
    """Accuracy against labelled conversations, from the flights table of docs/results.md."""
    row = re.compile(r"(?m)^\| flights, (\d+) \| ([\d.]+) \(([\d.]+) to ([\d.]+)\)")
    counts, *figures = zip(*row.findall((ROOT / "docs/results.md").read_text()), strict=True)
    joint, low, high = ([float(cell) for cell in column] for column in figures)
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.fill_between(counts, low, high, alpha=0.2, linewidth=0)
    axes.plot(counts, joint, marker="o")
    for place, value in enumerate(joint):
        axes.annotate(value, (place, high[place]), (0, 4), textcoords="offset points", ha="center")
    axes.set(xlabel="Labelled flights conversations", ylabel="Joint goal accuracy", ylim=(0, 100))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(IMAGES / "curve.png", dpi=110)


def playground(page):
    with server() as (_, port):
        page.goto(f"http://127.0.0.1:{port}")
        page.click("#show-schema")
        page.locator("#welcome button", has_text="Dental clinic").click()
        page.wait_for_selector("#state[aria-busy=false]")
        page.locator(".slot[data-slot=time] .name").hover()
        page.evaluate("document.activeElement.blur()")
        page.screenshot(path=IMAGES / "playground.png")


def report(page):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "report.html")
        slotwise.evaluate(MULTIWOZ / "test-2.4.jsonl.gz", report=path, workers=2)
        print(f"the test set's report opens in {seconds(page.goto, path.as_uri()):.2f} s")
        page.screenshot(path=IMAGES / "report.png")
        print(f"and filters in {seconds(page.select_option, '#slot', 'hotel-type'):.2f} s")


PAGES = {"playground": playground, "report": report}


def pages(names):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in names:
            PAGES[name](browser.new_page(viewport={"width": 1280, "height": 720}))


if __name__ == "__main__":
    if sys.argv[1:] == ["comparison"]:
        comparison()
    elif sys.argv[1:] == ["curve"]:
        curve()
    elif set(sys.argv[1:]) <= set(PAGES):
        pages(sys.argv[1:] or PAGES)
    else:
        heat_map(sys.argv[1])
