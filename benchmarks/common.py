"""What the benchmarks share. docs/results.md says which figure each one gives."""

import os
import platform
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import psutil

import slotwise
from slotwise.parallel import available_cores

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("SLOTWISE_DATA", ROOT.parent / "shared" / "data"))
MULTIWOZ = DATA / "multiwoz"
RUNS = ROOT / "runs"
COMMAND = [sys.executable, "-m", "slotwise"]


def announce():
    if not DATA.is_dir():
        sys.exit("Set SLOTWISE_DATA to the folder of corpora that docs/results.md describes.")
    print(f"slotwise {slotwise.__version__}, {platform.machine()}, {available_cores()} core(s)")


def multiwoz(name, count=None):
    return list(islice(slotwise.read(MULTIWOZ / f"{name}.jsonl.gz"), count))


def joint(scores):
    low, high = scores.intervals["joint_goal_accuracy"]
    return f"{100 * scores.joint_goal_accuracy:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def measure(*arguments, command=COMMAND):
    """A command's seconds and its peak resident megabytes."""
    began, peak = time.perf_counter(), 0
    child = psutil.Popen([*command, *map(str, arguments)], stdout=subprocess.DEVNULL)
    status = Path(f"/proc/{child.pid}/status")
    while child.poll() is None:
        lines = [line for line in status.read_text().splitlines() if line.startswith("VmHWM")]
        peak = int(lines[0].split()[1]) if lines else peak
        time.sleep(0.02)
    assert child.returncode == 0
    return time.perf_counter() - began, peak * 1024 / 1e6


def train(name, data, *options):
    """Train into runs/NAME, unless that is done already. An interrupted run is resumed."""
    out = RUNS / name
    if not out.exists():
        arguments = ["train", data, "--out", out, "--resume", *options]
        subprocess.run([*COMMAND, *map(str, arguments)], check=True)
    return slotwise.load(out)
