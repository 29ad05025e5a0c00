"""Keep an upload as an attachment, or have one read as a radiograph after all."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.accounts.access import Person, require
from inspections.models import Action, Attachment, Role, StoredFile, Upload
from inspections.storage import files, previews
from inspections.workflow import jobs
from inspections.workflow.changes import changing

TRIAL_PX = 64


def draft(file: StoredFile, name: str) -> Attachment:
    is_picture = previews.reduced(files.local_path(file), TRIAL_PX) is not None
    return Attachment(file=file, name=name, is_picture=is_picture)


def from_upload(upload: Upload) -> Attachment:
    attachment = draft(upload.file, upload.name)
    attachment.upload, attachment.simulated = upload, upload.simulated
    attachment.created_by = upload.created_by
    return attachment


def read_as_radiograph(attachment: Attachment, user: Person | None) -> None:
    """A tinted film, or one photographed on the viewer, is taken for a photograph at first."""
    upload = attachment.upload
    if upload is None or not attachment.is_picture:
        raise ValidationError("Drop it under Files, and tick that it is a radiograph.")
    if user:
        require(user, attachment, Role.OPERATOR)
    with changing(upload.weld_id, user) as change:
        standing = Attachment.objects.filter(pk=attachment.pk, withdrawn_at=None)
        if not standing.update(withdrawn_at=timezone.now(), withdrawn_reason="It is a radiograph."):
            raise ValidationError(f"Someone has dealt with {attachment} already.")
        values = {"declared": Upload.Declared.RADIOGRAPH, "claim": None, **jobs.fresh_start()}
        Upload.objects.filter(pk=upload.pk).update(**values)
        change.await_reading(upload, f"Said that {upload} is a radiograph", Action.UPLOAD)
        jobs.submit(upload)
