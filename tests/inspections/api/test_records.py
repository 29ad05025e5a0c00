import io

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inspections.api.urls import router
from inspections.models import Indication, Role, Verdict, Weld
from inspections.models.spectroscopy import Recipe
from inspections.models.training import TrainedModel
from inspections.workflow import recordings, reviews
from inspections.workflow.verdicts import give_verdict
from tests.factories import (
    ProcedureFactory,
    ProjectFactory,
    WelderFactory,
    WeldFactory,
    analysed,
    detection,
    examine,
    member,
)

ENDPOINTS = [f"/api/v1/{prefix}/" for prefix, _, _ in router.registry]


def add_one_of_everything(user):
    project = ProjectFactory()
    user.memberships.create(project=project, role=Role.MANAGER)
    weld = WeldFactory(
        project=project,
        welder=WelderFactory(project=project),
        procedure=ProcedureFactory(project=project),
    )
    Recipe.objects.create(project=project, name="Argon")
    weld.procedure.baselines.create(kind="power", number=1)
    weld.passes.create(project=project, layer="root", welder=weld.welder)
    project.acceptance_tables.create(standard="Shop", level="1")
    TrainedModel.objects.create(project=project, name="Plate", created_by=user)
    analysed(weld, detection())
    examine(weld, user)
    weld.attachments.create(project=project, file=weld.uploads.get().file, name="report.pdf")
    reviews.add_indication(Indication(weld=weld, start=1, end=2, defect="crack"), user)
    weld.refresh_from_db()
    verdict = Verdict(weld=weld, decision="repair", standard="ISO 5817", level="B")
    give_verdict(verdict, user, seen_revision=weld.revision)
    return weld


def results(api, path, **filters):
    response = api.get(f"/api/v1/{path}/", filters)
    assert response.status_code == 200, response.text
    return response.json()["results"]


def test_every_record_is_read_by_members_and_by_nobody_else(api, api_as, inspector):
    weld = add_one_of_everything(inspector)
    outsider = api_as(member(ProjectFactory()))

    for path in ENDPOINTS:
        own = {"code" if "projects" in path else "project": weld.project.code}
        record = api.get(path, own).json()["results"][0]
        assert api.get(f"{path}{record['id']}/").json() == record
        assert outsider.get(path, own).json()["count"] == 0
        assert outsider.get(f"{path}{record['id']}/").status_code == 404
        assert api.delete(f"{path}{record['id']}/").status_code == 405


def test_only_managers_read_the_members(api, api_as, weld):
    assert results(api_as(member(weld.project, Role.INSPECTOR)), "members") == []
    assert [each["role"] for each in results(api, "members")] == ["manager", "inspector"]


def test_queries_do_not_grow_with_the_records(api, inspector):
    def count_queries(path):
        with CaptureQueriesContext(connection) as queries:
            assert api.get(path).json()["results"]
        return len(queries)

    add_one_of_everything(inspector)
    api.get("/api/v1/")  # A token's first use is noted.
    for_few = {path: count_queries(path) for path in ENDPOINTS}
    for _ in range(3):
        add_one_of_everything(inspector)

    assert {path: count_queries(path) for path in ENDPOINTS} == for_few
    assert max(for_few.values()) <= 7  # A verdict lists three kinds of record.


@pytest.mark.parametrize(
    "query",
    [
        "colour=red",
        "limit=0",
        "limit=many",
        "limit=10001",
        "offset=-1",
        "limit=1&limit=2",
        "updated_since=2026-13-01",
        "updated_since=0001-01-01T00:00%2B09:00",
        "project=%00",
        "current=maybe",
        "weld_id=1.5",
    ],
)
def test_filter_or_page_that_is_not_understood_is_400(api, query):
    for path in ENDPOINTS:
        response = api.get(f"{path}?{query}")

        assert response.status_code == 400, path
        assert query.partition("=")[0] in response.json()


@pytest.mark.parametrize("sort", ["", "status"])
def test_pages_neither_skip_nor_repeat_while_records_change(api, weld, sort):
    ids = [weld.pk, *(WeldFactory(project=weld.project).pk for _ in range(4))]
    seen, address = [], f"/api/v1/welds/?limit=2&sort={sort}"

    while address:
        page = api.get(address).json()
        seen += [each["id"] for each in page["results"]]
        address = page["next"]
        Weld.objects.filter(pk=seen[0]).update(code=f"Renamed {len(seen)}")

    assert seen == ids


def test_evidence_names_its_weld_and_filters_by_it(api, inspector):
    weld = add_one_of_everything(inspector)
    add_one_of_everything(inspector)
    codes = {"project": weld.project.code, "specimen": weld.specimen.code, "weld": weld.code}

    for path in ("recordings", "runs", "profiles", "indications", "reviews", "verdicts", "events"):
        found = results(api, path, **codes)
        assert found == results(api, path, weld_id=weld.pk) != []
        assert all(each.items() >= codes.items() for each in found)


def test_verdict_gives_its_basis_and_whether_it_stands(api, inspector):
    recording = add_one_of_everything(inspector).recordings.get()
    (before,) = results(api, "verdicts")
    recordings.withdraw(recording, inspector, "Wrong weld.")
    (after,) = results(api, "verdicts", updated_since=before["updated_at"])

    assert (before["recording_ids"], before["run_ids"]) == ([recording.pk], [recording.result_id])
    assert (before["standing"], after["standing"]) == (True, False)
    assert [each["source"] for each in results(api, "indications", current="false")] == ["power"]


@pytest.mark.parametrize(
    ("path", "start"),
    [
        ("welds/{0.pk}/report.pdf", b"%PDF"),
        ("specimens/{0.specimen_id}/dossier.zip", b"PK"),
        ("projects/{0.project_id}/dossier.zip", b"PK"),
    ],
)
def test_documents_come_with_a_members_token(api_as, inspector, weld, path, start):
    api = api_as(inspector, read_only=True)

    assert api.get(f"/api/v1/{path.format(weld)}").getvalue().startswith(start)
    assert api.get(f"/api/v1/{path.format(WeldFactory())}").status_code == 404


def test_schema_is_valid_and_has_no_warning():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_schema_is_served_with_every_endpoint(api):
    paths = api.get("/api/v1/schema/").json()["paths"]

    assert set(paths) >= {*ENDPOINTS, "/api/v1/uploads/"}
    export = paths["/api/v1/export/{name}.{extension}"]["get"]
    assert {each["name"] for each in export["parameters"]} >= {"weld", "updated_since"}
