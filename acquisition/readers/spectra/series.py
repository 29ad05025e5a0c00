"""Join files of single spectra into one recording, in time order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

import numpy as np

from acquisition.readers.spectra.frames import CLOCK_DETAIL, frame_times, time_in_name
from acquisition.readers.tables.times import DAY_S, spread_repeats
from inspections.storage.measurements import FloatArray, MeasurementError, Spectra

DARK_NAME = re.compile(r"(?<![a-z])(dark|background)(?![a-z])", re.IGNORECASE)
CALIBRATION_NAME = re.compile(rf"{DARK_NAME.pattern}|(?<![a-z])ref(erence)?(?![a-z])", re.I)
# A pause ends a recording if it is longer than a restrike, and than so many of its usual steps.
MIN_PAUSE_S, PAUSE_STEPS = 10, 10
MAX_NOTES = 5  # Of those that only some of the files have.
SAME_AXIS_NM = 0.02  # Exports round their wavelengths to two decimals.
_CLOCK_PERIOD_S = 2**32 * 1e-5  # Avantes' 32 bits of 10 µs ticks.


def join_spectra(named: Iterable[tuple[str, Spectra]], *, rate_hz: float | None = None) -> Spectra:
    """Join single spectra, each given with its file's name.

    They are timed by the instrument's clock, their names or their headers. Where those cannot
    tell them apart, they follow each other at `rate_hz`, with frame2 before frame10.
    """
    files = sorted(named, key=lambda file: _natural_order(file[0]))
    if not files:
        raise MeasurementError("There are no spectra to join. Send at least one.")
    first_name, first = files[0]
    for name, spectra in files:
        if spectra.time_s.size != 1:
            raise MeasurementError(
                f"{name} holds {spectra.time_s.size} spectra, not one. Send it by itself."
            )
        if spectra.wavelength_nm.shape != first.wavelength_nm.shape or not np.allclose(
            spectra.wavelength_nm, first.wavelength_nm, rtol=0, atol=SAME_AXIS_NM
        ):
            raise MeasurementError(
                f"{name} has other wavelengths than {first_name}. "
                "Send each spectrometer's files by themselves."
            )

    stamps = _stamps(files)
    order = np.argsort(np.zeros(len(files)) if stamps is None else stamps, kind="stable")
    notes = [f"{len(files)} files were joined."]
    if stamps is not None and _tell_apart(stamps):
        time_s = spread_repeats(stamps[order])
    else:
        time_s = frame_times(len(files), rate_hz, "The files hold no times that tell them apart.")
        if len(files) > 1:
            notes.append(f"They were taken in order, at the given {rate_hz:g} Hz.")
    ordered = [files[index][1] for index in order]
    integrations = {spectra.integration_ms for spectra in ordered}
    if len(integrations) > 1:
        notes.append("Their integration times differ, so their brightness is not comparable.")
    provenance = ordered[0].provenance
    own_notes = [
        f"{name}: {note}"
        for name, spectra in files
        for note in spectra.provenance.notes
        if note not in provenance.notes
    ]
    return Spectra(
        provenance=replace(
            provenance,
            simulated=any(spectra.provenance.simulated for spectra in ordered),
            notes=(*provenance.notes, " ".join(notes), *own_notes[:MAX_NOTES]),
        ),
        wavelength_nm=first.wavelength_nm,
        time_s=time_s - time_s[0],
        counts=np.concatenate([spectra.counts[0:1] for spectra in ordered]),
        integration_ms=first.integration_ms if len(integrations) == 1 else None,
        saturation_counts=first.saturation_counts,
    )


def calibration_files(names: Sequence[str]) -> set[str]:
    """Those of the files that are named as dark or reference spectra, and so are no frames."""
    named = [name for name in names if CALIBRATION_NAME.search(PurePosixPath(name).name)]
    if len(named) > max(2, len(names) / 2):  # Then the word may be part of the series' own name.
        return {name for name in named if is_only_named_dark(name)}
    return set(named)


def is_only_named_dark(name: str) -> bool:
    """Whether the name holds nothing but the word, and perhaps a number or an exposure."""
    return bool(
        DARK_NAME.fullmatch(re.sub(r"(?<=\d) ?[mu]s|[\W\d_]", "", PurePosixPath(name).stem))
    )


def number_passes(named: Sequence[tuple[str, Spectra]]) -> list[int]:
    """For each single spectrum, how many long pauses lie before it."""
    stamps = _stamps(list(named))
    if stamps is None or (moments := np.unique(stamps)).size < 2:
        return [0] * len(named)
    steps = np.diff(moments)
    is_pause = steps > max(MIN_PAUSE_S, PAUSE_STEPS * np.quantile(steps, 0.5, method="lower"))
    return np.searchsorted(moments[1:][is_pause], stamps, side="right").tolist()


def require_one_pass(named: Sequence[tuple[str, Spectra]]) -> None:
    """Refuse a zip of several passes, which would be laid along the seam one after the other."""
    files = sorted(named, key=lambda file: _natural_order(file[0]))
    folders = [str(PurePosixPath(name).parent) for name, _ in files]
    stamps = _stamps(files)
    if stamps is not None and _tell_apart(stamps):
        # Some software starts a new folder within one pass. Then the folders follow each other.
        in_turn = [folders[index] for index in np.argsort(stamps, kind="stable")]
        are_folders_passes = len([*groupby(in_turn)]) > len(set(folders))
    else:
        are_folders_passes = len(set(folders)) < len(files)  # Unless each file has its own.
    keys: Sequence[object] = folders
    if len(set(folders)) == 1 or not are_folders_passes:
        keys = number_passes(files)
    firsts: dict[object, str] = {}
    for key, (name, _) in zip(keys, files, strict=True):
        firsts.setdefault(key, name)
    if len(firsts) > 1:
        one, other, *_ = firsts.values()
        apart = "stand in different folders" if keys is folders else "are parted by a long pause"
        raise MeasurementError(
            f"The zip archive holds {len(firsts)} passes: {one} and {other} {apart}. "
            "Zip each pass by itself, or unpack the archive and upload its files together."
        )


def _natural_order(name: str) -> list[tuple[int, str]]:
    parts = re.findall(r"\d+|\D+", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if p.isdigit() else (0, p) for p in parts]


def _stamps(files: list[tuple[str, Spectra]]) -> FloatArray | None:
    """Return each file's time in seconds, from the finest source that all of them have."""
    clocks = [spectra.provenance.details.get(CLOCK_DETAIL) for _, spectra in files]
    if all(isinstance(clock, float) for clock in clocks) and len(set(clocks)) == len(files):
        return _around_first(np.array(clocks), _CLOCK_PERIOD_S)
    times = [time_in_name(name) for name, _ in files]
    if None not in times and len(set(times)) == len(files):
        return _around_first(np.array(times), DAY_S)
    moments = [spectra.provenance.recorded_at for _, spectra in files]
    if not all(moments):
        return None
    naive = [moment.replace(tzinfo=None) for moment in moments if moment]
    return np.array([(moment - naive[0]).total_seconds() for moment in naive])


def _around_first(seconds: FloatArray, period_s: float) -> FloatArray:
    """Undo the wrap of a clock that starts again after each period."""
    return (seconds - seconds[0] + period_s / 2) % period_s - period_s / 2


def _tell_apart(stamps: FloatArray) -> bool:
    """Whole seconds do, if there are enough of them to show how many spectra fill one."""
    steps = np.diff(np.unique(stamps))
    return steps.size == stamps.size - 1 or (steps.size >= 2 and bool(np.median(steps) <= 1))
