"""The shop's score for the search of films, and each procedure's sensitivity."""

from dataclasses import dataclass

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from analysis.methods.radiograph.score import MAX_FILMS, Score, reviewed_films, scores_by_procedure
from inspections.accounts.access import permitted, require, rights, visible
from inspections.models import Kind, Procedure, Recording, Role
from inspections.models.radiography import FilmSensitivity, Sensitivity
from inspections.pages.edit_form import EditForm
from inspections.workflow import editing
from inspections.workflow.recordings import request_runs

OUTCOMES = ("found", "missed", "false")


class SensitivityForm(EditForm, forms.ModelForm):
    class Meta:
        model = FilmSensitivity
        fields = ("level",)


@dataclass(frozen=True)
class Rate:
    count: int
    per_metre: float


def _rates(score: Score, level: str | None = None) -> list[Rate]:
    """Found, missed and false: as it happened, or at one sensitivity and then with the unjudged."""
    counts = score.by_sensitivity[level] if level else score.counts
    names = (*OUTCOMES, "unjudged") if level else OUTCOMES
    return [Rate(counts[name], counts[name] / score.length_m) for name in names]


def overview(request: HttpRequest) -> HttpResponse:
    films = reviewed_films(visible(request.user, Recording))
    welds = {(film.weld.project_id, film.weld.procedure_id): film.weld for film in films}
    rows = [
        (welds[key].project, welds[key].procedure, score, _rates(score))
        for key, score in scores_by_procedure(films).items()
    ]
    rows.sort(key=lambda row: (row[0].sort_key, row[1].sort_key if row[1] else ""))
    context = {"rows": rows, "max_films": MAX_FILMS}
    return render(request, "analysis/viewers/film_scores.html", context)


def procedure_panel(request: HttpRequest, pk: int) -> HttpResponse:
    procedure = permitted(request.user, Procedure, pk)
    stored = FilmSensitivity.objects.filter(procedure=procedure).first()
    sensitivity = stored or FilmSensitivity(procedure=procedure)
    in_use = sensitivity.level
    films = Recording.objects.filter(weld__procedure=procedure, kind=Kind.RADIOGRAPH)
    form = SensitivityForm(request.POST or None, instance=sensitivity, auto_id="film-%s")
    if request.method == "POST":
        require(request.user, procedure, Role.MANAGER)
    if form.is_valid():
        if form.has_changed():
            with transaction.atomic():
                editing.save(sensitivity, request.user)
                waiting = films.undecided().select_related("result")
                searched = [film.pk for film in waiting if film.depends_on({"procedure"})]
                request_runs(Recording.objects.filter(pk__in=searched), request.user)
        return redirect("viewers:film_procedure", pk)

    score = scores_by_procedure(reviewed_films(films)).get((procedure.project_id, pk))
    context = {
        "procedure": procedure,
        "in_use": Sensitivity(in_use),
        "score": score,
        "rates": score and _rates(score),
        "levels": score and [(level, _rates(score, level)) for level in Sensitivity],
        "form": form,
        "may": rights(request.user, procedure),
    }
    return render(request, "analysis/viewers/film_procedure.html", context)
