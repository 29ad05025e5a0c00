"""SQLite takes no row locks, so these tests note the ones that PostgreSQL would take."""

import pytest
from django.db.models import QuerySet

from acquisition.imports.batches import run_batch
from acquisition.ingest import edit_recording
from inspections.models import Batch, Project, Recording, Weld
from inspections.models.lots import Lot
from inspections.storage.outcomes import no_progress
from inspections.workflow import editing, lots, recordings, removing
from tests.factories import ProcedureFactory, WeldFactory, analysed, decide, examine, member


def batch_for(weld, user):
    return Batch.objects.create(
        operation="edit",
        values={"own_columns": {"PWHT": "yes"}},
        seen=[[weld.pk, weld.revision]],
        status="running",
        created_by=user,
    )


CHANGES = {
    "own column": lambda weld, user: editing.update(weld, {"own_columns": {"PWHT": "yes"}}, user),
    "code": lambda weld, user: editing.update(weld, {"code": "Other-R1"}, user),
    "defaults": lambda weld, user: editing.update(weld.project, {"required": ["VT"]}, user),
    "limits": lambda weld, user: editing.update(weld.procedure, {"current_max_a": 90}, user),
    "specimen": lambda weld, user: editing.update(weld.specimen, {"material": "S355"}, user),
    "batch": lambda weld, user: run_batch(batch_for(weld, user), no_progress),
    "void": lambda weld, user: removing.remove(weld.specimen, user, "Twice"),
    "runs": lambda weld, user: recordings.request_runs(Recording.objects.all(), user),
    "draw": lambda weld, user: lots.pick_due(Lot.objects.get(), "random", user),
    "move": lambda weld, user: edit_recording.move(
        weld.repairs.get().recordings.get(), user, Weld.objects.get(code="Other"), "Wrong weld"
    ),
}


@pytest.fixture
def user(weld):
    """The weld has an analysed repair, a neighbour and a lot."""
    user, procedure = member(weld.project), ProcedureFactory(project=weld.project)
    WeldFactory(project=weld.project, specimen=weld.specimen, code="Other", procedure=procedure)
    editing.update(weld, {"procedure": procedure}, user)
    lots.save(Lot(project=weld.project, code="L1", procedure=procedure, share_percent=100), user)
    analysed(decide(weld, user, "repair").repair)
    return user


@pytest.fixture
def locked(monkeypatch, user):
    """The projects and welds that are locked from now on, in order."""
    rows = []
    fetch = QuerySet._fetch_all

    def note(records):
        if records.query.select_for_update and records._result_cache is None:
            keys = records.values_list("pk", flat=True).iterator()
            rows.extend((records.model, pk) for pk in keys)
        fetch(records)

    monkeypatch.setattr(QuerySet, "_fetch_all", note)
    return rows


def assert_originals_come_first(locked, weld):
    repair = (Weld, weld.repairs.get().pk)
    assert repair not in locked or (Weld, weld.pk) in locked[: locked.index(repair)]


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_that_reaches_beyond_one_weld_locks_the_project_first(name, weld, user, locked):
    CHANGES[name](weld, user)

    assert locked[0] == (Project, weld.project_id)
    assert_originals_come_first(locked, weld)


def test_a_change_to_one_weld_leaves_the_project_free(weld, user, locked):
    repair = weld.repairs.get()
    examine(repair, user)
    editing.update(repair, {"remark": "Ground flush", "own_columns": {}}, user)

    assert Project not in dict(locked)
    assert locked[0] == (Weld, weld.pk)
