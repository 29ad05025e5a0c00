"""The Celery task that reads an upload."""

from celery import shared_task

from acquisition import reading
from analysis.jobs import work_off
from inspections.models import Upload


@shared_task(name=Upload.task)
def read_upload(pk: int) -> None:
    work_off(Upload, pk, reading.read)
