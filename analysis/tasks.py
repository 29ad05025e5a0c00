"""The Celery task that analyses a recording."""

from celery import shared_task

from analysis import running
from analysis.jobs import work_off
from inspections.models import Run


@shared_task(name=Run.task)
def analyse_run(pk: int) -> None:
    work_off(Run, pk, running.analyse)
