"""How often the analysis of spectra is right, under its default settings."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.arc import Arc, Disturbance, Fault, Material, Spectrometer, simulate_arc
from analysis.numerics.plasma import PlasmaSettings, analyse_spectra
from benchmarks.measure import Accuracy, Row
from inspections.storage.measurements import Spectra

WELDS = 80  # Every other one is sound.
RANGES_NM = ((195, 535), (200, 900), (340, 1020), (350, 600), (280, 500))
TIGHT_S = 0.3  # How far an indication's ends may lie from the disturbance's.


@dataclass(frozen=True)
class Trial:
    summary: dict[str, Any]
    disturbances_s: list[tuple[float, float]]
    temperature_k: float


def run() -> Iterator[Row]:
    trials = [_simulated(seed) for seed in range(WELDS)]
    yield from _rows(f"{WELDS} arcs on varied spectrometers", trials)
    if folder := os.environ.get("SEAMLINE_SAMPLES"):
        yield from _samples(Path(folder))


def _simulated(seed: int) -> Trial:
    rng = np.random.default_rng(seed)
    low, high = RANGES_NM[seed % len(RANGES_NM)]
    pixels = int(rng.choice([1024, 2048, 3648]))
    spectrometer = Spectrometer(
        range_nm=(low, high),
        pixels=pixels,
        fwhm_nm=(high - low) / pixels * rng.uniform(2, 5),
        shift_nm=rng.uniform(-1, 1),
        bits=int(rng.choice([12, 14, 16])),
        exposure=rng.uniform(0.2, 1.5),
    )
    start_s = rng.uniform(3, 17)
    fault = Disturbance(
        get_args(Fault)[seed // 2 % 4],
        start_s,
        start_s + rng.uniform(0.5, 2),
        rng.uniform(0.7, 1.2),
    )
    arc = Arc(
        material=get_args(Material)[seed % 3],
        temperature_k=rng.uniform(9_000, 15_000),
        disturbances=(fault,) if seed % 2 else (),
    )
    summary = analyse_spectra(simulate_arc(arc, spectrometer, seed=seed)).summary
    return Trial(summary, [(one.start_s, one.end_s) for one in arc.disturbances], arc.temperature_k)


def _rows(arcs: str, trials: list[Trial]) -> Iterator[Row]:
    found = total = 0
    for trial in trials:
        for start, end in trial.disturbances_s:
            near = [
                one
                for one in trial.summary["indications"]
                if one["start_s"] < end and one["end_s"] > start
            ]
            total += 1
            found += (
                len(near) == 1
                and max(abs(near[0]["start_s"] - start), abs(near[0]["end_s"] - end)) <= TIGHT_S
            )
    sound = [bool(trial.summary["indications"]) for trial in trials if not trial.disturbances_s]
    errors = [abs((one.summary["temperature_k"] or 0) / one.temperature_k - 1) for one in trials]
    yield Accuracy(
        work=f"Short disturbances in {arcs}",
        result=f"{found} of {total} found; {sum(sound)} of {len(sound)} sound welds flagged",
        data="simulated",
        seen=True,
        target="95 % found and 1 in 20 flagged",
        met=found >= 0.95 * total and sum(sound) <= len(sound) / 20,
    )
    yield Accuracy(
        work=f"Temperature of {arcs}",
        result=f"off by {np.median(errors):.1%} typically, {max(errors):.1%} at worst",
        data="simulated",
        seen=True,
        target="5 %",
        met=max(errors) <= 0.05,
    )


def _samples(folder: Path) -> Iterator[Row]:
    expected = json.loads((folder / "expected.json").read_text())

    def summary(name: str, settings: PlasmaSettings | None = None) -> dict[str, Any]:
        with open_measurement(folder / name) as spectra:
            assert isinstance(spectra, Spectra)
            return analyse_spectra(spectra, settings or PlasmaSettings()).summary

    def having(key: str) -> dict[str, Any]:
        return {name: entry[key] for name, entry in expected.items() if key in entry}

    trials = [
        Trial(summary(name), spans, expected[name]["temperature_k"])
        for name, spans in having("disturbances_s").items()
    ]
    yield from _rows(f"{len(trials)} arcs of another simulator", trials)

    metals = having("first_metal_in_235_455_nm")
    among = PlasmaSettings(windows=((235, 455),), species=tuple(metals.values()))
    named = [(summary(name, among), element) for name, element in metals.items()]
    named += [(summary(name), element) for name, element in having("first_species_element").items()]
    right = sum((found["species"] or ["-"])[0].split()[0] == element for found, element in named)
    lamps = [summary(name) for name in having("pixels") if name.startswith("spectra/exports/")]
    invented = sum(bool(one["species"]) for one in lamps)
    yield Accuracy(
        work="Name the element of a laser-induced or argon plasma",
        result=f"{right} of {len(named)} right; "
        f"{invented} of {len(lamps)} lamps and reflectances given a species",
        data="real",
        seen=True,
        target="all and none",
        met=right == len(named) and not invented,
    )
