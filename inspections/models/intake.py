"""What the routes in remember."""

from django.db import models

from .access import Project
from .base import Record, person_field
from .register import Weld


class ColumnMapping(Record):
    """Which column of a power log is which, as a person said it once for one header."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="column_mappings")
    key = models.CharField(max_length=100, help_text="The reader's hash of the header.")
    columns = models.JSONField(help_text="As ReadOptions.columns.")
    description = models.TextField(help_text="The same in words.")
    created_by = person_field()

    class Meta:
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(fields=["project", "key"], name="one_mapping_a_header"),
        )

    def __str__(self) -> str:
        return self.description


class WatchedFile(models.Model):
    """A file that the watch folder has taken, and what it looked like then."""

    id = models.CharField(primary_key=True, max_length=64, help_text="The SHA-256 of its path.")
    size_bytes = models.PositiveBigIntegerField()
    modified_ns = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.id


class LiveView(Record):
    """The latest picture of a capture under way. It is no evidence: the recording follows it."""

    project_path = "weld__project"

    weld = models.OneToOneField(Weld, models.CASCADE, related_name="live_view")
    picture = models.JSONField(help_text="As acquisition.api.live checked it.")

    def __str__(self) -> str:
        return f"Capture on {self.weld}"
