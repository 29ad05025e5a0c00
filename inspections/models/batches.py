"""One action on many welds, carried out in a worker."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from .access import Project
from .base import Job


class Batch(Job):
    """Only its maker sees it. What it does is in the history of each weld."""

    class Operation(models.TextChoices):
        EXAMINE = "examine", "Record an examination"
        ACCEPT = "accept", "Accept"
        EDIT = "edit", "Set fields"

    task = "acquisition.run_batch"
    queue = "imports"

    # NULL where its welds are in several.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="batches")
    operation = models.CharField(max_length=10, choices=Operation)
    values = models.JSONField(encoder=DjangoJSONEncoder)
    seen = models.JSONField(help_text="Each weld's id, and the revision that the page showed.")
    refusals = models.JSONField(default=dict, blank=True, help_text="By weld id: why not.")

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"{self.get_operation_display()}: {len(self.seen):,} welds"

    @property
    def weld_ids(self) -> list[int]:
        return [pk for pk, _ in self.seen]
