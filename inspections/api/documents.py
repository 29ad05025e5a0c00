"""The pages' reports, weld logs and dossiers, for whoever has a token in place of a session."""

from django.core.exceptions import ValidationError as Refusal
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.views import APIView

from inspections.accounts.access import listed
from inspections.api.filtering import check
from inspections.models import Weld
from inspections.reports import views
from inspections.reports.selection import Selection
from inspections.search.filters import WeldFilter


class WeldReport(APIView):
    """The weld's report. Without a standing verdict it is marked as a draft."""

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return views.weld_report(request, pk)


class SpecimenDossier(APIView):
    """The reports, tables, original files and checksums of the specimen's welds."""

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return views.specimen_dossier(request, pk)


class ProjectDossier(APIView):
    """The reports, tables, original files and checksums of the project's welds."""

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return views.project_dossier(request, pk)


class WeldLog(GenericAPIView[Weld]):
    """A row for each weld that the filters find: its joint data, examinations and repairs."""

    queryset = Weld.objects.none()  # For the schema, which finds the filters through it.
    filterset_class = WeldFilter
    pagination_class = None

    @extend_schema(
        operation_id="weld_log",
        filters=True,
        parameters=[OpenApiParameter("extension", location="path", enum=["pdf", "xlsx"])],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, extension: str) -> HttpResponseBase:
        if extension not in ("pdf", "xlsx"):
            raise NotFound("The weld log comes as .pdf or .xlsx.")
        welds = listed(request.user, Weld)
        check(WeldFilter(request.query_params, welds))
        try:
            return views.made_now(f"weld-log.{extension}", Selection(request.query_params, welds))
        except Refusal as refusal:
            raise ValidationError({"detail": " ".join(refusal.messages)}) from refusal
