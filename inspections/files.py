"""Keeping files: on disk for good before any row names them, and never changed after."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages

from inspections.models import StoredFile


@contextmanager
def scratch() -> Iterator[Path]:
    """A path to write to, on the data folder's own disk. It is gone afterwards."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        yield Path(folder) / "file"


def keep(path: Path) -> StoredFile:
    """Move a scratch file into storage."""
    with path.open("r+b") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        os.fsync(file.fileno())
    stored = StoredFile(sha256=digest, size_bytes=path.stat().st_size)
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        _rename_durably(path, Path(storage.path(stored.name)))
    elif not storage.exists(stored.name):
        with path.open("rb") as file:
            storage.save(stored.name, File(file))
    StoredFile.objects.bulk_create([stored], ignore_conflicts=True)
    return StoredFile.objects.get(pk=digest)


def keep_copy(source: "IO[bytes] | File[Any]") -> StoredFile:
    """Copy an open file into storage, leaving the source as it is."""
    with scratch() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        return keep(path)


def local_path(stored: StoredFile) -> Path:
    """Where this machine can read the file. Remote storage is fetched once, into a cache."""
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        return Path(storage.path(stored.name))
    cached: Path = settings.DATA_DIR / "cache" / stored.name
    if not cached.exists():
        with scratch() as path:
            with storage.open(stored.name) as remote, path.open("wb") as copy:
                shutil.copyfileobj(remote, copy)
            _rename_durably(path, cached)
    return cached


def _rename_durably(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    if os.name == "posix":  # The new name lives in the folder, which has its own cache.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
