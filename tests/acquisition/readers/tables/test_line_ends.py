from bisect import bisect_right
from itertools import accumulate
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from acquisition.readers.tables import line_ends


@patch.multiple(line_ends, PAGE_BYTES=64, SLAB_BYTES=128)
@given(
    st.lists(st.sampled_from([b"\n", b"\r", b"\r\n", b"1", b"x" * 63]), min_size=1).map(b"".join),
    st.booleans(),
)
def test_lines_end_where_splitlines_ends_them(content, is_whole):
    stops = [*accumulate(map(len, content.splitlines(keepends=True)))]
    stops = stops if is_whole else stops[:-1]

    ends = line_ends.LineEnds(content, is_whole=is_whole)

    assert [ends.start(line) for line in range(len(ends) + 1)] == [0, *stops]
    offsets = range(-1, len(content) + 70)
    assert [*map(ends.line_at, offsets)] == [bisect_right(stops, at) for at in offsets]
