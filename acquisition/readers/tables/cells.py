"""A column of text as an array of bytes, whose cells are compared and read all at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Cells = NDArray[np.bytes_]  # (n_rows,) in UTF-8
Codes = NDArray[np.uint8]  # (n_rows, n_places), the bytes of such cells

MAX_CELL_BYTES = 96  # Text is cut off here, far beyond any date and time.
FOLDED_ROWS = 256
ZERO = np.uint8(ord("0"))


def from_arrow(column: Any) -> Cells:
    """Copy an Arrow column of bytes to NumPy's fixed width, without an object for each cell."""
    _, offsets, content = column.buffers()
    edges = np.frombuffer(offsets, np.int32, len(column) + 1)
    sizes = np.diff(edges)
    width = int(np.clip(sizes.max(), 1, MAX_CELL_BYTES))
    codes = np.frombuffer(content or b"", np.uint8, edges[-1])
    if sizes.min() == width == sizes.max():
        cells = codes.reshape(-1, width)
        last = cells[:, -1]
    else:
        codes = np.r_[codes, np.zeros(width, np.uint8)]
        cells = sliding_window_view(codes, width)[edges[:-1]]
        cells *= np.arange(width) < sizes[:, np.newaxis]
        last = codes[edges[1:] - 1]
    texts = cells.view(f"S{width}")[:, 0]
    is_padded = min(cells[:, 0].min(), last.min()) <= ord(" ")
    return np.strings.strip(texts) if is_padded else texts


def distinct_cells(cells: Cells) -> tuple[list[str], NDArray[np.intp]]:
    """Give the distinct cells, and each row's index into them."""
    first_rows, index = _distinct_rows(_codes(cells))
    return [cell.decode(errors="replace") for cell in cells[first_rows].tolist()], index


def _distinct_rows(codes: Codes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give the first row of each kind, and each row's kind. Runs of equal ones cost little."""
    if (codes[1:] == codes[:-1]).all():
        return np.zeros(1, np.intp), np.broadcast_to(np.intp(0), len(codes))
    cells = np.ascontiguousarray(codes).view(f"S{codes.shape[1]}")[:, 0]
    starts = np.flatnonzero(np.r_[True, cells[1:] != cells[:-1]])
    _, first, index = np.unique(cells[starts], return_index=True, return_inverse=True)
    return starts[first], np.repeat(index, np.diff(starts, append=cells.size))


class Places:
    """Cells, and the places in which they differ. In a block of stamps those are few."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.codes = codes = _codes(cells)
        # NumPy is slow on short rows, so many are laid end to end.
        cut, width = len(codes) - len(codes) % FOLDED_ROWS, codes.shape[1]
        folded = codes[:cut].reshape(-1, FOLDED_ROWS * width)
        extremes = [folded.min(axis=0), folded.max(axis=0)] if cut else []
        rows = np.vstack([codes[cut:], *(each.reshape(-1, width) for each in extremes)])
        lowest, highest = rows.min(axis=0), rows.max(axis=0)
        self.varies = lowest != highest
        self.holds_digits = (lowest >= ZERO) & (highest <= ZERO + 9)

    def by_shape(self) -> Iterator[tuple[str, NDArray[np.intp] | slice, "Places"]]:
        """Yield each shape (a text whose digits are zeros), with the rows that have it."""
        first_rows, index = _distinct_rows(_zeroed(self.codes[:, self.varies & ~self.holds_digits]))
        shapes = [_text(codes) for codes in _zeroed(self.codes[first_rows])]
        if len(shapes) == 1:
            yield shapes[0], slice(None), self
            return
        groups = np.split(np.argsort(index, kind="stable"), np.cumsum(np.bincount(index))[:-1])
        for shape, rows in zip(shapes, groups, strict=True):
            yield shape, rows, Places(self.cells[rows])

    def number(self, places: range) -> Any:
        """Read the digits in these places: as an array, or as one number if all rows agree."""
        value: Any = np.int32(0) if len(places) < 10 else np.float64(0)
        for place in places:
            codes = self.codes[:, place] if self.varies[place] else self.codes[0, place]
            value *= 10
            value += codes - ZERO
        return value

    def texts_around(self, places: range) -> tuple[list[str], NDArray[np.intp]]:
        """Give the distinct texts that are left without these places, and each row's index."""
        is_kept = np.ones(self.varies.size, bool)
        is_kept[places] = False
        first_rows, index = _distinct_rows(self.codes[:, self.varies & is_kept])
        return [_text(codes[is_kept]) for codes in self.codes[first_rows]], index


def _codes(cells: Cells) -> Codes:
    return np.ascontiguousarray(cells).view(np.uint8).reshape(cells.size, -1)


def _zeroed(codes: Codes) -> Codes:
    return np.where(codes - ZERO < 10, ZERO, codes)


def _text(codes: Codes) -> str:
    return codes.tobytes().rstrip(b"\0").decode(errors="replace")
