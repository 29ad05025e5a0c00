"""Reports and dossiers as downloads, for the pages and for REST alike."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from django.conf import settings
from django.db.models import QuerySet
from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.views.decorators.http import require_safe

from inspections.accounts.access import permitted
from inspections.models import Project, Specimen, Weld
from inspections.reports.downloads import attachment
from inspections.reports.file_names import safe_name
from inspections.reports.pacing import giving_way
from inspections.reports.selection import MAX_WELDS, Document, Selection


@require_safe
def weld_report(request: HttpRequest, pk: int) -> HttpResponse:
    weld = permitted(request.user, Weld, pk)
    from inspections.reports.document import report_of  # reportlab is slow to load.

    name = "_".join(safe_name(str(each)) for each in (weld.project, weld.specimen, weld))
    headers = {"Content-Disposition": f'attachment; filename="{name}.pdf"'}
    return HttpResponse(
        report_of(pk, giving_way()), content_type="application/pdf", headers=headers
    )


@require_safe
def specimen_dossier(request: HttpRequest, pk: int) -> HttpResponseBase:
    specimen = permitted(request.user, Specimen, pk)
    subject = f"Project {specimen.project} · Specimen {specimen}"
    name = f"{safe_name(specimen.project.code)}_{safe_name(specimen.code)}"
    return _dossier(subject, name, specimen.welds.standing())


@require_safe
def project_dossier(request: HttpRequest, pk: int) -> HttpResponseBase:
    project = permitted(request.user, Project, pk)
    return _dossier(f"Project {project}", safe_name(project.code), project.welds.standing())


def _dossier(subject: str, name: str, welds: QuerySet[Weld]) -> HttpResponseBase:
    if (count := welds.count()) > (most := MAX_WELDS[Document.DOSSIER]):
        refusal = (
            f"A dossier holds at most {most:,} welds, and this one would hold {count:,}. "
            "Fetch it specimen by specimen, or report by report."
        )
        return HttpResponse(refusal, content_type="text/plain; charset=utf-8", status=400)
    from inspections.reports.dossier import dossier_chunks  # reportlab is slow to load.

    headers = {"Content-Disposition": f'attachment; filename="{name}_dossier.zip"'}
    chunks = dossier_chunks(subject, welds, giving_way())
    return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)


def made_now(document: str, selection: Selection) -> FileResponse:
    """Make it in this request. Raises ValidationError."""
    from inspections.reports.writing import write  # reportlab is slow to load.

    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(TemporaryFile(dir=settings.SCRATCH_DIR))
        write(document, selection, file, giving_way())
        unless_sent.pop_all()  # The response closes it.
    file.seek(0)
    return attachment(file, selection.file_name(document))
