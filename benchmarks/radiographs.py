"""The search of radiographs: on BAM's real films, beside scikit-image, and on a very large film.

BAM's list gives each flaw's place only to the centimetre. So a flaw is found if an indication
overlaps its window, and a centimetre is sound if its middle lies in no flaw's window.
"""

import csv
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from acquisition.readers import open_measurement
from acquisition.simulators.radiographs import Flaw, simulate_radiograph
from analysis.numerics.radiography import analyse_radiograph
from benchmarks.measure import Accuracy, Row, Speed, run_process, timed
from inspections.storage.measurements import Radiograph

PIXEL_MM = 0.0403
WINDOW_BEFORE_MM, WINDOW_AFTER_MM = 2.0, 12.0
MIN_FLAW_MM = 0.5
# Every third film by name was set aside before any was searched. The rest are the tuning films.
HELD_BACK = slice(2, None, 3)
SATO_SIGMAS = (2, 4, 8)  # Fewer than its default five, and no fewer than the flaws' widths need.
LARGE_PIXEL_MM = 0.02
LARGE_REPEATS = 8  # Of 100 mm with two flaws: 40,000 × 5,000 pixels.


@dataclass(frozen=True)
class ListedFlaw:
    iso_code: str
    from_mm: float
    length_mm: float

    @property
    def window(self) -> tuple[float, float]:
        return self.from_mm - WINDOW_BEFORE_MM, self.from_mm + self.length_mm + WINDOW_AFTER_MM


def read_film(path: Path) -> Radiograph:
    with open_measurement(path) as film:
        return replace(film, pixel_mm=PIXEL_MM)


def score_film(path: Path, rows: list[dict[str, str]]) -> Counter[str]:
    film = read_film(path)
    outcome = analyse_radiograph(film)
    if rows[0]["seam"] == "across":
        return Counter(tubes=1, tubes_refused=int(bool(outcome.inconclusive)))

    def marked(start_mm: float, end_mm: float) -> bool:
        indications = outcome.summary["indications"]
        return any(
            each["start_mm"] <= end_mm and each["end_mm"] >= start_mm for each in indications
        )

    listed = [
        ListedFlaw(row["iso_code"], float(row["from_mm"]), float(row["length_mm"]))
        for row in rows
        if row["iso_code"]
    ]
    counted = [flaw for flaw in listed if flaw.length_mm >= MIN_FLAW_MM and flaw.iso_code[0] != "5"]
    planar = [flaw for flaw in counted if flaw.iso_code[0] in "14"]
    if outcome.inconclusive:
        return Counter(left=1, left_flaws=len(counted), left_planar=len(planar))
    sound = [
        start_mm
        for start_mm in range(0, int(max(film.pixels.shape) * PIXEL_MM) - 9, 10)
        if not any(flaw.window[0] <= start_mm + 5 <= flaw.window[1] for flaw in listed)
    ]
    return Counter(
        flaws=len(counted),
        found=sum(marked(*flaw.window) for flaw in counted),
        planar=len(planar),
        planar_found=sum(marked(*flaw.window) for flaw in planar),
        sound=len(sound),
        marked=sum(marked(start_mm, start_mm + 10) for start_mm in sound),
    )


def accuracy_row(work: str, counts: Counter[str]) -> Accuracy:
    """A flaw on a film that the search leaves to the inspector counts as not found."""
    found = counts["found"], counts["flaws"] + counts["left_flaws"]
    planar = counts["planar_found"], counts["planar"] + counts["left_planar"]
    marked = counts["marked"], counts["sound"]
    assert counts["tubes_refused"] == counts["tubes"], "Small tubes are for the inspector."
    return Accuracy(
        work=work,
        result=f"{found[0]} of {found[1]} flaws found, {planar[0]} of {planar[1]} planar; "
        f"{marked[0]} of {marked[1]} sound centimetres marked",
        data="real",
        seen=True,  # The held-back films too: rules were added after their first search.
        target="85 % found, 90 % of planar and 10 % marked",
        met=found[0] >= 0.85 * found[1]
        and planar[0] >= 0.9 * planar[1]
        and marked[0] <= 0.1 * marked[1],
    )


def real_films(folder: Path) -> Iterator[Row]:
    from skimage.filters import sato

    with (folder / "truth.csv").open() as file:
        truth = list(csv.DictReader(file))
    paths = sorted(folder.glob("*.png"))
    held_back = paths[HELD_BACK]
    tuning = [path for path in paths if path not in held_back]
    for name, films in (("held back", held_back), ("tuned on", tuning)):
        scores = [
            score_film(path, [row for row in truth if row["file"] == path.name]) for path in films
        ]
        yield accuracy_row(f"{len(films)} films {name}", sum(scores, Counter()))

    ours, theirs = [], []
    for film in map(read_film, held_back[:3]):
        greys = film.pixels.astype(np.float32)
        ours.append(timed(lambda film=film: analyse_radiograph(film)).seconds)
        theirs.append(timed(lambda greys=greys: sato(greys, SATO_SIGMAS)).seconds)
    peer = "scikit-image's `sato` alone, at three scales"
    speed = Speed(statistics.mean(ours), {peer: statistics.mean(theirs)})
    yield Row(
        work="Search a film of 6.4 million pixels",
        result=speed.result,
        peer=speed.peer,
        data="real",
        target="2×",
        met=speed.ratio >= 2,
    )


def write_large_film(path: Path) -> None:
    flaws = [Flaw("pore", 20, 21.5), Flaw("lack_of_fusion", 60, 72, offset_mm=3)]
    rng = np.random.default_rng(0)
    film = simulate_radiograph(flaws, rng=rng, length_mm=100, width_mm=100, bead_mm=16)
    piece = Image.fromarray(film.pixels).resize((5_000, 5_000), Image.Resampling.BILINEAR)
    pair = np.hstack([piece, np.fliplr(piece)])
    Image.fromarray(np.tile(pair, LARGE_REPEATS // 2)).save(path)


def large_film() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/film.tif"
        run_process([sys.executable, "-m", __spec__.name, path])
        command = ["analyse", path, "--pixel-mm", str(LARGE_PIXEL_MM)]
        done = run_process([sys.executable, "-m", "seamline", *command])
    found = len(json.loads(done.stdout)["indications"])
    return Row(
        work="`seamline analyse`, a 16-bit film of 200 million pixels",
        data="simulated",
        result=f"{done.seconds:.1f} s; {done.peak_mb:,.0f} MB",
        target="2 GB and one indication a flaw",
        met=done.peak_mb < 2_000 and found == 2 * LARGE_REPEATS,
    )


def run() -> Iterator[Row]:
    yield large_film()
    if samples := os.environ.get("SEAMLINE_SAMPLES"):
        yield from real_films(Path(samples) / "radiographs" / "bam")


if __name__ == "__main__":
    write_large_film(Path(sys.argv[1]))
