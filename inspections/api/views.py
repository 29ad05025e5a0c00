"""What every endpoint does: show only the user's projects, and say when to ask again from."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, ClassVar

from django.core import exceptions
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers, status
from rest_framework.exceptions import APIException, PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.viewsets import ReadOnlyModelViewSet

from inspections.accounts.access import visible
from inspections.exports.changes import relations, with_changed_at
from inspections.exports.formats import iso_time
from inspections.models import Project, Record, Role
from inspections.workflow.changes import StaleRevisionError

# A row is stamped when it is written but seen only once its transaction ends.
OVERLAP = timedelta(minutes=10)


def next_since() -> dict[str, str]:
    """The header with an `updated_since` that misses nothing. Take it before reading."""
    return {"Next-Updated-Since": iso_time(timezone.now() - OVERLAP)}


class RecordViewSet(ReadOnlyModelViewSet[Any]):
    # The joins, and the time of the last change, follow from the serializer's fields.
    lookup_value_converter = "int"
    prefetch: ClassVar[tuple[str, ...]] = ()
    reading_role: ClassVar[Role] = Role.VIEWER

    @property
    def model(self) -> type[Record]:
        return self.get_serializer_class().Meta.model  # type: ignore[attr-defined]

    def get_queryset(self) -> QuerySet[Any]:
        fields = self.get_serializer_class()().fields.values()  # type: ignore[attr-defined]
        lookups = ["__".join(field.source_attrs) for field in fields]
        records = visible(self.request.user, self.model, self.reading_role)
        if joins := relations(self.model, lookups):
            records = records.select_related(*joins)
        return with_changed_at(records, lookups).prefetch_related(*self.prefetch)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        headers = next_since()
        chosen = self.filter_queryset(self.filterable()).values_list("pk", flat=True)
        pks = self.paginate_queryset(chosen) or []
        found = self.get_queryset().in_bulk(pks)
        page = self.get_serializer([found[pk] for pk in pks if pk in found], many=True)
        return Response(self.get_paginated_response(page.data).data, headers=headers)

    def filterable(self) -> QuerySet[Any]:
        """What a list counts and skips through. Only its page's rows pay for the fields' joins."""
        if "updated_since" in self.request.query_params:
            return self.get_queryset()
        return visible(self.request.user, self.model, self.reading_role)

    def answer(self, record: Record, status_code: int = status.HTTP_200_OK) -> Response:
        """The record as it is stored now, just as GET gives it."""
        stored = self.get_queryset().get(pk=record.pk)
        return Response(self.get_serializer(stored).data, status_code)


class Conflict(APIException):
    status_code = status.HTTP_409_CONFLICT


@contextmanager
def writing() -> Iterator[None]:
    """One transaction, in which what the workflow refuses becomes 400 or 409."""
    try:
        with transaction.atomic():
            yield
    except StaleRevisionError as error:
        raise Conflict(" ".join(error.messages)) from error
    except exceptions.ValidationError as error:
        errors = serializers.as_serializer_error(error)
        if general := errors.pop(exceptions.NON_FIELD_ERRORS, None):
            errors[api_settings.NON_FIELD_ERRORS_KEY] = general
        raise ValidationError(errors) from error
    except IntegrityError as error:
        raise ValidationError({"detail": "Someone else has just added this."}) from error


def require_anywhere(request: Request, role: Role) -> None:
    """Turn away, before the body is read, whoever has this role in no project."""
    user = request.user
    if not user.is_superuser and not visible(user, Project, role).exists():
        raise PermissionDenied(f"This needs the role of {role.label.lower()} in the project.")


def inspectors_body(kind: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """The checked body of a request that only an inspector may make."""
    require_anywhere(request, Role.INSPECTOR)
    body = kind(data=request.data, context={"request": request})
    body.is_valid(raise_exception=True)
    return dict(body.validated_data)
