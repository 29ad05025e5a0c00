"""Pages for a labelled set: list its images, correct a label, and retire the set."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analysis.methods.scan import labelled_sets, retiring
from analysis.numerics.ultrasound.classifier.counting import Candidate, count_flaws
from analysis.numerics.ultrasound.classifier.labels import DEFECTS, SOUND
from analysis.training import pictures
from analysis.training.forms import RelabelForm
from inspections.accounts.access import permitted, require, rights
from inspections.models import JobStatus, Role
from inspections.models.training import LabelledSet
from inspections.pages.paging import PAGE_SIZE, Page


def labelled_set(request: HttpRequest, pk: int) -> HttpResponse:
    labelled = permitted(request.user, LabelledSet, pk)
    wanted, words = request.GET.get("type", ""), request.GET.get("q", "").strip()
    rows = [
        row
        for row in _rows(labelled)
        if wanted in ("", row["label"].defect, "unused" if row["why_unused"] else "")
        and words.casefold() in f"{row['label'].name} {row['label'].flaw}".casefold()
    ]
    shown = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    counts = count_flaws(labelled_sets.candidates(labelled))
    context = {
        "set": labelled,
        "counts": [(defect, counts[defect]) for defect in (*DEFECTS, SOUND)],
        "page": Page(list(shown), shown.number, shown.has_next(), len(rows), exact=True),
        "wanted": wanted,
        "words": words,
        "may": rights(request.user, labelled),
    }
    return render(request, "analysis/training/set.html", context)


def _rows(labelled: LabelledSet) -> Iterator[dict[str, Any]]:
    """Each image with its latest label, and the reason if a model does not learn from it."""
    firsts: dict[str, Candidate] = {}
    for example, stored in zip(labelled_sets.examples_of(labelled), labelled.labels, strict=True):
        why_unused = ""
        if example.label.defect == labelled_sets.LEFT_OUT:
            why_unused = "Left out"
        elif (first := firsts.setdefault(example.digest, example)) is not example:
            why_unused = f"Repeats {first.label.name}"
        elif example.is_missed:
            why_unused = "No echo: counts as missed"
        yield {"label": example.label, "imported_as": stored["defect"], "why_unused": why_unused}


def example(request: HttpRequest, pk: int) -> HttpResponse:
    """One image of a set, named by ?image=, with its history and the form that relabels it."""
    from analysis.numerics.ultrasound.classifier.examples import find_flaw
    from analysis.numerics.ultrasound.classifier.features import describe

    labelled = permitted(request.user, LabelledSet.objects.filter(status=JobStatus.DONE), pk)
    if request.method == "POST":
        require(request.user, labelled, Role.MANAGER)
    asked = request.GET.get("image", "0")
    if not (asked.isdecimal() and len(asked) < 8 and (index := int(asked)) < len(labelled.labels)):
        raise Http404("The set has no such image.")
    of_flaw = labelled_sets.images_of_flaw(labelled, index)
    form = RelabelForm(len(of_flaw), request.POST if request.method == "POST" else None)
    if form.is_valid():
        values = form.cleaned_data
        indices = of_flaw if values.pop("whole_flaw", False) else [index]
        try:
            labelled_sets.relabel(labelled, indices, request.user, **values)
        except ValidationError as error:
            form.add_error("defect", error)
        else:
            return redirect(request.get_full_path())

    (image,) = labelled_sets.read_images(labelled, [index])
    seen = find_flaw(image)
    context = {
        "set": labelled,
        **list(_rows(labelled))[index],
        "picture": seen and pictures.thumbnail(describe(seen).thumbnail),
        "depth_mm": seen and seen.depth_mm,
        "history": [
            each for each in labelled.relabellings.select_related() if index in each.images
        ],
        "form": form,
        "may": rights(request.user, labelled),
    }
    return render(request, "analysis/training/example.html", context)


@require_POST
def retire(request: HttpRequest, pk: int) -> HttpResponse:
    labelled = permitted(request.user, LabelledSet, pk)
    retiring.set_retired(labelled, request.user, retired="restore" not in request.POST)
    return redirect("training:project", labelled.project_id)
