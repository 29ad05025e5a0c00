"""Rows that sum up a weld log are no welds."""

import pytest

LOG = "Spool;Weld;Length;RT\nS1;1;100;ACC\nS1;2;200;ACC\n"


@pytest.mark.parametrize(
    "foot",
    [
        "Total;;300;2",
        ";TOTAL:;300 mm;",
        "Total;2 welds;300;",
        "S1 Total;;300;",
        "Total;;300;2 ACC",
        "Total length;;300;100%",
    ],
)
def test_a_row_of_totals_is_passed_over_with_a_note(shop, foot):
    job = shop.send(f"{LOG}{foot}\n")

    assert [row["action"] for row in job.rows] == ["make", "make"]
    assert "Line 4 holds totals and was left out." in shop.page(job)
    assert not job.need_context["questions"]


def test_a_part_called_total_keeps_its_rows(shop):
    job = shop.send(f"{LOG}Total;1;100;\nTotal;;100;\nSubtotal;;200;\nS2;;100;\n")

    assert [(row["line"], row["action"]) for row in job.rows[2:]] == [
        (4, "make"),
        (5, "refuse"),
        (7, "refuse"),
    ]
