from django.urls import URLPattern

app_name = "weld"
urlpatterns: list[URLPattern] = []
