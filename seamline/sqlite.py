"""Let a writer that waits for SQLite in at the first gap between two transactions.

SQLite has one writer and no queue. By itself it soon looks only ten times a second whether the
lock is free, and so misses nearly every gap that bulk work leaves.
"""

import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

BUSY_TIMEOUT_MS = 3  # Of one try, in which SQLite looks three times.
PAUSE_S = 0.002
# Not SQLITE_BUSY_SNAPSHOT: no waiting makes an outdated read current again.
WORTH_WAITING = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")


def poll_often(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}")
        if _retry_while_busy not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _retry_while_busy)


def _retry_while_busy(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    """A statement that found the database busy has done nothing, so it can be sent again."""
    deadline = time.monotonic() + float(context["connection"].settings_dict["OPTIONS"]["timeout"])
    while True:
        try:
            return execute(sql, params, many, context)
        except OperationalError as error:
            is_busy = getattr(error.__cause__, "sqlite_errorname", "") in WORTH_WAITING
            # `many` may have used up an iterator. It runs in transactions, which have the lock.
            if not is_busy or many or time.monotonic() > deadline:
                raise
        time.sleep(PAUSE_S)
