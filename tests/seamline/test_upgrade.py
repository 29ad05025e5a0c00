"""What an earlier release stored opens whole: its data folder, its backup and its scan models."""

import io
import json
import shutil
import sqlite3
from contextlib import closing

import h5py
import numpy as np
import pytest
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection

from acquisition.standalone import command as analyse
from analysis.jobs.runner import run_job
from analysis.methods import runs
from analysis.methods.scan import active_models, labelled_sets
from inspections import models
from inspections.evidence.profiles import profiles_of
from inspections.models.baselines import Baseline
from inspections.models.training import LabelledSet, TrainedModel
from inspections.storage import files, recordings
from inspections.workflow import jobs
from inspections.workflow.recordings import request_run
from seamline.operations.backup import tables
from tests.releases import RELEASES, assert_answers_kept

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.parametrize("release", RELEASES, ids=str),
]


def restore_backup(release, data):
    command("restore", release.backup)


def migrate_folder(release, data):
    """Put the folder's database, with its triggers, in the place of the tests' own."""
    release.unpack_folder(data)
    connection.ensure_connection()
    with closing(sqlite3.connect(data / "seamline.db")) as released:
        released.backup(connection.connection)
    ContentType.objects.clear_cache()
    call_command("migrate", verbosity=0, keep_copy=False)


# Only SQLite keeps its database in the data folder.
WAYS = [restore_backup, migrate_folder] if connection.vendor == "sqlite" else [restore_backup]


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def command(*arguments):
    call_command(*map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.mark.parametrize("upgrade", WAYS)
def test_a_released_shop_opens_whole(release, upgrade, client, tmp_path):
    upgrade(release, tmp_path)

    assert_every_row_is_there(release)
    assert "All are as they were" in command("verify")
    assert_every_array_opens()
    token = {"Authorization": f"Bearer {release.account['token']}"}
    assert_answers_kept(
        release.answers(), lambda path: client.get(f"/api/v1/{path}", headers=token).getvalue()
    )
    assert client.login(username=release.account["username"], password=release.account["password"])
    for weld in models.Weld.objects.all():
        for part in ("", "tracks/", "recordings/", "findings/", "verdict/", "history/"):
            assert client.get(weld.get_absolute_url() + part).status_code == 200
    for verdict in models.Verdict.objects.all():
        evidence = {each.examination for each in verdict.recordings.all()} - {None}
        assert set(verdict.examinations.all()) == evidence
    assert models.Verdict.objects.filter(examinations__method="radiograph").exists()
    repaired = models.Weld.objects.get(code="W1")
    assert client.get(f"{repaired.get_absolute_url()}report.pdf").status_code == 200


def test_a_reference_weld_becomes_a_baseline_of_one(release, tmp_path, work):
    WAYS[-1](release, tmp_path)
    baseline = Baseline.objects.in_use().get()
    reference = baseline.members.get().recording
    assert (reference.name, baseline.number) == ("sound.npz", 1)

    run = request_run(reference, None)
    run_job(models.Run, run.pk, runs.analyse)  # Before a worker has got to the baseline.
    work()

    run.refresh_from_db()
    assert (run.baseline, run.inconclusive) == (baseline, "")
    assert run.summary["baseline_distance"] < 1
    assert Baseline.objects.get().status == "done"


def assert_every_row_is_there(release):
    counts = release.row_counts()
    for label, table in tables.backed_up(apps).items():
        records = list(table._base_manager.all())
        assert len(records) == counts.get(label, len(records)), label
        assert all(map(str, records))


def assert_every_array_opens():
    def read_dataset(name, item):
        if isinstance(item, h5py.Dataset):
            assert np.shape(item[()]) == item.shape

    analysed = models.Recording.objects.exclude(result=None)
    assert {each.kind for each in analysed} == {"spectra", "power", "scan", "radiograph"}
    for recording in analysed:
        with recordings.measurement_of(recording) as measurement:
            assert recording.simulated
            stacks = [getattr(measurement, "counts", None)]
            stacks += [group.amplitude for group in getattr(measurement, "groups", ())]
            assert all(stack[:].any() for stack in stacks if stack is not None)
        with recordings.outcome_of(recording.result) as outcome:
            for profile in recording.result.profiles.all():
                assert outcome.series(profile.index)[1].size == profile.points
            outcome.file.visititems(read_dataset)
        assert len(list(profiles_of(recording))) == recording.result.profiles.count()
    images = list(labelled_sets.set_images(LabelledSet.objects.filter(status="done")))
    assert (
        len(active_models.opened(TrainedModel.objects.get(active=True)).labels) == len(images) > 0
    )


def test_its_queued_jobs_run_and_its_scan_models_still_classify(release, work, tmp_path, capsys):
    WAYS[-1](release, tmp_path)
    queued = [job for model in jobs.job_models() for job in model.objects.filter(status="queued")]
    assert len({type(job) for job in queued}) == 7  # With the reference weld's baseline.

    work()

    for job in queued:
        job.refresh_from_db()
        assert (job.status, job.error) == ("done", ""), job
    # W4 was sent the files of W1, which the earlier release analysed.
    before, now = (models.Indication.objects.filter(weld__code=code) for code in ("W1", "W4"))
    for source in ("spectra", "power", "scan"):
        assert now.filter(source=source).exists(), source
    crack = before.get(source="scan")
    assert now.get(source="scan").suggested_defect == crack.suggested_defect == "crack"

    original = files.local_path(crack.recording.uploads.get().file)
    scan = shutil.copy(original, tmp_path / "scan.npz")
    for model in TrainedModel.objects.exclude(name="Queued model"):
        capsys.readouterr()
        analyse.main(["--model", str(files.local_path(model.file)), str(scan)])
        line = json.loads(capsys.readouterr().out)
        assert line["indications"][0]["defect"] == "crack", model
