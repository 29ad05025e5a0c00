"""Try a recipe or a baseline on past welds, in a worker. It writes nothing but its own report."""

import copy
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib import metadata

from django.core.exceptions import ValidationError
from django.db import transaction

from analysis.jobs.claims import finishing
from analysis.methods.power import run as power
from analysis.methods.spectra import run as spectra
from inspections.accounts.access import Person, account, require
from inspections.evidence.prediction import cases
from inspections.evidence.prediction.table import Observation
from inspections.models import UNDER_WAY, Kind, Procedure, Project, Recording, Role, Run
from inspections.models.baselines import Baseline
from inspections.models.replays import SignalReplay
from inspections.models.spectroscopy import Recipe
from inspections.storage.files import StorageError
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Outcome, Progress
from inspections.storage.recordings import measurement_of
from inspections.workflow import jobs

MAX_WELDS = 500  # The latest so many. Each is analysed anew, which for spectra takes a second.


@transaction.atomic
def request_replay(
    scope: Project | Procedure, tried: Recipe | Baseline | None, user: Person
) -> SignalReplay:
    """Queue a replay, or give the same one if it is on its way. None is the default settings."""
    require(user, scope, Role.MANAGER)
    recipe = tried if isinstance(tried, Recipe) else None
    baseline = tried if isinstance(tried, Baseline) else None
    scope = baseline.procedure if baseline else scope
    kind = baseline.kind if baseline else Kind.SPECTRA
    if not cases.comparable(scope.welds.all(), [kind]).exists():
        raise ValidationError(
            f"No weld of {scope} has both {Kind(kind).label.lower()} and RT or UT, "
            "so there is nothing to replay."
        )
    replay, is_new = SignalReplay.objects.filter(status__in=UNDER_WAY).get_or_create(
        project=scope if isinstance(scope, Project) else scope.project,
        procedure=scope if isinstance(scope, Procedure) else None,
        kind=kind,
        baseline=baseline,
        recipe=recipe,
        settings=recipe.settings if recipe else {},
        defaults={"created_by": account(user)},
    )
    if is_new:
        jobs.submit(replay)
    return replay


def replay(job: SignalReplay, progress: Progress) -> None:
    """The worker's job."""
    welds = cases.read((job.procedure or job.project).welds.all(), [job.kind], most=MAX_WELDS)
    before, after = [], []
    for done, recorded in enumerate(welds):
        progress(done / len(welds), f"Analysing weld {done + 1} of {len(welds)}")
        case = recorded.case
        signals = case.signals if case.flaws.doubt else _signals(job, recorded.recordings)
        if cases.IN_BASELINE in (signals, case.signals):  # So that both tables leave it out.
            case = replace(case, signals=(signals := cases.IN_BASELINE))
        before.append(asdict(case))
        after.append(asdict(replace(case, signals=signals)))
    with finishing(job, before=before, after=after, version=metadata.version("seamline")):
        pass


def _signals(job: SignalReplay, recordings: Sequence[Recording]) -> Observation:
    """What one weld's recordings give with the one thing changed, and all else as it is today."""
    baseline = job.baseline or Baseline.objects.for_recording(recordings[0])
    if baseline and baseline.members.filter(recording__in=recordings).exists():
        return cases.IN_BASELINE
    try:
        outcomes = [(each, _evaluate(job, each, baseline)) for each in recordings]
    except (MeasurementError, StorageError) as error:
        return Observation(doubt=f"It could not be analysed. {error}")
    return cases.signals_of(
        (_with_result(recording, outcome), outcome.detections) for recording, outcome in outcomes
    )


def _evaluate(job: SignalReplay, recording: Recording, baseline: Baseline | None) -> Outcome:
    with measurement_of(recording) as measurement:
        if job.kind == Kind.POWER:
            return power.evaluate(recording, measurement, baseline=baseline)
        recipe = spectra.recipe_for(recording) if job.baseline else Recipe(settings=job.settings)
        return spectra.evaluate(recording, measurement, recipe=recipe, baseline=baseline)


def _with_result(recording: Recording, outcome: Outcome) -> Recording:
    """A copy of the recording as it would be after such a run. Neither is saved."""
    trial = copy.copy(recording)
    trial.result = Run(
        axis=outcome.axis,
        segments=list(outcome.segments),
        gaps=list(outcome.gaps),
        inconclusive=outcome.inconclusive,
        searched=outcome.searched and not outcome.inconclusive,
    )
    return trial
