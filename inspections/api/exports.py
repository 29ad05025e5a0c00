"""The exports over REST."""

from dataclasses import fields
from tempfile import TemporaryFile

from django.conf import settings
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from inspections.accounts.access import visible
from inspections.api.filtering import check
from inspections.api.filters import ExportFilter
from inspections.api.views import next_since
from inspections.exports import formats, workbooks
from inspections.exports.examinations import Examinations
from inspections.exports.indications import Indications
from inspections.exports.profiles import Profiles
from inspections.exports.table import Table, Wanted
from inspections.exports.welds import Welds
from inspections.models import Weld
from inspections.reports.pacing import giving_way

TABLES = {table.name: table for table in (Welds, Examinations, Indications, Profiles)}
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


class Export(GenericAPIView[Weld]):
    """One flat table, whole and unpaged: a row a weld, examination, indication or point."""

    queryset = Weld.objects.none()  # For the schema, which finds the filters through it.
    filterset_class = ExportFilter
    pagination_class = None

    @extend_schema(
        operation_id="export",
        filters=True,
        parameters=[
            OpenApiParameter("name", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES)),
        ],
        responses={(200, each): OpenApiTypes.BINARY for each in MEDIA_TYPES.values()},
    )
    def get(self, request: Request, name: str, extension: str) -> HttpResponseBase:
        if name not in TABLES or extension not in MEDIA_TYPES:
            raise NotFound(f"The exports are {', '.join(TABLES)}, as .{', .'.join(MEDIA_TYPES)}.")
        headers = next_since()
        table = _table(TABLES[name], request)
        response: HttpResponseBase
        if extension == "xlsx":
            response = _workbook(table)
        else:
            chunks = formats.csv_chunks if extension == "csv" else formats.json_chunks
            response = StreamingHttpResponse(chunks(table))
        headers["Content-Type"] = MEDIA_TYPES[extension]
        headers["Content-Disposition"] = f'attachment; filename="{name}.{extension}"'
        for header, value in headers.items():
            response[header] = value
        return response


def _table(table: type[Table], request: Request) -> Table:
    chosen = ExportFilter(request.query_params, visible(request.user, Weld))
    for name in table.foreign_filters:
        del chosen.filters[name]
    check(chosen)
    given = chosen.form.cleaned_data
    wanted = Wanted(
        **{each.name: given[each.name] for each in fields(Wanted) if each.name in given}
    )
    return table(chosen.qs, wanted)


def _workbook(table: Table) -> FileResponse:
    file = TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115  The response closes it.
    try:
        workbooks.write_workbook(table, file, giving_way())
    except workbooks.TooManyRows as error:
        file.close()
        raise ValidationError({"detail": str(error)}) from error
    file.seek(0)
    return FileResponse(file)
