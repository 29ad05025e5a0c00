"""Read the arrays inside an .npz without pickle and, where large, a block at a time."""

import math
import struct
import zipfile
import zlib
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from acquisition.readers.archives import can_unpack, report_damage
from acquisition.readers.array_limits import check_finite
from inspections.storage.measurements import MeasurementError

MAX_WHOLE_BYTES = 512 * 2**20
INFLATE_STEP_BYTES = 2**20  # Small enough to stay in the processor's cache.


class ZippedArray:
    """One .npy member of an open archive. Slicing it reads those rows and no others.

    It is not memory-mapped, because mapped pages count as resident memory.
    """

    def __init__(self, file: IO[bytes], archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
        self.name = entry.filename.removesuffix(".npy")
        self._file, self._entry = file, entry
        if not can_unpack(entry):
            raise MeasurementError(
                f"{self.name} is encrypted, or compressed in a way that NumPy does not write. "
                "Save it with numpy.savez or numpy.savez_compressed."
            )
        with report_damage(self.name):
            self._member = archive.open(entry)
            self.shape, self._by_column, self.dtype = self._read_header()
            self._header_bytes = self._member.tell()
            self._member.seek(0)
            self._checked_crc = zlib.crc32(self._member.read(self._header_bytes))
        self._checked_bytes = self._header_bytes
        self._whole: NDArray[Any] | None = None
        if self.dtype.kind not in "biufUS":
            raise MeasurementError(
                f"{self.name} holds values of the type {self.dtype}. Save it as plain real "
                "numbers; pickled objects are never opened."
            )
        self.size_bytes = math.prod(self.shape) * self.dtype.itemsize
        if self._header_bytes + self.size_bytes != entry.file_size:
            raise MeasurementError(
                f"{self.name} declares {self.size_bytes:,} bytes but holds "
                f"{entry.file_size - self._header_bytes:,}. Copy or save the file again."
            )

    def _read_header(self) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
        # Later versions of .npy serve records with very many or non-Latin field names, and can
        # declare a header of gigabytes.
        if npy.read_magic(self._member) != (1, 0):
            raise ValueError("its header is not that of a plain array")
        return npy.read_array_header_1_0(self._member)

    def whole(self, *, limit_bytes: int = MAX_WHOLE_BYTES) -> NDArray[Any]:
        if self.size_bytes > limit_bytes:
            raise MeasurementError(
                f"{self.name} takes {self.size_bytes:,} bytes, above its limit of "
                f"{limit_bytes:,}. Check that it is the right array, and save it in rising order."
            )
        values = self._read(0, math.prod(self.shape))
        values = values.reshape(self.shape, order="F" if self._by_column else "C")
        check_finite(self.name, values)
        return values

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        if self._by_column:
            return self._transposed()[rows].copy()
        start, stop, step = rows.indices(self.shape[0])
        if step < 1:
            raise IndexError("A stack is read in rising order.")
        count, row_values = max(stop - start, 0), math.prod(self.shape[1:])
        block = self._read(start * row_values, count * row_values).reshape(count, *self.shape[1:])
        check_finite(self.name, block, first_row=start)
        return block[::step]

    def _transposed(self) -> NDArray[Any]:
        """A transposed array is saved column by column, so no row of it can be read alone."""
        if self.size_bytes > MAX_WHOLE_BYTES:
            raise MeasurementError(
                f"{self.name} is saved in Fortran order, which is read only up to "
                f"{MAX_WHOLE_BYTES // 2**20} MiB. Save numpy.ascontiguousarray({self.name})."
            )
        if self._whole is None:
            self._whole = self.whole()
        return self._whole

    def _read(self, first: int, count: int) -> NDArray[Any]:
        offset = self._header_bytes + first * self.dtype.itemsize
        with report_damage(self.name):
            values = np.empty(count, self.dtype)
            if self._entry.compress_type == zipfile.ZIP_STORED:
                self._copy_stored(offset, values.view(np.uint8).data)
            else:
                self._inflate(offset, values.view(np.uint8).data)
        return values.astype(self.dtype.newbyteorder("="), copy=False)

    def _inflate(self, offset: int, target: memoryview) -> None:
        self._member.seek(offset)
        for at in range(0, len(target), INFLATE_STEP_BYTES):
            part = target[at : at + INFLATE_STEP_BYTES]
            if self._member.readinto(part) != len(part):  # type: ignore[attr-defined]
                raise EOFError("it ends early")

    def _copy_stored(self, offset: int, target: memoryview) -> None:
        """Read straight from the file: zipfile would copy twice, and seeks by reading."""
        self._file.seek(self._entry.header_offset + 26)
        name_bytes, extra_bytes = struct.unpack("<HH", self._file.read(4))
        self._file.seek(name_bytes + extra_bytes + offset, 1)
        if self._file.readinto(target) != len(target):  # type: ignore[attr-defined]
            raise EOFError("it ends early")
        if offset <= self._checked_bytes < offset + len(target):
            self._checked_crc = zlib.crc32(
                target[self._checked_bytes - offset :], self._checked_crc
            )
            self._checked_bytes = offset + len(target)
        if self._checked_bytes == self._entry.file_size and self._checked_crc != self._entry.CRC:
            raise zipfile.BadZipFile("its checksum is wrong")
