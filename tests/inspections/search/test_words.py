import pytest
from django.utils import timezone

from inspections.models import Specimen, Weld
from inspections.search import words as searching
from inspections.search.words import search
from tests.factories import ProcedureFactory, WelderFactory, WeldFactory, make_recording


@pytest.fixture(params=["as rare words", "as common words", "as words of old welds"])
def wanted(request, db, monkeypatch):
    if request.param != "as rare words":
        monkeypatch.setattr(searching, "FEW", 0)
    if request.param == "as words of old welds":
        monkeypatch.setattr(searching, "LATEST", 0)
    WeldFactory(code="other", specimen__code="other")
    weld = WeldFactory(code="N-07-R1", specimen__code="Düse 100%", remark="Cap\nflush")
    weld.welder = WelderFactory(project=weld.project, stamp="ZX9", name="Night shift")
    weld.procedure = ProcedureFactory(project=weld.project, code="Root_TIG")
    weld.save()
    make_recording(weld, name="arc (2).csv")
    make_recording(weld, name="arc (3).csv")
    return weld


def test_finds_a_weld_once_by_any_of_its_names(wanted):
    texts = ("n-07", "r1", "7", "DÜSE", "ÜS", "zx9", "shift", "root_", "arc (2)", ".csv", "%", "_")

    for text in (*texts, "  tig  düse r1 csv ", "zx9\0", "FLUSH", "ap"):
        assert list(search(Weld.objects.all(), text)) == [wanted], text


def test_every_word_must_match_and_none_is_a_pattern(wanted):
    for text in ("düse other", "n_07", "n%r1", "d.se", "ü.*", "1r", "00 rr", "\\", "zx9 tig q"):
        assert not search(Weld.objects.all(), text), text


def test_finds_a_file_that_is_unread_or_shared_with_other_welds(wanted):
    wanted.uploads.filter(name="arc (2).csv").update(weld=None)
    wanted.uploads.update(name="unread.nde")

    assert search(Weld.objects.all(), "(2) unread").get() == wanted


def test_finds_a_material_and_a_report_number_unless_it_is_void(wanted):
    Specimen.objects.filter(welds=wanted).update(material="P355GH")
    wanted.examinations.create(method="radiograph", result="accept", report_number="RT-0412/J")
    wanted.examinations.create(method="PT", report_number="PT-88", voided_at=timezone.now())

    for text in ("p355", "gh", "rt-0412", "j", "0412 p355gh"):
        assert list(search(Weld.objects.all(), text)) == [wanted], text
    assert not search(Weld.objects.all(), "pt-88")


def test_stays_within_the_welds_it_is_given(wanted):
    assert not search(Weld.objects.exclude(pk=wanted.pk), "arc")


def test_no_words_match_everything(wanted):
    assert search(Weld.objects.all(), " ").count() == 2
