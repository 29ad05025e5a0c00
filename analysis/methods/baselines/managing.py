"""What a manager does with baselines: ask for one, put it in use, and take it out of use."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from analysis.methods.baselines import members
from inspections.accounts.access import Person, account, require
from inspections.models import Action, JobStatus, Kind, Procedure, Recording, Role
from inspections.models.baselines import Baseline, BaselineMember
from inspections.models.spectroscopy import Recipe
from inspections.workflow import audit, jobs
from inspections.workflow.locks import lock_project
from inspections.workflow.recordings import request_runs


@transaction.atomic
def request_baseline(
    procedure: Procedure, kind: str, recordings: Iterable[Recording], user: Person
) -> Baseline:
    """Queue the learning of a new baseline. It judges nothing until it is put in use."""
    require(user, procedure, Role.MANAGER)
    chosen = sorted(set(recordings), key=lambda recording: recording.pk)
    if not 1 <= len(chosen) <= members.MAX_RECORDINGS:
        raise ValidationError(f"Choose from 1 to {members.MAX_RECORDINGS} recordings.")
    fit = set(members.candidates(procedure, kind).filter(pk__in=[one.pk for one in chosen]))
    if unfit := [str(one.weld) for one in chosen if one not in fit]:
        raise ValidationError(f"A baseline takes only sound welds. Leave out {', '.join(unfit)}.")
    lock_project(procedure.project_id)
    recipe = Recipe.objects.filter(plans__procedure=procedure).first()
    latest = procedure.baselines.filter(kind=kind).aggregate(number=Max("number", default=0))
    baseline = Baseline.objects.create(
        procedure=procedure,
        kind=kind,
        number=latest["number"] + 1,
        settings=recipe.settings if recipe and kind == Kind.SPECTRA else {},
        simulated=any(one.simulated for one in chosen),
        created_by=account(user),
    )
    BaselineMember.objects.bulk_create(
        BaselineMember(baseline=baseline, recording=recording) for recording in chosen
    )
    audit.record(user, baseline, f"Started {_named(baseline)}", action=Action.ADD)
    jobs.submit(baseline)
    return baseline


@transaction.atomic
def put_in_use(baseline: Baseline, user: Person) -> None:
    """Later runs are judged against it, in place of the one before. Earlier results stand."""
    require(user, baseline, Role.MANAGER)
    lock_project(baseline.procedure.project_id)
    baseline.refresh_from_db()
    if baseline.status != JobStatus.DONE:
        raise ValidationError("This baseline has not been learned, so it cannot be used.")
    if objections := members.Membership.of(baseline).objections:
        raise ValidationError(f"{' '.join(objections)} Build a new baseline from sound welds.")
    for other in baseline.procedure.baselines.in_use().filter(kind=baseline.kind):
        if other != baseline:
            _set_in_use(other, user, in_use=False)
    _set_in_use(baseline, user, in_use=True)


@transaction.atomic
def take_out_of_use(baseline: Baseline, user: Person) -> None:
    require(user, baseline, Role.MANAGER)
    lock_project(baseline.procedure.project_id)
    _set_in_use(baseline, user, in_use=False)


def analyse_undecided(procedure: Procedure, kind: str, user: Person | None) -> int:
    """Analyse again the recordings of welds that await a verdict, and say how many there are."""
    return request_runs(Recording.objects.filter(weld__procedure=procedure, kind=kind), user)


def _set_in_use(baseline: Baseline, user: Person, *, in_use: bool) -> None:
    if Baseline.objects.filter(pk=baseline.pk, is_in_use=not in_use).update(is_in_use=in_use):
        name = _named(baseline)
        audit.record(user, baseline, f"Put {name} in use" if in_use else f"Took {name} out of use")
    baseline.is_in_use = in_use


def _named(baseline: Baseline) -> str:
    return f"baseline {baseline.number} for the {baseline.signal} of {baseline.procedure}"
