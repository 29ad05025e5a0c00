"""The weld register: what was welded, by whom, to which procedure, and what it must pass."""

from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.urls import reverse

from inspections.standards.joints import circumference_mm
from inspections.standards.processes import MAX_DESIGNATION, PROCESSES, find_process

from .access import Project
from .base import (
    Record,
    RegisterQuerySet,
    RegisterRecord,
    code_field,
    person_field,
    positive_field,
    validate_past,
    validate_positive,
    validate_printable,
)
from .fields import SortKeyField
from .joints import JointData
from .methods import Method, required_field

LOGGED_ONLY = "A power log that does not record it is then inconclusive."


def process_choices() -> dict[str, str]:
    return {number: str(process) for number, process in PROCESSES.items()}


def validate_process(designation: str) -> None:
    try:
        number = find_process(designation).number
    except ValueError as error:
        raise ValidationError(str(error)) from error
    if number != designation:
        raise ValidationError(f"Give the process as {number}.")


class Specimen(RegisterRecord):
    """A part or a coupon."""

    removed_as = "void"

    project = models.ForeignKey(Project, models.PROTECT, related_name="specimens")
    code = code_field()
    material = models.CharField(max_length=100, blank=True)
    thickness_mm = positive_field("thickness (mm)")

    class Meta:
        ordering = ("sort_key", "code")
        indexes = (
            models.Index(fields=["sort_key"], name="specimens_in_order"),
            models.Index(fields=["project", "sort_key"], name="project_specimens_in_order"),
        )
        constraints = (
            models.UniqueConstraint(fields=["project", "code"], name="specimen_code_once"),
        )

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("inspections:specimen", args=[self.pk])


class Welder(RegisterRecord):
    project = models.ForeignKey(Project, models.PROTECT, related_name="welders")
    stamp = code_field("stamp")
    sort_key = SortKeyField("stamp")
    name = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ("sort_key", "stamp")
        indexes = (models.Index(fields=["sort_key"], name="welders_in_order"),)
        constraints = (
            models.UniqueConstraint(fields=["project", "stamp"], name="welder_stamp_once"),
        )

    def __str__(self) -> str:
        return self.stamp

    def get_absolute_url(self) -> str:
        return reverse("inspections:welders", args=[self.project_id])


class Limits(RegisterRecord):
    """How a weld is to be made. A weld's own values win over its procedure's."""

    RANGES = (
        ("heat_input_min_kj_mm", "heat_input_max_kj_mm"),
        ("current_min_a", "current_max_a"),
        ("voltage_min_v", "voltage_max_v"),
        ("gas_flow_min_l_min", "gas_flow_max_l_min"),
        ("wire_feed_min_m_min", "wire_feed_max_m_min"),
    )
    BOUNDS = tuple(name for pair in RANGES for name in pair)
    NAMES = ("process", "efficiency", *BOUNDS)

    process = models.CharField(
        max_length=MAX_DESIGNATION, blank=True, validators=[validate_process]
    )
    efficiency = models.FloatField(
        "thermal efficiency k",
        null=True,
        blank=True,
        validators=[validate_positive, MaxValueValidator(1)],
        help_text="Leave empty for the process's value in EN 1011-1. ASME IX uses 1.",
    )
    heat_input_min_kj_mm = positive_field("lowest heat input (kJ/mm)")
    heat_input_max_kj_mm = positive_field("highest heat input (kJ/mm)")
    current_min_a = positive_field("lowest current (A)")
    current_max_a = positive_field("highest current (A)")
    voltage_min_v = positive_field("lowest voltage (V)")
    voltage_max_v = positive_field("highest voltage (V)")
    gas_flow_min_l_min = positive_field("lowest gas flow (L/min)", LOGGED_ONLY)
    gas_flow_max_l_min = positive_field("highest gas flow (L/min)")
    wire_feed_min_m_min = positive_field("lowest wire feed (m/min)", LOGGED_ONLY)
    wire_feed_max_m_min = positive_field("highest wire feed (m/min)")

    class Meta:
        abstract = True
        constraints = tuple(
            models.CheckConstraint(
                condition=Q((f"{quantity}_min_{unit}__lte", F(f"{quantity}_max_{unit}"))),
                name=f"%(class)s_{quantity}_limits_in_order",
                violation_error_message=f"The lowest {quantity.replace('_', ' ')} is above the "
                "highest. Swap them.",
            )
            for quantity, unit in (
                ("heat_input", "kj_mm"),
                ("current", "a"),
                ("voltage", "v"),
                ("gas_flow", "l_min"),
                ("wire_feed", "m_min"),
            )
        )

    def get_process_display(self) -> str:
        return self.process and str(find_process(self.process))


class Procedure(Limits):
    """A welding procedure specification (WPS)."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="procedures")
    code = code_field()
    description = models.CharField(max_length=200, blank=True)
    required = required_field("procedure")
    standard = models.CharField(
        "acceptance standard",
        max_length=100,
        blank=True,
        validators=[validate_printable],
        help_text="With the level: the default of its welds' verdicts, and their acceptance table.",
    )
    level = models.CharField(
        "acceptance level", max_length=40, blank=True, validators=[validate_printable]
    )

    class Meta:
        verbose_name = "WPS"
        ordering = ("sort_key", "code")
        indexes = (models.Index(fields=["sort_key"], name="procedures_in_order"),)
        constraints = (
            *Limits.Meta.constraints,
            models.UniqueConstraint(fields=["project", "code"], name="procedure_code_once"),
        )

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("inspections:procedure", args=[self.pk])


class WeldStatus(models.TextChoices):
    NOT_INSPECTED = "not_inspected", "Not inspected"
    ANALYSING = "analysing", "Analysing"
    NEEDS_INPUT = "needs_input", "Needs input"
    FAILED = "failed", "Analysis failed"
    INCOMPLETE = "incomplete", "Inspection missing"
    TO_REVIEW = "to_review", "To review"
    ACCEPTED = "accepted", "Accepted"
    CONCESSION = "concession", "Accepted by concession"
    REPAIR = "repair", "Repair ordered"
    REPAIRED = "repaired", "Repaired"
    REJECTED = "rejected", "Rejected"
    VOID = "void", "Void"


PASSED = (WeldStatus.ACCEPTED, WeldStatus.CONCESSION, WeldStatus.REPAIRED)


class WeldQuerySet(RegisterQuerySet["Weld"]):
    def undecided(self) -> Self:
        """Those on which no verdict stands. New settings apply to them, and to no others."""
        return self.standing().filter(verdict=None)


class Weld(Limits, JointData):
    removed_as = "void"

    # The specimen's project, repeated so that access checks and lists need no join.
    project = models.ForeignKey(Project, models.PROTECT, related_name="welds")
    specimen = models.ForeignKey(Specimen, models.PROTECT, related_name="welds")
    code = code_field()
    length_mm = positive_field("length (mm)")
    length_from_diameter = models.BooleanField(
        default=False, editable=False, help_text="The length is π times the outside diameter."
    )
    welder = models.ForeignKey(Welder, models.PROTECT, null=True, blank=True, related_name="welds")
    procedure = models.ForeignKey(
        Procedure, models.PROTECT, null=True, blank=True, related_name="welds", verbose_name="WPS"
    )
    welded_on = models.DateField(null=True, blank=True, validators=[validate_past])
    remark = models.TextField(blank=True, max_length=2000)
    repair_of = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="repairs"
    )
    repair_number = models.PositiveSmallIntegerField(default=0, editable=False)

    # The fields below follow from the evidence. Only inspections.workflow.changes writes them.
    status = models.CharField(
        max_length=16, choices=WeldStatus, default=WeldStatus.NOT_INSPECTED, editable=False
    )
    verdict = models.OneToOneField(
        "Verdict",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        help_text="The verdict that stands. Later evidence clears it.",
    )
    held_verdict = models.OneToOneField(
        "Verdict",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        help_text="On hold while a file is read. It stands again if the file brings nothing new.",
    )
    # Every change after the revision `revised_from` was made by `revised_by`.
    revised_by = person_field()
    revised_from = models.PositiveIntegerField(default=0, editable=False)
    unreviewed = models.PositiveIntegerField(default=0, editable=False)
    severity = models.FloatField(default=0, editable=False, help_text="Orders the review queue.")
    heat_input_kj_mm = models.FloatField(
        "heat input (kJ/mm)", null=True, editable=False, help_text="The highest of its power logs."
    )
    coldest_kj_mm = models.FloatField(null=True, editable=False, help_text="The lowest of them.")
    heat_by_pass = models.CharField(
        max_length=11,
        blank=True,
        editable=False,
        help_text="How its passes lie to their limits: above, below, both, within or no_limits.",
    )
    heat_input_estimated = models.BooleanField(
        default=False, editable=False, help_text="A speed was taken from the weld's length."
    )
    simulated = models.BooleanField(default=False, editable=False)

    objects = WeldQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        constraints = (
            *Limits.Meta.constraints,
            models.UniqueConstraint(fields=["specimen", "code"], name="weld_code_once"),
        )
        indexes = (
            models.Index(fields=["status", "-severity", "id"], name="review_queue"),
            models.Index(fields=["sort_key", "id"], name="welds_in_order"),
            models.Index(fields=["project", "sort_key", "id"], name="project_welds_in_order"),
            models.Index(fields=["project", "line"], name="welds_of_line"),
            # The list of projects counts their welds from this alone.
            models.Index(fields=["project", "status"], name="project_welds_by_status"),
            # The weld list's usual order, for someone whose one project is an old one.
            models.Index(fields=["project", "updated_at", "id"], name="project_welds_by_change"),
        )

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("weld:page", args=[self.pk])

    def clean(self) -> None:
        for name in ("specimen", "welder", "procedure"):
            related = getattr(self, name, None)
            if related and self.project_id and related.project_id != self.project_id:
                raise ValidationError(
                    f"The {related._meta.verbose_name} {related} belongs to another project."
                )

    @property
    def wall_mm(self) -> float | None:
        """The thickness that applies: the weld's own, or else its specimen's."""
        return self.thickness_mm or self.specimen.thickness_mm

    def fit_length(self, before: "Weld | None") -> None:
        """With no length given, it is the circumference, and goes on following the diameter."""
        circumference = circumference_mm(self.diameter_mm, self.joint_type)
        follows = before and before.length_from_diameter and before.length_mm == self.length_mm
        if follows or self.length_mm is None:
            self.length_mm = circumference
        self.length_from_diameter = circumference is not None and self.length_mm == circumference

    def own_cells(self) -> list[tuple[str, str]]:
        """The shop's own columns that are filled in, in the project's order: heading and text."""
        place = {name: number for number, name in enumerate(self.project.own_columns)}
        return sorted(self.own_columns.items(), key=lambda cell: place.get(cell[0], 0))

    def limits(self) -> dict[str, str | float | None]:
        """Each of Limits.NAMES as it applies here: the weld's own, or else its procedure's."""
        return {
            name: getattr(self, name) or getattr(self.procedure, name, None) or None
            for name in self.NAMES
        }

    def standing_repairs(self) -> "list[Weld]":
        """In their order. The repair of a repair belongs to that one."""
        standing = (each for each in self.repairs.all() if not each.is_void)
        return sorted(standing, key=lambda each: each.repair_number)

    def required_methods(self) -> list[Method]:
        required = {each.method for each in self.requirements.all()} if self.pk else ()
        return [method for method in Method if method in required]


WALL_MM = Coalesce("thickness_mm", "specimen__thickness_mm")  # Weld.wall_mm, in a query.


class RequiredInspection(Record):
    project_path = "weld__project"

    weld = models.ForeignKey(Weld, models.CASCADE, related_name="requirements")
    method = models.CharField(max_length=10, choices=Method)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["weld", "method"], name="required_once"),)

    def __str__(self) -> str:
        return self.get_method_display()
