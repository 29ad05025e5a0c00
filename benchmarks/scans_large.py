"""A 2 GB scan, analysed position by position, beside reading it and doing nothing."""

import json
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.scans import (
    DEFECTS,
    Flaw,
    simulate_labelled,
    simulate_seam,
    write_scan,
)
from analysis.numerics.ultrasound import analyse_scan
from analysis.numerics.ultrasound.classifier.labels import Label, labelled_image
from analysis.numerics.ultrasound.classifier.model_file import load_model, save_model
from benchmarks.measure import Row, Speed, run_process

REPEATS = 37  # Of a stretch of 1,000 positions with four flaws: 74 m of weld.


def write_large_scan(path: Path) -> None:
    """Bytes are the hardest case: they put the most samples in a gigabyte."""
    flaws = [Flaw(defect, 500 * k + 200, 500 * k + 215) for k, defect in enumerate(DEFECTS)]
    scan = simulate_seam(flaws, length_mm=1_998)
    stretch = scan.groups[0].amplitude[:]
    write_scan(path, scan)
    with np.load(path) as small:
        others = {name: small[name] for name in small if name != "amplitude"}
    np.savez(path, **others | {"position_mm": 2.0 * np.arange(REPEATS * len(stretch))})
    shape = (REPEATS * len(stretch), *stretch.shape[1:])
    with (
        zipfile.ZipFile(path, "a") as archive,
        archive.open("amplitude.npy", "w", force_zip64=True) as member,
    ):
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        for _ in range(REPEATS):
            member.write(stretch.data)


def prepare(scan_path: Path, model_path: Path) -> None:
    from analysis.numerics.ultrasound.classifier.training import train_model

    write_large_scan(scan_path)
    images = [
        labelled_image(scan, Label(name=str(number), defect=defect, flaw=str(number)))
        for number, (defect, scan) in enumerate(simulate_labelled(15))
    ]
    save_model(train_model(images), model_path)


def measure(scan_path: Path, model_path: Path) -> None:
    model = load_model(model_path)
    with open_measurement(scan_path) as scan:
        started, amplitude = time.perf_counter(), scan.groups[0].amplitude
        for start in range(0, amplitude.shape[0], 16):
            amplitude[start : start + 16]
        reading_s = time.perf_counter() - started
    with open_measurement(scan_path) as scan:
        started = time.perf_counter()
        found = len(analyse_scan(scan, model=model).detections)
    print(json.dumps([reading_s, time.perf_counter() - started, found]))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/scan.npz", f"{folder}/model.npz"]
        run_process([sys.executable, "-m", __spec__.name, "prepare", *paths])
        size_gb = Path(paths[0]).stat().st_size / 1e9
        done = run_process([sys.executable, "-m", __spec__.name, "measure", *paths])
    reading_s, seconds, found = json.loads(done.stdout)
    speed = Speed(seconds, {"reading it from the page cache": reading_s})
    yield Row(
        work=f"Detect, size and classify a {size_gb:.1f} GB scan",
        result=f"{speed.result}; {done.peak_mb:,.0f} MB",
        peer=speed.peer,
        data="simulated",
        target="5× as long, 1 GB and one indication a flaw",
        met=seconds <= 5 * reading_s and done.peak_mb < 1000 and found == 4 * REPEATS,
    )


if __name__ == "__main__":
    {"prepare": prepare, "measure": measure}[sys.argv[1]](*map(Path, sys.argv[2:]))
