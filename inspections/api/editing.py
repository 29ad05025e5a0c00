"""Adding, changing, voiding and retiring the register's records over REST."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.accounts.access import permitted
from inspections.api.fields import StrictSerializer, project_named
from inspections.api.views import RecordViewSet, require_anywhere, writing
from inspections.models import Project, RegisterRecord
from inspections.standards.natural_order import sort_key
from inspections.workflow import editing, removing
from inspections.workflow.reasons import MAX_REASON
from inspections.workflow.rights import role_to_edit


class ProjectCode(serializers.Serializer[Any]):
    project = serializers.CharField(max_length=100)


class Reason(StrictSerializer):
    reason = serializers.CharField(max_length=MAX_REASON)


class RegisterViewSet(RecordViewSet):
    def create(self, request: Request) -> Response:
        owner = self._owner(request)
        values = self._values(request, context=owner)
        values.pop("revision", None)
        with writing():
            record = self.add(values | owner)
        return self.answer(record, status.HTTP_201_CREATED)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change the fields that are sent. With a `revision` that is out of date: 409."""
        record = self._editable(pk)
        project = getattr(record, "project", None)
        values = self._values(request, context={"project": project}, partial=True)
        if project and sort_key(values.pop("project", project.code)) != project.sort_key:
            raise ValidationError({"project": ["A record cannot move to another project."]})
        with writing():
            self.change(record, values, values.pop("revision", None))
        return self.answer(record)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: int) -> Response:
        """Bring back what was voided or retired."""
        with writing():
            removing.restore(record := self._editable(pk), request.user)
        return self.answer(record)

    def add(self, values: dict[str, Any]) -> Any:
        record = self.model(**values)
        editing.save(record, self.request.user)
        return record

    def change(self, record: Any, values: dict[str, Any], revision: int | None) -> None:
        editing.update(record, values, self.request.user, seen_revision=revision)

    def _remove(self, request: Request, pk: int) -> Response:
        record = self._editable(pk)
        body = Reason(data=request.data)
        body.is_valid(raise_exception=True)
        with writing():
            removing.remove(record, request.user, body.validated_data["reason"])
        return self.answer(record)

    def _editable(self, pk: int) -> RegisterRecord:
        records: QuerySet[Any] = self.model.objects.all()
        return permitted(self.request.user, records, pk, role_to_edit(self.model))

    def _values(self, request: Request, **options: Any) -> dict[str, Any]:
        serializer = self.get_serializer(data=request.data, **options)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def _owner(self, request: Request) -> dict[str, Project]:
        """The project that the body names, once it is sure that the user may add to it."""
        if self.model is Project:
            if not request.user.is_superuser:
                raise PermissionDenied("Only a superuser can add a project.")
            return {}
        require_anywhere(request, role := role_to_edit(self.model))
        if not isinstance(request.data, Mapping):
            raise ValidationError({"detail": "Send one JSON object, or a form."})
        named = ProjectCode(data=request.data)
        named.is_valid(raise_exception=True)
        try:
            return {"project": project_named(named.validated_data["project"], request.user, role)}
        except ValidationError as error:
            raise ValidationError({"project": error.detail}) from error


class VoidableViewSet(RegisterViewSet):
    @extend_schema(request=Reason)
    @action(detail=True, methods=["post"])
    def void(self, request: Request, pk: int) -> Response:
        """Void a record made by mistake. Once its inspection has begun, only an inspector may."""
        return self._remove(request, pk)


class RetirableViewSet(RegisterViewSet):
    @extend_schema(request=Reason)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: int) -> Response:
        """It keeps its welds, and is given no new ones."""
        return self._remove(request, pk)
