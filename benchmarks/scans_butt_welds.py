"""How well flaws are found and sized among the echoes of root and cap, and by TOFD.

The samples (SEAMLINE_SAMPLES) owe nothing to Seamline's own simulator. That one adds other
thicknesses, and two flaws at one place along the seam.
"""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.butt_welds import ButtFlaw, bevel_mm, simulate_v_butt
from analysis.numerics.ultrasound import analyse_scan
from benchmarks.measure import Accuracy, Row
from inspections.storage.measurements import Scan
from inspections.storage.outcomes import Detection

ENDS_MM, PLACE_MM, TOFD_ENDS_MM = 4.0, 3.0, 8.0
WELDS, SEED = 48, 2027

# A scan's indications, the flaws that its side can see, and all the weld's flaws.
Case = tuple[Sequence[Detection], Sequence[ButtFlaw], Sequence[ButtFlaw]]


def run() -> Iterator[Row]:
    yield score(
        "V butt welds of 12 to 40 mm, from both sides", simulated_cases(WELDS, SEED), seen=False
    )
    if not (samples := os.environ.get("SEAMLINE_SAMPLES")):
        yield Row(work="Sample scans", data="real", result="not run: set SEAMLINE_SAMPLES")
        return
    cases = sample_cases(Path(samples) / "scans" / "v-butt")
    yield score("V butt welds of another simulator", cases)
    yield score_tofd(Path(samples) / "scans" / "tofd")


def random_flaws(thickness_mm: float, rng: np.random.Generator) -> list[ButtFlaw]:
    """Three flaws apart, and now and then a pore at the place of another, 8 mm or more off."""
    flaws = []
    for slot, defect in enumerate(rng.permutation(["crack", "pore", "lack_of_fusion"])):
        start_mm = 15 + 60 * slot + rng.uniform(0, 15)
        end_mm = start_mm + (rng.uniform(4, 8) if defect == "pore" else rng.uniform(10, 25))
        height_mm = rng.uniform(3, min(7, thickness_mm / 3))
        top_mm = rng.uniform(0.2, 0.75) * (thickness_mm - height_mm)
        if defect == "pore":
            place = top_mm, top_mm, rng.uniform(-2, 2)
        elif defect == "lack_of_fusion":
            offset_mm = rng.choice((-1, 1)) * bevel_mm(top_mm + height_mm / 2, thickness_mm)
            place = top_mm, top_mm + height_mm, offset_mm
        elif rng.random() < 0.25:
            defect, place = "lack_of_penetration", (thickness_mm - 2, thickness_mm, 0.0)
        else:
            place = thickness_mm - height_mm, thickness_mm, rng.uniform(-0.5, 0.5)
        flaws.append(ButtFlaw(str(defect), start_mm, end_mm, *place))
        depth_mm, at_mm = rng.uniform(3, thickness_mm - 3), rng.uniform(start_mm, end_mm - 4)
        if not place[0] - 8 < depth_mm < place[1] + 8:
            flaws.append(ButtFlaw("pore", at_mm, at_mm + 6, depth_mm, depth_mm))
    return flaws


def simulated_cases(welds: int, seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for weld in range(welds):
        thickness_mm = float(rng.integers(12, 41))
        flaws = random_flaws(thickness_mm, rng)
        for skew_deg, near in ((90, -1), (270, 1)):
            scan = simulate_v_butt(
                flaws, thickness_mm=thickness_mm, skew_deg=skew_deg, length_mm=190, seed=seed + weld
            )
            seen = [f for f in flaws if f.defect != "lack_of_fusion" or f.offset_mm * near > 0]
            yield analyse_scan(scan).detections, seen, flaws


def sample_cases(folder: Path) -> Iterator[Case]:
    keys = ("start_mm", "end_mm", "top_mm", "bottom_mm", "offset_mm")
    truth = [
        (row, ButtFlaw(row["defect"], *(float(row[key]) for key in keys))) for row in _rows(folder)
    ]
    for path in sorted(folder.glob("*.npz")):
        weld, skew = path.stem.split("-skew")
        own = [(row, flaw) for row, flaw in truth if row["weld"] == weld]
        seen = [flaw for row, flaw in own if skew in row["seen_from_skews"].split()]
        yield _detections(path), seen, [flaw for _, flaw in own]


def is_placed(found: Detection, flaw: ButtFlaw) -> bool:
    assert found.depth_mm is not None
    assert found.offset_mm is not None
    return (
        max(abs(found.start - flaw.start_mm), abs(found.end - flaw.end_mm)) <= ENDS_MM
        and abs(found.depth_mm - (flaw.top_mm + flaw.bottom_mm) / 2) <= PLACE_MM
        and abs(found.offset_mm - flaw.offset_mm) <= PLACE_MM
    )


def score(work: str, cases: Iterable[Case], *, seen: bool = True) -> Accuracy:
    """A flaw with a height to give that gets none counts as wrong by its whole height."""
    scans = due = placed = other = 0
    errors_mm = []
    for detections, visible, flaws in cases:
        scans, due = scans + 1, due + len(visible)
        left = [each for each in detections if not each.geometry]
        for flaw in flaws:
            found = next((each for each in left if is_placed(each, flaw)), None)
            left = [each for each in left if each is not found]
            placed += bool(found and flaw in visible)
            if flaw in visible and flaw.defect in ("crack", "lack_of_fusion"):
                height_mm = (found and found.height_mm) or 0
                errors_mm.append(abs(height_mm - (flaw.bottom_mm - flaw.top_mm)))
        other += len(left)
    error_mm = float(np.median(errors_mm))
    return Accuracy(
        work=work,
        result=f"{placed} of {due} flaws placed, heights off by {error_mm:.1f} mm; "
        f"other calls: {other} in {scans} scans",
        data="simulated",
        seen=seen,
        target="95 %, 1.5 mm and 1 other call in 12 scans",
        met=placed >= 0.95 * due and other <= scans / 12 and error_mm <= 1.5,
    )


def score_tofd(folder: Path) -> Accuracy:
    found: dict[str, list[bool]] = {}
    false_calls = 0
    for row in (rows := _rows(folder)):
        start_mm, end_mm = float(row["start_mm"]), float(row["end_mm"])
        calls = _detections(folder / row["file"])
        hit = any(max(abs(c.start - start_mm), abs(c.end - end_mm)) <= TOFD_ENDS_MM for c in calls)
        found.setdefault(row["notch"], []).append(hit)
        false_calls += len(calls) - hit
    hits = sum(map(sum, found.values()))
    return Accuracy(
        work="TOFD scans of notches",
        result=f"{hits} of {len(rows)} found; {false_calls} false calls",
        data="real",
        seen=True,
        target="75 %, every embedded notch and 1 false call in 8 scans",
        met=hits >= 0.75 * len(rows) and all(found["embedded"]) and false_calls <= len(rows) / 8,
    )


def _detections(path: Path) -> Sequence[Detection]:
    with open_measurement(path) as scan:
        assert isinstance(scan, Scan)
        return analyse_scan(scan).detections


def _rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "truth.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
