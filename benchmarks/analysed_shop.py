"""Fill a running shop with analysed welds. It uses only what the first release has too."""

import copy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # The first release runs this file too, and has tests of its own.
    from tests.installation import Installation

PROJECT, WELDS_A_SPECIMEN = "JOB-1", 10


def add_procedure(shop: "Installation", code: str, welds: int, *, project: str = PROJECT) -> int:
    """A WPS whose welds each have an analysed power log, and await a verdict. Gives its id."""
    if not shop.query(f"SELECT id FROM inspections_project WHERE code = '{project}'"):
        shop.api.post("projects/", json={"code": project, "name": "Simulated"}).raise_for_status()
    common = {"project": project, "code": code}
    limits = {"process": "141", "current_min_a": 50, "current_max_a": 200}
    procedure = shop.api.post("procedures/", json=common | limits).raise_for_status().json()
    shop.api.post("specimens/", json=common).raise_for_status()
    first = {**common, "specimen": code, "procedure": code, "code": "W0", "length_mm": 100}
    weld = shop.api.post("welds/", json=first).raise_for_status().json()
    upload = shop.upload({"project": project, "specimen": code, "weld": "W0"})
    assert shop.ending(upload)["status"] == "done"
    call(shop, "copy_weld", weld["id"], welds - 1)
    return int(procedure["id"])


def call(shop: "Installation", function: str, *arguments: object) -> None:
    """Run one of the functions below in a process of the shop's own."""
    code = f"import runpy; runpy.run_path({__file__!r})[{function!r}](*{arguments!r})"
    shop.output("shell", "--no-imports", "--command", code)


def copy_weld(pk: int, count: int) -> None:
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from inspections.models import Recording, Run, Weld

    def copies(model: Any, values: Any) -> list[Any]:
        made = []
        for own in values:
            made.append(twin := copy.copy(model))
            for name, value in {"pk": None, **own}.items():
                setattr(twin, name, value)
        return list(type(model).objects.bulk_create(made, batch_size=500))

    weld = Weld.objects.get(pk=pk)
    recording = weld.recordings.get()
    run = recording.runs.get()
    with transaction.atomic():
        spools = range(count // WELDS_A_SPECIMEN + 1)
        specimens = copies(weld.specimen, ({"code": f"{weld.specimen}-{n}"} for n in spools))
        places = (divmod(n, WELDS_A_SPECIMEN) for n in range(count))
        welds = copies(weld, ({"specimen": specimens[s], "code": f"W{n}"} for s, n in places))
        bare = {"latest_run": None, "result": None}
        recordings = copies(recording, ({"weld": each, **bare} for each in welds))
        runs = copies(run, ({"recording": each} for each in recordings))
        for profile in run.profiles.all():
            copies(profile, ({"run": each} for each in runs))
        own_run = Subquery(Run.objects.filter(recording=OuterRef("pk")).values("pk"))
        Recording.objects.filter(latest_run=None).update(latest_run=own_run, result=own_run)


def add_inspectors(names: list[str]) -> None:
    """Members of every project, with the administrator's password."""
    from django.contrib.auth.models import User

    from inspections.models import Project, Role

    password = User.objects.get(username="admin").password
    for name in names:
        user = User.objects.create(username=name, password=password)
        for project in Project.objects.all():
            project.memberships.create(user=user, role=Role.INSPECTOR)
