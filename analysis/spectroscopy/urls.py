from django.urls import URLPattern

app_name = "spectroscopy"
urlpatterns: list[URLPattern] = []
