from importlib import import_module

import pytest

convert = import_module("inspections.migrations.0005_convert_analyses")


@pytest.mark.parametrize(
    ("names", "reason", "group"),
    [
        (["A", "B"], "B: Coupling was lost.", 1),
        (["", ""], "Group 2: Coupling was lost.", 1),
        (["A", "A: root"], "A: root: Coupling was lost.", 1),
        (["A"], "Coupling was lost.", 0),
    ],
)
def test_a_stored_gap_gets_the_group_that_its_reason_names(names, reason, group):
    stored = {"start": 1, "end": 2, "pass_index": 3, "reason": reason}
    summary = {"groups": [{"name": name} for name in names]}

    gap = convert.new_gap(dict(stored), summary)

    assert (gap["group"], gap["segment_index"]) == (group, 3)
    assert convert.old_gap(gap, summary) == stored
