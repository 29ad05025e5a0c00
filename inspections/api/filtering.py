"""Filters that refuse what they do not understand. A typing slip must not widen a report."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import django_filters
from django import forms
from django.db.models import BigIntegerField, QuerySet
from django.utils import timezone
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema_field
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from inspections.api.fields import not_a_choice
from inspections.api.paging import PageSerializer


class StrictFilters(DjangoFilterBackend):
    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> Any:
        if getattr(view, "detail", False):
            return queryset  # What a list leaves out by default can still be fetched by its id.
        filterset = self.get_filterset(request, queryset, view) or NoFilter(request.GET, queryset)
        check(filterset, also=list(PageSerializer().fields) if view.paginator else [])
        return filterset.qs


class NoFilter(django_filters.FilterSet):
    pass


def check(filterset: django_filters.FilterSet, also: Sequence[str] = ()) -> None:
    """Answer 400 to a filter that is unknown, repeated or badly spelt."""
    fields = filterset.form.fields
    known = [*fields, *also]
    errors = {name: list(messages) for name, messages in filterset.errors.items()}
    for name in filterset.data:
        if filterset.form.has_error(name, "invalid_choice"):
            errors[name] = [not_a_choice(value for value, _ in fields[name].choices)]
        elif name not in known:
            errors[name] = [f"Unknown filter. Choose from: {', '.join(known) or 'none here'}."]
        elif len(filterset.data.getlist(name)) > 1 and not isinstance(
            fields.get(name), forms.MultipleChoiceField
        ):
            errors[name] = ["Give this filter once."]
    if errors:
        raise ValidationError(errors)


class MomentField(django_filters.fields.IsoDateTimeField):
    default_error_messages = {
        "invalid": "Give an ISO 8601 time, such as 2026-03-01T06:00:00Z. In an address, + is %2B."
    }

    def to_python(self, value: Any) -> datetime | None:
        with timezone.override(UTC):  # Whatever the shop's zone, a time without one is in UTC.
            moment: datetime | None = super().to_python(value)
        try:
            return moment and moment.astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None


class MomentFilter(django_filters.IsoDateTimeFilter):
    field_class = MomentField


@extend_schema_field(int)
class IdFilter(django_filters.Filter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=BigIntegerField.MAX_BIGINT, **kwargs)


@extend_schema_field(bool)
class FlagFilter(django_filters.TypedChoiceFilter):
    """django-filter's own takes any word that it does not know for no filter at all."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        words = ("true", "false", "True", "False")
        super().__init__(
            *args,
            choices=[(word, word) for word in words],
            coerce=lambda word: word.lower() == "true",
            **kwargs,
        )
