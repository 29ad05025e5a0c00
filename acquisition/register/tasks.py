"""The Celery task that imports a register."""

from celery import shared_task

from acquisition.register import importing
from analysis.jobs import work_off
from inspections.models.register_imports import RegisterImport


@shared_task(name=RegisterImport.task)
def import_register(pk: int) -> None:
    work_off(RegisterImport, pk, importing.import_register)
