"""What records share: their project, their times, and for some the life of a background job."""

import re
from datetime import date, timedelta
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from inspections.standards.natural_order import sort_key

from .fields import SortKeyField

M = TypeVar("M", bound=models.Model)

EARLIEST_DAY = date(1950, 1, 1)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def validate_printable(text: str) -> None:
    if _CONTROL.search(text):
        raise ValidationError("Use printable characters only, on one line.")


def validate_positive(value: float) -> None:
    if not 0 < value < 1e9:
        remedy = "It is too large." if value > 0 else "Enter a number above zero."
        raise ValidationError(f"{value:g} cannot be right. {remedy}")


def is_past(day: date) -> bool:
    """A slip of the year is the usual mistake. Tomorrow passes: it is today in another zone."""
    return EARLIEST_DAY <= day <= timezone.localdate() + timedelta(days=1)


def validate_past(day: date) -> None:
    if not is_past(day):
        raise ValidationError(
            f"{day.isoformat()} cannot be right. Enter a date from {EARLIEST_DAY.year} to today."
        )


def code_field(verbose_name: str = "code") -> "models.CharField[str, str]":
    """A name of the shop's own: any printable text, kept as typed."""
    return models.CharField(verbose_name, max_length=100, validators=[validate_printable])


def positive_field(verbose_name: str, help_text: str = "") -> "models.FloatField[Any, Any]":
    """A quantity above zero, or NULL where nobody has measured it."""
    return models.FloatField(
        verbose_name, null=True, blank=True, validators=[validate_positive], help_text=help_text
    )


def person_field() -> "models.ForeignKey[Any, Any]":
    """Who did it. NULL is the program itself, such as a worker or the watch folder."""
    return models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        editable=False,
        related_name="+",
    )


class RecordQuerySet(models.QuerySet[M]):
    def update(self, **values: Any) -> int:
        """Stamp bulk changes too, or `updated_since` would miss them. Keys follow codes."""
        for field in self.model._meta.fields:
            if isinstance(field, SortKeyField) and field.source in values:
                values[field.name] = sort_key(values[field.source])
        return super().update(**{"updated_at": timezone.now(), **values})


class Record(models.Model):
    """A row that belongs to one project, which decides who may see it."""

    project_path: ClassVar[str] = "project"  # The lookup that leads to that project.

    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects: ClassVar[models.Manager[Self]] = RecordQuerySet.as_manager()

    class Meta:
        abstract = True


class RegisterQuerySet(RecordQuerySet[M]):
    def standing(self) -> Self:
        """Those that are neither void nor retired."""
        return self.filter(removed_at=None)

    def called(self, code: str) -> M | None:
        """The one with this code. Letter case counts only where it tells two apart."""
        alike = list(self.filter(sort_key=sort_key(code)))
        exact = (each for each in alike if str(each) == code)
        return alike[0] if len(alike) == 1 else next(exact, None)


class RegisterRecord(Record):
    """What people enter in the register. It is corrected, voided or retired, and never deleted.

    A void record was a mistake, and counts nowhere. A retired one was right, and is merely no
    longer offered for new welds.
    """

    removed_as: ClassVar[Literal["void", "retired"]] = "retired"

    sort_key = SortKeyField("code")
    revision = models.PositiveIntegerField(
        default=0, editable=False, help_text="Counts changes, so that a stale page cannot decide."
    )
    removed_at = models.DateTimeField(
        null=True, editable=False, help_text="When it was voided or retired."
    )
    removed_reason = models.TextField(blank=True, editable=False)

    objects: ClassVar[Any] = RegisterQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def is_void(self) -> bool:
        return self.removed_at is not None and self.removed_as == "void"


class AppendOnlyError(TypeError):
    def __init__(self, model: type[models.Model]) -> None:
        super().__init__(f"A {model._meta.verbose_name} is never changed. Add a new one.")


class AppendOnlyQuerySet(models.QuerySet[M]):
    def update(self, **values: Any) -> NoReturn:
        raise AppendOnlyError(self.model)

    def delete(self) -> NoReturn:
        raise AppendOnlyError(self.model)


class AppendOnly(Record):
    """A statement by a person or the program. It can be followed by another, never undone."""

    objects: ClassVar[models.Manager[Self]] = AppendOnlyQuerySet.as_manager()  # type: ignore[assignment]

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnlyError(type(self))
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError(type(self))


class JobStatus(models.TextChoices):
    QUEUED = "queued", "Queued"
    RUNNING = "running", "Running"
    DONE = "done", "Done"
    NEEDS_INPUT = "needs_input", "Needs input"
    FAILED = "failed", "Failed"


UNDER_WAY = (JobStatus.QUEUED, JobStatus.RUNNING)


class Job(Record):
    """Work for a Celery worker. The row is the truth; the broker only wakes workers."""

    task: ClassVar[str]  # The name of the Celery task that runs it.
    queue: ClassVar[str] = "analysis"  # One of QUEUES in inspections.workflow.jobs.

    status = models.CharField(
        max_length=12, choices=JobStatus, default=JobStatus.QUEUED, db_index=True, editable=False
    )
    progress = models.FloatField(default=0, editable=False, help_text="The share done, 0 to 1.")
    step = models.CharField(max_length=200, blank=True, editable=False)
    error = models.TextField(blank=True, editable=False)
    need = models.CharField(
        max_length=40, blank=True, editable=False, help_text="The option that a person must give."
    )
    need_context = models.JSONField(default=dict, blank=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    claim = models.UUIDField(
        null=True, editable=False, help_text="Only the holder of this claim may store results."
    )
    lease_until = models.DateTimeField(null=True, editable=False)
    queued_at = models.DateTimeField(default=timezone.now, editable=False)
    finished_at = models.DateTimeField(null=True, editable=False)
    created_by = person_field()

    class Meta:
        abstract = True

    @classmethod
    def by_queue(cls) -> dict[str, models.Q]:
        """Which of these jobs go to which queue."""
        return {cls.queue: models.Q()}

    @property
    def own_queue(self) -> str:
        return self.queue

    @property
    def is_pending(self) -> bool:
        return self.status in UNDER_WAY

    @property
    def affected_weld_id(self) -> int | None:
        """The weld whose status follows this job's."""
        return None
