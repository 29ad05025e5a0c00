from django.urls import path

from inspections.reports import views

app_name = "reports"
urlpatterns = [
    path("welds/<int:pk>/report.pdf", views.weld_report, name="weld"),
    path("specimens/<int:pk>/dossier.zip", views.specimen_dossier, name="specimen_dossier"),
    path("projects/<int:pk>/dossier.zip", views.project_dossier, name="project_dossier"),
]
