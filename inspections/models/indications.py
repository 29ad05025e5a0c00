"""Indications on a weld, and inspectors' reviews of them."""

from dataclasses import fields
from typing import Any, Self

from django.db import models
from django.db.models import F, Q

from inspections.storage.summaries import Peak

from .base import AppendOnly, Record, RecordQuerySet, person_field
from .methods import Method
from .passes import Layer
from .recordings import Recording, Run
from .register import Weld


class Defect(models.TextChoices):
    CRACK = "crack", "Crack"
    PORE = "pore", "Gas pore"
    CLUSTERED_POROSITY = "clustered_porosity", "Clustered porosity"
    SLAG = "slag", "Slag inclusion"
    TUNGSTEN = "tungsten_inclusion", "Tungsten inclusion"
    LACK_OF_FUSION = "lack_of_fusion", "Lack of fusion"
    LACK_OF_PENETRATION = "lack_of_penetration", "Lack of penetration"
    UNDERCUT = "undercut", "Undercut"
    MISALIGNMENT = "linear_misalignment", "Linear misalignment"
    BURN_THROUGH = "burn_through", "Burn-through"
    OTHER = "other", "Other"

    @classmethod
    def for_code(cls, iso_code: str) -> "Defect":
        """The type that an ISO 6520-1 code falls under: 4011 is a kind of 401, 101 of 100."""
        groups = {code: defect for defect, code in ISO_CODES.items()} | _ISO_GROUPS
        fitting = [code for code in groups if iso_code.startswith(code)]
        return cls(groups[max(fitting, key=len)]) if fitting else cls.OTHER

    def goes_with(self, iso_code: str) -> bool:
        """Whether the code is this type's, or a wider one: a gas pore is also a 201 and a 200."""
        group = iso_code[0] if iso_code[1:] == "00" else iso_code
        return self == self.for_code(iso_code) or ISO_CODES.get(self, "").startswith(group)


# Planar flaws concentrate stress, so they come before all others in the review queue.
PLANAR = (Defect.CRACK, Defect.LACK_OF_FUSION, Defect.LACK_OF_PENETRATION)

# ISO 6520-1 reference numbers.
ISO_CODES: dict[str, str] = {
    Defect.CRACK: "100",
    Defect.PORE: "2011",
    Defect.CLUSTERED_POROSITY: "2013",
    Defect.SLAG: "301",
    Defect.TUNGSTEN: "3041",
    Defect.LACK_OF_FUSION: "401",
    Defect.LACK_OF_PENETRATION: "402",
    Defect.UNDERCUT: "501",
    Defect.MISALIGNMENT: "507",
    Defect.BURN_THROUGH: "510",
}
# The wider groups that each type also stands for, by the first digits of their codes.
_ISO_GROUPS: dict[str, str] = {
    "10": Defect.CRACK,
    **dict.fromkeys(("200", "201"), Defect.PORE),  # Cavities: scattered, linear, wormholes.
    **dict.fromkeys(("300", "302", "303"), Defect.SLAG),  # Flux and oxide are judged as slag is.
    "400": Defect.LACK_OF_FUSION,  # Lack of fusion and penetration.
}


class ReviewState(models.TextChoices):
    UNREVIEWED = "unreviewed", "Unreviewed"
    CONFIRMED = "confirmed", "Confirmed"
    DISMISSED = "dismissed", "Dismissed"


class SizedBy(models.TextChoices):
    """How a height was measured."""

    TIP_ECHO = "tip_echo", "tip echo"
    DROP = "6_db_drop", "6 dB drop"
    TOFD = "tofd", "TOFD"
    INSPECTOR = "inspector", "inspector"


# The fields of an indication that say where it is and how large.
SIZES = (
    *("start", "end", "start_mm", "end_mm", "estimated", "depth_mm", "offset_mm", "height_mm"),
    *("top_mm", "bottom_mm", "sized_by", "ligament_mm", "amplitude_percent", "level_db"),
    *("width_mm", "largest_mm", "pore_count"),
)


_STANDS = Q(current=True) & (
    Q(state=ReviewState.UNREVIEWED, geometry=False) | Q(state=ReviewState.CONFIRMED)
)


class IndicationQuerySet(RecordQuerySet["Indication"]):
    def current(self) -> Self:
        """Those that pages and exports show: not withdrawn, nor replaced by a later run."""
        return self.filter(current=True)

    def standing(self) -> Self:
        """The current ones that nobody has dismissed, and that are not geometry."""
        return self.filter(_STANDS)


class Indication(Record):
    """A stretch of a weld, found by a run or marked by a person."""

    project_path = "weld__project"

    weld = models.ForeignKey(Weld, models.PROTECT, related_name="indications")
    recording = models.ForeignKey(Recording, models.PROTECT, null=True, related_name="indications")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="indications")
    created_by = person_field()
    source = models.CharField(
        max_length=10,
        choices=[
            *((each.value, each.label) for each in Method if each.kinds),
            ("inspector", "Inspector"),
        ],
    )
    current = models.BooleanField(
        default=True,
        help_text="False once withdrawn, merged, or replaced by a later run while unreviewed.",
    )

    # The extent in the recording's own axis, or in millimetres where there is no recording.
    start = models.FloatField()
    end = models.FloatField()
    axis = models.CharField(max_length=5, default="mm")
    segment_index = models.PositiveIntegerField(default=0)
    # The same on the seam. It follows the alignment, and is NULL while there is none.
    start_mm = models.FloatField(null=True)
    end_mm = models.FloatField(null=True)
    estimated = models.BooleanField(default=False)

    depth_mm = models.FloatField(null=True, help_text="Down from the scanned surface.")
    offset_mm = models.FloatField(null=True, help_text="Across, from the weld's centre line.")
    width_mm = models.FloatField(null=True, help_text="On a film: its breadth, or a cluster's.")
    largest_mm = models.FloatField(
        null=True, help_text="On a film: its greatest extent, or that of a cluster's largest pore."
    )
    pore_count = models.PositiveIntegerField(null=True, help_text="The pores of a cluster.")
    amplitude_percent = models.FloatField(null=True)
    level_db = models.FloatField(null=True, help_text="From the reference reflector's echo.")
    top_mm = models.FloatField(null=True, help_text="The depth of its upper end.")
    bottom_mm = models.FloatField(null=True, help_text="The depth of its lower end.")
    height_mm = models.FloatField(null=True, help_text="Through the wall.")
    sized_by = models.CharField(max_length=10, choices=SizedBy, blank=True)
    ligament_mm = models.FloatField(null=True, help_text="From it to the nearer surface.")
    skew_deg = models.FloatField(null=True, help_text="The side it was seen from: 90 or 270.")
    geometry = models.BooleanField(
        default=False, help_text="The analysis takes it for an echo of the root's or cap's shape."
    )
    machine = models.JSONField(
        default=list,
        blank=True,
        help_text="Once an inspector has sized it: what the analysis measured, for each of the "
        "indications that it was made from.",
    )

    suggested_defect = models.CharField(max_length=20, choices=Defect, blank=True)
    confidence = models.FloatField(null=True)
    score = models.FloatField(null=True, help_text="0.5 at the method's threshold, at most 1.")
    evidence = models.TextField(blank=True)
    cause = models.TextField(blank=True)
    details = models.JSONField(default=dict, blank=True)
    outdated = models.TextField(
        blank=True, help_text="What a later analysis says instead. Empty while its figures hold."
    )
    simulated = models.BooleanField(
        default=False, help_text="From a simulated recording, or a model trained on such."
    )

    # The latest review's result, repeated here to filter by. Before any review, the suggestion.
    review = models.OneToOneField("Review", models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=ReviewState, default=ReviewState.UNREVIEWED)
    defect = models.CharField(max_length=20, choices=Defect, blank=True)
    iso_code = models.CharField("ISO 6520-1 code", max_length=10, blank=True)
    layer = models.CharField(
        "pass", max_length=4, choices=Layer, blank=True, help_text="The pass that it is laid to."
    )

    objects = IndicationQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        constraints = (
            models.CheckConstraint(condition=Q(start__lte=F("end")), name="extent_in_order"),
        )
        indexes = (
            # The dashboard counts welds by type of indication from this index alone.
            models.Index(
                fields=["defect", "state", "weld", "simulated"],
                condition=_STANDS,
                name="standing_by_type",
            ),
        )

    def __str__(self) -> str:
        return f"{self.get_defect_display() or 'Indication'} at {self.extent}"

    @property
    def type_name(self) -> str:
        if self.is_geometry:
            return self.cause
        return self.get_defect_display() or ("Process signal" if self.is_signal else "Unclassified")

    @property
    def extent(self) -> str:
        if self.start_mm is None:
            return f"{self.start:.1f}–{self.end:.1f} {self.axis}"
        return f"{'≈ ' * self.estimated}{self.start_mm:.1f}–{self.end_mm:.1f} mm"

    @property
    def length_mm(self) -> float | None:
        return None if self.start_mm is None or self.end_mm is None else self.end_mm - self.start_mm

    @property
    def sizes(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SIZES}

    @property
    def sizes_in_words(self) -> str:
        figures = (
            *(("depth {:.1f} mm", self.depth_mm), ("height {:.1f} mm", self.height_mm)),
            *(("offset {:+z.1f} mm", self.offset_mm), ("width {:.1f} mm", self.width_mm)),
            ("{:.0f} %", self.amplitude_percent)
            if self.level_db is None
            else ("{:+z.1f} dB", self.level_db),
        )
        said = (words.format(value) for words, value in figures if value is not None)
        return ", ".join((self.extent, *said))

    @property
    def outdated_label(self) -> str:
        """A signal is only its figures. A flaw rests on the inspector's word, which stands."""
        if not self.outdated:
            return ""
        return "No longer holds" if self.is_signal else "From an earlier analysis"

    @property
    def is_placed(self) -> bool:
        return self.start_mm is not None

    def across_mm(self, other: "Indication") -> float:
        """How far the two lie apart in depth or in offset, as far as both have one."""
        if self.offset_mm is None or other.offset_mm is None:
            return self.deeper_mm(other)
        return max(self.deeper_mm(other), abs(self.offset_mm - other.offset_mm))

    def deeper_mm(self, other: "Indication") -> float:
        """The depth between the two: 0 where their heights overlap, or one has no depth."""
        own, others = (
            [mm for mm in (each.top_mm, each.depth_mm, each.bottom_mm) if mm is not None]
            for each in (self, other)
        )
        return max(min(own) - max(others), min(others) - max(own), 0.0) if own and others else 0.0

    @property
    def is_signal(self) -> bool:
        """Whether it comes from a process signal, which is a reason to inspect and no flaw."""
        return self.source in Method.values and not Method(self.source).finds_flaws

    @property
    def is_echo(self) -> bool:
        return self.source == Method.UT

    @property
    def is_geometry(self) -> bool:
        """Whether it counts as root or cap, which it does until an inspector calls it a flaw."""
        return self.geometry and self.state != ReviewState.CONFIRMED

    @property
    def stands(self) -> bool:
        """Whether it may be a flaw, or the sign of one."""
        return self.state != ReviewState.DISMISSED and not self.is_geometry

    @property
    def may_be_flaw(self) -> bool:
        """Whether it stands, and is more than a process signal that has no type."""
        return self.stands and (bool(self.defect) or not self.is_signal)

    @property
    def state_label(self) -> str:
        if self.geometry and self.review and self.review.action == Review.Action.GEOMETRY:
            return "Geometry"
        return self.get_state_display()

    @property
    def is_reported(self) -> bool:
        """Whether its type comes from a radiographer's table, and not from a search."""
        return self.source == Method.RT and self.axis == "mm"

    @property
    def peak(self) -> Peak | None:
        """Where in its scan the echo is highest. None for all but echoes."""
        names = [each.name for each in fields(Peak)]
        return Peak(*map(self.details.get, names)) if self.details.keys() >= {*names} else None


class Review(AppendOnly):
    class Action(models.TextChoices):
        CONFIRM = "confirm", "Confirmed"
        RECLASSIFY = "reclassify", "Reclassified"
        DISMISS = "dismiss", "Dismissed"
        GEOMETRY = "geometry", "Confirmed as geometry"
        RESIZE = "resize", "Resized"
        SPLIT = "split", "Split"
        MERGE = "merge", "Merged"

    class Basis(models.TextChoices):
        JUDGEMENT = "judgement", "Judgement"
        RADIOGRAPH = "radiograph", "Radiograph"
        SECTION = "section", "Section"

    project_path = "indication__weld__project"

    indication = models.ForeignKey(Indication, models.PROTECT, related_name="reviews")
    created_by = person_field()
    action = models.CharField(max_length=10, choices=Action)
    defect = models.CharField(max_length=20, choices=Defect, blank=True)
    iso_code = models.CharField("ISO 6520-1 code", max_length=10, blank=True)
    basis = models.CharField(
        "source of truth", max_length=10, choices=Basis, default=Basis.JUDGEMENT
    )
    reason = models.TextField(blank=True, max_length=2000)
    sizes = models.JSONField(
        default=dict,
        blank=True,
        help_text="What a resize, split or merge left the indication with.",
    )

    class Meta:
        ordering = ("id",)
        constraints = (
            models.CheckConstraint(
                condition=~Q(action="dismiss", reason=""),
                name="dismissal_has_reason",
                violation_error_message="Give a reason for dismissing it.",
            ),
            models.CheckConstraint(
                condition=~Q(action="reclassify", defect=""),
                name="reclassification_has_type",
                violation_error_message="Choose the type that it really is.",
            ),
        )

    def __str__(self) -> str:
        return f"{self.get_action_display()} by {self.created_by}"
