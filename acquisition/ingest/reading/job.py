"""Reading one upload, and deciding what becomes of it."""

from acquisition.ingest import attaching, changed_files, edit_recording
from acquisition.ingest.reading import corrections, darks, film_results, series, storing
from acquisition.ingest.reading.opening import opened
from acquisition.readers.documents import recognise_document
from analysis.jobs.claims import finishing
from inspections.models import Kind, Upload, Weld
from inspections.storage import files
from inspections.storage.measurements import FilmReport, MeasurementError, NeedsInput, Spectra
from inspections.storage.outcomes import Progress
from inspections.workflow import attachments


def read(upload: Upload, progress: Progress) -> None:
    progress(0, "Reading the file")
    try:
        _read(upload, progress)
    except MeasurementError as error:
        if error.recognised is FilmReport:
            film_results.note_table(upload)
        elif error.is_unknown_table:
            Upload.objects.filter(pk=upload.pk).update(has_foreign_rows=True)
        raise
    if upload.has_foreign_rows and not upload.is_table:  # At last it has proved to be no results.
        Upload.objects.filter(pk=upload.pk).update(has_foreign_rows=False)


def _read(upload: Upload, progress: Progress) -> None:
    if upload.corrects:
        corrections.attach(upload, upload.corrects)
        return
    is_film = upload.declared == Upload.Declared.RADIOGRAPH
    document = "" if is_film else recognise_document(files.local_path(upload.file))
    if document or upload.declared == Upload.Declared.ATTACHMENT:
        weld = _weld_of(upload, document or "Attachment")
        attachment = attaching.from_upload(upload)
        with finishing(upload):
            attachments.attach(attachment, weld, None)
        return
    if darks.is_calibration(upload):
        darks.keep(upload, _weld_of(upload, Kind.SPECTRA.label))
    else:
        _read_measurement(upload, progress)


def _read_measurement(upload: Upload, progress: Progress) -> None:
    with opened(upload, progress) as measurement:
        if isinstance(measurement, FilmReport):
            film_results.deliver(measurement, upload, progress)
            return
        members = series.gather(upload, measurement, progress)
        weld = _weld_of(upload, Kind.of(measurement).label)
        whole = series.join(upload, members) if members else measurement
        recording = storing.draft(whole, upload, weld, progress)
        if members:
            recording.name = series.name_of(list(members))
        dark = darks.apply(recording, whole, upload) if isinstance(whole, Spectra) else []
    with finishing(upload):
        storing.add(recording, list(members) or [upload])
        edit_recording.copy_uploads(dark, recording)
        for original in members or [upload]:
            changed_files.replace_shorter(original, recording)


def _weld_of(upload: Upload, kind: str) -> Weld:
    if upload.weld is None:
        raise NeedsInput(
            "It matches no weld. Assign it to one in the inbox.",
            need="weld",
            context={"kind": kind},
        )
    return upload.weld
