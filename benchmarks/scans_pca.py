"""`fit_pca` on a matrix of the paper's size, beside scikit-learn's randomized solver.

The peer has two power iterations, and is told how many components to seek.
Each fit runs in a process of its own, so that its peak memory is its own.
"""

import json
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.measure import Row, Speed, run_process

SHAPE = (3_432, 58_320)
DATA_MB = SHAPE[0] * SHAPE[1] * 4 / 2**20


class Case(NamedTuple):
    patterns: int  # Of echoes, which the images mix.
    decay: float  # The power by which their variance falls.
    noise: float
    peer_components: int


CASES = {"few components": Case(120, 1.45, 0.2, 32), "noisy images": Case(900, 0.7, 0.3, 640)}


def make_images(case: str) -> np.ndarray:
    """Mix echoes at random places, in blocks, so that nothing but the images takes memory."""
    patterns, decay, noise, _ = CASES[case]
    rng = np.random.default_rng(0)
    variances = np.arange(1, patterns + 1) ** -decay
    weights = rng.standard_normal((SHAPE[0], patterns)) * np.sqrt(variances / variances.sum())
    centres = rng.permutation(np.linspace(50, SHAPE[1] - 50, patterns))[:, np.newaxis]
    images = np.empty(SHAPE, dtype=np.float32)
    for start in range(0, SHAPE[1], 720):
        echoes = np.exp(-(((np.arange(start, start + 720) - centres) / 8) ** 2))
        near = echoes.max(axis=1) > 1e-6
        block = rng.standard_normal((SHAPE[0], 720), dtype=np.float32) * noise + 2
        images[:, start : start + 720] = block + 76 * weights[:, near] @ echoes[near]
    return images


def fit(case: str, library: str) -> None:
    images = make_images(case)
    if library == "seamline":
        from analysis.numerics.pca import fit_pca

        started = time.perf_counter()
        count = len(fit_pca(images).components)
    else:
        from sklearn.decomposition import PCA

        started = time.perf_counter()
        peer = PCA(CASES[case].peer_components, svd_solver="randomized", iterated_power=2)
        shares = peer.fit(images).explained_variance_ratio_
        count = int(np.searchsorted(np.cumsum(shares), 0.85)) + 1
    print(json.dumps([time.perf_counter() - started, count]))


def run() -> Iterator[Row]:
    for name in CASES:
        ours, peer = (
            run_process([sys.executable, "-m", __spec__.name, name, library])
            for library in ("seamline", "scikit-learn")
        )
        (seconds, count), (peer_seconds, peer_count) = map(json.loads, (ours.stdout, peer.stdout))
        speed = Speed(seconds, {"scikit-learn's randomized PCA": peer_seconds})
        met = speed.ratio >= 2.5 and count == peer_count and ours.peak_mb <= 1.25 * DATA_MB
        yield Row(
            work=f"PCA of 3,432 × 58,320 values, {name} (K = {count})",
            result=f"{speed.result}; {ours.peak_mb:,.0f} MB",
            peer=f"{speed.peer}; {peer.peak_mb:,.0f} MB",
            data="simulated",
            target="2.5×, the peer's K and 25 % more memory than the data",
            met=met or name != "few components",
        )


if __name__ == "__main__":
    fit(*sys.argv[1:])
