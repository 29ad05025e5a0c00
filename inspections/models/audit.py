"""The audit trail, which is also each weld's history."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from .access import Project
from .base import AppendOnly, person_field
from .register import Weld


class AuditEvent(AppendOnly):
    # NULL for what belongs to no project, such as accounts: superusers alone see that.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="events")
    weld = models.ForeignKey(Weld, models.PROTECT, null=True, related_name="events")
    created_by = person_field()
    record_type = models.CharField(max_length=40)
    record_id = models.CharField(max_length=64)
    summary = models.TextField()
    changes = models.JSONField(
        default=dict, blank=True, encoder=DjangoJSONEncoder, help_text="{field: [from, to]}"
    )

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.summary
