"""The pages' reports and dossiers, for whoever has a token in place of a session."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from inspections.reports import views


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
