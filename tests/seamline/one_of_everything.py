"""A project that holds one record of every kind, really analysed."""

import io
import shutil

import numpy as np
from django.utils import timezone
from PIL import Image

from acquisition.simulators import arc, radiographs, scans
from analysis.methods.baselines.managing import put_in_use, request_baseline
from analysis.methods.scan import active_models
from analysis.methods.scan.training import request_training
from inspections import models
from inspections.accounts.tokens import issue_token
from inspections.models import Notification
from inspections.models.baselines import Baseline
from inspections.models.intake import ColumnMapping
from inspections.models.lots import Lot
from inspections.models.register_imports import RegisterImport
from inspections.models.replays import SignalReplay
from inspections.models.spectroscopy import BandSelection, MarkedStretch, Recipe
from inspections.models.training import LabelledSet, ModelComparison, TrainedModel
from inspections.storage import files
from inspections.storage.measurements import FilmReport, FilmResult, Provenance
from inspections.workflow import editing, lots, reviews
from inspections.workflow.verdicts import give_verdict
from tests import factories

SECRET = "hush-hush"  # In the name of everything that the project owns.


def _logo():
    with files.scratch() as path:
        Image.new("RGB", (8, 4)).save(path, "JPEG")
        return files.keep(path)


def make_records(work, folder):
    """The records by the names that addresses.py gives as an address's subject."""
    project = factories.ProjectFactory(code=SECRET, name=SECRET)
    owner = factories.UserFactory(username=f"{SECRET}-admin", is_superuser=True)
    named = {"project": project, "name": SECRET}
    weld = factories.WeldFactory.build(
        project=project,
        code=SECRET,
        length_mm=30,
        specimen=factories.SpecimenFactory(project=project, code=SECRET),
        welder=factories.WelderFactory(project=project, stamp=SECRET),
        procedure=factories.ProcedureFactory(project=project, code=SECRET),
    )
    editing.save(weld, owner)
    other = factories.WeldFactory(project=project, specimen=weld.specimen, code="other")

    labels = scans.write_labelled_set(folder / "set", 10)
    shutil.make_archive(folder / "set", "zip", labels.parent)
    with (folder / "set.zip").open("rb") as archive:
        labelled = LabelledSet.objects.create(**named, file=files.keep_copy(archive))
    work()
    model = request_training(project, owner, labelled_sets=[labelled], name=SECRET)
    work()
    model.refresh_from_db()
    active_models.activate(model, owner)
    rival = TrainedModel.objects.create(**named, status="done", file=model.file)

    light = arc.Arc(duration_s=12, disturbances=(arc.Disturbance("gas_loss", 5, 8),))
    scan, film, spectra = (
        factories.make_recording(weld, measurement, name=f"{SECRET} {type(measurement).__name__}")
        for measurement in (
            scans.simulate_seam([scans.Flaw("crack", 8, 20, 30)], length_mm=30),
            radiographs.simulate_radiograph(rng=np.random.default_rng(0), length_mm=30),
            arc.simulate_arc(light, arc.Spectrometer(pixels=1024, fwhm_nm=0.8)),
        )
    )
    rows = (FilmResult(row=2, weld=SECRET, acceptable=True),)
    report = FilmReport(provenance=Provenance(file_format="CSV", simulated=True), results=rows)
    table = factories.make_recording(weld, report, name=f"{SECRET} table", query="Keep it?")
    work()
    pore = models.Indication(weld=weld, recording=film, start=20, end=30, defect="pore")
    reviews.add_indication(pore, owner)
    spans = ((2, 4.5, False), (5.2, 7.8, True), (9, 12, False))
    stretches = [
        {"recording": spectra.pk, "start_s": start, "end_s": end, "flawed": flawed}
        for start, end, flawed in spans
    ]
    selection = BandSelection.objects.create(project=project, stretches=stretches, count=2)
    work()

    for stretch in stretches[:2]:
        MarkedStretch.objects.create(**stretch | {"recording": spectra})

    sound = factories.WeldFactory(project=project, code="sound", procedure=weld.procedure)
    sound_spectra, log = factories.analysed(sound, kind="spectra"), factories.analysed(sound)
    baselines = [request_baseline(weld.procedure, "power", [log], owner) for _ in range(3)]
    Baseline.objects.filter(pk=baselines[2].pk).update(status="failed", error=SECRET)
    work()
    put_in_use(baselines[0], owner)

    lot, undrawn = (
        Lot.objects.create(
            project=project, code=f"{SECRET} {method}", method=method, line=SECRET, share_percent=50
        )
        for method in ("radiograph", "PT")
    )
    piping = factories.WeldFactory.create_batch(2, project=project, line=SECRET)
    [pick] = lots.pick_due(lot, "random", owner)
    [suspect] = (each for each in piping if each != pick.weld)
    factories.analysed(suspect, factories.detection())

    indication = scan.indications.first()
    confirmation = models.Review(indication=indication, action="confirm")
    review = reviews.review(confirmation, owner, seen_review_id=None)
    root = scan.indications.create(weld=weld, source="scan", start=0, end=9, geometry=True)
    weld.refresh_from_db()
    verdict = models.Verdict(weld=weld, decision="reject", standard=SECRET, level="B")
    give_verdict(verdict, owner, seen_revision=weld.revision)
    stored = files.keep_copy(io.BytesIO(SECRET.encode()))
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    photograph = files.keep_copy(io.BytesIO(picture.getvalue()))
    issue_token(owner, SECRET)
    removed = {"removed_at": timezone.now(), "removed_reason": SECRET}
    retired = factories.ProjectFactory(**removed)
    return {
        "removed project": retired,
        "removed specimen": factories.SpecimenFactory(project=project, **removed),
        "removed weld": factories.WeldFactory(project=project, **removed),
        "removed welder": factories.WelderFactory(project=project, **removed),
        "removed procedure": factories.ProcedureFactory(project=project, **removed),
        "project": project,
        "membership": factories.member(project, username=f"{SECRET}-member").memberships.get(),
        "administrator": owner,
        "account": factories.UserFactory(username=f"{SECRET}-account"),
        "token": owner.api_tokens.get(),
        "specimen": weld.specimen,
        "welder": weld.welder,
        "procedure": weld.procedure,
        "weld": weld,
        "bare weld": other,  # With no evidence and no verdict.
        "upload": scan.uploads.get(),
        "stopped upload": models.Upload.objects.create(
            **named, weld=weld, file=stored, status="needs_input", need="rate_hz"
        ),
        "mapping": ColumnMapping.objects.create(project=project, columns={}, description=SECRET),
        "import": RegisterImport.objects.create(
            **named,
            file=stored,
            status="needs_input",
            need="date_order",
            need_context={"choices": {"dmy": "Day first"}},
        ),
        "scan": scan,
        "film": film,
        "pore": pore,
        "table": table,
        "spectra": spectra,
        "stretch": spectra.marked_stretches.first(),
        "recipe": Recipe.objects.create(**named),
        "selection": selection,
        "sound spectra": sound_spectra,
        "sound log": log,
        **dict(zip(("baseline", "spare baseline", "failed baseline"), baselines, strict=True)),
        **{"lot": lot, "undrawn lot": undrawn, "draw": pick.draw, "suspect": suspect},
        "replay": SignalReplay.objects.create(project=project, kind="spectra", status="done"),
        "labelled": labelled,
        "model": model,
        "rival": rival,
        "comparison": ModelComparison.objects.create(first=model, second=rival, status="failed"),
        "run": indication.run,
        "profile": indication.run.profiles.first(),
        "indication": indication,
        "root": root,
        "examination": weld.examinations.create(method="VT", result="accept", examiner=SECRET),
        "attachment": weld.attachments.create(
            **named,
            file=photograph,
            is_picture=True,
            upload=weld.uploads.create(**named, file=photograph, status="done"),
        ),
        "download": models.Download.objects.create(
            project_ids=[project.pk],
            document="weld-log.pdf",
            subject=SECRET,
            status="failed",
            created_by=owner,
        ),
        "letterhead": models.Letterhead.objects.create(logo=_logo()),
        "batch": models.Batch.objects.create(
            operation="edit", values={}, seen=[], status="done", created_by=owner
        ),
        "acceptance table": project.acceptance_tables.create(standard=SECRET, level="B"),
        "pass": weld.passes.create(project=project, layer="root", filler=SECRET),
        "review": review,
        "verdict": verdict,
        "alert": Notification.objects.create(
            project=project, user=owner, topic="drift", text=SECRET, url="/"
        ),
        "event": weld.events.first(),
    }
