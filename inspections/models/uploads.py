"""Files as they arrived."""

from django.db import models

from .access import Project
from .base import Job
from .files import StoredFile
from .register import Weld


class Upload(Job):
    """An original file, kept byte for byte, and the job of reading it."""

    task = "acquisition.read_upload"

    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="uploads")
    weld = models.ForeignKey(Weld, models.PROTECT, null=True, related_name="uploads")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    options = models.JSONField(default=dict, blank=True, help_text="What a person told the reader.")
    withdrawn_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    @property
    def affected_weld_id(self) -> int | None:
        return self.weld_id
