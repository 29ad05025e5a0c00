"""Keeping files: on disk for good before any row names them, and never changed after."""

import errno
import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from filelock import FileLock, Timeout

from inspections.models import StoredFile

CHUNK_BYTES = 2**20
GRACE_S = 60  # A cached file that was just handed out may not have been opened yet.


class StorageError(Exception):
    """A stored file is not there, or not as it was stored."""


@contextmanager
def scratch() -> Iterator[Path]:
    """A path to write to, on the data folder's own disk. It is gone afterwards."""
    folder: Path = settings.SCRATCH_DIR / f"{uuid.uuid4().hex}.held"
    lock = folder.with_suffix(".lock")
    try:
        with FileLock(lock):  # It tells clear_scratch that this process is alive.
            folder.mkdir()
            yield folder / "file"
    finally:
        _remove(folder, lock)


def clear_scratch(*, age_s: float = 24 * 3600) -> None:
    """Remove what killed processes left. What libraries put here has no lock, and goes by age."""
    for path in settings.SCRATCH_DIR.iterdir():
        with suppress(Timeout, OSError):
            if path.suffix == ".held":
                with FileLock(lock := path.with_suffix(".lock"), timeout=0):
                    pass
                _remove(path, lock)
            elif path.suffix != ".lock" and time.time() - path.stat().st_mtime >= age_s:
                _remove(path)


def _remove(*paths: Path) -> None:
    for path in paths:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()


def keep(path: Path) -> StoredFile:
    """Move a scratch file into storage."""
    stored = put(path)
    StoredFile.objects.bulk_create([stored], ignore_conflicts=True)
    return StoredFile.objects.get(pk=stored.pk)


def keep_copy(source: "IO[bytes] | File[Any]") -> StoredFile:
    """Copy an open file into storage, leaving the source as it is."""
    with scratch() as path:
        _copy(source, path)
        return keep(path)


def put(path: Path) -> StoredFile:
    """Move a scratch file into storage, and return its row unsaved."""
    with path.open("r+b") as file, ThreadPoolExecutor(1) as pool:
        syncing = pool.submit(os.fsync, file.fileno())  # For a large file, each takes a while.
        stored = StoredFile(sha256=checksum(file), size_bytes=path.stat().st_size)
        syncing.result()
    put_as(path, stored.name)
    if not isinstance(storages["default"], FileSystemStorage):
        _cache(path, stored)
    return stored


def put_as(path: Path, name: str) -> None:
    """Store a scratch file under this name. Backups and `verify` know only those of `keep`."""
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        _rename_durably(path, Path(storage.path(name)))
    else:
        with path.open("rb") as file:
            storage.save(name, File(file))


def open_stored(stored: StoredFile) -> "File[bytes]":
    """The file as storage holds it now, past any cache."""
    try:
        return storages["default"].open(stored.name)
    except FileNotFoundError as error:
        raise _damaged(stored, "is missing") from error


def local_path(stored: StoredFile) -> Path:
    """Where this machine can read the file. Remote storage is fetched into a cache."""
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        if not storage.exists(stored.name):
            raise _damaged(stored, "is missing")
        return Path(storage.path(stored.name))
    cached: Path = settings.CACHE_DIR / stored.name
    try:
        os.utime(cached)  # The cache drops what was used longest ago.
    except FileNotFoundError:
        with scratch() as path, open_stored(stored) as remote:
            _copy(remote, path)
            with path.open("r+b") as copy:
                if checksum(copy) != stored.sha256:
                    raise _damaged(stored, "has changed") from None
                os.fsync(copy.fileno())
            _cache(path, stored)
    return cached


def checksum(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def is_disk_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, means that there was no room to write."""
    while error:
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
            or getattr(error, "sqlstate", None) == "53100"  # PostgreSQL's disk_full.
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def _damaged(stored: StoredFile, how: str) -> StorageError:
    return StorageError(f"The stored file {stored.name} {how}. Run `seamline verify`.")


def _copy(source: "IO[bytes] | File[Any]", path: Path) -> None:
    with path.open("wb") as copy:
        shutil.copyfileobj(source, copy, CHUNK_BYTES)


def _cache(path: Path, stored: StoredFile) -> None:
    """Add a file to the cache, and drop the least recently used that no longer fit.

    Measuring the cache takes a while, so it is done once a minute, and for each large file.
    """
    os.utime(path)
    _rename_durably(path, settings.CACHE_DIR / stored.name)
    trimmed: Path = settings.CACHE_DIR / "trimmed"
    is_recent = trimmed.exists() and time.time() - trimmed.stat().st_mtime < GRACE_S
    if is_recent and stored.size_bytes < settings.CACHE_BYTES / 1000:
        return
    trimmed.touch()
    entries = []
    for entry in settings.CACHE_DIR.glob("*/*"):
        with suppress(FileNotFoundError):  # Other processes trim too.
            facts = entry.stat()
            entries.append((facts.st_mtime, facts.st_size, entry))
    room = settings.CACHE_BYTES
    for used_at, size, entry in sorted(entries, reverse=True):
        room -= size
        if room < 0 and time.time() - used_at > GRACE_S:
            with suppress(OSError):
                entry.unlink()


def _rename_durably(source: Path, target: Path) -> None:
    is_new_folder = not target.parent.exists()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except PermissionError:  # Windows will not replace an open file. It has the same bytes.
        if not target.exists():
            raise
    for folder in target.parents[: 3 if is_new_folder else 1]:
        sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """A file's name lives in its folder, which reaches the disk by itself only later."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
