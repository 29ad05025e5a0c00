"""One fit beside SciPy's exact solver and the papers' two searches, and SFFS beside mlxtend."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from acquisition.simulators.arc import CASES, Spectrometer, simulate_arc
from analysis.numerics.plasma import PlasmaSettings, analyse_spectra
from analysis.numerics.plasma.model import PlasmaModel
from analysis.numerics.plasma.participation import fit_mixture
from analysis.numerics.sffs import ClassDistance, select_bands
from benchmarks.measure import Row, Speed, timed
from inspections.storage.measurements import FloatArray

SPECIES = ("Ar I", "Ar II", "Fe I", "Fe II", "Cr I", "Mn I")
PEER_FRAMES = 40


@dataclass(frozen=True)
class Figures:
    seconds: float  # A spectrum.
    error: float  # The largest in any share, against non-negative least squares.


class Problem:
    """2,000 frames of 2,048 pixels, and the same six templates for every contender."""

    def __init__(self) -> None:
        spectra = simulate_arc(CASES["gas_loss"], Spectrometer(rate_hz=110))
        self.settings = PlasmaSettings(species=SPECIES)
        model = PlasmaModel.from_arrays(analyse_spectra(spectra, self.settings).arrays)
        frames = model.continuum.remove(model.correct(spectra.counts[200:2200])[:, model.window])
        self.frames = frames / np.linalg.norm(frames, axis=1, keepdims=True)
        self.rows, self.areas = model.rows, model.areas

    @cached_property
    def exact(self) -> FloatArray:
        return np.array([nnls(self.rows.T, frame)[0] for frame in self.frames]) * self.areas

    def error(self, emission: FloatArray) -> float:
        exact = self.exact[: len(emission)]
        shares = (one / one.sum(axis=1, keepdims=True) for one in (emission, exact))
        return float(abs(np.subtract(*shares)).max())

    def seamline(self) -> Figures:
        def fit() -> FloatArray:
            gram, products = self.rows @ self.rows.T, self.frames @ self.rows.T
            return fit_mixture(gram, products, self.areas, self.settings).emission

        done = timed(fit)
        return Figures(done.seconds / len(self.frames), self.error(done.value))

    def least_squares(self) -> Figures:
        columns = np.ascontiguousarray(self.rows.T)
        return self._one_by_one(lambda frame: nnls(columns, frame)[0], len(self.frames))

    def pyswarms(self) -> Figures:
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
            return self._one_by_one(fit)

    def controlled_random_search(self) -> Figures:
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
        return self._one_by_one(fit)

    def _one_by_one(
        self, fit: Callable[[FloatArray], FloatArray], count: int = PEER_FRAMES
    ) -> Figures:
        done = timed(lambda: np.array([fit(frame) for frame in self.frames[:count]]))
        return Figures(done.seconds / count, self.error(done.value * self.areas))


def run() -> Iterator[Row]:
    with threadpool_limits(1):
        yield _fit()
        yield _band_selection()


def _fit() -> Row:
    problem = Problem()
    ours = problem.seamline()
    peers = {
        "SciPy's `nnls`": problem.least_squares().seconds,
        "pyswarms": problem.pyswarms().seconds,
        "NLopt's CRS2": problem.controlled_random_search().seconds,
    }
    speed = Speed(ours.seconds, peers)
    return Row(
        work="Fit a spectrum of 2,048 pixels with 6 species",
        result=f"{speed.result}; shares within {ours.error:.4f} of the exact ones",
        peer=speed.peer,
        data="simulated",
        target="2× and 0.002",
        met=speed.ratio >= 2 and ours.error <= 0.002,
    )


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
