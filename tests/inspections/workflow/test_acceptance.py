import io

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from pypdf import PdfReader

from inspections.evidence.acceptance import Assessment, usual_criteria
from inspections.evidence.obstacles import cautions
from inspections.evidence.snapshot import Evidence
from inspections.models import AcceptanceTable, Batch, Verdict
from inspections.reports.document import report_of
from inspections.standards.acceptance import AcceptanceLimit
from inspections.workflow.acceptance import save_table
from inspections.workflow.verdicts import give_verdict, withdraw_verdict
from tests import factories
from tests.factories import analysed, decide, detection, mark

SLAG = AcceptanceLimit(defect="slag", dimension="length", max_percent=50)
PORE = AcceptanceLimit(defect="pore", dimension="diameter", max_mm=2)


@pytest.fixture
def weld(db):
    specimen = factories.SpecimenFactory(thickness_mm=10)
    project = specimen.project
    procedure = factories.ProcedureFactory(project=project, standard="ISO 5817", level="B")
    return factories.WeldFactory(
        project=project, specimen=specimen, procedure=procedure, length_mm=100
    )


@pytest.fixture
def table(weld, manager):
    factories.examine(weld, manager)
    table = AcceptanceTable(project=weld.project, standard="ISO 5817", level="B")
    save_table(table, [SLAG, PORE], manager)
    return table


def accept(weld, user, **criteria):
    return give_verdict(Verdict(weld=weld, decision="accept", **criteria), user, seen_revision=None)


def text_of_report(weld):
    pages = PdfReader(io.BytesIO(report_of(weld.pk))).pages
    return " ".join(word for page in pages for word in page.extract_text().split())


def test_confirmed_flaw_beyond_its_limit_needs_a_concession(weld, manager, table, client):
    mark(weld, manager, "slag", 10, 16)

    page = client.get(reverse("weld:findings", args=[weld.pk])).text
    assert "Beyond the limit" in page
    assert "Length 6 mm, limit 5 mm (50 % of 10 mm)." in page
    with pytest.raises(ValidationError, match="beyond the shop's limits for ISO 5817, level B"):
        decide(weld, manager)
    assert "limit 5 mm" in decide(weld, manager, concession="NCR 7").waived[0]


def test_projects_only_table_applies_where_no_wps_or_verdict_names_one(weld, manager, table):
    weld.procedure = None
    weld.save()
    assert Assessment.of(Evidence.of(weld)).criteria == ("ISO 5817", "B")

    save_table(AcceptanceTable(project=weld.project, standard="Shop", level="1"), [SLAG], manager)

    assert Assessment.of(Evidence.of(weld)) is None


def test_emptied_table_does_not_keep_the_only_other_from_applying(weld, manager, table):
    weld.procedure = None
    weld.save()
    save_table(table, [], manager)
    assert usual_criteria(weld) == ("", "")

    save_table(AcceptanceTable(project=weld.project, standard="Shop", level="1"), [SLAG], manager)
    assert Assessment.of(Evidence.of(weld)).criteria == ("Shop", "1")


def test_standard_of_a_withdrawn_verdict_is_not_proposed_again(weld, manager, table):
    weld.procedure = None
    weld.save()

    withdraw_verdict(accept(weld, manager, standard="ISO 5871", level="B"), manager, "Mistyped")

    assert usual_criteria(weld) == ("ISO 5817", "B")


def test_verdict_is_checked_against_the_level_that_it_names(weld, manager, table):
    mark(weld, manager, "slag", 10, 16)
    lenient = AcceptanceLimit(defect="slag", dimension="length", max_mm=8)
    level_c = AcceptanceTable(project=weld.project, standard="ISO 5817", level="C")
    save_table(level_c, [lenient], manager)

    for slip in ({"standard": "iso5817", "level": "b"}, {"standard": "ISO 5871", "level": "C"}):
        with pytest.raises(ValidationError, match="level B"):
            accept(weld, manager, **slip)
    assert accept(weld, manager, level="C").acceptance["limits"][0]["max_mm"] == 8


def test_verdict_takes_the_tables_spelling(weld, manager, table):
    verdict = accept(weld, manager, standard="iso5817", level="b")

    assert (verdict.standard, verdict.level) == ("ISO 5817", "B")


def test_verdict_keeps_the_limits_that_it_used(weld, manager, table, client):
    mark(weld, manager, "slag", 10, 14)
    verdict = accept(weld, manager)

    save_table(table, [AcceptanceLimit(defect="slag", dimension="not_permitted")], manager)

    weld.refresh_from_db()
    assert (weld.verdict, str(verdict)) == (verdict, "Accept to ISO 5817, level B")
    assert "Within the limit" in client.get(reverse("weld:findings", args=[weld.pk])).text
    text = text_of_report(weld)
    assert "length up to 50 % of the thickness" in text
    assert "not permitted" not in text

    factories.examine(weld, manager, "PT")  # The verdict lapses, and today's limits apply.
    now, then = text_of_report(weld).split("used other limits")
    assert "Beyond the limit" in now
    assert "length up to 50 % of the thickness" in then


def test_what_was_not_measured_is_never_within(weld, manager, table):
    in_mm = {"axis": "mm"}
    analysed(weld, detection(2, 2.1, defect="slag"), speed_mm_s=5)  # A process signal.
    analysed(weld, detection(2, 3, defect="pore"), kind="scan", outcome=in_mm)
    analysed(weld, detection(2, 2.1, defect="slag"), kind="scan", outcome={"axis": "frame"})
    analysed(weld, detection(0, 100, defect="slag"), kind="radiograph", outcome=in_mm)
    mark(weld, manager, "undercut")

    evidence = Evidence.of(weld)
    assert [each.fit for each in Assessment.of(evidence).checks.values()] == ["not_covered"] * 5
    assert sum("is not covered by" in each for each in cautions(evidence)) == 1


def test_weld_with_no_table_is_judged_as_before(weld, manager, client):
    factories.examine(weld, manager)
    mark(weld, manager, "slag", 10, 90)

    assert "limit" not in client.get(reverse("weld:findings", args=[weld.pk])).text
    assert decide(weld, manager).acceptance == {}


def test_criteria_default_from_each_welds_procedure(weld, manager, table, client, work):
    procedure = factories.ProcedureFactory(project=weld.project, standard="AWS D1.1", level="1")
    other = factories.WeldFactory(project=weld.project, procedure=procedure)
    bare = factories.WeldFactory(project=weld.project)
    for each in (other, bare):
        factories.examine(each, manager)
    form = client.get(reverse("weld:verdict", args=[other.pk])).context["form"]
    assert (form["standard"].value(), form["level"].value()) == ("AWS D1.1", "1")

    address = reverse("batches:prepare", query={"do": "accept"})
    page = client.get(address)
    assert not page.context["form"]["standard"].value()
    client.post(address, {"seen": page.context["seen"]})
    work()

    given = Verdict.objects.values_list("weld", "standard", "level")
    assert set(given) == {(weld.pk, "ISO 5817", "B"), (other.pk, "AWS D1.1", "1")}
    assert "Enter the acceptance standard" in Batch.objects.get().refusals[str(bare.pk)][0]


def test_manager_enters_corrects_and_copies_a_table(weld, manager, client):
    def post(address, *rows, **values):
        body = {"standard": "Shop", "level": "1", **values}
        body |= {"limit-TOTAL_FORMS": len(rows) + 1, "limit-INITIAL_FORMS": 0}
        for index, row in enumerate(rows):
            body |= {f"limit-{index}-{name}": value for name, value in row.items()}
        return client.post(address, body)

    add = reverse("acceptance:add", args=[weld.project_id])
    slag = {"defect": "slag", "dimension": "length"}
    assert "Enter a limit" in post(add, slag).text
    assert "0.3 t is 30" in post(add, slag | {"max_percent": 0.3}).text
    assert post(add, slag | {"max_mm": 5}).status_code == 302
    assert "already" in post(add, slag | {"max_mm": 5}, standard="SHOP").text

    table = AcceptanceTable.objects.get()
    edit = reverse("acceptance:edit", args=[table.pk])
    rows = slag | {"max_mm": 5, "DELETE": "on"}, slag | {"max_mm": 6}
    assert "Someone else" in post(edit, *rows, revision=0).text
    post(edit, *rows, revision=1)
    assert weld.project.events.last().changes["limits"] == [
        ["Slag inclusion: length up to 5 mm"],
        ["Slag inclusion: length up to 6 mm"],
    ]
    assert client.get(add, {"copy": table.pk}).context["rows"].initial[0]["max_mm"] == 6
