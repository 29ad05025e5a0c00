"""Twenty users beside bulk work, on PostgreSQL: gunicorn, Redis and two workers."""

from collections.abc import Iterator

from benchmarks.load.scenario import measure
from benchmarks.measure import Row


def run() -> Iterator[Row]:
    yield measure(services=True)
