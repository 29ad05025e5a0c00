"""The index of every file in storage."""

from django.db import models


class StoredFile(models.Model):
    """Bytes that never change, named by their checksum: an original, arrays or a model."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size_bytes = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.sha256

    @property
    def name(self) -> str:
        """Its place in Django's default storage."""
        return f"{self.sha256[:2]}/{self.sha256}"
