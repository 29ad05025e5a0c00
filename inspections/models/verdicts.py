"""An inspector's decision on a weld."""

from typing import Self

from django.db import models

from .base import AppendOnly, AppendOnlyQuerySet, person_field
from .examinations import Examination
from .recordings import Recording, Run
from .register import Weld

RECENT = 1000  # Verdicts.


class Decision(models.TextChoices):
    ACCEPT = "accept", "Accept"
    REPAIR = "repair", "Repair"
    REJECT = "reject", "Reject"


class VerdictQuerySet(AppendOnlyQuerySet["Verdict"]):
    def meant(self) -> Self:
        """Those that were not withdrawn as mistakes, whether or not they still stand."""
        # As `withdrawal=None`, PostgreSQL expects one verdict in 200 to pass, and plans for that.
        withdrawals = Withdrawal.objects.filter(verdict=models.OuterRef("pk"))
        return self.filter(~models.Exists(withdrawals))

    def last_criteria(self) -> tuple[str, str] | None:
        """The standard and level of the latest one that was meant.

        Unless it is a recent one, it is sought without the index on ids, along which the database
        would go back through every verdict of the shop.
        """
        given = self.meant().values_list("standard", "level")
        recent = Verdict.objects.order_by("-pk").values("pk")[:RECENT]
        return given.filter(pk__in=recent).last() or given.order_by(models.F("pk") + 0).last()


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
    acceptance = models.JSONField(
        default=dict,
        blank=True,
        editable=False,
        help_text="The acceptance table's limits as they were, and each indication's result.",
    )
    recordings = models.ManyToManyField(Recording, related_name="verdicts", editable=False)
    examinations = models.ManyToManyField(Examination, related_name="verdicts", editable=False)
    runs = models.ManyToManyField(Run, related_name="verdicts", editable=False)
    repair = models.ForeignKey(
        Weld,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="orders",
        help_text="The repair that it orders or, if it accepts the weld, relies on.",
    )

    objects = VerdictQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"{self.get_decision_display()} to {self.standard}, level {self.level}"


class Withdrawal(AppendOnly):
    """A verdict was a mistake. It stays in the history, and counts nowhere."""

    project_path = "verdict__weld__project"

    verdict = models.OneToOneField(Verdict, models.PROTECT, related_name="withdrawal")
    created_by = person_field()
    reason = models.TextField(max_length=2000)

    def __str__(self) -> str:
        return f"Withdrawn as a mistake by {self.created_by}: {self.reason}"
