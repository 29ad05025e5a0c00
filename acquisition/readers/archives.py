"""Open zip archives (workbooks, .npz files, folders of spectra) within limits of size."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO

from acquisition.readers.refusals import damage_guard
from inspections.storage.measurements import MeasurementError

MAX_ENTRIES = 20_000
MAX_UNPACKED_BYTES = 1024 * 2**20
_MAX_INDEX_BYTES = 400 * MAX_ENTRIES

report_damage = damage_guard(
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, NotImplementedError),
    *(ValueError, SyntaxError, TokenError, TypeError, OverflowError),  # From a .npy header.
)


@contextmanager
def open_archive(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    if _index_bytes(file) > _MAX_INDEX_BYTES:
        raise _too_many_entries()
    with report_damage("The zip archive"):
        archive = zipfile.ZipFile(file)
    with archive:
        if len(archive.infolist()) > MAX_ENTRIES:
            raise _too_many_entries()
        yield archive


def check_contents(archive: zipfile.ZipFile) -> None:
    """Refuse before unpacking. zipfile never yields more than an entry declares."""
    entries = archive.infolist()
    if (size := sum(entry.file_size for entry in entries)) > MAX_UNPACKED_BYTES:
        raise MeasurementError(
            f"It unpacks to {size / 2**20:,.0f} MiB, and the limit is "
            f"{MAX_UNPACKED_BYTES // 2**20:,} MiB. Split it, or save it as CSV or .npz."
        )
    if not all(map(can_unpack, entries)):
        raise MeasurementError(
            "It has a password or an unusual compression. Zip it again with the default settings."
        )


def can_unpack(entry: zipfile.ZipInfo) -> bool:
    is_encrypted = entry.flag_bits & 1
    return not is_encrypted and entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with report_damage("It"), archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _index_bytes(file: IO[bytes]) -> int:
    """Read the size of the list of entries, all of which zipfile would take into memory."""
    file.seek(max(file.seek(0, 2) - 2**16 - 128, 0))
    tail = file.read()
    if (end := tail.rfind(b"PK\x05\x06")) < 0 or end + 22 > len(tail):
        return 0
    is_zip64 = end >= 76 and tail.startswith(b"PK\x06\x07", end - 20)
    layout, at = ("<40xQ", end - 76) if is_zip64 else ("<12xI", end)
    return int(struct.unpack_from(layout, tail, at)[0])


def _too_many_entries() -> MeasurementError:
    return MeasurementError(f"The zip archive holds more than {MAX_ENTRIES:,} files. Split it.")
