"""The pages on which a register is sent, tried out and confirmed."""

from collections import Counter

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from acquisition.imports.register import importing
from acquisition.imports.register.steps import Action
from acquisition.pages.register.forms import AnswerForm, MeaningsForm, RegisterForm
from inspections.accounts.access import permitted, visible
from inspections.models import JobStatus, Project, Role
from inspections.models.register_imports import RegisterImport
from inspections.workflow import jobs

ROWS_A_PAGE = 100


def send(request: HttpRequest) -> HttpResponse:
    projects = visible(request.user, Project, Role.OPERATOR)
    if not projects and not request.user.is_superuser:
        raise PermissionDenied("This needs the role of operator in a project. Ask its manager.")
    if request.method == "POST":
        form = RegisterForm(projects, request.POST, request.FILES)
        if form.is_valid():
            job = importing.start(**form.cleaned_data, user=request.user)
            return redirect("register:review", job.pk)
    else:
        form = RegisterForm(projects, initial={"project": request.GET.get("project")})
    earlier = visible(request.user, RegisterImport, Role.OPERATOR).defer("rows")
    context = {
        "form": form,
        "has_projects": bool(projects),
        "earlier": earlier.select_related("project", "created_by")[:10],
    }
    return render(request, "acquisition/pages/register/send.html", context)


def review(request: HttpRequest, pk: int) -> HttpResponse:
    job = permitted(request.user, RegisterImport.objects.defer("rows"), pk, Role.OPERATOR)
    return render(request, "acquisition/pages/register/review.html", {"job": job})


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """The fragment that shows the job at work, then its question, its failure or its rows."""
    job = permitted(request.user, RegisterImport.objects.defer("rows"), pk, Role.OPERATOR)
    if job.status != JobStatus.DONE:
        return render(
            request,
            "acquisition/pages/register/progress.html",
            {"job": job, "form": AnswerForm(job)},
        )
    counts = Counter(row["action"] for row in job.rows)
    shown = request.GET.get("show", "")
    rows = [row for row in job.rows if shown in ("", row["action"])]
    rows.sort(key=lambda row: not row.get("has_problem"))
    context = {
        "job": job,
        "counts": counts,
        "tabs": [(action.value, action.label, counts[action]) for action in Action],
        "to_import": counts[Action.MAKE] + counts[Action.CHANGE],
        "shown": shown,
        "meanings": MeaningsForm(job),
        "omissions": sum(each.get("has_problem", 0) for each in job.rows) - counts[Action.REFUSE],
        "page": Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "acquisition/pages/register/rows.html", context)


@require_POST
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    job = permitted(request.user, RegisterImport, pk, Role.OPERATOR)
    if job.status == JobStatus.NEEDS_INPUT:
        if not (form := AnswerForm(job, request.POST)).is_valid():
            return render(
                request, "acquisition/pages/register/progress.html", {"job": job, "form": form}
            )
        RegisterImport.objects.filter(pk=pk, status=JobStatus.NEEDS_INPUT).update(
            options=job.options | {job.need: form.cleaned_data["answer"]}
        )
        jobs.retry(job)
    else:
        _take_answers(job, request.POST)
    return redirect("register:progress", pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    jobs.retry(permitted(request.user, RegisterImport, pk, Role.OPERATOR))
    return redirect("register:progress", pk)


@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    """An answer that was changed repeats the dry run, since nobody has seen what it does."""
    job = permitted(request.user, RegisterImport, pk, Role.OPERATOR)
    if not _take_answers(job, request.POST):
        _run_again(job, confirmed_at=timezone.now(), confirmed_by=request.user.pk)
    return redirect("register:progress", pk)


def _take_answers(job: RegisterImport, data: QueryDict) -> bool:
    """Repeat the dry run if an answer is new, and say whether one was."""
    meanings = MeaningsForm(job, data)
    if not (meanings.is_valid() and (answers := meanings.new_answers())):
        return False
    _run_again(job, options=job.options | {"answers": job.options.get("answers", {}) | answers})
    return True


@transaction.atomic
def _run_again(job: RegisterImport, **values: object) -> None:
    """Only a finished dry run goes on. A button that is pressed twice does nothing more."""
    tried = RegisterImport.objects.filter(pk=job.pk, status=JobStatus.DONE, confirmed_at=None)
    if tried.update(**jobs.fresh_start(), **values):
        jobs.submit(job)
