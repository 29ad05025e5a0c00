from django.urls import URLPattern

app_name = "intake_api"
urlpatterns: list[URLPattern] = []
