from django.urls import path

from seamline.operations import views

app_name = "operations"
urlpatterns = [
    path("status/", views.status, name="status"),
    path("status/worker-notice/", views.worker_notice, name="worker_notice"),
    path("health/", views.probe, name="health"),
]
