"""List the files of a watched folder and copy them out, without ever writing to it.

The folder is polled, since a network share sends no notice of what other machines write.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from acquisition.ingest.clutter import CLUTTER
from inspections.models import StoredFile
from inspections.storage.files import CHUNK_BYTES


class FileState(NamedTuple):
    """A file's size and time of change, which show whether it has been written to."""

    size_bytes: int
    modified_ns: int

    @classmethod
    def of(cls, facts: os.stat_result) -> "FileState":
        return cls(facts.st_size, facts.st_mtime_ns)


def list_files(
    folder: Path, on_error: Callable[[Path, OSError], None]
) -> Iterator[tuple[Path, FileState]]:
    """Every ordinary file at any depth. A link is left alone: it could lead to any file here."""
    pending = [folder]
    while pending:
        place = pending.pop()
        try:
            with os.scandir(place) as listing:
                entries = [entry for entry in listing if not CLUTTER.match(entry.name)]
        except OSError as error:
            on_error(place, error)
            continue
        for entry in entries:
            try:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(Path(entry.path))
                elif entry.is_file(follow_symlinks=False):
                    # Not entry.stat(): on Windows that lags behind a file that is open.
                    yield Path(entry.path), FileState.of(os.lstat(entry.path))
            except FileNotFoundError:
                continue
            except OSError as error:
                on_error(Path(entry.path), error)


def copy_if_unchanged(source: Path, state: FileState, target: Path) -> bool:
    """Copy the file, and say whether it stayed in the given state from first byte to last."""
    with _open(source) as file, target.open("wb") as copy:
        shutil.copyfileobj(file, copy, CHUNK_BYTES)
        return FileState.of(os.fstat(file.fileno())) == state and copy.tell() == state.size_bytes


def begins_with(path: Path, stored: StoredFile) -> bool:
    """Whether there is a file here whose first bytes are the stored one's."""
    try:
        return stored.sha256 in checksums_of_beginnings(path, [stored.size_bytes])
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return False


def checksums_of_beginnings(path: Path, sizes_bytes: Iterable[int]) -> list[str]:
    """The SHA-256 of the file's first so many bytes, for each size, from one reading."""
    digest, checksums = hashlib.sha256(), []
    with _open(path) as file:
        for size_bytes in sorted(sizes_bytes):
            while chunk := file.read(min(size_bytes - file.tell(), CHUNK_BYTES)):
                digest.update(chunk)
            checksums.append(digest.hexdigest())
    return checksums


def _open(path: Path) -> IO[bytes]:
    no_links = getattr(os, "O_NOFOLLOW", 0)
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | no_links))
