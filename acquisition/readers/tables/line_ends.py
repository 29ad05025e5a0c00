"""Count the lines in a block of text, and find the few that are asked for."""

import numpy as np
from numpy.typing import NDArray

LF, CR = b"\n\r"
PAGE_BYTES = 2**12
SLAB_BYTES = 2**19  # Compared at once. Memory for more would come fresh from the system each time.


class LineEnds:
    """Where each line stops, after its LF, CR LF or lone CR.

    Listing them all takes four times as long as counting them page by page, and listing only the
    pages that hold wanted lines.
    """

    def __init__(self, content: bytes, *, is_whole: bool) -> None:
        """Unless the content ends with a whole line, its last byte ends none: LF may follow CR."""
        codes, has_cr = np.frombuffer(content, np.uint8), CR in content
        self._pages = np.zeros((codes.size // PAGE_BYTES + 1, PAGE_BYTES // 8), np.uint8)
        for start in range(0, codes.size, SLAB_BYTES):
            slab = codes[start : start + SLAB_BYTES + 1]  # With the byte that follows.
            is_end = slab == LF
            if has_cr:
                is_end[:-1] |= (slab[:-1] == CR) > is_end[1:]
            is_end[-1] = is_whole  # Only the last slab keeps this byte.
            bits = np.packbits(is_end[:SLAB_BYTES])
            self._pages.ravel()[start // 8 : start // 8 + bits.size] = bits
        counts = np.bitwise_count(self._pages.view(np.uint64)).sum(axis=1, dtype=np.uint16)
        self._lines_before = np.r_[0, counts].cumsum(dtype=np.intp)
        self._listed: dict[int, NDArray[np.intp]] = {}

    def __len__(self) -> int:
        return int(self._lines_before[-1])

    def start(self, line: int) -> int:
        """Give the offset of a line, from 0. That of `len(self)` is where the last one stops."""
        if line == 0:
            return 0
        page = int(self._lines_before.searchsorted(line)) - 1
        return int(self._ends_on(page)[line - 1 - self._lines_before[page]])

    def line_at(self, offset: int) -> int:
        """Give the line that holds a byte. Past the last line, give their number."""
        page = min(max(offset, 0) // PAGE_BYTES, len(self._pages) - 1)
        return int(self._lines_before[page] + self._ends_on(page).searchsorted(offset, "right"))

    def _ends_on(self, page: int) -> NDArray[np.intp]:
        if page not in self._listed:
            is_end = np.unpackbits(self._pages[page]).view(bool)
            self._listed[page] = is_end.nonzero()[0] + (page * PAGE_BYTES + 1)
        return self._listed[page]
