"""A query's rows as Arrow batches: whole columns, so that Python need not handle each cell."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.csv
from django.conf import settings
from django.core.exceptions import EmptyResultSet
from django.db import connection, models, transaction
from django.db.models import QuerySet

BATCH_ROWS = 5000  # Enough to hide the cost of a call into Arrow, and only a few MB.
# Past 8 tables PostgreSQL joins in the order written, so it would filter the welds last.
_REORDER_JOINS = "SET LOCAL join_collapse_limit = 16; SET LOCAL from_collapse_limit = 16"
TIME = pa.timestamp("us", "UTC")

_TYPES = (  # A DateTimeField is also a DateField, so it comes first. Any other field is text.
    (models.BooleanField, pa.bool_()),
    (models.IntegerField, pa.int64()),
    (models.FloatField, pa.float64()),
    (models.DateTimeField, TIME),
    (models.DateField, pa.date32()),
)


class Query:
    """A `values_list`, with a name for each of its columns. It is compiled once."""

    def __init__(self, values: QuerySet[Any, Any], names: Iterable[str]) -> None:
        compiler = values.query.clone().get_compiler(connection=connection)
        try:
            self._sql, self._parameters = compiler.as_sql()
        except EmptyResultSet:  # Its columns are known by then.
            self._sql = ""
        types = (_type_of(expression.output_field) for expression, _, _ in compiler.select)
        self.schema = pa.schema(zip(names, types, strict=True))

    def batches(self) -> Iterator[pa.RecordBatch]:
        if not self._sql:
            return
        if connection.vendor == "postgresql":
            sql = connection.ops.compose_sql(self._sql, self._parameters)  # type: ignore[attr-defined]
            yield from _copied(sql, self.schema)
        else:
            with connection.cursor() as cursor:
                cursor.execute(self._sql, self._parameters)
                yield from of_rows(cursor.cursor, self.schema)


def _type_of(field: "models.Field[Any, Any]") -> pa.DataType:
    if isinstance(field, models.ForeignKey):
        return _type_of(field.target_field)
    return next((arrow for kind, arrow in _TYPES if isinstance(field, kind)), pa.string())


def _copied(sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """COPY goes to a file first, so that a slow reader does not keep a query running."""
    with TemporaryFile(dir=settings.SCRATCH_DIR) as file:
        sizes = []
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_REORDER_JOINS)
            with cursor.copy(f"COPY ({sql}) TO STDOUT CSV") as copy:
                lines = iter(copy)  # Each is one whole row.
                while block := b"".join(islice(lines, BATCH_ROWS)):
                    sizes.append(file.write(block))
        file.seek(0)
        for size in sizes:
            yield from _parsed(file.read(size), schema).to_batches()


def _parsed(block: bytes, schema: pa.Schema) -> pa.Table:
    return pyarrow.csv.read_csv(
        # Arrow skips the empty line. Without it, it would strip a byte order mark from a cell.
        pa.BufferReader(b"\n" + block),
        pyarrow.csv.ReadOptions(
            column_names=schema.names, block_size=len(block) + 1, use_threads=False
        ),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=schema,
            true_values=["t"],
            false_values=["f"],
            null_values=[""],  # Empty text is in quotes, and NULL is not.
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def of_rows(rows: Iterable[Sequence[Any]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    rows = iter(rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        columns = zip(zip(*batch, strict=True), schema.types, strict=True)
        yield pa.record_batch([_column(cells, kind) for cells, kind in columns], schema=schema)


def _column(cells: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if kind == TIME:  # SQLite gives a computed time as text, in UTC without saying so,
        return pa.array(cells).cast(pa.timestamp("us")).cast(TIME)
    if kind in (pa.bool_(), pa.date32()):  # and a computed flag as a number.
        return pa.array(cells).cast(kind)
    return pa.array(cells, kind)
