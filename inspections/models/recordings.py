"""Measurements on a weld, their analyses, and the profiles that those give."""

from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from inspections.storage.outcomes import BASELINE_UNUSED, Gap, Segment
from inspections.storage.summaries import Summary

from .base import Job, Record, RecordQuerySet, person_field, positive_field
from .fields import DataclassListField
from .files import StoredFile
from .methods import Kind, Method, Traits
from .register import Weld
from .uploads import Upload


class RecordingQuerySet(RecordQuerySet["Recording"]):
    def standing(self) -> Self:
        """Those that have not been withdrawn."""
        return self.filter(withdrawn_at=None)

    def undecided(self) -> Self:
        """The standing ones of welds that await a verdict."""
        return self.standing().filter(weld__in=Weld.objects.undecided())


class Recording(Record):
    """One measurement of one weld, and where it lies on the seam.

    The four kinds share a table, since all that differs between them is in `arrays`.
    """

    project_path = "weld__project"

    weld = models.ForeignKey(Weld, models.PROTECT, related_name="recordings")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=255)
    uploads = models.ManyToManyField(Upload, related_name="recordings", help_text="Its originals.")
    arrays = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    examination = models.ForeignKey(
        "Examination", models.PROTECT, null=True, editable=False, related_name="recordings"
    )
    created_by = person_field()

    file_format = models.CharField(max_length=100)
    instrument = models.TextField(blank=True)
    recorded_at = models.DateTimeField(null=True, blank=True)
    simulated = models.BooleanField(default=False)
    simulated_in_file = models.BooleanField(default=False, help_text="The file itself says so.")
    details = models.JSONField(default=dict, blank=True)
    notes = models.JSONField(default=list, blank=True)

    start_mm = models.FloatField(
        "start (mm)",
        null=True,
        blank=True,
        validators=[MinValueValidator(-1e6), MaxValueValidator(1e6)],
        help_text="Where on the seam it begins. If empty: at 0, or at the far end when reversed.",
    )
    reverse = models.BooleanField("runs against the seam's direction", default=False)
    speed_mm_s = positive_field("travel speed (mm/s)")
    step_mm = positive_field(
        "scale (mm)", "The length of a pixel, or of a frame of a scan with no encoder."
    )

    corrected_places = models.JSONField(
        default=dict,
        blank=True,
        help_text="Of a table's rows, by number: an inspector's from and to.",
    )

    arc_layers = models.JSONField(
        default=dict, blank=True, help_text="Of its arcs, by index: the pass that a person chose."
    )

    # Spectra only: stored arrays of single spectra that correct the counts.
    dark = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    response = models.ForeignKey(
        StoredFile, models.PROTECT, null=True, blank=True, related_name="+"
    )

    latest_run = models.OneToOneField(
        "Run", models.PROTECT, null=True, editable=False, related_name="latest_of"
    )
    result = models.OneToOneField(
        "Run",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="result_of",
        help_text="The latest run that succeeded.",
    )

    query = models.TextField(
        blank=True, editable=False, help_text="What an inspector has yet to decide about its file."
    )
    withdrawn_at = models.DateTimeField(null=True, editable=False)
    withdrawn_reason = models.TextField(blank=True, editable=False)

    objects = RecordingQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.name

    @property
    def traits(self) -> Traits:
        return Kind(self.kind).traits

    @property
    def method(self) -> Method:
        return self.traits.method

    @property
    def summary(self) -> Summary:
        """The figures of its result. Without one, all have their defaults."""
        return self.traits.summary.from_json(self.result.summary if self.result else {})

    @property
    def is_film(self) -> bool:
        return self.result is not None and self.result.axis == "px"

    @property
    def is_table(self) -> bool:
        """Whether it holds a radiographer's results rather than an image."""
        return self.kind == Kind.RADIOGRAPH and self.result is not None and not self.is_film

    def depends_on(self, changed: set[str]) -> bool:
        """Whether a change to these fields calls for a new run."""
        if self.result and self.is_film and "sensitivity" not in self.result.settings:
            return False  # A film from before films were searched waits until someone asks.
        # A reported flaw with no place stands for the whole weld.
        names = ("length_mm",) if self.is_table else self.traits.depends_on
        return not changed.isdisjoint(names)


class Run(Job):
    """One analysis of one recording. Analysing again makes a new run."""

    project_path = "recording__weld__project"
    task = "analysis.analyse_run"

    recording = models.ForeignKey(Recording, models.PROTECT, related_name="runs")
    in_bulk = models.BooleanField(
        default=False, help_text="One of many, so it yields to what a person is waiting for."
    )
    settings = models.JSONField(default=dict, blank=True)
    model = models.ForeignKey("TrainedModel", models.PROTECT, null=True, related_name="runs")
    baseline = models.ForeignKey("Baseline", models.PROTECT, null=True, related_name="runs")
    version = models.CharField(max_length=40, blank=True, help_text="Of the program that ran it.")

    # These hold an inspections.storage.outcomes.Outcome, whose fields say what each means.
    axis = models.CharField(max_length=5, blank=True)
    segments = DataclassListField(Segment, default=list, blank=True)
    summary = models.JSONField(default=dict, blank=True)
    gaps = DataclassListField(Gap, default=list, blank=True)
    inconclusive = models.TextField(blank=True)
    searched = models.BooleanField(
        default=False, help_text="It looked for indications, so finding none means something."
    )
    notes = models.JSONField(default=list, blank=True)
    arrays = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @classmethod
    def by_queue(cls) -> dict[str, models.Q]:
        return {cls.queue: models.Q(in_bulk=False), "bulk": models.Q(in_bulk=True)}

    @property
    def baseline_misfits(self) -> list[str]:
        """Why its baseline was not used, for the whole recording or for some arcs."""
        return [note for note in self.notes if BASELINE_UNUSED in note]

    @property
    def own_queue(self) -> str:
        return "bulk" if self.in_bulk else self.queue

    @property
    def affected_weld_id(self) -> int:
        return self.recording.weld_id


class Profile(Record):
    """A named series in its recording's own axis. The numbers are in the run's arrays."""

    project_path = "run__recording__weld__project"

    run = models.ForeignKey(Run, models.PROTECT, related_name="profiles")
    index = models.PositiveIntegerField(help_text="Its place in the run's arrays.")
    name = models.CharField(max_length=200)
    unit = models.CharField(max_length=20, blank=True)
    track = models.CharField(max_length=20)
    segment_index = models.PositiveIntegerField(default=0)
    points = models.PositiveIntegerField()

    class Meta:
        ordering = ("run_id", "index")
        constraints = (models.UniqueConstraint(fields=["run", "index"], name="profile_once"),)

    def __str__(self) -> str:
        return self.name
