"""The Celery task that trains a model."""

from celery import shared_task

from analysis.jobs import work_off
from analysis.training import running
from inspections.models.training import TrainedModel


@shared_task(name=TrainedModel.task)
def train_model(pk: int) -> None:
    work_off(TrainedModel, pk, running.train)
