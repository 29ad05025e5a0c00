"""Pages of a long list, at a cost that does not grow with the list.

Django's paginator counts every row first, which takes longer than fetching a page.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest

from inspections.models.base import M

Row = TypeVar("Row")

PAGE_SIZE = 50
COUNT_LIMIT = 500  # Beyond this, rows are counted only when someone asks with ?count=all.


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    has_next: bool
    total: int
    exact: bool  # If not, there are more than `total`.

    @property
    def first(self) -> int:
        return (self.number - 1) * PAGE_SIZE + 1

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1


def page_of(
    request: HttpRequest,
    records: QuerySet[M],
    *,
    shown: QuerySet[M] | None = None,
    parts: Sequence[QuerySet[M]] = (),
) -> Page[M]:
    """The page that ?page= names.

    `shown` adds joins and annotations, which only the page's own rows then pay for. `parts`
    holds the same records as consecutive ordered lists, for an order that no one index has.
    """
    asked = request.GET.get("page", "")
    number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 8 else 1
    start, end = (number - 1) * PAGE_SIZE, number * PAGE_SIZE
    keys = (part.values_list("pk", flat=True)[: end + 1] for part in parts or [records])
    pks = list(islice(chain.from_iterable(keys), start, end + 1))
    rows = (records.model._default_manager if shown is None else shown).in_bulk(pks[:PAGE_SIZE])

    if len(pks) <= PAGE_SIZE and (pks or number == 1):  # The list ends on this page.
        total, exact = start + len(pks), True
    elif request.GET.get("count") == "all":
        total, exact = records.count(), True
    else:
        limit = max(COUNT_LIMIT, end)
        found = records.order_by().values("pk")[: limit + 1].count()
        total, exact = min(found, limit), found <= limit
    return Page([rows[pk] for pk in pks if pk in rows], number, len(pks) > PAGE_SIZE, total, exact)
