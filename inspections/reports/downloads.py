"""Handing out a file."""

from typing import Any

from django.http import FileResponse


def plain_bytes(file: Any, name: str) -> FileResponse:
    """Always a download: a browser must never show a sender's file as if it were a page."""
    plain_name = name.replace("\\", "/").rpartition("/")[2] or "file"
    return attachment(file, plain_name, "application/octet-stream")


def attachment(file: Any, name: str, content_type: str | None = None) -> FileResponse:
    """Without a type, it has that of its name."""
    response = FileResponse(
        file,
        as_attachment=True,
        filename=name,
        content_type=content_type,
        headers={"Cache-Control": "private, no-store"},
    )
    response.block_size = 2**20
    return response
