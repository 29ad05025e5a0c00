"""What becomes of an upload when its file, in a watch folder, grows or is renamed.

Whoever can write to the folder can do no more here than an operator can. What is an inspector's
to decide becomes the recording's `query`, which stands in the way of accepting its weld.
"""

from collections.abc import Mapping
from dataclasses import replace

from django.db.models import Q
from django.utils import timezone

from acquisition.ingest import edit_recording, stopped_uploads
from acquisition.ingest.intake import Arrival, Refused, listed
from inspections.models import Action, Attachment, Recording, Upload, Weld
from inspections.workflow.changes import changing

PLACING = ("start_mm", "reverse", "speed_mm_s", "step_mm", "dark_id", "response_id")


def follow_growth(grown: Mapping[Upload, Arrival]) -> list[Arrival]:
    """The arrivals to admit. A recording is replaced only once its longer file has been read."""
    unread = _without_recordings(grown)
    _set_aside(unread, "its file has grown, and was taken again")
    return [
        replace(arrival, earlier=upload, continues=upload.continues if upload in unread else upload)
        for upload, arrival in grown.items()
    ]


def replace_shorter(upload: Upload, new: Recording) -> None:
    """Withdraw what was read of this file before it grew, and keep how people had placed that."""
    shorter = Recording.objects.standing().filter(weld=new.weld_id, uploads=upload.continues_id)
    for old in shorter if upload.continues_id else ():
        if old.kind == new.kind:
            placing = {name: value for name in PLACING if (value := getattr(old, name)) is not None}
            Recording.objects.filter(pk=new.pk).update(**placing)
            edit_recording.copy_uploads(old.uploads.exclude(corrects=None), new)
        if why := _why_kept(old):
            _ask(
                old,
                f"{old} was read before it was complete, and its longer file is here too. {why} "
                "An inspector must withdraw the shorter recording, or keep both.",
            )
        else:
            edit_recording.take_off(old, None, "Its file has grown, and was read again in full.")


def follow_renaming(
    renamed: Mapping[Upload, Arrival], target: Weld | None
) -> tuple[list[Arrival], list[str]]:
    """Take files to the weld that they now name. Gives the arrivals to admit, and what to log."""
    for upload, arrival in renamed.items():
        Upload.objects.filter(pk=upload.pk).update(source=arrival.source)
    leaving = {upload: each for upload, each in renamed.items() if upload.weld != target}
    unread = _without_recordings(leaving)
    _set_aside(unread, "its file was renamed, and was taken again under its new name")
    read = Recording.objects.standing().filter(uploads__in=list(leaving)).distinct()
    told = [_move(recording, leaving, target) for recording in read]
    return [replace(leaving[each], earlier=each) for each in unread], told


def _move(recording: Recording, renamed: Mapping[Upload, Arrival], target: Weld | None) -> str:
    if recording.latest_run and recording.latest_run.is_pending:
        raise Refused(f"It is being analysed under its old name, {recording}.")
    originals = list(recording.uploads.filter(corrects=None))
    names = {each.file_id: renamed[each].name for each in originals if each in renamed}
    if target is None:
        query = f"{recording} was renamed {listed(list(names.values()))}, which names no weld."
        _ask(recording, f"{query} An inspector must move it, or keep it here.")
        return f"{query} It waits for an inspector."
    here, there = edit_recording.names_for_histories(recording.weld, target)
    why = edit_recording.why_guarded(recording)
    if len(names) < len(originals):
        why = "Only some of its files were."
    if why:
        query = f"{recording} was renamed in the watch folder, and now names {there}. {why}"
        _ask(recording, f"{query} An inspector must move it, or keep it here.")
        with changing(target.pk, None) as change:
            summary = f"{listed(list(names.values()))} waits on {here} for an inspector to move it"
            change.record(target, summary, reopens=False)
        return f"{query} It waits for an inspector."
    reason = "Its file was renamed in the watch folder"
    if edit_recording.has_file_of(target, recording):
        edit_recording.take_off(recording, None, f"{reason}, and {there} has it already.")
    else:
        moved = edit_recording.transfer(recording, None, target, reason)
        for checksum, name in names.items():
            moved.uploads.filter(file=checksum).update(name=name)
        if len(names) == 1:
            Recording.objects.filter(pk=moved.pk).update(name=next(iter(names.values())))
    return f"{recording} was renamed, and went from {here} to {there}."


def _why_kept(recording: Recording) -> str:
    if recording.verdicts.exists():
        return "A verdict is based on the shorter."
    worked_on = recording.indications.filter(Q(run=None) | Q(reviews__isnull=False))
    if worked_on.exists() or recording.marked_stretches.exists():
        return "The shorter has been reviewed."
    if recording.uploads.filter(corrects=None).count() > 1:
        return "It is one of a series."
    return ""


def _ask(recording: Recording, query: str) -> None:
    with changing(recording.weld_id, None) as change:
        Recording.objects.filter(pk=recording.pk).update(query=query)
        change.record(recording, query.removesuffix("."))


def _without_recordings(uploads: Mapping[Upload, Arrival]) -> list[Upload]:
    bare = Upload.objects.filter(pk__in=[each.pk for each in uploads], recordings=None)
    return list(bare.order_by("pk"))


def _set_aside(uploads: list[Upload], reason: str) -> None:
    """With its attachment, unless an inspector may have read that before deciding."""
    for weld_id in {each.weld_id for each in uploads}:
        own = [each for each in uploads if each.weld_id == weld_id]
        with changing(weld_id, None) as change:
            if weld_id and change.weld.verdicts.exists():
                own = [each for each in own if not each.attachments.exists()]
            if own:
                attached = Attachment.objects.filter(upload__in=own, withdrawn_at=None)
                attached.update(withdrawn_at=timezone.now(), withdrawn_reason=reason.capitalize())
                stopped_uploads.abandon(own, f"{reason.capitalize()}.")
                summary = f"Set {listed([each.name for each in own])} aside: {reason}"
                change.record(own[0], summary, action=Action.REMOVE, reopens=False)
