from django.urls import URLPattern

app_name = "viewers"
urlpatterns: list[URLPattern] = []
