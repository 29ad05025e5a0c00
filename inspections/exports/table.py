"""What the exports share: columns that are database lookups, read without building models."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

import pyarrow as pa
from django.db.models import BooleanField, Case, Expression, Q, QuerySet, Subquery, When

from inspections.exports.batches import Query
from inspections.exports.changes import with_changed_at
from inspections.models import Weld

Row = list[Any]
Spelling = Mapping[type, Callable[[Any], Any]]  # How a file format writes each type of value.


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Which of the welds' rows to give, by the names of the filters. The default is all."""

    # Only rows that changed from then on. Those that left the table come with `current` false.
    updated_since: datetime | None = None
    source: str = ""
    profile: str = ""
    defect: str = ""
    review: str = ""


class Table:
    name: ClassVar[str]
    foreign_filters: ClassVar[tuple[str, ...]] = ()  # Of Wanted: they mean nothing here.
    columns: Mapping[str, str | Expression]  # Each column's name, and its lookup.
    other_times: ClassVar[
        tuple[Expression | Subquery, ...]
    ] = ()  # When what subqueries read last changed.

    def __init__(self, welds: QuerySet[Weld], wanted: Wanted | None = None) -> None:
        wanted = wanted or Wanted()
        lookups = [each for each in self.columns.values() if isinstance(each, str)]
        self._counted = self.select(welds, wanted)  # Quicker without the columns' joins.
        self.records = with_changed_at(self._counted, lookups, *self.other_times)
        if since := wanted.updated_since:
            self._counted = self.records = self.records.filter(changed_at__gte=since)

    def select(self, welds: QuerySet[Weld], wanted: Wanted) -> QuerySet[Any]:
        raise NotImplementedError

    @property
    def schema(self) -> pa.Schema:
        """The name and type of each column of the file."""
        return self._query.schema

    def count(self) -> int:
        return self._counted.count()

    def batches(self) -> Iterator[pa.RecordBatch]:
        return self._query.batches()

    @cached_property
    def _query(self) -> Query:
        return Query(self.records.values_list(*self.columns.values()), self.columns)


def spell(values: Iterable[Any], spelling: Spelling) -> Row:
    find = spelling.get
    return [write(value) if (write := find(type(value))) else value for value in values]


def own(*names: str) -> dict[str, str]:
    """Columns that are named as their fields are."""
    return {name: name for name in names}


def flag(condition: Q) -> Expression:
    return Case(When(condition, True), default=False, output_field=BooleanField())
