"""Ask for a document, watch a worker make it, and fetch it."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from inspections.accounts.access import listed
from inspections.models import Download, Weld
from inspections.reports import prepared, views
from inspections.reports.downloads import attachment
from inspections.reports.selection import Document, Selection
from inspections.standards.natural_order import sort_key

LOGS = (Document.LOG_PDF, Document.LOG_XLSX)
TEMPLATES = "inspections/pages/paper"


@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponseBase:
    """What is quick comes at once. For the rest, a page says what a worker will be asked for."""
    query = request.GET.copy()
    query.update(request.POST)
    if (name := query.get("document")) not in Document.values:
        raise Http404
    document, welds = Document(str(name)), listed(request.user, Weld)
    context: dict[str, object] = {"title": "Weld log" if document in LOGS else document.label}
    try:
        selection = Selection(request.GET, welds)
        context |= _offer(document, selection)
        if request.method == "POST":
            return redirect(prepared.ask_for(document, Selection(query, welds), request.user))
        if selection.is_quick(document):
            return views.made_now(document, selection)
        if not context["lines"]:
            selection.check(document)
    except ValidationError as error:
        context["refusals"] = error.messages
    return render(request, f"{TEMPLATES}/ask.html", context)


def _offer(document: Document, selection: Selection) -> dict[str, object]:
    lines: list[str] = []
    if document in (*LOGS, Document.DOSSIER) and "line" not in selection.query:
        named = selection.welds.exclude(line="").order_by().values_list("line", flat=True)
        lines = sorted(named.distinct(), key=sort_key)
    return {
        "selection": selection,
        "documents": LOGS if document in LOGS else [document],
        "lines": lines,
        "stream": _stream_address(selection) if document == Document.DOSSIER else "",
    }


def _stream_address(selection: Selection) -> str:
    """A whole project's or specimen's dossier can also be sent while it is made."""
    if weld := selection.welds.first():
        if selection.query.keys() == {"project"}:
            return reverse("reports:project_dossier", args=[weld.project_id])
        if selection.query.keys() == {"project", "specimen"}:
            return reverse("reports:specimen_dossier", args=[weld.specimen_id])
    return ""


def _own(request: HttpRequest, pk: int) -> Download:
    download = get_object_or_404(Download, pk=pk)
    if not prepared.is_open_to(download, request.user):
        raise Http404
    return download


@require_safe
def own_list(request: HttpRequest) -> HttpResponse:
    own = Download.objects.filter(created_by=request.user.pk).order_by("-pk")
    downloads = [each for each in own if prepared.is_open_to(each, request.user)]
    return render(request, f"{TEMPLATES}/downloads.html", {"downloads": downloads})


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, f"{TEMPLATES}/download.html", {"download": _own(request, pk)})


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, f"{TEMPLATES}/progress.html", {"download": _own(request, pk)})


@require_safe
def file(request: HttpRequest, pk: int) -> HttpResponseBase:
    download = _own(request, pk)
    if stored := prepared.open_file(download):
        name = prepared.selection_of(download).file_name(download.document)
        return attachment(stored, name)
    if download.size_bytes is not None:
        messages.error(request, "This file is no longer kept. Make it again.")
    return redirect(download)


@require_POST
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    """A worker that is making it stops, as it finds its claim gone."""
    _own(request, pk).delete()
    return redirect("paper:downloads")
