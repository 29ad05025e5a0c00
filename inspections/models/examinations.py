"""One examination of one weld by one method, and its result."""

from typing import Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q

from .base import Record, RecordQuerySet, person_field, validate_past, validate_printable
from .methods import Method
from .register import Weld

MAX_LENGTH_MM = 1_000_000


class Result(models.TextChoices):
    ACCEPT = "accept", "Accept"
    REJECT = "reject", "Reject"


class ExaminationQuerySet(RecordQuerySet["Examination"]):
    def standing(self) -> Self:
        return self.filter(voided_at=None)

    def in_report_of(self, examination: "Examination") -> Self:
        """Those of its project and method that give the same report number.

        Without a digit, as in N/A or TBA, it names no report.
        """
        if not any(map(str.isdigit, examination.report_number)):
            return self.none()
        return self.filter(
            weld__project=examination.weld.project_id,
            weld__removed_at=None,
            method=examination.method,
            report_number=examination.report_number,
        )


class Examination(Record):
    """It is voided, never edited.

    An inspector enters it, or it follows from recordings, which are then its evidence: a table of
    X-ray results brings its result with it, and scans and films wait for one.
    """

    project_path = "weld__project"

    weld = models.ForeignKey(Weld, models.PROTECT, related_name="examinations")
    method = models.CharField(max_length=10, choices=Method.ndt_choices())
    result = models.CharField(max_length=6, choices=Result, blank=True)
    examined_on = models.DateField("date", null=True, blank=True, validators=[validate_past])
    examiner = models.CharField(max_length=200, blank=True, validators=[validate_printable])
    report_number = models.CharField(max_length=100, blank=True, validators=[validate_printable])
    start_mm = models.FloatField("from (mm)", null=True, blank=True)
    end_mm = models.FloatField("to (mm)", null=True, blank=True)
    remark = models.TextField(blank=True, max_length=2000)
    entered = models.BooleanField(
        default=True, editable=False, help_text="False where it only follows from recordings."
    )
    simulated = models.BooleanField(default=False, editable=False)
    created_by = person_field()

    voided_at = models.DateTimeField(null=True, editable=False)
    void_reason = models.TextField(blank=True, editable=False)

    objects = ExaminationQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ("id",)
        constraints = (
            models.CheckConstraint(
                condition=Q(start_mm__lte=F("end_mm")),
                name="examined_stretch_in_order",
                violation_error_message="The stretch ends before it begins. Swap its ends.",
            ),
        )

    def __str__(self) -> str:
        report = self.report_number and f", report {self.report_number}"
        return f"{self.code}: {self.get_result_display().lower() or 'no result yet'}{report}"

    @property
    def code(self) -> str:
        return Method(self.method).code

    @property
    def stretch(self) -> str:
        """What was examined. An inspector who names no stretch has examined all of it."""
        if self.start_mm is None or self.end_mm is None:
            return "whole weld" if self.entered else ""
        return f"{self.start_mm:g}–{self.end_mm:g} mm"

    def clean(self) -> None:
        if not self.result:
            raise ValidationError({"result": "Choose accept or reject."})
        ends = [each for each in (self.start_mm, self.end_mm) if each is not None]
        if len(ends) == 1:
            raise ValidationError("Give both ends of the stretch, or neither for the whole weld.")
        length_mm = self.weld.length_mm or MAX_LENGTH_MM
        if not all(0 <= end <= length_mm for end in ends):
            raise ValidationError(f"The stretch must lie between 0 and {length_mm:g} mm.")
