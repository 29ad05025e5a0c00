"""Attaching a file to a record, and withdrawing it."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.accounts.access import Person, account, project_of, require
from inspections.models import Action, Attachment, Examination, Role, Upload, Weld
from inspections.models.attachments import Owner
from inspections.workflow import audit
from inspections.workflow.changes import VoidError, changing
from inspections.workflow.reasons import checked_reason
from inspections.workflow.rights import role_to_edit


def role_to_attach(owner: Owner) -> Role:
    return Role.INSPECTOR if isinstance(owner, Examination) else role_to_edit(type(owner))


def role_to_withdraw(attachment: Attachment) -> Role:
    """Once a weld has had a verdict, only an inspector may withdraw its attachments."""
    was_judged = attachment.weld and attachment.weld.verdicts.exists()
    return Role.INSPECTOR if was_judged else role_to_attach(attachment.owner)


def attach(new: Attachment, owner: Owner, user: Person | None) -> Attachment:
    """Save it on its owner, unless that has these bytes already. None is a worker."""
    if user:
        require(user, owner, role_to_attach(owner))
        if not isinstance(owner, Examination) and owner.is_void:
            raise VoidError(owner)
    weld = owner if isinstance(owner, Weld) else getattr(owner, "weld", None)
    with changing(weld.pk if weld else None, user):
        if isinstance(owner, Examination) and owner.voided_at:
            raise ValidationError("This examination is void.")
        present = Attachment.objects.standing().of(owner).filter(file=new.file)
        if same := present.filter(upload=new.upload).first():
            return same
        setattr(new, str(owner._meta.model_name), owner)
        new.weld, new.created_by = weld, new.created_by or account(user)
        new.project = project_of(owner)  # type: ignore[assignment]
        new.save()
        summary = f"Attached {new} to the {owner._meta.verbose_name} {owner}"
        audit.record(user, new, summary, action=Action.ADD)
    return new


def withdraw(attachment: Attachment, user: Person, reason: str) -> None:
    """Its bytes stay in storage and in the trail, and may be sent again."""
    require(user, attachment, role_to_withdraw(attachment))
    reason = checked_reason(reason)
    with changing(attachment.weld_id, user) as change:
        standing = Attachment.objects.filter(pk=attachment.pk, withdrawn_at=None)
        if not standing.update(withdrawn_at=timezone.now(), withdrawn_reason=reason):
            raise ValidationError(f"{attachment} has been withdrawn already.")
        Upload.objects.filter(attachments=attachment).update(withdrawn_at=timezone.now())
        summary = f"Withdrew the attachment {attachment}: {reason}"
        change.record(attachment, summary, action=Action.REMOVE, reopens=False)
    attachment.refresh_from_db()
