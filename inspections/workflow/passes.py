"""Changing passes, reassigning arcs, and assigning a flaw to a pass."""

import copy
from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.accounts.access import Person, require, role_on
from inspections.evidence.arcs import ArcOrder
from inspections.evidence.passes import passes_of
from inspections.models import (
    Action,
    Indication,
    Layer,
    Limits,
    Pass,
    Procedure,
    Recording,
    ReviewState,
    Role,
    Weld,
)
from inspections.models.baselines import SIGNALS
from inspections.workflow import audit, editing, recordings, rights
from inspections.workflow.changes import Change, StaleRevisionError, changing
from inspections.workflow.locks import lock_project
from inspections.workflow.lot_membership import keeping_lots

# By layer: the fields to change, which also adds the pass, or None to take it away.
Edits = Mapping[str, Mapping[str, Any] | None]


def set_procedure_passes(procedure: Procedure, edits: Edits, user: Person) -> None:
    """They apply to its welds that await a verdict. A judged weld keeps its analysis."""
    require(user, procedure, Role.MANAGER)
    with changing(None, user) as change:
        lock_project(procedure.project_id)
        before = _for_analysis(procedure)
        for layer, values in edits.items():
            _edit(procedure, layer, values, change)
        _check_ranges(procedure, edits)
        if _for_analysis(procedure) != before:
            signals = Recording.objects.filter(weld__procedure=procedure, kind__in=SIGNALS)
            recordings.request_runs(signals, user)


def set_weld_passes(weld: Weld, edits: Edits, user: Person) -> None:
    with changing(weld.pk, user) as change:
        weld = change.weld
        require(user, weld, Role.OPERATOR)
        before = _for_analysis(weld, as_judged=True)
        # Adding a pass that it has, or taking off one that it lacks, changes nothing.
        if not any(
            values or (values is None) == (layer in before) for layer, values in edits.items()
        ):
            return
        with keeping_lots(weld, user):
            _copy_wps_passes(weld)
            for layer, values in edits.items():
                if values is None and weld.indications.standing().filter(layer=layer).exists():
                    raise ValidationError(
                        f"A flaw is assigned to the {layer} pass. Change that first."
                    )
                _edit(weld, layer, values, change)
        _check_ranges(weld, edits)
        if _for_analysis(weld) != before:
            for recording in weld.recordings.standing().filter(kind__in=SIGNALS):
                recordings.request_run(recording, user)


def _for_analysis(owner: Weld | Procedure, *, as_judged: bool = False) -> dict[str, object]:
    passes = passes_of(owner, as_judged=as_judged)
    return {each.layer: (each.arc_count, each.limits) for each in passes}


def _check_ranges(owner: Weld | Procedure, layers: Collection[str]) -> None:
    for each in passes_of(owner):
        for low, high in Limits.RANGES if each.layer in layers else ():
            editing.check_range(each.limits[low], each.limits[high], f"The {each.layer} pass")


def _copy_wps_passes(weld: Weld) -> None:
    """Give a weld a row for each pass of its WPS. The values stay the WPS's until they are set."""
    if not weld.passes.exists():
        for each in passes_of(weld, as_judged=True):
            Pass.objects.create(project=weld.project, weld=weld, layer=each.layer)


def copy_to_repair(old: Weld, repair: Weld) -> None:
    """Give a repair the old weld's passes, without their welders."""
    for row in old.passes.all():
        row.pk, row._state.adding = None, True
        row.weld, row.welder, row.created_at = repair, None, timezone.now()
        row.save()


def _edit(
    owner: Weld | Procedure, layer: str, values: Mapping[str, Any] | None, change: Change
) -> None:
    stored = owner.passes.filter(layer=layer).first()
    before = stored if stored and not stored.removed_at else None
    if values is None:
        if before:
            _check_limits(owner, [name for name in Limits.NAMES if getattr(before, name)], change)
            before.removed_at, before.revision = timezone.now(), before.revision + 1
            before.save()
            change.record(before, f"Removed the {before} from {owner}", action=Action.REMOVE)
        return

    link: dict[str, Any] = {"weld" if isinstance(owner, Weld) else "procedure": owner}
    row = copy.copy(before) if before else Pass(project=owner.project, layer=layer, **link)
    for name, value in values.items():
        setattr(row, name, value)
    changes = audit.differences(before, row)
    if before and not changes:
        return
    _check_limits(owner, changes, change)
    editing.check_links(row, changes)
    if stored:  # One that was taken off comes back empty, in its old row.
        row.pk, row.revision, row._state.adding = stored.pk, stored.revision + 1, False
    row.full_clean(exclude={each.name for each in Pass._meta.fields if not each.editable})
    row.save()
    verb, action = ("Changed", Action.CHANGE) if before else ("Added", Action.ADD)
    change.record(row, f"{verb} the {row} of {owner}", changes, action=action)


def _check_limits(owner: Weld | Procedure, changed: Collection[str], change: Change) -> None:
    if change.user and isinstance(owner, Weld):
        rights.check_edit(role_on(change.user, owner), owner, changed)


def assign_arcs(recording: Recording, layers: Mapping[int, str], user: Person) -> None:
    """Give these arcs, by their index, to these passes. With "", an arc belongs to none."""
    with changing(recording.weld_id, user) as change:
        weld = change.weld
        require(user, weld, Role.INSPECTOR if weld.verdict_id else Role.OPERATOR)
        recording = Recording.objects.get(pk=recording.pk)
        passes = passes_of(weld)
        now = ArcOrder.of(weld, recording.kind, passes).layers(recording)
        known = {"", *(each.layer for each in passes)}
        if recording.withdrawn_at or not (
            known.issuperset(layers.values()) and set(layers) <= set(range(len(now)))
        ):
            raise StaleRevisionError("The arcs or the passes have changed. Look at them again.")
        if moved := {index: layer for index, layer in layers.items() if layer != now[index]}:
            chosen = recording.arc_layers | {str(index): layer for index, layer in moved.items()}
            Recording.objects.filter(pk=recording.pk).update(arc_layers=chosen)
            changes = {f"arc {index + 1}": [now[index], layer] for index, layer in moved.items()}
            change.record(recording, f"Reassigned arcs of {recording}", changes)
            recordings.request_run(recording, user)


def assign_flaw(weld: Weld, indication_ids: Collection[int], layer: str, user: Person) -> None:
    """Assign the confirmed indications of one flaw to a pass or, with "", to the whole weld."""
    with changing(weld.pk, user) as change:
        weld = change.weld
        require(user, weld, Role.INSPECTOR)
        confirmed = weld.indications.current().filter(state=ReviewState.CONFIRMED)
        flaws = list(confirmed.filter(pk__in=indication_ids))
        if not flaws or len(flaws) < len(set(indication_ids)):
            raise StaleRevisionError("This finding has changed since it was shown. Look again.")
        if layer not in ("", *(each.layer for each in passes_of(weld, as_judged=True))):
            raise ValidationError("The weld has no such pass.")
        for flaw in flaws:
            if flaw.layer != layer:
                _copy_wps_passes(weld)
                Indication.objects.filter(pk=flaw.pk).update(layer=layer)
                to = f"the {Layer(layer)} pass" if layer else "the whole weld"
                summary = f"Assigned the indication at {flaw.extent} to {to}"
                change.record(flaw, summary, {"layer": [flaw.layer, layer]}, action=Action.REVIEW)
