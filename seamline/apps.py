from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from seamline import sqlite


class SeamlineConfig(AppConfig):
    name = "seamline"

    def ready(self) -> None:
        import_module("seamline.celery")
        connection_created.connect(sqlite.poll_often)
