"""Every address. Each part of the product keeps its own in its package."""

from django.contrib.auth import views as auth
from django.urls import include, path

handler404 = "seamline.middleware.not_found"

urlpatterns = [
    path("login/", auth.LoginView.as_view(redirect_authenticated_user=True), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("api/v1/", include("acquisition.api.urls")),
    path("api/v1/", include("inspections.api.urls")),
    path("", include("seamline.operations.urls")),
    path("", include("acquisition.pages.urls")),
    path("", include("acquisition.pages.batches.urls")),
    path("", include("acquisition.pages.register.urls")),
    path("", include("acquisition.pages.labelled.urls")),
    path("", include("analysis.baselines.urls")),
    path("", include("analysis.prediction.urls")),
    path("", include("analysis.spectroscopy.urls")),
    path("", include("analysis.training.urls")),
    path("", include("analysis.viewers.urls")),
    path("", include("inspections.reports.urls")),
    path("", include("inspections.pages.acceptance.urls")),
    path("", include("inspections.pages.alerts.urls")),
    path("", include("inspections.pages.drift.urls")),
    path("", include("inspections.pages.passes.urls")),
    path("", include("inspections.pages.lots.urls")),
    path("", include("inspections.pages.paper.urls")),
    path("", include("inspections.pages.weld.urls")),
    path("", include("inspections.pages.urls")),
]
