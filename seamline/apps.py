from importlib import import_module

from django.apps import AppConfig


class SeamlineConfig(AppConfig):
    name = "seamline"

    def ready(self) -> None:
        import_module("seamline.celery")
