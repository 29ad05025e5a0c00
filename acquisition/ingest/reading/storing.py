"""From a measurement to its stored arrays and its row."""

import math
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from acquisition.ingest.intake import printable
from inspections.models import Kind, Recording, Upload, Weld
from inspections.storage import arrays, files
from inspections.storage.measurements import (
    FilmReport,
    Measurement,
    Radiograph,
    Spectra,
)
from inspections.storage.outcomes import Progress, no_progress
from inspections.workflow import recordings


def draft(
    measurement: Measurement, upload: Upload, weld: Weld, progress: Progress = no_progress
) -> Recording:
    """Store the arrays, and give the recording that `add` will save."""
    origin = measurement.provenance
    with files.scratch() as path:
        arrays.write_measurement(path, measurement, progress)
        stored = files.keep(path)
    recorded_at = origin.recorded_at
    if recorded_at and timezone.is_naive(recorded_at):
        recorded_at = timezone.make_aware(recorded_at)  # An instrument's clock is the shop's.
    details = dict(origin.details)
    if isinstance(measurement, Spectra) and measurement.integration_ms:
        details["Integration time"] = f"{measurement.integration_ms:g} ms"
    if upload.mapping:
        details["Columns as mapped"] = upload.mapping.description
    return Recording(
        weld=weld,
        kind=Kind.of(measurement),
        name=upload.name,
        arrays=stored,
        created_by=upload.created_by,
        file_format=printable(origin.file_format)[:100],
        instrument=printable(origin.instrument),
        recorded_at=recorded_at,
        simulated=origin.simulated or upload.simulated,
        simulated_in_file=origin.simulated,
        details={printable(name): _storable(value) for name, value in details.items()},
        notes=[printable(note) for note in origin.notes],
        # A table gives its places on the seam itself.
        start_mm=None if isinstance(measurement, FilmReport) else upload.start_mm,
        speed_mm_s=upload.speed_mm_s if Kind.of(measurement).traits.axis == "s" else None,
        step_mm=measurement.pixel_mm if isinstance(measurement, Radiograph) else None,
    )


def add(recording: Recording, originals: Sequence[Upload], *, in_bulk: bool = False) -> None:
    """Save a drafted recording, and have it analysed."""
    recording.save()
    recording.uploads.add(*originals)
    recordings.request_run(recording, recording.created_by, in_bulk=in_bulk)


def _storable(value: Any) -> str | float:
    is_number = isinstance(value, int | float) and math.isfinite(value)
    return value if is_number else printable(str(value))
