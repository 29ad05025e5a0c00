"""Single spectra that arrived together are the frames of one recording.

Each file has its own job. The first to find a single spectrum reads the rest of its batch, and
takes over those of the same spectrometer and pass: their jobs end, and they become its parts.
"""

from dataclasses import replace
from typing import TypeGuard

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from acquisition.ingest.intake import MAX_SINGLE_BYTES
from acquisition.ingest.reading import darks
from acquisition.ingest.reading.opening import opened
from acquisition.readers import join_spectra
from acquisition.readers.spectra.series import number_passes
from inspections.models import UNDER_WAY, JobStatus, Upload
from inspections.storage.measurements import Measurement, MeasurementError, Spectra
from inspections.storage.outcomes import Progress
from inspections.workflow.locks import lock_weld


def gather(lead: Upload, first: Measurement, progress: Progress) -> dict[Upload, Spectra]:
    """Every file of the series that `lead` begins, itself included. Empty if it stands alone."""
    if lead.batch is None or not _is_single(first):
        return {}
    free = Q(batch=lead.batch, weld=lead.weld_id, status__in=UNDER_WAY)
    others = list(
        Upload.objects.filter(free | Q(part_of=lead), file__size_bytes__lte=MAX_SINGLE_BYTES)
        .standing()
        .exclude(pk=lead.pk)
        .select_related("file")
        .order_by("pk")
    )
    calibration = darks.calibration_files_with(lead)
    others = [other for other in others if other.name not in calibration]
    found = {}
    for index, other in enumerate(others):
        progress(index / len(others), f"Reading file {index + 2:,} of {len(others) + 1:,}")
        try:
            with opened(other, **lead.options) as measurement:
                if _is_single(measurement) and _share_pixels(measurement, first):
                    found[other] = _in_memory(measurement)
        except MeasurementError:
            if other.part_of_id:
                raise
            # Its own job says what is wrong with it.
    named = [(upload.name, spectrum) for upload, spectrum in ({lead: first} | found).items()]
    own, *passes = number_passes(named)
    parts = _take_over(lead, [each for each, at in zip(found, passes, strict=True) if at == own])
    members = {upload: spectrum for upload, spectrum in found.items() if upload.pk in parts}
    return {lead: first, **members} if members else {}


def join(lead: Upload, members: dict[Upload, Spectra]) -> Spectra:
    named = [(upload.name, spectrum) for upload, spectrum in members.items()]
    return join_spectra(named, rate_hz=lead.options.get("rate_hz"))


def name_of(uploads: list[Upload]) -> str:
    first = min((upload.name for upload in uploads), key=lambda name: (len(name), name))
    return f"{first[-220:]} and {len(uploads) - 1:,} more"


def _is_single(measurement: Measurement) -> TypeGuard[Spectra]:
    return isinstance(measurement, Spectra) and measurement.time_s.size == 1


def _share_pixels(one: Spectra, other: Spectra) -> bool:
    ours, theirs = one.wavelength_nm, other.wavelength_nm
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=0, atol=0.01)


def _in_memory(spectrum: Spectra) -> Spectra:
    return replace(spectrum, counts=spectrum.counts[0:1])


@transaction.atomic
def _take_over(lead: Upload, others: list[Upload]) -> set[int]:
    """End the jobs of those files that no other lead has taken, and give the ids of all parts."""
    if lead.weld_id:
        lock_weld(lead.weld_id)
    # Two workers may lead the same series. The second finds here that it has become a part.
    list(Upload.objects.filter(batch=lead.batch).order_by("pk").select_for_update(no_key=True))
    if Upload.objects.filter(pk=lead.pk, status=JobStatus.RUNNING, claim=lead.claim).exists():
        Upload.objects.filter(
            pk__in=[other.pk for other in others], status__in=UNDER_WAY, parts=None
        ).update(
            part_of=lead, status=JobStatus.DONE, claim=None, progress=1, finished_at=timezone.now()
        )
    return set(lead.parts.values_list("pk", flat=True))
