"""`seamline analyse`: read and analyse files, and print a line of JSON for each.

It is no management command, since importing Django takes as long as analysing a usual file.
"""

import glob
import json
import math
import os
import re
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from acquisition.readers import ReadOptions, open_measurement
from acquisition.readers.options import ColumnChoice, DateOrder, DecimalMark
from acquisition.readers.power.quantities import QUANTITIES
from acquisition.standalone.baselines import BaselineFolder
from acquisition.standalone.results import AnalysisOptions, analyse
from analysis.numerics.heat_input import PowerSettings
from inspections.standards.processes import find_process
from inspections.storage.measurements import MeasurementError, NeedsInput
from inspections.storage.outcomes import Progress

if TYPE_CHECKING:
    from acquisition.standalone.plots import PlotPage

PROGRESS_EVERY_S = 1.0


def positive(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 1e-9 < value < 1e9:
        raise ArgumentTypeError(f"{text!r} is not a number above zero")
    return value


def columns(text: str) -> dict[str, ColumnChoice]:
    mapping: dict[str, ColumnChoice] = {}
    for part in text.split(","):
        match = re.fullmatch(r"(\w+)=([1-9]\d*)(?::([^:]+)(?::(.+))?)?", readable(part).strip())
        if not match or match[1] not in QUANTITIES:
            raise ArgumentTypeError(
                f"{part!r} is not like current=2:A, or current=2:A:100 with a scale factor. "
                f"The quantities are {', '.join(QUANTITIES)}"
            )
        mapping[match[1]] = {"column": int(match[2]) - 1, "unit": match[3] or ""}
        if match[4]:
            mapping[match[1]]["scale"] = positive(match[4])
    return mapping


def readable(argument: str) -> str:
    """Restore the letters that an ASCII locale has turned into escapes, which are not text."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def expanded(names: list[str]) -> list[str]:
    """Expand * and ? where the shell has not, as those of Windows do not."""
    paths = []
    for name in names:
        is_pattern = re.search(r"[*?]", name) and not os.path.lexists(name)
        matches = glob.glob(name.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        paths += sorted(matches) or [name]
    return paths


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="seamline analyse",
        description="Reads and analyses spectra, scans, power logs and radiographs, with no "
        "database. Prints one line of JSON a file, and exits with 1 if any file failed.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="recognised by its content")
    add("--plot", type=Path, metavar="FILE.html", help="also save the plots as one HTML file")
    add("--speed-mm-s", type=positive, metavar="SPEED", help="the travel speed")
    add(
        "--baseline",
        type=Path,
        metavar="FOLDER",
        help="judge spectra or power logs against the sound recordings in this folder",
    )
    add("--traceback", action="store_true", help="stop at a fault of Seamline's own, and show it")

    add = parser.add_argument_group("spectra").add_argument
    add("--window", action="append", metavar="NM-NM", help="fit the shares here: 470-480")
    add("--species", help='such as "Ar II,Fe I"; a bare Fe means all its stages')
    add("--lines", choices=["nist", "thermal"], help="line strengths (default: thermal)")

    add = parser.add_argument_group("scans").add_argument
    add("--model", type=Path, help="suggest types of flaw with a model from `seamline train`")

    add = parser.add_argument_group("power logs").add_argument
    add("--process", help="an ISO 4063 number or usual name, such as 141 or TIG; it sets k")
    add("--length-mm", type=positive, metavar="LENGTH", help="to estimate a missing speed")

    add = parser.add_argument_group("radiographs").add_argument
    add("--pixel-mm", type=positive, metavar="SIZE", help="the scale; it wins over the file's")

    add = parser.add_argument_group("what a file may not say").add_argument
    add("--rate-hz", type=positive, metavar="RATE", help="rows or frames a second")
    add(
        "--columns",
        type=columns,
        help='a log\'s, from 1: "time=1:ms,current=2:A,voltage=3:V"; a clamp that gives 1 V '
        "for 100 A is current=2:A:100",
    )
    add("--date-order", choices=get_args(DateOrder), help="how to read 01/02/2026")
    add("--decimal", choices=get_args(DecimalMark), help="how to read 1,234")
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = vars(parser.parse_args(arguments))
    reading = ReadOptions(
        **{name: options[name] for name in ("rate_hz", "columns", "date_order", "decimal")}
    )
    try:
        analysis = _analysis_options(options, reading)
        plot = _start_plot(options["plot"], options["speed_mm_s"]) if options["plot"] else None
    except ValueError as error:
        parser.exit(2, f"{error}\n")

    failures, paths = 0, expanded(options["files"])
    for path in paths:
        try:
            line = _line_of(path, reading, analysis, plot)
        except Exception as error:  # A fault of Seamline's own must not cost the other files.
            if options["traceback"] and not isinstance(error, MeasurementError | OSError):
                raise
            line = {"file": readable(path), "error": _message(error, readable(path))}
            failures += 1
            if plot:
                plot.add_failure(line)
        print(json.dumps(line), flush=True)
    if plot:
        try:
            plot.save(options["plot"])
        except OSError as error:
            parser.exit(1, f"{options['plot']} was not saved: {error.strerror}.\n")
    if failures:
        parser.exit(1, f"{failures} of {len(paths)} files failed.\n")


def _line_of(
    path: str, reading: ReadOptions, analysis: AnalysisOptions, plot: "PlotPage | None"
) -> dict[str, Any]:
    name = readable(path)
    progress = _progress(name)
    progress(0, "Reading")
    with open_measurement(path, reading, name=Path(name).name, progress=progress) as measurement:
        results, outcome = analyse(measurement, analysis, progress)
        line = {"file": name, **results}
        if plot:
            plot.add(line, measurement, outcome)
    return line


def _message(error: Exception, name: str) -> str:
    match error:
        case NeedsInput():
            return f"{error} Use --{error.need.replace('_', '-')}."
        case MeasurementError():
            return str(error)
        case OSError():
            return f"{name} cannot be opened: {error.strerror or error}."
    return f"Seamline failed on {name}: {error!r}."


def _progress(name: str) -> Progress:
    reported = -math.inf

    def report(share: float, step: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > PROGRESS_EVERY_S:
            reported = time.monotonic()
            print(f"{name}: {share:4.0%} {step}", file=sys.stderr)

    return report


def _analysis_options(options: dict[str, Any], reading: ReadOptions) -> AnalysisOptions:
    """Check every option before the first file is read."""
    plasma = model = None
    if options["window"] or options["species"] or options["lines"]:
        from analysis.numerics.plasma import PlasmaSettings, parse_species, parse_windows

        plasma = PlasmaSettings(
            windows=parse_windows("; ".join(options["window"] or ())),
            species=parse_species(options["species"] or ""),
            lines=options["lines"] or PlasmaSettings.lines,
        )
    if options["model"]:
        if not options["model"].is_file():
            raise ValueError(f"There is no file {options['model']}. Make it with `seamline train`.")
        from analysis.numerics.ultrasound.classifier.model_file import load_model

        model = load_model(options["model"])
    power = PowerSettings(
        process=options["process"] and find_process(options["process"]).number,
        speed_mm_s=options["speed_mm_s"],
        length_mm=options["length_mm"],
    )
    baseline = options["baseline"] and BaselineFolder(options["baseline"], reading)
    return AnalysisOptions(
        power=power, plasma=plasma, model=model, baseline=baseline, pixel_mm=options["pixel_mm"]
    )


def _start_plot(path: Path, speed_mm_s: float | None) -> "PlotPage":
    # `--plot a.csv b.csv` must not write over a recording.
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--plot takes the page to write, such as plot.html, not {path}.")
    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent} for the plot. Make it first.")
    from acquisition.standalone.plots import PlotPage

    return PlotPage(speed_mm_s)
