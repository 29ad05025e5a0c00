"""`seamline train` on the simulated samples, beside the same command of the first release.

The release is taken from the project's history, so this needs a clone with git.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks.measure import PROJECT, Accuracy, Row, Speed, first_release, run_process

SEEDS = range(3)


def _train(tree: Path, labels: Path, out: Path, seed: int) -> tuple[float, float]:
    """The processor time and the accuracy. Python imports from `tree` first."""
    command = [sys.executable, "-m", "seamline", "train", str(labels), "--out", str(out)]
    before = os.times()
    with chdir(tree):
        report = json.loads(run_process([*command, f"--seed={seed}"]).stdout)
    used = np.subtract(os.times(), before)
    return float(used[2] + used[3]), report["right"]["share"]  # The child's user and system time.


def run() -> Iterator[Row]:
    work = "`seamline train` on 440 images, processor time"
    if not (samples := os.environ.get("SEAMLINE_SAMPLES")):
        yield Row(work=work, data="simulated", result="not run: set SEAMLINE_SAMPLES")
        return
    labels = Path(samples).resolve() / "scans" / "simulated" / "labels.csv"
    with first_release() as release:
        trees, out = (PROJECT, release), release / "model.npz"
        runs = [[_train(each, labels, out, seed) for each in trees] for seed in SEEDS]
    (seconds, share), (peer_seconds, peer_share) = np.mean(runs, axis=0).tolist()
    speed = Speed(seconds, {"Seamline 0.1.0": peer_seconds})
    yield Accuracy(
        work=work,
        result=f"{speed.result}; {share:.1%} right",
        peer=f"{speed.peer}; {peer_share:.1%}",
        data="simulated",
        seen=True,
        target="3× and as accurate",
        met=peer_seconds >= 3 * seconds and share >= peer_share,
    )
