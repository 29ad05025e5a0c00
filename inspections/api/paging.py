"""Limit and offset, over an order that cannot shift between pages."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request

MAX_LIMIT = 10_000


class PageSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT)
    offset = serializers.IntegerField(required=False, min_value=0, max_value=2**53)


class Paging(LimitOffsetPagination):
    default_limit = 100
    limit_query_description = f"Records a page: {default_limit} unless given, at most {MAX_LIMIT}."
    offset_query_description = "Records to skip."

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        # The base class would put a default in place of a bad value, and say nothing.
        PageSerializer(data=request.query_params).is_valid(raise_exception=True)
        return super().paginate_queryset(in_stable_order(queryset), request, view)


def in_stable_order(records: QuerySet[Any]) -> QuerySet[Any]:
    """By id, after whatever order was asked for. A new record then joins at the end."""
    return records.order_by(*records.query.order_by, "pk")
