"""The Celery task that selects bands."""

from celery import shared_task

from analysis.jobs import work_off
from analysis.spectroscopy import selecting
from inspections.models.spectroscopy import BandSelection


@shared_task(name=BandSelection.task)
def select_bands(pk: int) -> None:
    work_off(BandSelection, pk, selecting.select)
