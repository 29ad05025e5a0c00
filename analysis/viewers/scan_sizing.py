"""The scan viewer's indication table, and the requests with which an inspector sizes an echo."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from analysis.viewers.forms import error_response
from analysis.viewers.lookups import index_from, marks_of, recording_for
from analysis.viewers.review_list import review_list, role_for
from analysis.viewers.scan_forms import CursorForm, SizeForm, SplitForm
from analysis.viewers.scan_gauge import NOT_ALIGNED, ScanGauge, gauge_of
from inspections.evidence.indication_table import COLUMNS, row_of
from inspections.models import Kind, Recording, Role
from inspections.storage.recordings import measurement_of
from inspections.storage.summaries import ScanSummary
from inspections.workflow.changes import StaleRevisionError


def indications(request: HttpRequest, pk: int) -> HttpResponse:
    scan = recording_for(request, pk, Kind.SCAN, role_for(request))
    marks = sorted(marks_of(scan), key=lambda each: (each.is_geometry, each.start_mm or 0))
    groups = scan.summary.groups if isinstance(scan.summary, ScanSummary) else ()
    names = {index: each["name"] for index, each in enumerate(groups) if len(groups) > 1}
    rows = [(row_of(each), each.peak and names.get(each.peak.group)) for each in marks]
    context = {"columns": COLUMNS, "rows": rows}
    return review_list(request, scan, "analysis/viewers/scan_review.html", context)


@contextmanager
def _gauge(request: HttpRequest, recording: Recording) -> Iterator[ScanGauge]:
    if recording.result is None:
        raise Http404("The scan is not analysed yet.")
    with measurement_of(recording) as scan:
        index = index_from(request, "group", len(scan.groups))
        yield gauge_of(recording, index, scan.groups[index])


def measure(request: HttpRequest, pk: int) -> JsonResponse:
    """The figures of the echo at the cursor, or between it and the reference cursor."""
    with _gauge(request, recording_for(request, pk, Kind.SCAN)) as gauge:
        forms = [CursorForm(request.GET, gauge=gauge)]
        if "reference-position" in request.GET:
            forms.append(CursorForm(request.GET, gauge=gauge, prefix="reference"))
        if refused := [form for form in forms if not form.is_valid()]:
            return error_response(refused[0])
        sizes, how = gauge.measure([form.cleaned_data["cursor"] for form in forms])
        ends = (gauge.alignment or NOT_ALIGNED).extent_mm(sizes.start, sizes.end)
    figures = {"depth": sizes.depth_mm, "height": sizes.height_mm, "offset": sizes.offset_mm}
    level = {"percent": sizes.amplitude_percent, "level": sizes.level_db}
    return JsonResponse({"ends": ends, "how": how, **figures, **level, **sizes.details})


@require_POST
def save(request: HttpRequest, pk: int, form_class: type[SizeForm | SplitForm]) -> HttpResponse:
    recording = recording_for(request, pk, Kind.SCAN, Role.INSPECTOR)
    with _gauge(request, recording) as gauge:
        form = form_class(request.POST, gauge=gauge)
        if form.is_valid():
            try:
                return JsonResponse({"saved": form.save(request.user)})
            except StaleRevisionError as error:
                return JsonResponse({"errors": error.messages, "stale": True}, status=409)
            except ValidationError as error:
                form.add_error(None, error.messages)
    return error_response(form)
