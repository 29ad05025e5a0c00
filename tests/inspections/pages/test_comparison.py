import numpy as np
from django.urls import reverse

from inspections.storage.outcomes import Series
from inspections.workflow import recordings
from tests.factories import WeldFactory, analysed


def compare(client, *welds, **query):
    return client.get(
        reverse("inspections:compare"), {"weld": [weld.pk for weld in welds], **query}
    )


def test_profiles_lie_over_each_other_in_millimetres(client, weld, manager):
    other = WeldFactory(project=weld.project, code="<b>")
    analysed(weld, speed_mm_s=5)
    analysed(other, speed_mm_s=2, start_mm=10, simulated=True)

    [(_, figure)] = compare(client, weld, other).context["figures"]

    first, second = figure["data"]
    assert (first["x"][0], first["x"][-1], second["x"][0], second["x"][-1]) == (0, 50, 10, 30)
    assert first["yaxis"] == second["yaxis"]
    assert first["line"]["color"] != second["line"]["color"]
    assert second["name"].endswith("&lt;b&gt; (simulated)")


def test_seconds_never_share_an_axis_with_millimetres(client, weld, manager):
    other = WeldFactory(project=weld.project)
    analysed(weld)
    analysed(other, speed_mm_s=5)

    figures = compare(client, weld, other).context["figures"]

    assert [(axis[-4:], len(figure["data"])) for axis, figure in figures] == [
        ("(mm)", 1),
        (" (s)", 1),
    ]


def test_a_long_profile_is_thinned_with_its_spike(client, weld, manager):
    values = np.zeros(50_000)
    values[31_337] = 9
    axis = np.linspace(0, 10, values.size)
    series = Series(name="Current", unit="A", track="electrical", axis=axis, values=values)
    analysed(weld, outcome={"series": (series,)})

    [trace] = compare(client, weld).context["figures"][0][1]["data"]

    assert len(trace["y"]) < 1500
    assert max(trace["y"]) == 9


def test_a_withdrawn_recording_is_left_out(client, weld, manager):
    recordings.withdraw(analysed(weld), manager, "Wrong weld")

    assert compare(client, weld).context["figures"] == []


def test_other_projects_are_neither_compared_nor_suggested(client, weld, manager):
    secret = WeldFactory(code="secret")
    analysed(secret)

    assert compare(client, weld, secret).status_code == 404
    assert compare(client).context["suggestions"] == []
    assert compare(client, weld, q="secret").context["suggestions"] == []


def test_too_many_welds_are_refused_in_words(client, weld, manager):
    assert "8 or fewer" in compare(client, *WeldFactory.create_batch(9, project=weld.project)).text
