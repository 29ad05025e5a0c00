"""How often long and short faults are found in the spectra of welds with a welder's habits."""

import csv
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.arc import Arc, Disturbance, Material, Spectrometer, simulate_arc
from analysis.numerics.plasma import SpectraBaseline, analyse_spectra, learn_baseline
from benchmarks.measure import Accuracy, Row
from inspections.storage.measurements import Spectra
from inspections.storage.outcomes import Outcome

SEEDS = range(1000, 1012)  # One procedure each. Development used seeds below 100.
MEMBERS, SOUND_WELDS = 8, 4
RANGES_NM = ((195, 535), (200, 900), (340, 1020), (350, 600))
MIN_COVER = 0.7  # Of a fault, for it to count as found.
LONG_FAULTS = ("gas-runs-out", "gas-late", "gas-fades")
FAULTS = (*LONG_FAULTS, "oil-all-along", "gas-short", "torch-off-joint", "oil-short")
CAUSES = {"gas": "Loss of shielding gas", "oil": "Contamination", "torch": "Less metal melted"}


@dataclass(frozen=True)
class Weld:
    name: str  # "sound", or one of FAULTS.
    spectra: Spectra
    fault_s: tuple[float, float] | None


def run() -> Iterator[Row]:
    tally: Counter[str] = Counter()
    for seed in SEEDS:
        members, welds = procedure(seed)
        tally.update(_judge(welds, learn_baseline(members)))
    yield from _rows(f"{len(SEEDS)} procedures", tally, seen=False)
    yield Row(
        work="Time that a baseline adds to the analysis of spectra",
        data="simulated",
        result=f"{(added := tally['microseconds with'] / tally['microseconds without'] - 1):+.0%}",
        target="20 %",
        met=added <= 0.2,
    )
    if folder := os.environ.get("SEAMLINE_SAMPLES"):
        yield from _rows("a procedure of another simulator", _samples(Path(folder)), seen=True)


def procedure(seed: int) -> tuple[Iterator[Spectra], Iterator[Weld]]:
    """Draw a procedure and a spectrometer, and give its baseline's welds and those to judge."""
    rng = np.random.default_rng(seed)
    low, high = RANGES_NM[seed % len(RANGES_NM)]
    spectrometer = Spectrometer(
        range_nm=(low, high), pixels=1024, fwhm_nm=(high - low) / 1024 * rng.uniform(2, 3.5)
    )
    rhythm = rng.choice(["dabs", "dabs", "weave", "pulses", "dabs and pulses"])
    usual = Arc(
        material=get_args(Material)[seed % 3],
        duration_s=rng.uniform(18, 40),
        warm_up_s=rng.uniform(0.7, 2.5),
        downslope_s=rng.uniform(1.5, 4),
        dab_s=rng.uniform(0.9, 2.2) * ("dabs" in rhythm),
        weave_s=rng.uniform(0.8, 2.5) * (rhythm == "weave"),
        pulse_hz=rng.uniform(1.2, 4) * ("pulses" in rhythm),
        weld_scatter=rng.uniform(0.02, 0.08),
    )

    def weld(name: str) -> Weld:
        arc = replace(usual, duration_s=usual.duration_s * rng.uniform(0.88, 1.12))
        fault, fault_s = _fault(name, arc, rng) if name != "sound" else (None, None)
        # The fibre's window is more or less dirty, and the wavelengths drift.
        today = replace(spectrometer, exposure=rng.uniform(0.4, 0.8), shift_nm=rng.normal(0, 0.05))
        arc = replace(arc, disturbances=(fault,) if fault else ())
        return Weld(name, simulate_arc(arc, today, seed=int(rng.integers(2**32))), fault_s)

    members = (weld("sound").spectra for _ in range(MEMBERS))
    return members, map(weld, ("sound",) * SOUND_WELDS + FAULTS)


def _fault(
    name: str, arc: Arc, rng: np.random.Generator
) -> tuple[Disturbance, tuple[float, float]]:
    """Give a disturbance, and the stretch before the downslope that has to be marked."""
    first, last = arc.start_s + 0.5, arc.start_s + arc.duration_s - arc.downslope_s
    turn, never = first + rng.uniform(0.25, 0.75) * (last - first), 2 * arc.duration_s
    start = rng.uniform(first + 2, last - 3)
    short = start, start + rng.uniform(1, 3)
    fault, fault_s = {
        "gas-runs-out": (Disturbance("gas_loss", turn, never), (turn, last)),
        "gas-late": (Disturbance("gas_loss", 0, turn), (first, turn)),
        "gas-fades": (
            Disturbance("gas_loss", first, never, onset_s=last - first),
            (first + 2 / 3 * (last - first), last),
        ),
        "oil-all-along": (Disturbance("oil", 0, never), (first, last)),
        "gas-short": (Disturbance("gas_loss", *short), short),
        "torch-off-joint": (Disturbance("off_joint", *short), short),
        "oil-short": (Disturbance("oil", *short), short),
    }[name]
    return replace(fault, severity=rng.uniform(0.8, 1.2)), fault_s


def _judge(welds: Iterable[Weld], baseline: SpectraBaseline) -> Counter[str]:
    tally: Counter[str] = Counter()
    for weld in welds:
        for way, chosen in (("without", None), ("with", baseline)):
            started = time.process_time()
            outcome = analyse_spectra(weld.spectra, baseline=chosen)
            tally[f"microseconds {way}"] += round(1e6 * (time.process_time() - started))
            if weld.fault_s is None:
                tally[f"sound {way}"] += 1
                tally[f"flagged {way}"] += bool(outcome.detections or outcome.inconclusive)
            elif chosen or weld.name in LONG_FAULTS:
                tally[f"faults {way}"] += 1
                tally[f"found {way}"] += (found := is_found(weld, outcome))
                tally[f"inconclusive {way}"] += bool(outcome.inconclusive) and not found
    return tally


def is_found(weld: Weld, outcome: Outcome) -> bool:
    assert weld.fault_s
    (start, end), cause = weld.fault_s, CAUSES[weld.name.split("-")[0]]
    named = (one for one in outcome.detections if one.cause.startswith(cause))
    covered = sum(max(0, min(one.end, end) - max(one.start, start)) for one in named)
    return bool(covered >= MIN_COVER * (end - start))


def _samples(folder: Path) -> Counter[str]:
    folder /= "spectra/procedure"

    def read(path: Path) -> Spectra:
        with open_measurement(path) as spectra:
            assert isinstance(spectra, Spectra)
            return replace(spectra, counts=spectra.counts[:])

    welds = (
        Weld(
            Path(row["file"]).stem,
            read(folder / row["file"]),
            (float(row["start_s"]), float(row["end_s"])) if row["start_s"] else None,
        )
        for row in csv.DictReader((folder / "truth.csv").read_text().splitlines())
    )
    return _judge(welds, learn_baseline(map(read, sorted(folder.glob("baseline/*.npz")))))


def _rows(procedures: str, tally: Counter[str], *, seen: bool) -> Iterator[Row]:
    for way, work, found_share, flagged_share, target in (
        ("without", "Long losses of gas", 11 / 12, 1 / 8, "11 in 12 found and 1 in 8 flagged"),
        ("with", "Long and short faults", 0.95, 1 / 16, "95 % found and 1 in 16 flagged"),
    ):
        faults, found, unsure, sound, flagged = (
            tally[f"{key} {way}"] for key in ("faults", "found", "inconclusive", "sound", "flagged")
        )
        yield Accuracy(
            work=f"{work} in {procedures}, {way} a baseline",
            result=f"{found} of {faults} found"
            + (f", {unsure} inconclusive" if unsure else "")
            + f"; {flagged} of {sound} sound welds flagged",
            data="simulated",
            seen=seen,
            target=target,
            met=found >= found_share * faults and flagged <= flagged_share * sound,
        )
