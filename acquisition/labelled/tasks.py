"""The Celery task that reads a labelled set."""

from celery import shared_task

from acquisition.labelled import importing
from analysis.jobs import work_off
from inspections.models.training import LabelledSet


@shared_task(name=LabelledSet.task)
def import_labelled_set(pk: int) -> None:
    work_off(LabelledSet, pk, importing.import_set)
