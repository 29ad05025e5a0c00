"""Scan classifiers and what they learn from."""

from django.db import models

from .access import Project
from .base import Job
from .files import StoredFile


class TrainedModel(Job):
    """A scan classifier, and the job of training it."""

    task = "analysis.train_model"
    queue = "training"

    project = models.ForeignKey(Project, models.PROTECT, related_name="trained_models")
    name = models.CharField(max_length=100)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    simulated = models.BooleanField(default=False, help_text="Trained on simulated scans.")
    active = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
