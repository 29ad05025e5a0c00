"""A shop's own list of welds, on its way into the register."""

from typing import Any

from django.db import models

from .access import Project
from .base import Job, person_field
from .files import StoredFile


class RegisterImport(Job):
    """It runs twice: as a dry run, and for real once a person has seen that and confirmed it."""

    task = "acquisition.import_register"
    queue = "imports"

    project = models.ForeignKey(Project, models.PROTECT, related_name="register_imports")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    options = models.JSONField(default=dict, blank=True, help_text="Answers to what it asked.")
    confirmed_at = models.DateTimeField(null=True, editable=False)
    confirmed_by = person_field()
    rows = models.JSONField(default=list, blank=True, help_text="What becomes of each row.")
    notes = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.name

    @property
    def questions(self) -> list[dict[str, Any]]:
        """What its cells left open. Unlike a `need`, each holds up only its own rows."""
        return list(self.need_context.get("questions", ()))
