"""Where `seamline capture` shows what it has seen so far."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from acquisition.api.fields import Destination, Finite
from inspections.api.negotiation import SafeJSONParser
from inspections.api.views import require_anywhere
from inspections.models import Role
from inspections.models.intake import LiveView

MAX_PROFILES = 12
MAX_POINTS = 1_000
MAX_BYTES = 2**20


class LiveProfileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    unit = serializers.ChoiceField(("share", "K"))
    time_s = serializers.ListField(child=Finite(), max_length=MAX_POINTS)
    values = serializers.ListField(child=Finite(allow_null=True), max_length=MAX_POINTS)


class PictureSerializer(serializers.Serializer[Any]):
    instrument = serializers.CharField(max_length=200, allow_blank=True)
    simulated = serializers.BooleanField()
    frames = serializers.IntegerField(min_value=0, max_value=10**9)
    elapsed_s = Finite(min_value=0, max_value=1e7)
    note = serializers.CharField(max_length=200, allow_blank=True)
    profiles = LiveProfileSerializer(many=True, max_length=MAX_PROFILES)  # type: ignore[call-arg]


class LiveSerializer(Destination):
    picture = PictureSerializer(allow_null=True, help_text="Null when the capture has ended.")


class Live(APIView):
    parser_classes = (SafeJSONParser,)

    @extend_schema(request=LiveSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        """Replace the live picture on a weld's page. It is shown, and never kept as evidence."""
        require_anywhere(request, Role.OPERATOR)
        if len(request.body) > MAX_BYTES:
            raise serializers.ValidationError({"detail": "Thin the profiles to under 1 MiB."})
        sent = LiveSerializer(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        weld, picture = sent.validated_data["weld"], sent.validated_data["picture"]
        if picture is None:
            LiveView.objects.filter(weld=weld).delete()
        else:
            LiveView.objects.update_or_create(weld=weld, defaults={"picture": picture})
        return Response(status=status.HTTP_204_NO_CONTENT)
