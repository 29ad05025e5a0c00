"""Index a text file of any length as blocks of whole lines, and check it for damage.

One quick pass also takes an excerpt: the first lines, the last, and some from all through. That
is enough to find the table, so a long file is never held in memory as text.
"""

import io
import json
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from acquisition.readers.tables.line_ends import LineEnds
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Progress, no_progress

MAX_TEXT_BYTES = 8 * 2**30
MAX_UTF16_BYTES = 2**30  # It is converted in memory.
MAX_LINES = 100_000_000  # An hour at 20 kHz is 72 million.
BLOCK_BYTES = 4 * 2**20  # Also the longest line.
SHORT_BYTES = 2**18  # A file up to this size is its own excerpt.
HEAD_LINES, TAIL_LINES, SPREAD_LINES = 300, 200, 1000
SPREAD_GAP_LINES = 20  # At least, so that the excerpt of a wide table stays a small part of it.
MAX_CELL_LINES = 20  # Of a quoted cell, which must not be cut in two.
INDEX_SHARE = 0.1  # Of the time that reading takes.
STEP = "Reading the file"

# AvaSoft pads the spectrometer's name to 64 bytes, and a C program may end its file with a NUL.
_PADDING = re.compile(rb"spectrometer[^\r\n\0]{0,80}\0{1,64}(?=[\r\n])|\n\0\Z")
_ERASED = b"\xff" * 4  # What flash memory holds where nothing was written.


@dataclass(frozen=True)
class Block:
    start: int  # In bytes.
    stop: int
    lines: range  # Counted from 1.


def decode(content: bytes) -> tuple[str, bool]:
    """Return the text, and whether it was saved as Unicode."""
    content = content.replace(b"\0", b"")  # Only padding gets this far.
    if content.isascii():
        return content.decode(), True
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = unicodedata.normalize("NFC", decoded.unicode_markup or "")  # A Mac splits é in two.
    return text, str(decoded.original_encoding).startswith("utf")


def decode_lines(lines: list[bytes]) -> tuple[list[str], bool]:
    text, is_unicode = decode(b"\n".join(lines))
    return text.split("\n")[: len(lines)], is_unicode


class Text:
    """An open file, which must stay open for as long as blocks are read from it."""

    def __init__(self, file: IO[bytes], progress: Progress = no_progress) -> None:
        self.progress = progress
        self._file, self._lock = _without_utf16(file), threading.Lock()
        self.size_bytes = self._file.seek(0, io.SEEK_END)
        _check_size(self.size_bytes, MAX_TEXT_BYTES)
        self.blocks: list[Block] = []
        picked: dict[int, bytes] = {}
        for block, content, ends in self._index():
            self.blocks.append(block)
            picked |= self._pick(block, content, ends)
            progress(INDEX_SHARE * block.stop / self.size_bytes, STEP)
        lines, self.is_unicode = decode_lines([*picked.values()])
        self.excerpt = dict(zip(picked, lines, strict=True))  # Lines by their numbers.
        self.line_count = self.blocks[-1].lines[-1] if self.blocks else 0
        self.ends_with_newline = self._read(max(self.size_bytes - 1, 0), 1) in b"\r\n"

    @property
    def is_short(self) -> bool:
        return len(self.excerpt) == self.line_count

    @property
    def head(self) -> list[str]:
        return [self.excerpt[line] for line in range(1, HEAD_LINES + 1) if line in self.excerpt]

    def gaps_around(self, lines: range) -> list[Block]:
        """Give what the excerpt leaves out just before and just after these lines."""
        before = max((line for line in self.excerpt if line < lines.start), default=0)
        after = min((line for line in self.excerpt if line >= lines.stop), default=lines.stop)
        gaps = range(before + 1, lines.start), range(lines.stop, after)
        return [block for gap in gaps for block in self.blocks_of(gap)]

    def read(self, block: Block) -> bytes:
        return self._read(block.start, block.stop - block.start)

    def blocks_of(self, lines: range) -> list[Block]:
        """Give the blocks that hold these lines and no others."""
        found = []
        for block in self.blocks:
            kept = range(max(lines.start, block.lines.start), min(lines.stop, block.lines.stop))
            if kept == block.lines:
                found.append(block)
            elif kept:
                ends, first = LineEnds(self.read(block), is_whole=True), block.lines.start
                start, stop = (ends.start(line - first) for line in (kept.start, kept.stop))
                found.append(Block(block.start + start, block.start + stop, kept))
        return found

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def _index(self) -> Iterator[tuple[Block, bytes, LineEnds]]:
        start, line = 0, 1
        while content := self._read(start, min(BLOCK_BYTES, self.size_bytes - start)):
            is_last = start + len(content) == self.size_bytes
            ends = LineEnds(content, is_whole=is_last)
            _refuse_damage(content, ends, line)
            if not (count := len(ends) if is_last else _lines_outside_quotes(content, ends)):
                raise MeasurementError(
                    f"Line {line} is longer than {BLOCK_BYTES // 2**20} MiB. "
                    "Check that the file is a table."
                )
            block = Block(start, start + ends.start(count), range(line, line + count))
            if block.lines[-1] > MAX_LINES:
                raise MeasurementError(f"The table has more than {MAX_LINES:,} rows. Split it.")
            yield block, content, ends
            start, line = block.stop, block.lines.stop

    def _pick(self, block: Block, content: bytes, ends: LineEnds) -> dict[int, bytes]:
        """Choose a block's lines for the excerpt."""
        if self.size_bytes <= SHORT_BYTES:
            return dict(zip(block.lines, content.splitlines(), strict=True))
        count = len(block.lines)
        head = min(HEAD_LINES, count) if block.start == 0 else 0
        gap = max(count * self.size_bytes // len(content) // SPREAD_LINES, SPREAD_GAP_LINES)
        # An odd gap, which a series of 2,048 pixels a frame does not repeat after.
        rows = {*range(head), *range(0, count, gap | 1)}
        near_end = ends.line_at(self.size_bytes - block.start - SHORT_BYTES)
        rows.update(range(max(near_end, count - TAIL_LINES), count))
        return {
            block.lines[row]: content[ends.start(row) : ends.start(row + 1)].rstrip(b"\r\n")
            for row in sorted(rows)
        }


def _without_utf16(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    if "16" not in (encoding := json.detect_encoding(file.read(4))):
        return file
    _check_size(file.seek(0, io.SEEK_END), MAX_UTF16_BYTES)
    file.seek(0)
    return io.BytesIO(file.read().decode(encoding, "replace").encode())


def _check_size(size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise MeasurementError(
            f"It takes {size_bytes / 2**30:,.1f} GiB, and the limit for such text is "
            f"{limit_bytes // 2**30} GiB. Split it, or save spectra as .npz."
        )


def _lines_outside_quotes(content: bytes, ends: LineEnds) -> int:
    """Count the lines, but for the last ones if a quoted cell in them goes on beyond."""
    if (count := len(ends)) <= MAX_CELL_LINES:
        return count
    last_quote = content.rfind(b'"', ends.start(count - MAX_CELL_LINES + 1), ends.start(count))
    opens = last_quote > 0 and content[last_quote - 1] in b",;|\t\r\n"
    return ends.line_at(last_quote) if opens else count


def _refuse_damage(content: bytes, ends: LineEnds, first_line: int) -> None:
    """A power cut leaves zeros in place of lines, and those on both sides would run together."""
    if np.frombuffer(content, np.int8).min() > 0:  # ASCII with no NUL, told in one pass.
        return
    if b"\0" in content:
        content = _PADDING.sub(lambda padding: b" " * len(padding[0]), content)
    at = content.find(b"\0")
    if at < 0 and b"\xff" in content:
        at = content.find(_ERASED)
    if at >= 0:
        size = len(content) - at - len(content[at:].lstrip(b"\0\xff"))
        raise MeasurementError(
            f"The file is damaged: line {first_line + ends.line_at(at)} holds "
            f"{size:,} blank byte{'s' * (size > 1)} in place of data, as after a power cut. "
            "Copy it from the instrument again, or save each whole part as a file of its own."
        )
