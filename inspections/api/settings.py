"""How Django REST framework and the OpenAPI schema are set up."""

from typing import Any

REST_FRAMEWORK: dict[str, Any] = {
    # The first names the challenge, which makes a missing token 401 rather than 403.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "inspections.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "inspections.api.negotiation.SafeJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "inspections.api.negotiation.ByAddress",
    "DEFAULT_FILTER_BACKENDS": ["inspections.api.filtering.StrictFilters"],
    "DEFAULT_PAGINATION_CLASS": "inspections.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Seamline",
    "VERSION": "1",
    "DESCRIPTION": "The inspection record of every weld in your projects. Records name each other "
    "by the shop's own codes, quantities carry their unit in their name, and times are in UTC.",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay beside their fields. As components, the many named `status` would collide.
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
}
