"""An inspector's decision on a weld."""

from django.db import models

from .base import AppendOnly, person_field
from .recordings import Recording, Run
from .register import Weld


class Decision(models.TextChoices):
    ACCEPT = "accept", "Accept"
    REPAIR = "repair", "Repair"
    REJECT = "reject", "Reject"


class Verdict(AppendOnly):
    project_path = "weld__project"

    weld = models.ForeignKey(Weld, models.PROTECT, related_name="verdicts")
    created_by = person_field()
    decision = models.CharField(max_length=6, choices=Decision)
    standard = models.CharField(max_length=100, help_text="Such as ISO 5817.")
    level = models.CharField(max_length=40, help_text="Such as B.")
    remark = models.TextField(blank=True, max_length=2000)
    concession = models.TextField(
        blank=True, max_length=2000, help_text="Who granted it, its reference, and why."
    )
    waived = models.JSONField(
        default=list, blank=True, editable=False, help_text="What the concession set aside."
    )

    # What it rests on.
    recordings = models.ManyToManyField(Recording, related_name="verdicts", editable=False)
    runs = models.ManyToManyField(Run, related_name="verdicts", editable=False)

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"{self.get_decision_display()} to {self.standard}, level {self.level}"
