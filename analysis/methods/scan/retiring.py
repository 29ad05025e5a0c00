"""Retire a model or a labelled set, or restore it. Nothing is deleted: results still name it."""

from django.db import transaction
from django.utils import timezone

from analysis.methods.scan import active_models
from inspections.accounts.access import Person, require
from inspections.models import Action, Role
from inspections.models.training import LabelledSet, TrainedModel
from inspections.workflow import audit


@transaction.atomic
def set_retired(record: LabelledSet | TrainedModel, user: Person, *, retired: bool) -> None:
    """A retired set is no longer offered or counted. A retired model classifies nothing more.

    One that is still being made is left as it is.
    """
    require(user, record, Role.MANAGER)
    record = type(record).objects.select_for_update(no_key=True).get(pk=record.pk)
    if record.is_pending or retired == (record.retired_at is not None):
        return
    if isinstance(record, TrainedModel):
        active_models.deactivate(record, user)
    record.retired_at = timezone.now() if retired else None
    record.save(update_fields=["retired_at", "updated_at"])
    what = "model" if isinstance(record, TrainedModel) else "labelled set"
    verb, action = ("Retired", Action.REMOVE) if retired else ("Restored", Action.CHANGE)
    audit.record(user, record, f"{verb} the {what} {record}", action=action)
