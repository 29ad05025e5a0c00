"""Shares beside SciPy's exact solver and the paper's two searches, and SFFS beside mlxtend."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from acquisition.readers import open_measurement
from acquisition.simulators.arc import CASES, Spectrometer, simulate_arc
from analysis.numerics.plasma import PlasmaSettings, analyse_spectra
from analysis.numerics.plasma.model import PlasmaModel
from analysis.numerics.plasma.participation import Mixture, fit_mixture
from analysis.numerics.plasma.profiles import Profiler
from analysis.numerics.sffs import ClassDistance, select_bands
from benchmarks.measure import Row, Speed, timed
from inspections.storage.measurements import FloatArray, Spectra

SIX = ("Ar I", "Ar II", "Fe I", "Fe II", "Cr I", "Mn I")
MANY = ("Ar", "Fe", "Cr", "Ni", "Mn", "Ti", "V", "Mo", "Cu", "H", "O", "N")
PEER_FRAMES = 40  # For the slow peers.
REPEATS = 5  # Of the fits that take milliseconds. The fastest counts, for both sides.
NNLS = "SciPy's `nnls` after one QR"


def nnls_loop(rows: FloatArray, frames: FloatArray) -> FloatArray:
    """Solve exactly, frame by frame. With T = QR, each solves Rx = Qᵀy, which has no pixel axis."""
    q, r = np.linalg.qr(rows.T)
    return np.array([nnls(r, frame)[0] for frame in frames @ q])


class Problem:
    """The frames of a recording that have an arc, and the same templates for every contender."""

    def __init__(self, spectra: Spectra, settings: PlasmaSettings) -> None:
        model = PlasmaModel.from_arrays(analyse_spectra(spectra, settings).arrays)
        counts = spectra.counts[:]
        counts = counts[Profiler(model).profile(counts).lit]
        frames = model.continuum.remove(model.correct(counts)[:, model.window])
        self.frames = np.ascontiguousarray(frames / np.linalg.norm(frames, axis=1, keepdims=True))
        self.rows, self.areas, self.settings = model.rows, model.areas, settings
        self.exact = nnls_loop(self.rows, self.frames) * self.areas

    def error(self, emission: FloatArray) -> float:
        shares = (one / one.sum(axis=1, keepdims=True) for one in (emission, self.exact))
        return float(abs(np.subtract(*shares)).max())

    def seamline(self) -> Mixture:
        gram, products = self.rows @ self.rows.T, self.frames @ self.rows.T
        return fit_mixture(gram, products, self.areas, self.settings)

    def beside_nnls(self, work: str, data: Literal["real", "simulated"], **others: float) -> Row:
        ours, theirs = (
            min(timed(fit).seconds for _ in range(REPEATS))
            for fit in (self.seamline, lambda: nnls_loop(self.rows, self.frames))
        )
        count, mixture = len(self.frames), self.seamline()
        speed = Speed(ours, {NNLS: theirs} | {name: count * one for name, one in others.items()})
        error = self.error(mixture.emission)
        return Row(
            work=f"Shares of {len(self.rows)} species in {count:,} spectra{work}",
            result=f"{speed.result}; within {error:.4f} of exact; swarms ran on "
            f"{100 * mixture.swarmed.mean():.0f} %",
            peer=speed.peer,
            data=data,
            target="3×" if error <= 0.002 else "0.002",
            met=speed.ratio >= 3 and error <= 0.002,
        )

    def plain_nnls(self) -> float:
        columns = np.ascontiguousarray(self.rows.T)
        return self._seconds_a_frame(lambda frame: nnls(columns, frame)[0])

    def pyswarms(self) -> float:
        """The paper's swarm: 20 particles, 100 iterations, and the misfit over all pixels."""
        # pyswarms writes a log into the working folder.
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            from pyswarms.single import GlobalBestPSO

            def fit(frame: FloatArray) -> FloatArray:
                options = {"w": 0.7298, "c1": 1.49618, "c2": 1.49618}
                bounds = np.zeros(len(self.rows)), np.ones(len(self.rows))
                # Of its rules for the walls, this one gives it the smallest error.
                swarm = GlobalBestPSO(
                    20,
                    len(self.rows),
                    options,
                    bounds,
                    bh_strategy="intermediate",
                    velocity_clamp=(-1, 1),
                )
                return swarm.optimize(
                    lambda amounts: np.square(amounts @ self.rows - frame).sum(axis=1),
                    100,
                    verbose=False,
                )[1]

            np.random.seed(0)  # noqa: NPY002 (pyswarms draws from the global generator)
            return self._seconds_a_frame(fit)

    def controlled_random_search(self) -> float:
        import nlopt

        def fit(frame: FloatArray) -> FloatArray:
            search = nlopt.opt(nlopt.GN_CRS2_LM, len(self.rows))
            search.set_min_objective(
                lambda amounts, _: float(np.square(amounts @ self.rows - frame).sum())
            )
            search.set_lower_bounds(0)
            search.set_upper_bounds(1)
            search.set_maxeval(2_000)  # As many as the swarm of pyswarms gets.
            return search.optimize(np.full(len(self.rows), 0.5))

        nlopt.srand(0)
        return self._seconds_a_frame(fit)

    def _seconds_a_frame(self, fit: Callable[[FloatArray], FloatArray]) -> float:
        frames = self.frames[:PEER_FRAMES]
        return timed(lambda: [fit(frame) for frame in frames]).seconds / len(frames)


def run() -> Iterator[Row]:
    with threadpool_limits(1):
        yield from _fits()
        yield _band_selection()


def _fits() -> Iterator[Row]:
    arc = simulate_arc(CASES["gas_loss"], Spectrometer(rate_hz=100))
    arc = replace(arc, counts=arc.counts[:])
    six = Problem(arc, PlasmaSettings(species=SIX))
    yield six.beside_nnls(" of 2,048 pixels", "simulated")
    yield Problem(arc, PlasmaSettings(species=MANY)).beside_nnls("", "simulated")
    if folder := os.environ.get("SEAMLINE_SAMPLES"):
        with open_measurement(Path(folder) / "spectra/argon-plasma.csv") as argon:
            assert isinstance(argon, Spectra)
            yield Problem(argon, PlasmaSettings()).beside_nnls(" of an argon plasma", "real")
    window = Problem(arc, PlasmaSettings(windows=((470, 480),)))
    yield window.beside_nnls(", at 470–480 nm", "simulated")
    others = {
        f"from {PEER_FRAMES} of them, plain `nnls`": six.plain_nnls(),
        "pyswarms": six.pyswarms(),
        "NLopt's CRS2": six.controlled_random_search(),
    }
    from_zero = Problem(arc, PlasmaSettings(species=SIX, start="zero"))
    yield from_zero.beside_nnls(", by swarms from zero", "simulated", **others)


def _band_selection() -> Row:
    from mlxtend.feature_selection import SequentialFeatureSelector
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    spectra = simulate_arc(CASES["off_joint"], Spectrometer(rate_hz=50, exposure=0.05))
    time_s, counts = spectra.time_s, spectra.counts[:].astype(float)
    sound, flawed = counts[(time_s > 2) & (time_s < 10)], counts[(time_s > 12.1) & (time_s < 14.9)]
    ours = timed(lambda: select_bands(sound[::2], flawed[::2], 5))
    frames = np.vstack([sound[::2], flawed[::2]])
    selector = SequentialFeatureSelector(LinearDiscriminantAnalysis(), 5, floating=True, cv=0)
    peer = timed(lambda: selector.fit(frames, np.arange(len(frames)) >= len(sound[::2])))
    unseen = ClassDistance(sound[1::2], flawed[1::2])
    own, theirs = (
        unseen.distance(list(one)) ** 0.5 for one in (ours.value, selector.k_feature_idx_)
    )
    speed = Speed(ours.seconds, {"mlxtend with LDA": peer.seconds})
    return Row(
        work=f"Select 5 of 2,048 bands from {len(frames)} frames",
        result=f"{speed.result}; other frames lie {own:.1f} σ apart",
        peer=f"{speed.peer}; {theirs:.1f} σ",
        data="simulated",
        target="100×",
        met=speed.ratio >= 100,
    )
