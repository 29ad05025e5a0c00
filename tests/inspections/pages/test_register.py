import pytest
from django.urls import reverse

from inspections.models import AuditEvent, Project, Role, Specimen, Weld
from tests.factories import ProcedureFactory, ProjectFactory, WelderFactory, WeldFactory
from tests.forms import as_sent

ADD = reverse("inspections:weld_add")


def edit(client, weld, **changes):
    """Open the form, and return a function that sends it with these changes."""
    url = reverse("inspections:weld_edit", args=[weld.pk])
    values = as_sent(client.get(url))
    return lambda: client.post(url, values | changes)


def test_adding_a_weld_makes_its_specimen_on_the_way(client, weld, sign_in):
    operator = sign_in(Role.OPERATOR)

    answer = client.post(ADD, {"code": "007", "specimen": "1-2", "required": ["scan", "power"]})

    new = Weld.objects.get(code="007", specimen__code="1-2", project=weld.project)
    assert answer.url == new.get_absolute_url()
    assert {each.method for each in new.requirements.all()} == {"scan", "power"}
    assert [event.summary for event in AuditEvent.objects.filter(created_by=operator)] == [
        "Added specimen 1-2",
        "Added weld 007",
        "Set the required examinations",
    ]


def test_the_next_weld_of_a_series_starts_from_the_last(client, weld, manager):
    welder = WelderFactory(project=weld.project)
    values = {"code": "A", "specimen": "S", "welder": welder.pk, "required": ["scan"]}

    form = client.post(ADD, {**values, "another": ""}, follow=True).context["form"]

    assert {name: form[name].value() for name in values} == {**values, "code": ""}


def test_a_code_in_use_is_refused_in_words(client, weld, manager):
    answer = client.post(ADD, {"code": weld.code, "specimen": weld.specimen.code})

    assert f"The weld {weld} exists already" in answer.text
    assert Weld.objects.count() == 1


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"length_mm": "-1"}, "above zero"),
        ({"length_mm": "nan"}, "Enter a number"),
        ({"current_min_a": 200, "current_max_a": 100}, "Swap them"),
        ({"specimen": "two\nlines"}, "printable"),
    ],
)
def test_a_refused_weld_leaves_no_specimen_behind(client, weld, manager, values, words):
    answer = client.post(ADD, {"code": "A", "specimen": "new", **values})

    assert words in answer.text
    assert Specimen.objects.count() == Weld.objects.count() == 1


def test_another_projects_welder_cannot_be_chosen(client, weld, manager):
    answer = edit(client, weld, welder=WelderFactory().pk)()

    assert list(answer.context["form"].errors) == ["welder"]


def test_with_several_projects_it_asks_which(client, weld, manager):
    second = ProjectFactory()
    second.memberships.create(user=manager, role=Role.OPERATOR)
    ProjectFactory().memberships.create(user=manager, role=Role.VIEWER)

    assert set(client.get(ADD).context["projects"]) == {weld.project, second}
    client.post(f"{ADD}?project={second.pk}", {"code": "A", "specimen": "S"})
    assert second.welds.get().code == "A"


def test_a_weld_is_added_only_where_one_is_an_operator(client, weld, sign_in):
    sign_in(Role.VIEWER)
    other = WeldFactory()

    for query, status in (
        ("", 403),
        (f"project={weld.project_id}", 403),
        (f"project={other.project_id}", 404),
        (f"specimen={other.specimen_id}", 404),
        (f"after={other.pk}", 404),
        ("project=x", 404),
    ):
        assert client.post(f"{ADD}?{query}", {"code": "A", "specimen": "S"}).status_code == status


def test_only_an_inspector_removes_a_required_inspection(client, weld, sign_in):
    weld.requirements.create(method="scan")

    sign_in(Role.OPERATOR)
    assert "need the role of inspector" in edit(client, weld, required=["power"])().text
    assert weld.requirements.get().method == "scan"

    sign_in(Role.INSPECTOR)
    edit(client, weld, required=["power"])()
    assert weld.requirements.get().method == "power"


def test_only_a_manager_sets_a_welds_own_limits(client, weld, sign_in):
    sign_in(Role.MANAGER)
    edit(client, weld, heat_input_max_kj_mm=1.5)()

    sign_in(Role.INSPECTOR)
    edit(client, weld, heat_input_max_kj_mm=9, remark="Saved")()

    weld.refresh_from_db()
    assert (weld.heat_input_max_kj_mm, weld.remark) == (1.5, "Saved")


def test_an_old_form_cannot_undo_a_colleagues_change(client, weld, manager):
    mine, theirs = edit(client, weld, remark="Mine"), edit(client, weld, required=["scan"])
    theirs()

    assert mine().status_code == 302
    assert Weld.objects.get(remark="Mine").requirements.count() == 1


def test_a_repair_stays_on_its_welds_specimen(client, weld, manager, decide):
    decide(weld, "repair")

    edit(client, weld.repairs.get(), specimen="elsewhere", remark="Saved")()

    assert Weld.objects.get(remark="Saved").specimen == weld.specimen


@pytest.mark.parametrize(
    ("name", "field", "role"),
    [
        ("specimen", "code", Role.OPERATOR),
        ("welder", "stamp", Role.MANAGER),
        ("procedure", "code", Role.MANAGER),
    ],
)
def test_the_right_role_adds_and_edits_with_a_trace(client, weld, sign_in, name, field, role):
    add = reverse(f"inspections:{name}_add", args=[weld.project_id])
    sign_in(role)

    noun = "WPS" if name == "procedure" else name
    assert f"Added {noun} first." in client.post(add, {field: "first"}, follow=True).text
    assert "exists already" in client.post(add, {field: "first"}).text
    record = getattr(weld.project, f"{name}s").get(**{field: "first"})
    change = reverse(f"inspections:{name}_edit", args=[record.pk])
    client.post(change, {field: "second"})
    assert AuditEvent.objects.last().changes == {field: ["first", "second"]}

    sign_in(role - 1)
    assert {client.post(url, {field: "third"}).status_code for url in (add, change)} == {403}


def test_only_an_administrator_adds_projects(client, administrator, sign_in):
    client.post(reverse("inspections:project_add"), {"code": "new"})
    assert "already" in client.post(reverse("inspections:project_add"), {"code": "new"}).text

    sign_in(Role.MANAGER)
    assert client.post(reverse("inspections:project_add"), {"code": "newer"}).status_code == 403
    assert [each.code for each in Project.objects.filter(code__startswith="new")] == ["new"]


def test_a_procedure_shows_its_limits_with_units(client, weld, manager):
    procedure = ProcedureFactory(
        project=weld.project, heat_input_max_kj_mm=1.5, current_min_a=90, current_max_a=140
    )

    text = client.get(reverse("inspections:procedure", args=[procedure.pk])).text

    assert "≤ 1.5 kJ/mm" in text
    assert "90–140 A" in text


@pytest.mark.parametrize(
    ("process", "stored"), [("511", (0.049, 30e3)), ("EBW", (0.049, 30e3)), ("135", (49, 30))]
)
def test_a_new_wps_takes_its_limits_in_the_units_of_its_process(
    client, weld, manager, process, stored
):
    url = reverse("inspections:procedure_add", args=[weld.project.pk])
    form = client.get(url)
    assert "Highest current (A; electron beam: mA)" in form.text

    typed = {"code": "NEW", "process": process, "current_max_a": "49", "voltage_max_v": "30"}
    client.post(url, as_sent(form) | typed)

    wps = weld.project.procedures.get(code="NEW")
    assert (wps.current_max_a, wps.voltage_max_v) == stored


def test_an_electron_beams_limits_are_shown_and_typed_in_ma_and_kv(client, weld, manager):
    wps = ProcedureFactory(project=weld.project, process="511", current_min_a=0.041)
    url = reverse("inspections:procedure_edit", args=[wps.pk])
    form = client.get(url)
    assert "Lowest current (mA)" in form.text
    assert as_sent(form)["current_min_a"] == "41"

    typed = {"current_max_a": "49", "voltage_max_v": "150"}
    page = client.post(url, as_sent(form) | typed, follow=True).text

    wps.refresh_from_db()
    assert (wps.current_min_a, wps.current_max_a, wps.voltage_max_v) == (0.041, 0.049, 150e3)
    assert "41–49 mA" in page
    assert "≤ 150 kV" in page
