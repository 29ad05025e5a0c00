"""Choose the model that classifies a scan, and activate or deactivate models."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet

from analysis.numerics.ultrasound.classifier.scope import SetUp, out_of_scope
from inspections.accounts.access import Person
from inspections.models import Kind, Recording, Weld
from inspections.models.training import TrainedModel
from inspections.storage import files
from inspections.storage.measurements import Scan, ScanGroup
from inspections.workflow import audit, recordings
from inspections.workflow.locks import lock_project

if TYPE_CHECKING:
    from analysis.numerics.ultrasound.classifier.model import ScanModel


def opened(model: TrainedModel) -> "ScanModel":
    assert model.file is not None, "Only a model that is done has a file."
    return _load(files.local_path(model.file))


@lru_cache(maxsize=2)  # A stored file never changes.
def _load(path: Path) -> "ScanModel":
    from analysis.numerics.ultrasound.classifier.model_file import load_model

    return load_model(path)


def scope_of(model: TrainedModel) -> list[SetUp]:
    return [SetUp(**set_up) for set_up in model.set_ups]


def with_material(group: ScanGroup, weld: Weld) -> ScanGroup:
    """The register names the material for every instrument alike, so its word comes first."""
    return replace(group, material=weld.specimen.material or group.material)


def fitting_model(project_id: int, scan: Scan) -> TrainedModel | None:
    """The active model that covers most of the scan's groups. One that covers none says why."""
    return max(
        TrainedModel.objects.filter(project_id=project_id, active=True).order_by("-pk"),
        key=lambda model: sum(not out_of_scope(group, scope_of(model)) for group in scan.groups),
        default=None,
    )


def overlapping(model: TrainedModel) -> list[TrainedModel]:
    """The other active models that judge some of the same scans."""
    others = TrainedModel.objects.filter(project=model.project, active=True).exclude(pk=model.pk)
    ours = scope_of(model)
    return [
        other
        for other in others
        if any(not theirs.differences(each) for theirs in scope_of(other) for each in ours)
    ]


@transaction.atomic
def activate(model: TrainedModel, user: Person | None) -> None:
    """Use a model for new analyses in place of any that overlap, unless it is retired."""
    lock_project(model.project_id)
    if TrainedModel.objects.select_for_update(no_key=True).get(pk=model.pk).retired_at:
        return
    for other in overlapping(model):
        deactivate(other, user)
    _switch(model, user, active=True)


@transaction.atomic
def deactivate(model: TrainedModel, user: Person | None) -> None:
    _switch(model, user, active=False)


def _switch(model: TrainedModel, user: Person | None, *, active: bool) -> None:
    if TrainedModel.objects.filter(pk=model.pk, active=not active).update(active=active):
        verb = "Activated" if active else "Deactivated"
        audit.record(user, model, f"{verb} the model {model}", {"active": [not active, active]})
    model.active = active


def undecided_scans(**weld_filters: object) -> QuerySet[Recording]:
    """The scans of welds that await a verdict. A judged weld keeps what it was judged on."""
    welds = Weld.objects.filter(**weld_filters)
    return Recording.objects.undecided().filter(weld__in=welds, kind=Kind.SCAN)


def analyse_again(scans: QuerySet[Recording], user: Person) -> int:
    return recordings.request_runs(Recording.objects.filter(pk__in=scans), user)
