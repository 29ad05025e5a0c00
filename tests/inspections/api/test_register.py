import pytest

from inspections.models import AuditEvent, Role, Weld
from tests.factories import ProcedureFactory, ProjectFactory, UserFactory, WelderFactory, member


@pytest.fixture
def place(weld):
    return {"project": weld.project.code, "specimen": weld.specimen.code}


@pytest.mark.parametrize("body_format", ["json", "multipart"])
@pytest.mark.parametrize("code", ["007", "1-2", "A/B ?&#%.", "Naht ü 焊缝", "=1+1"])
def test_records_name_each_other_by_any_printable_code(api_as, body_format, code):
    api = api_as(UserFactory(is_superuser=True))
    bodies = {
        "projects": {"code": code, "name": "Bridge"},
        "specimens": {"project": code, "code": code, "thickness_mm": 12.5},
        "welds": {"project": code, "specimen": code, "code": code, "length_mm": 80},
    }

    for path, body in bodies.items():
        response = api.post(f"/api/v1/{path}/", body, format=body_format)
        assert response.status_code == 201, response.json()
        assert response.json().items() >= body.items()

    assert api.get("/api/v1/welds/", {"project": code, "weld": code}).json()["count"] == 1


def test_weld_takes_its_welder_procedure_and_requirements_and_leaves_a_trace(api, weld, place):
    WelderFactory(stamp="K7")  # Another project's welder of the same stamp.
    welder = WelderFactory(project=weld.project, stamp="K7")
    ProcedureFactory(project=weld.project, code="WPS-1")
    values = {"welder": "K7", "procedure": "WPS-1", "requirements": ["radiograph", "scan"]}

    response = api.post("/api/v1/welds/", {**place, "code": "New", **values}, format="json")

    assert response.json().items() >= values.items()
    assert Weld.objects.get(code="New").welder == welder
    assert AuditEvent.objects.get(summary="Added weld New").created_by.username == "inspector"


@pytest.mark.parametrize("process", [141, "141", "TIG", "gtaw"])
def test_process_is_its_number_or_a_usual_name(api, place, process):
    body = {**place, "code": "New", "process": process}

    assert api.post("/api/v1/welds/", body, format="json").json()["process"] == "141"


def test_form_may_leave_optional_fields_empty(api, place):
    empty = dict.fromkeys(("process", "length_mm", "welder", "procedure", "welded_on"), "")

    assert api.post("/api/v1/welds/", {**place, "code": "New", **empty}).status_code == 201


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"code": ""}, "may not be blank"),
        ({"code": "a\nb"}, "printable"),
        ({"code": "x" * 101}, "100 characters"),
        ({"specimen": "Nowhere"}, "has no specimen 'Nowhere'"),
        ({"specimen": "a\0b"}, "Null characters"),
        ({"welder": "Nobody"}, "POST welders/"),
        ({"process": "gluing"}, "not a known welding process"),
        ({"length_mm": -5}, "above zero"),
        ({"length_mm": "NaN"}, "length_mm"),
        ({"lenght_mm": 80}, "cannot be set"),
        ({"status": "accepted"}, "cannot be set"),
        ({"requirements": ["dye"]}, "not a valid choice"),
        ({"current_min_a": 200, "current_max_a": 100}, "Swap them"),
    ],
)
def test_bad_weld_is_refused_in_words(api, place, values, words):
    response = api.post("/api/v1/welds/", {**place, "code": "New", **values}, format="json")

    assert response.status_code == 400
    assert words in response.text
    assert Weld.objects.count() == 1


@pytest.mark.parametrize(
    "body", ["[]", "7", "null", "{", "", pytest.param("[" * 100_000, id="deep")]
)
def test_body_that_is_no_object_is_400(api, body):
    assert api.post("/api/v1/welds/", body, content_type="application/json").status_code == 400


@pytest.mark.parametrize("body", [r'{"\ud800": 1}', r'{"own_columns": {"\ud800": "x"}}'])
def test_half_a_surrogate_pair_is_400(api, weld, body):
    response = api.patch(f"/api/v1/welds/{weld.pk}/", body, content_type="application/json")
    assert (response.status_code, "surrogate" in response.text) == (400, True)


def test_a_write_without_the_last_slash_is_refused_and_not_redirected(api, place):
    response = api.post("/api/v1/welds", {**place, "code": "New"})

    assert (response.status_code, "slash" in response.json()["detail"]) == (404, True)
    assert api.get("/api/v1/welds").url == "/api/v1/welds/"


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"length_mm": True}, "length_mm", "valid number"),
        ({"length_mm": 1e12}, "length_mm", "too large"),
        ({"current_min_a": 150, "current_max_a": 100}, "non_field_errors", "Swap them"),
    ],
)
def test_a_refusal_stands_under_its_field(api, place, values, field, words):
    response = api.post("/api/v1/welds/", {**place, "code": "New", **values}, format="json")
    assert words in response.json()[field][0]


def test_a_wrong_choice_is_answered_with_the_right_ones(api, weld, place):
    verdict = api.post("/api/v1/verdicts/", {**place, "weld": weld.code, "decision": "yes"})

    assert "Choose from: accept, repair, reject." in verdict.text
    assert "Choose from: accept, repair, reject." in api.get("/api/v1/verdicts/?decision=yes").text


def test_an_id_beyond_any_database_is_400(api):
    assert api.get("/api/v1/examinations/", {"weld_id": 10**30}).status_code == 400


def test_same_weld_twice_is_refused(api, weld, place):
    response = api.post("/api/v1/welds/", {**place, "code": weld.code})

    assert response.status_code == 400
    assert "already exists" in response.text


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        (Role.VIEWER, set()),
        (Role.OPERATOR, {"specimens", "welds"}),
        (Role.INSPECTOR, {"specimens", "welds"}),
        (Role.MANAGER, {"specimens", "welds", "welders", "procedures"}),
    ],
)
def test_each_role_adds_only_its_part(api_as, weld, place, role, allowed):
    user = member(weld.project, role)
    user.memberships.create(project=ProjectFactory(), role=Role.MANAGER)  # Counts only there.
    named = {"project": weld.project.code, "code": "New"}
    bodies = {
        "projects": {"code": "New"},
        "specimens": named,
        "welds": {**place, **named},
        "welders": {"project": weld.project.code, "stamp": "New"},
        "procedures": named,
    }

    api = api_as(user)
    answers = {path: api.post(f"/api/v1/{path}/", body) for path, body in bodies.items()}

    for path, response in answers.items():
        assert response.status_code == (201 if path in allowed else 403), path


def test_outsider_cannot_tell_a_project_from_none(api_as, weld):
    api = api_as(member(ProjectFactory()))

    real, unreal = (
        api.post("/api/v1/specimens/", {"project": code, "code": "New"})
        for code in (weld.project.code, "Unreal")
    )

    assert real.status_code == unreal.status_code == 400
    assert real.text.replace(weld.project.code, "Unreal") == unreal.text
