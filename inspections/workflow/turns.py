"""Long work on the database in short transactions, between which others get their turn."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction

TURN_S = 0.15  # How long one transaction should last.
PAUSE_S = 0.02  # SQLite has one writer and no queue. Those who wait look every few milliseconds.


T = TypeVar("T")


def in_turns(items: Iterable[T]) -> Iterator[T]:
    """For a loop that has a transaction for each item: pause after each turn's worth of them."""
    began = time.monotonic()
    for item in items:
        if time.monotonic() - began > TURN_S:
            _pause(PAUSE_S)
            began = time.monotonic()
        yield item


def _pause(seconds: float) -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(max(seconds, 0))


class Turns:
    """`allowance` is how much work fits in the next turn, in any unit, going by the last one."""

    def __init__(self, first: int, most: int) -> None:
        self.allowance, self._most, self._ended = first, most, 0.0

    @contextmanager
    def take(self, work: int) -> Iterator[None]:
        _pause(self._ended + PAUSE_S - time.monotonic())
        try:
            with transaction.atomic():
                began = time.monotonic()
                yield
        finally:
            self._ended = time.monotonic()
        took_s = max(self._ended - began, 1e-3)
        fitting = min(int(work * TURN_S / took_s), 2 * self.allowance, self._most)
        # A short last turn is mostly overhead, and says little of what would fit.
        self.allowance = max(fitting, 1 if took_s > TURN_S else self.allowance)
