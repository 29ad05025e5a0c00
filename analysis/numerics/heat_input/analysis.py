"""Analyse a power log: measure each arc, make its profiles, and search them for indications."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from analysis.numerics.heat_input.baseline import PowerBaseline, compare_log
from analysis.numerics.heat_input.energy import Arc, MeasuredArcs, measure_arcs
from analysis.numerics.heat_input.estimated_speed import with_estimated_speeds
from analysis.numerics.heat_input.gas import highest_flow
from analysis.numerics.heat_input.indications import Findings, find_indications
from analysis.numerics.heat_input.profiles import ArcProfiles, make_profiles
from analysis.numerics.heat_input.readings import Readings, take_readings
from analysis.numerics.heat_input.settings import DEFAULTS, PowerSettings
from analysis.numerics.heat_input.waveform import Waveform, measure_waveform
from analysis.numerics.passes import Passes, by_pass, of_pass
from inspections.standards.processes import find_process
from inspections.storage.measurements import PowerLog
from inspections.storage.outcomes import Outcome, Segment

METHODS = {
    "energy_counter": "Energy is read from the logger's energy counter.",
    "logged_power": "Energy is the logged power, summed over the time with an arc.",
    "instantaneous_power": (
        "Energy is voltage times current, sample by sample, summed over the time with an arc."
    ),
}
SPEED_SOURCES = {
    "given": "The travel speed was entered.",
    "logged": "The travel speed is the logged one.",
    "estimated": (
        "The travel speed is estimated, by taking each run to cover the weld's whole length. "
        "Enter the speed to replace the estimate."
    ),
    None: "Without a travel speed or the weld's length, there is no energy per millimetre.",
}


ONE_SPEED = (
    "That one speed was taken for every pass. Clear it if they were welded at different ones."
)

PowerPasses = Passes[PowerSettings, PowerBaseline]
_NO_PASSES = PowerPasses()


def analyse_power(
    log: PowerLog,
    settings: PowerSettings = DEFAULTS,
    *,
    baseline: PowerBaseline | None = None,
    passes: PowerPasses = _NO_PASSES,
) -> Outcome:
    """With `passes`, each arc is judged by the process, limits and baseline of its own pass."""
    readings = take_readings(log)
    measured = measure_arcs(readings, settings)
    if not measured.arcs:
        return Outcome(
            axis="s",
            segments=(Segment(float(log.time_s[0]), float(log.time_s[-1])),),
            summary=_summary(readings, measured, [], [], Findings())
            | {"efficiency": _efficiency(settings)[0]},
            inconclusive="The log shows no arc.",
            notes=tuple(measured.notes),
        )

    layers = passes.assign([arc.span_s for arc in measured.arcs])
    timed = with_estimated_speeds(measured.arcs, layers, settings.length_mm)
    measured = replace(measured, arcs=timed)
    own = {layer: passes.settings.get(layer, settings) for layer in layers}
    factors = {layer: _efficiency(each) for layer, each in own.items()}
    efficiencies = [factors[layer][0] for layer in layers]
    profiles = make_profiles(readings, measured.arcs, settings, efficiencies)
    waveforms = [measure_waveform(log, readings, each) for each in profiles]
    # Passes with no baseline of their own are compared together, with that of the whole weld.
    keys = {layer: layer if layer in passes.baselines else "" for layer in layers}
    comparisons = {
        key: compare_log(arcs, readings.sample_step_s, passes.baselines.get(key, baseline))
        for key, arcs in by_pass(map(keys.__getitem__, layers), profiles).items()
    }
    flow = highest_flow(readings)
    findings = Findings.of_passes(
        {
            layer: find_indications(arcs, flow, own[layer], comparisons[keys[layer]])
            for layer, arcs in by_pass(layers, profiles).items()
        }
    )
    summary = _summary(readings, measured, waveforms, efficiencies, findings)
    if any(layers):
        summary["arc_layers"] = list(layers)
        summary["by_pass"] = {
            layer: _overall(arcs, [factors[layer][0]] * len(arcs))
            for layer, arcs in by_pass(layers, measured.arcs).items()
        }
    sources = dict.fromkeys(arc.speed_source for arc in measured.arcs)
    return Outcome(
        axis="s",
        segments=tuple(_segment(each) for each in profiles),
        summary=summary,
        series=tuple(
            series
            for each, layer, waveform in zip(profiles, layers, waveforms, strict=True)
            for series in (*comparisons[keys[layer]].with_band(each), *waveform.series)
        ),
        searched=findings.searched,
        detections=findings.detections,
        inconclusive=findings.inconclusive,
        notes=(
            METHODS[measured.method],
            *(of_pass(layer, note) for layer, (_, note) in factors.items()),
            *(SPEED_SOURCES[source] for source in sources),
            *[ONE_SPEED] * ("given" in sources and len(own) > 1),
            *measured.notes,
            *findings.notes,
        ),
    )


def _segment(profiles: ArcProfiles) -> Segment:
    start_s, end_s = profiles.time_s[[0, -1]].tolist()
    return Segment(start_s, end_s, profiles.arc.logged_speed_mm_s)


def _summary(
    readings: Readings,
    measured: MeasuredArcs,
    waveforms: list[Waveform],
    efficiencies: Sequence[float | None],
    findings: Findings,
) -> dict[str, Any]:
    return {
        **_overall(measured.arcs, efficiencies),
        "method": measured.method,
        "passes": [
            {
                "start_s": float(arc.edges_s[0]),
                "end_s": float(arc.edges_s[-1]),
                **_totals([arc], [k]),
                "current_a": arc.mean(readings.current_a),
                "voltage_v": arc.mean(readings.voltage_v),
                "speed_mm_s": arc.speed_mm_s,
                "speed_source": arc.speed_source,
                "pulse_frequency_hz": waveform.pulse_frequency_hz,
                "short_circuit_rate_hz": waveform.short_circuit_rate_hz,
            }
            for arc, k, waveform in zip(measured.arcs, efficiencies, waveforms, strict=True)
        ],
        "baseline_distance": findings.baseline_distance,
        "indications": [
            {
                "start_s": round(found.start, 3),
                "end_s": round(found.end, 3),
                "cause": found.cause,
                "evidence": found.evidence,
            }
            for found in findings.detections
        ],
    }


def _efficiency(settings: PowerSettings) -> tuple[float | None, str]:
    if (k := settings.efficiency) is not None:
        return k, f"Heat input is arc energy times the entered k = {k:g}."
    if not settings.process:
        return None, "Without the welding process there is no k: only arc energy is given."
    process = find_process(settings.process)
    if process.is_beam:
        return 1.0, f"No k is defined for {process}, so heat input is the beam's energy per length."
    if (k := process.efficiency) is None:
        return None, f"There is no one k for {process}: only arc energy is given."
    return k, (
        f"Heat input is arc energy times k = {k:g}, for {process} (EN 1011-1). "
        "ASME IX uses the arc energy itself."
    )


def _overall(found: list[Arc], efficiencies: Sequence[float | None]) -> dict[str, Any]:
    """The totals, with the k that these arcs share, if they do."""
    return {
        **_totals(found, efficiencies),
        "efficiency": efficiencies[0] if len(set(efficiencies)) == 1 else None,
        "speed_estimated": any(arc.speed_source == "estimated" for arc in found),
    }


def _totals(found: list[Arc], efficiencies: Sequence[float | None]) -> dict[str, Any]:
    """Sum time and energy. Energy per length is the mean over all the length that was welded."""
    energy_kj = sum(arc.energy_j for arc in found) / 1000
    heat_kj = (
        sum(arc.energy_j * (k or 0) for arc, k in zip(found, efficiencies, strict=True)) / 1000
    )
    lengths_mm = [arc.length_mm for arc in found if arc.length_mm]
    length_mm = sum(lengths_mm) if found and len(lengths_mm) == len(found) else None
    return {
        "arc_time_s": sum(arc.arc_time_s for arc in found),
        "energy_kj": energy_kj,
        "arc_energy_kj_mm": length_mm and energy_kj / length_mm,
        "heat_input_kj_mm": heat_kj / length_mm if length_mm and all(efficiencies) else None,
    }
