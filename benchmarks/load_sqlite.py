"""Twenty users beside bulk work, on SQLite: the embedded server."""

from collections.abc import Iterator

from benchmarks.load.scenario import measure
from benchmarks.measure import Row


def run() -> Iterator[Row]:
    yield measure(services=False)
