"""Sending a file over REST, and asking what became of it."""

from typing import Any

import django_filters
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from acquisition.api.fields import Destination, Finite
from acquisition.ingest import intake, spooling
from acquisition.ingest.states import with_state
from inspections.api.fields import RecordSerializer, code, identifier
from inspections.api.filters import filters_for, on_weld
from inspections.api.views import RecordViewSet, require_anywhere
from inspections.models import JobStatus, Role, Run, Upload


class UploadSerializer(RecordSerializer):
    project = code("project.code", null=True)
    specimen = code("weld.specimen.code", null=True)
    weld = code("weld.code", null=True)
    weld_id = identifier(null=True)
    status = serializers.ChoiceField(
        JobStatus.choices, source="state", help_text="`done` once it is read and analysed."
    )
    error = serializers.CharField(source="problem")
    need = serializers.CharField(source="lack", help_text="What to give, such as `rate_hz`.")
    sha256 = serializers.CharField(source="file_id")
    size_bytes = serializers.IntegerField(source="file.size_bytes")
    recording_ids: serializers.Field = serializers.PrimaryKeyRelatedField(
        source="recordings", many=True, read_only=True
    )
    attachment_ids: serializers.Field = serializers.PrimaryKeyRelatedField(
        source="attachments", many=True, read_only=True
    )
    created_by = code(null=True)

    class Meta:
        model = Upload
        fields = (
            *("name", "status", "error", "need", "sha256", "size_bytes", "recording_ids"),
            *("attachment_ids", "withdrawn_at", "created_by"),
        )


class ReceiptSerializer(UploadSerializer):
    duplicate = serializers.BooleanField(help_text="The weld had these bytes already.")
    notice = serializers.CharField(help_text="What was done about that, in words.")

    class Meta(UploadSerializer.Meta):
        fields = (*UploadSerializer.Meta.fields, "duplicate", "notice")  # type: ignore[assignment]


class SendingSerializer(Destination):
    file = serializers.FileField(allow_empty_file=True)
    weld = serializers.CharField(
        max_length=100, default="", allow_blank=True, help_text="Without one it goes to the inbox."
    )
    speed_mm_s = Finite(required=False, allow_null=True, min_value=1e-6, max_value=1e6)
    rate_hz = Finite(required=False, allow_null=True, min_value=1e-3, max_value=1e7)
    start_mm = Finite(required=False, allow_null=True, min_value=-1e6, max_value=1e6)
    simulated = serializers.BooleanField(default=False)
    kind = serializers.ChoiceField(
        Upload.Declared.choices,
        source="declared",
        default="",
        allow_blank=True,
        help_text="With `radiograph` any image is one. With `attachment` no file is read.",
    )

    def validate_file(self, file: Any) -> Any:
        if len(self.initial_data.getlist("file")) > 1:
            raise serializers.ValidationError("Send one file a request. Zip single spectra.")
        return file


class UploadFilter(
    filters_for(Upload, "name", **on_weld("weld") | {"project": "project__code"})  # type: ignore[misc]
):
    status = django_filters.ChoiceFilter("state", choices=JobStatus)
    sha256 = django_filters.CharFilter("file_id")


class Uploads(RecordViewSet):
    """Original files, and how far the reading and analysis of each have come."""

    serializer_class = UploadSerializer
    filterset_class = UploadFilter
    parser_classes = (MultiPartParser,)
    prefetch = ("recordings", "attachments")

    def get_queryset(self) -> QuerySet[Upload]:
        runs = Run.objects.filter(latest_of__uploads=OuterRef("pk")).order_by("-updated_at")
        changed_at = Greatest(
            "changed_at",
            Coalesce("part_of__updated_at", "updated_at"),
            Coalesce(Subquery(runs.values("updated_at")[:1]), "updated_at"),
        )
        return with_state(super().get_queryset()).annotate(changed_at=changed_at)

    def filterable(self) -> QuerySet[Upload]:
        by_state = "status" in self.request.query_params
        return self.get_queryset() if by_state else super().filterable()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST":
            return super().dispatch(request, *args, **kwargs)
        try:
            with spooling.spooled(request):
                return super().dispatch(request, *args, **kwargs)
        except intake.Refused as refusal:
            return spooling.refusal_response(refusal)

    @extend_schema(request=SendingSerializer, responses={202: ReceiptSerializer})
    def create(self, request: Request) -> Response:
        """Answers once the file is safely stored. To answer `needs_input`, send it again."""
        require_anywhere(request, Role.OPERATOR)
        sent = SendingSerializer(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        file = sent.validated_data.pop("file")
        receipt = intake.receive(file, file.name, user=request.user, **sent.validated_data)
        upload: Any = self.get_queryset().get(pk=receipt.upload.pk)
        upload.duplicate, upload.notice = receipt.duplicate, receipt.notice
        place = reverse("intake_api:uploads-detail", args=[upload.pk], request=request)
        return Response(
            ReceiptSerializer(upload).data, status.HTTP_202_ACCEPTED, headers={"Location": place}
        )
