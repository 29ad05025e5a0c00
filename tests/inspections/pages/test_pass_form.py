from django.urls import reverse

from tests import factories


def test_an_electron_beams_pass_takes_its_current_in_milliamperes(client, manager, weld):
    procedure = factories.ProcedureFactory(project=weld.project, process="511", current_min_a=0.04)
    url = reverse("passes:procedure_edit", args=[procedure.pk])

    client.post(url, {"root-has_it": "on", "root-current_max_a": "45"})

    assert procedure.passes.get().current_max_a == 0.045
    root = client.get(url).context["forms"][0]
    assert (root["current_max_a"].label, root["current_max_a"].value()) == (
        "Highest current (mA)",
        "45",
    )
    assert 'placeholder="40"' in str(root["current_min_a"])
