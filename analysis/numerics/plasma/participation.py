"""Participation: each species' share of a frame's line emission, fitted by particle swarms.

Inside this module, arrays are (n_species, n_frames), and each frame is scaled to unit length.
"""

from dataclasses import dataclass

import numpy as np

from analysis.numerics import pso
from analysis.numerics.plasma.settings import PlasmaSettings
from inspections.storage.measurements import BoolArray, FloatArray

RESTART_ITERATIONS = 5
BOX_REACH = 1.5  # In steps to the minimum along one species' own axis.
RIDGE = 1e-6  # Lets TᵀT be inverted where two species have the same lines in a narrow window.
SWARM_VALUES = 40_000  # Positions moved at once: few enough to stay in the processor's cache.


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixture:
    emission: FloatArray  # (n_frames, n_species): the area under each species' fitted lines
    fitted_power: FloatArray  # (n_frames,): how much of the frame's sum of squares is explained
    swarmed: BoolArray  # (n_frames,): false where the start was already within the tolerance
    converged: BoolArray  # (n_frames,)
    history: FloatArray  # The first frame's `fitted_power`, at the start and after each iteration.


def fit_mixture(
    gram: FloatArray, products: FloatArray, areas: FloatArray, settings: PlasmaSettings
) -> Mixture:
    """Minimise |y - Tx|² = yᵀy - 2xᵀTᵀy + xᵀTᵀTx over x ≥ 0, with one swarm a frame.

    For templates T of unit length, `gram` is TᵀT (n_species, n_species), `products` is Tᵀy
    (n_frames, n_species), and `areas` (n_species,) turns amounts x into emission.

    A swarm runs for a few iterations, and then restarts in a new box at its best place. One long
    run would stall with more than a few species. A frame is done as soon as its shares are within
    the tolerance, which its start may already be.
    """
    rng = np.random.default_rng(settings.seed)
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram))).astype(float)
    scale = np.sqrt(np.einsum("fs,fs->f", products, products)).clip(1e-300)
    targets = np.divide(products.T, scale, order="C")
    if settings.start == "least_squares":
        amounts = _clipped_least_squares(gram, inverse, targets)
    else:
        amounts = np.zeros_like(targets)

    def too_far(amounts: FloatArray, targets: FloatArray) -> BoolArray:
        errors = abs(inverse) @ abs(_residual(gram, amounts, targets))
        return _share_error(amounts, errors, areas) > settings.tolerance

    swarmed = too_far(amounts, targets)
    frames = np.flatnonzero(swarmed)
    moves: pso.Array = np.zeros((len(gram), frames.size))
    history = [_fitted_power(gram, amounts[:, :1], targets[:, :1])]
    for done in range(0, settings.iterations, RESTART_ITERATIONS):
        if not frames.size:
            break
        here, wanted = amounts[:, frames], targets[:, frames]
        iterations = min(RESTART_ITERATIONS, settings.iterations - done)
        swarms = _run_swarms(gram, here, wanted, moves, settings, iterations, rng.integers(2**32))
        amounts[:, frames] = here = np.maximum(here + swarms.best, 0)
        if frames[0] == 0:
            history.append(history[-1][-1] - swarms.history[1:, 0])
        left = too_far(here, wanted)
        frames, moves = frames[left], swarms.best[:, left]
    converged = np.ones_like(swarmed)
    converged[frames] = False
    return Mixture(
        emission=(amounts * scale).T * areas,
        fitted_power=_fitted_power(gram, amounts, targets) * scale**2,
        swarmed=swarmed,
        converged=converged,
        history=np.concatenate(history) * scale[:1] ** 2,
    )


def _clipped_least_squares(
    gram: FloatArray, inverse: FloatArray, targets: FloatArray
) -> FloatArray:
    """Solve with no bound, set negative amounts to zero, and scale the rest to fit best.

    Species with like lines can get huge amounts of opposite sign. Without the scaling, clipping
    those would leave a start far worse than zero.
    """
    amounts = np.maximum(inverse @ targets, 0)
    power = np.einsum("sf,sf->f", amounts, gram @ amounts).clip(1e-300)
    amounts *= np.einsum("sf,sf->f", amounts, targets).clip(0) / power
    return amounts


def _run_swarms(
    gram: FloatArray,
    here: FloatArray,
    targets: FloatArray,
    last_moves: pso.Array,
    settings: PlasmaSettings,
    iterations: int,
    seed: np.integer,
) -> pso.SwarmResult:
    """Search the moves d from x, at a cost of dᵀ(TᵀT d + 2(TᵀT x - Tᵀy)).

    Measured from x, the cost keeps its digits in single precision, which is twice as fast.
    The box reaches downhill, and on in the direction of the last move. That lets a swarm gather
    speed along a narrow valley, such as two species with like lines make.
    """
    downhill = -BOX_REACH * _residual(gram, here, targets)
    lower = np.maximum(downhill.clip(max=0) + last_moves.clip(max=0), -here)
    upper = downhill.clip(0) + last_moves.clip(0)
    pull = 2 * (gram @ here - targets)
    gram32 = gram.astype(np.float32)

    def run(frames: slice) -> pso.SwarmResult:
        low, high, slope = (one[:, frames].astype(np.float32, "C") for one in (lower, upper, pull))

        def cost(moves: pso.Array) -> pso.Array:
            terms = (gram32 @ moves.reshape(len(gram), -1)).reshape(moves.shape)
            terms += slope[:, np.newaxis]
            terms *= moves
            return terms.sum(axis=0)

        return pso.minimise(
            cost,
            low,
            high,
            rng=np.random.default_rng(seed),
            particles=settings.particles,
            iterations=iterations,
            form=settings.form,
            start=np.zeros_like(low),
        )

    at_once = max(1, SWARM_VALUES // (len(gram) * settings.particles))
    parts = [run(slice(first, first + at_once)) for first in range(0, here.shape[1], at_once)]
    return pso.SwarmResult(
        np.hstack([part.best for part in parts]), np.hstack([part.history for part in parts])
    )


def _fitted_power(gram: FloatArray, amounts: FloatArray, targets: FloatArray) -> FloatArray:
    return np.einsum("sf,sf->f", amounts, 2 * targets - gram @ amounts)


def _residual(gram: FloatArray, amounts: FloatArray, targets: FloatArray) -> FloatArray:
    """Give r = min(x, TᵀTx - Tᵀy), which is zero at the minimum and nowhere else.

    The amounts are at most about |(TᵀT)⁻¹| |r| away from it.
    """
    return np.minimum(amounts, gram @ amounts - targets)


def _share_error(amounts: FloatArray, errors: FloatArray, areas: FloatArray) -> FloatArray:
    """Give the most by which these errors in the amounts can change any share of a frame."""
    total = (areas @ amounts).clip(1e-100)
    weights = areas[:, np.newaxis] / total
    shares, own = amounts * weights, errors * weights
    return (own + shares * (own.sum(axis=0) - 2 * own)).max(axis=0)
