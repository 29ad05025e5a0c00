"""The Celery app. Its settings are the CELERY_* names in seamline.settings."""

from celery import Celery

app = Celery("seamline")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # Web threads send tasks through the default app.
app.autodiscover_tasks(["acquisition", "analysis", "analysis.spectroscopy", "analysis.training"])
