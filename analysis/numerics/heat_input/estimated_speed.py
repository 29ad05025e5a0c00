"""Estimate travel speeds from the weld's length, where none is entered or logged.

One run covers the length once. A log with several arcs does not say whether each is a run, or
whether the welder stopped and restarted. The second reading gives the higher heat input.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from analysis.numerics.heat_input.energy import Arc
from analysis.numerics.passes import by_pass
from inspections.standards.pass_order import are_runs

ALIKE_FACTOR = 1.5  # Whole runs differ in duration by less than this.


def with_estimated_speeds(
    arcs: Sequence[Arc], layers: Sequence[str], length_mm: float | None
) -> list[Arc]:
    """`layers` names each arc's pass, or is "" where it has none."""
    if not length_mm:
        return list(arcs)
    durations_s = [arc.duration_s for arc in arcs]
    is_run = are_runs(durations_s)
    runs_s = by_pass(compress(layers, is_run), compress(durations_s, is_run))
    root_s = runs_s.get("root", [])

    def estimated(arc: Arc, layer: str, is_tack: bool) -> Arc:
        own_s = runs_s.get(layer) or [max(durations_s)]
        if layer == "root":  # It is a single run, however many arcs it took.
            run_s, are_whole = sum(own_s), True
        else:
            run_s = max(own_s) if is_tack else arc.duration_s
            # Only a root in one piece shows how long a whole run takes.
            are_like_root = len(root_s) == 1 and max(*own_s, *root_s) < ALIKE_FACTOR * min(own_s)
            are_whole = len(own_s) == 1 or (bool(layer) and are_like_root)
        return replace(
            arc,
            speed_mm_s=length_mm / run_s,
            speed_source="estimated",
            restart_factor=1.0 if are_whole else sum(own_s) / run_s,
        )

    return [
        arc if arc.speed_mm_s else estimated(arc, layer, is_tack=not counts)
        for arc, layer, counts in zip(arcs, layers, is_run, strict=True)
    ]
