"""The figures of a recording of spectra, and of a band selection."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from analysis.methods.spectra.axis import SeamAxis
from analysis.methods.spectra.band_selection import Stretch
from analysis.numerics.plasma.frame import LABEL_SPACING, FrameFit
from analysis.numerics.plasma.lines import BOLTZMANN_EV_K
from analysis.numerics.plasma.model import DARK_QUANTILE, PlasmaModel
from analysis.numerics.plasma.temperature import Thermometer
from inspections.charts.figures import (
    ATTENTION,
    BAD,
    COLOURS,
    INK,
    MUTED,
    Figure,
    decimate,
    figure,
    numbers,
)
from inspections.models import Indication
from inspections.storage.measurements import FloatArray, Stack

MOST_POINTS = 10_000
CHANGE_RANGE_PERCENT = 60
MIN_ARC_LIGHT = 0.3  # Of a bright frame's light. A dimmer frame shows no change, only noise.
CHANGE_FLOOR = 0.3  # Of the mean pixel, so that the noise of dark pixels is no change.


def spectrum(
    wavelength_nm: FloatArray, counts: FloatArray, model: PlasmaModel | None, fit: FrameFit | None
) -> Figure:
    """One frame. Where it has a fit: that too, its lines' names, and the residual beneath."""

    def line(name: str, values: FloatArray, colour: str, **more: Any) -> dict[str, Any]:
        x, y = decimate(wavelength_nm, values, MOST_POINTS // 2)
        hover = f"%{{x:.2f}} nm: %{{y:.4~r}}<extra>{name}</extra>"
        style = {"color": colour, "width": 1, **more.pop("line", {})}
        trace = {"name": name, "x": numbers(x, 7), "y": numbers(y), "mode": "lines"}
        return trace | {"line": style, "hovertemplate": hover, **more}

    x_axis: dict[str, Any] = {"title": {"text": "Wavelength (nm)"}}
    if model is None or fit is None:
        y_title = {"title": {"text": "Signal as recorded"}}
        return figure([line("Measured", counts, INK)], height=340, xaxis=x_axis, yaxis=y_title)

    measured = model.correct(counts)
    data = [
        line("Measured", measured, "#8895a0", line={"width": 2}),
        line("Fit", fit.fit, COLOURS[0]),
        line("Continuum", fit.continuum, COLOURS[4], line={"dash": "dot"}),
        line("Residual", measured - fit.fit, COLOURS[1], yaxis="y2"),
    ]
    if model.clipped.any():
        data.append(
            line("Saturated", np.where(model.clipped, measured, np.nan), BAD, line={"width": 3})
        )
    low, high = wavelength_nm[model.window][[0, -1]].tolist()
    envelope = np.fmax(measured, fit.fit)
    top = float(envelope[(wavelength_nm >= low) & (wavelength_nm <= high)].max())
    room_nm = LABEL_SPACING / 2 * (high - low)
    labels, leaders = [], []
    for pixel, label in fit.labels.items():
        x = float(wavelength_nm[pixel])
        # A leader lifts the name clear of any taller neighbour.
        y = float(envelope[abs(wavelength_nm - x) <= room_nm].max()) + 0.015 * top
        look = {"textangle": -90, "yanchor": "bottom", "font": {"size": 10, "color": INK}}
        labels.append({"x": x, "y": y, "text": str(label), "showarrow": False, **look})
        ends = {"x0": x, "x1": x, "y0": float(measured[pixel]), "y1": y}
        leaders.append({"type": "line", "line": {"width": 0.5, "color": MUTED}, **ends})
    return figure(
        data,
        height=400,
        xaxis=x_axis | {"anchor": "y2", "range": [low, high]},
        yaxis={
            "title": {"text": "Counts"},
            "domain": [0.22, 1],
            "range": [-0.02 * top, 1.42 * top],
        },
        yaxis2={"title": {"text": "Residual"}, "domain": [0, 0.17], "nticks": 3},
        annotations=labels,
        shapes=leaders,
        uirevision="keep the zoom from frame to frame",
    )


def boltzmann_plot(thermometer: Thermometer, areas: FloatArray, temperature_k: float) -> Figure:
    lines, ordinates = thermometer.lines, thermometer.ordinates(areas)
    intercepts = ordinates + lines.upper_ev / (BOLTZMANN_EV_K * temperature_k)
    ends_ev = np.array([lines.upper_ev.min(), lines.upper_ev.max()])
    slope = np.nanmedian(intercepts) - ends_ev / (BOLTZMANN_EV_K * temperature_k)
    return figure(
        [
            {
                "name": f"{lines.name} lines",
                "x": numbers(lines.upper_ev),
                "y": numbers(ordinates),
                "customdata": numbers(lines.wavelength_nm),
                "mode": "markers",
                "hovertemplate": "%{customdata:.2f} nm, %{x:.2f} eV<extra></extra>",
            },
            {
                "name": f"Slope −1/kT at {temperature_k:,.0f} K",
                "x": numbers(ends_ev),
                "y": numbers(slope),
                "mode": "lines",
                "line": {"width": 1.5},
                "hoverinfo": "skip",
            },
        ],
        height=260,
        xaxis={"title": {"text": "Upper level (eV)"}},
        yaxis={"title": {"text": "ln(Iλ / gA)"}},
    )


def convergence(model: PlasmaModel, fit: FrameFit) -> Figure:
    histories = {
        "This frame's shares": fit.unexplained,
        "Shift, width and temperature": model.search_history,
    }
    return figure(
        [
            {
                "name": name,
                "y": numbers(100 * history.clip(1e-7)),
                "mode": "lines" if history.size > 1 else "markers",
                "line": {"width": 1.5},
                "hovertemplate": "%{y:.3g} % after %{x}<extra></extra>",
            }
            for name, history in histories.items()
        ],
        height=260,
        xaxis={"title": {"text": "Iteration"}},
        yaxis={"title": {"text": "Unexplained (%)"}, "type": "log", "minorloglabels": "complete"},
    )


def heat_map(
    arrays: Mapping[str, Stack],
    axis: SeamAxis,
    indications: Iterable[Indication],
    *,
    change: bool,
) -> Figure:
    """Wavelength by position: the counts, or how each spectrum differs from the usual one."""
    counts = arrays["heat_map"][:].astype(float)
    light = (counts - np.quantile(counts, DARK_QUANTILE)).clip(0)
    trace: dict[str, Any]
    if change:
        total = light.sum(axis=1, keepdims=True)
        lit = total[:, 0] >= MIN_ARC_LIGHT * np.quantile(total, 0.9)
        shape = light / total.clip(1e-9)
        usual = np.median(shape[lit], axis=0)
        percent = 100 * (shape - usual) / (usual + CHANGE_FLOOR * usual.mean() + 1e-12)
        levels = np.where(lit[:, np.newaxis], percent, 0).clip(-127, 127)
        trace = {
            "colorscale": [[0, COLOURS[0]], [0.5, "#ffffff"], [1, COLOURS[1]]],
            "zmin": -CHANGE_RANGE_PERCENT,
            "zmax": CHANGE_RANGE_PERCENT,
            "colorbar": {"title": {"text": "Change (%)", "side": "right"}, "thickness": 10},
        }
    else:
        top = light.max() or 1
        levels, ticks = 127 * np.sqrt(light / top), np.array([0, 32, 64, 96, 127])
        trace = {
            "colorscale": "Viridis",
            "zmin": 0,
            "zmax": 127,
            "colorbar": {
                "title": {"text": "Counts above the darkest", "side": "right"},
                "thickness": 10,
                "tickvals": ticks.tolist(),
                "ticktext": [f"{value:,g}" for value in numbers(top * (ticks / 127) ** 2, 2)],
            },
        }
    cells = np.ascontiguousarray(np.rint(levels).T, np.int8)
    trace |= {
        "type": "heatmap",
        "x": numbers(axis.place(arrays["heat_map_s"][:]), 8),
        "y": numbers(arrays["heat_map_nm"][:], 7),
        "z": {
            "dtype": "i1",
            "shape": f"{cells.shape[0]},{cells.shape[1]}",
            "bdata": base64.b64encode(cells.data).decode(),
        },
        "zsmooth": "fast" if cells.shape[1] > 50 else False,
        "hovertemplate": f"%{{x:.1f}} {axis.unit}, %{{y:.1f}} nm<extra></extra>",
    }
    return figure(
        [trace],
        height=480,
        xaxis={"title": {"text": axis.title}},
        yaxis={"title": {"text": "Wavelength (nm)"}},
        shapes=[
            {
                "type": "rect",
                "yref": "paper",
                "x0": axis.place(indication.start),
                "x1": axis.place(indication.end),
                "y0": 1,
                "y1": 1.015,
                "line": {"width": 0},
                "fillcolor": ATTENTION,
            }
            for indication in indications
        ],
    )


def mark_shapes(axis: SeamAxis, stretches: Iterable[Stretch]) -> list[dict[str, Any]]:
    """The marked stretches, as a row above the heat map."""
    return [_band(axis, stretch) | {"y0": 1.02, "y1": 1.065} for stretch in stretches]


def before_and_after(
    result: dict[str, Any], axis: SeamAxis, stretches: Iterable[Stretch]
) -> Figure:
    profile = result["profile"]
    x = numbers(axis.place(np.array(profile["time_s"])), 7)
    names = {"before": ("Whole range", "y"), "after": ("In the windows", "y2")}
    return figure(
        [
            {"name": name, "x": x, "y": profile[key], "yaxis": panel, "line": {"width": 1.2}}
            for key, (name, panel) in names.items()
        ],
        height=360,
        showlegend=False,
        xaxis={"title": {"text": axis.title}, "anchor": "y2"},
        yaxis={"title": {"text": "Whole range"}, "domain": [0.54, 1], "tickformat": ".1~%"},
        yaxis2={"title": {"text": "In the windows"}, "domain": [0, 0.46], "tickformat": ".1~%"},
        shapes=[_band(axis, stretch) | {"y0": 0, "y1": 1} for stretch in stretches],
    )


def _band(axis: SeamAxis, stretch: Stretch) -> dict[str, Any]:
    flawed = stretch["flawed"]
    return {
        "type": "rect",
        "yref": "paper",
        "x0": axis.place(stretch["start_s"]),
        "x1": axis.place(stretch["end_s"]),
        "layer": "below",
        "line": {"width": 0},
        "fillcolor": "rgba(194, 55, 45, 0.16)" if flawed else "rgba(86, 100, 111, 0.08)",
        "label": {
            "text": "flawed" if flawed else "sound",
            "textposition": "top center",
            "font": {"size": 10, "color": BAD if flawed else MUTED},
        },
    }
