"""Adding and editing projects, specimens, welds, welders and procedures."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from inspections.accounts.access import R, permitted, visible
from inspections.models import Procedure, Project, Record, Specimen, Weld, Welder
from inspections.workflow.rights import role_to_edit

from .accounts import superuser_only
from .forms import ProcedureForm, ProjectForm, RecordForm, SpecimenForm, WelderForm, WeldForm
from .ids import ids_in

SUGGESTED_SPECIMENS = 200
# What the next weld of a series most likely shares with the one before.
_CARRIED_OVER = (
    *("length_mm", "welded_on", "welder", "procedure", "process"),
    *("joint_type", "diameter_mm", "thickness_mm", "position", "line", "drawing"),
)


@superuser_only
def add_project(request: HttpRequest) -> HttpResponse:
    return _edit(request, ProjectForm, Project(), reverse("inspections:projects"))


def edit_project(request: HttpRequest, pk: int) -> HttpResponse:
    project = _editable(request, Project, pk)
    return _edit(request, ProjectForm, project)


def add_specimen(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, role_to_edit(Specimen))
    back = reverse("inspections:project", args=[pk])
    return _edit(request, SpecimenForm, Specimen(project=project), back)


def edit_specimen(request: HttpRequest, pk: int) -> HttpResponse:
    specimen = _editable(request, Specimen, pk)
    return _edit(request, SpecimenForm, specimen)


def add_welder(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, role_to_edit(Welder))
    return _edit(request, WelderForm, Welder(project=project))


def edit_welder(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit(request, WelderForm, _editable(request, Welder, pk))


def add_procedure(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, role_to_edit(Procedure))
    back = reverse("inspections:procedures", args=[pk])
    return _edit(request, ProcedureForm, Procedure(project=project), back)


def edit_procedure(request: HttpRequest, pk: int) -> HttpResponse:
    procedure = _editable(request, Procedure, pk)
    note = (
        "New limits apply to the welds that await a verdict: their power logs are analysed again."
    )
    return _edit(request, ProcedureForm, procedure, note=note)


def add_weld(request: HttpRequest) -> HttpResponse:
    """In ?project=, on ?specimen=, or following the weld ?after=; else it asks for the project."""
    initial: dict[str, Any] = {}
    if before := _named(request, "after", Weld):
        project = before.project
        initial = {name: getattr(before, name) for name in _CARRIED_OVER}
        if before.length_from_diameter:  # The next may have another diameter.
            del initial["length_mm"]
        initial["specimen"] = before.specimen.code
        initial["required"] = before.required_methods()
    elif specimen := _named(request, "specimen", Specimen):
        project, initial = specimen.project, {"specimen": specimen.code}
    elif named := _named(request, "project", Project):
        project = named
    else:
        projects = list(visible(request.user, Project.objects.standing(), role_to_edit(Weld)))
        if not projects and request.user.is_superuser:
            messages.info(request, "A weld belongs to a project. Add that first.")
            return redirect("inspections:project_add")
        if not projects:
            raise PermissionDenied("Adding a weld needs the role of operator. Ask a manager.")
        if len(projects) > 1:
            return render(request, "inspections/pages/choose_project.html", {"projects": projects})
        project = projects[0]
    return _edit_weld(request, Weld(project=project), initial)


def edit_weld(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit_weld(request, _editable(request, Weld, pk), {})


def _edit_weld(request: HttpRequest, weld: Weld, initial: dict[str, Any]) -> HttpResponse:
    def onward(saved: Weld) -> str:
        if "another" in request.POST:
            return reverse("inspections:weld_add", query={"after": saved.pk})
        return saved.get_absolute_url()

    specimens = weld.project.specimens.standing().order_by("-pk").values_list("code", flat=True)
    return _edit(
        request,
        WeldForm,
        weld,
        "" if weld.pk else reverse("inspections:project", args=[weld.project_id]),
        onward=onward,
        initial=initial,
        template="inspections/pages/weld_form.html",
        specimens=specimens[:SUGGESTED_SPECIMENS],
    )


def _edit(
    request: HttpRequest,
    form_class: type[RecordForm],
    record: Record,
    back: str = "",
    *,
    onward: Callable[[Any], str] = methodcaller("get_absolute_url"),
    initial: dict[str, Any] | None = None,
    template: str = "inspections/pages/form.html",
    **context: Any,
) -> HttpResponse:
    """Show the record's form, or save it and go `onward`. Cancel leads there too, or `back`."""
    name, adding = record._meta.verbose_name, record.pk is None
    context |= {
        "title": f"Add a {name}" if adding else f"Edit {name} {record}",
        "project": getattr(record, "project", None),
        "back": back or onward(record),
        "adding": adding,
        "record": record,
    }
    data = request.POST if request.method == "POST" else None
    form = form_class(data, instance=record, initial=initial, user=request.user)
    if form.saved():
        messages.success(request, f"{'Added' if adding else 'Saved'} {name} {record}.")
        return redirect(onward(record))
    return render(request, template, {"form": form, **context})


def _editable(request: HttpRequest, model: type[R], pk: int) -> R:
    return permitted(request.user, model, pk, role_to_edit(model))


def _named(request: HttpRequest, parameter: str, model: type[R]) -> R | None:
    if not (pk := request.GET.get(parameter)):
        return None
    if not ids_in([pk]):
        raise Http404
    return permitted(request.user, model, int(pk), role_to_edit(Weld))
