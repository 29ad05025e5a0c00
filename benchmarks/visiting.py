"""What runs in a shop's own process: fill it, list its addresses, and time a request."""

import io
import tempfile
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from acquisition.simulators.weld_log import write_weld_log
from benchmarks import large_shop
from benchmarks.measure import timed
from benchmarks.shops import USERS, Request, Visit
from inspections.models import Job, JobStatus, Role, Weld
from inspections.pages import kept_counts
from inspections.workflow.jobs import job_models
from seamline.celery import app
from tests.seamline.addresses import SUPERUSER, WRITES
from tests.seamline.one_of_everything import make_records
from tests.seamline.test_every_url import READ_RULES, addresses

MANAGER = "manager of the oldest project"

_names: dict[str, Any] = {}  # What a request may name.


def fill(welds: int) -> None:
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder:
        records = make_records(_work, Path(folder))
    _work()
    manager = User.objects.create(username=MANAGER)
    for project in ("project", "removed project"):
        records[project].memberships.create(user=manager, role=Role.MANAGER)
    large_shop.fill(welds, records, USERS)
    name_records(records, welds)


def name_records(records: dict[str, Any], welds: int) -> None:
    """For requests: the tests' records as {project.pk}, and large_shop.names as {heat}."""
    seen = records["procedure"].welds.standing().values_list("pk", "revision")
    rows = welds // large_shop.PROJECTS
    _names.update(
        records | large_shop.names(welds),
        seen=" ".join(f"{pk}:{revision}" for pk, revision in seen),
        log=write_weld_log(rows, date(2026, 3, 14), np.random.default_rng(7)),
    )


def every_address() -> list[tuple[str, Request]]:
    """Each read and write that the tests list, by its name. A manager makes those that one may."""

    def user(role: int) -> str:
        return _names["administrator"].username if role == SUPERUSER else MANAGER

    reads = [
        (name, Request([address], user(role)))
        for name, (subject, role) in READ_RULES.items()
        for address in addresses(name, subject, _names)
    ]
    writes = [
        (write.name, Request([address], user(write.role), write.method, write.body))
        for write in WRITES
        for address in addresses(write.name, write.subject, _names)
        if write.name not in ("logout", "inspections:password")  # They end the session.
    ]
    return reads + writes


def visit(request: Request) -> Visit:
    """Make the request, and undo what it did."""
    send = getattr(_client(request.user), request.method.lower())
    body = {name: _filled(value) for name, value in request.body.items()}
    form = {} if request.method in ("GET", "POST") else {"content_type": "application/json"}
    queries = []

    def counting(execute: Any, sql: str, *arguments: Any) -> Any:
        queries.append(sql)
        return execute(sql, *arguments)

    def ask() -> None:
        for address in request.addresses:
            answer = send(_filled(address), body, **form)
            assert answer.status_code < 400, (request, answer.status_code)
            answer.getvalue()
        if request.with_jobs:
            assert {each.status for each in _work()} == {JobStatus.DONE}, request

    with transaction.atomic():
        if request.after:
            globals()[request.after]()
        with connection.execute_wrapper(counting):
            asked = timed(ask)
        transaction.set_rollback(True)
    return Visit(asked.seconds, len(queries))


def change_a_weld() -> None:
    """One that every user sees."""
    Weld.objects.filter(pk=_names["id"]).update(remark="Changed")


def forget_counts() -> None:
    kept_counts._kept.cache_clear()


def _filled(value: Any) -> Any:
    value = _names["log"] if value == "{log}" else value
    if isinstance(value, bytes):
        return io.BytesIO(value)
    return value.format_map(_names) if isinstance(value, str) else value


@cache
def _client(username: str) -> Client:
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username=username))
    return client


def _work() -> list[Job]:
    """Do what is queued, and return those jobs as they ended."""
    app.loader.import_default_modules()
    queued, done = [model.objects.filter(status=JobStatus.QUEUED) for model in job_models()], []
    while jobs := [job for each in queued for job in each.all()]:
        for job in jobs:
            app.tasks[job.task](job.pk)
            job.refresh_from_db()
        done += jobs
    return done
