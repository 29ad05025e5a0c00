"""Build the demo shop, by the same routes that people use."""

import shutil
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from threading import Event

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from acquisition.ingest import intake
from acquisition.simulators.scans import write_labelled_set
from analysis.methods.baselines.managing import put_in_use, request_baseline
from analysis.methods.scan import active_models
from analysis.methods.scan.training import request_training
from inspections.evidence.lots.progress import Progress
from inspections.evidence.lots.ranking import ranked
from inspections.models import (
    SUBSCRIBABLE,
    Decision,
    Examination,
    Job,
    JobStatus,
    Kind,
    Membership,
    Method,
    Procedure,
    Project,
    Recording,
    Result,
    Review,
    Role,
    Specimen,
    Verdict,
    Weld,
    Welder,
    WeldStatus,
)
from inspections.models.baselines import SIGNALS, Baseline
from inspections.models.lots import Lot, Reason
from inspections.models.training import LabelledSet
from inspections.notifications.inbox import subscribe
from inspections.storage import files
from inspections.workflow import editing, jobs, lots, requirements
from inspections.workflow.examinations import record_examination
from inspections.workflow.reviews import review
from inspections.workflow.verdicts import give_verdict
from seamline.demo import cases, multipass, piping, series

STAMPS = ("W-07", "W-12", "W-31")
LABELLED_PER_DEFECT = 30
TESTED_PER_DEFECT = 10  # Kept out of training, so that a visitor can compare two models.
REMARK = "Simulated: entered by the demo itself."

filled = Event()  # Set once every weld is analysed.


class DemoShop:
    @transaction.atomic
    def __init__(self, password: str) -> None:
        """Make the accounts and the register, which is quick. `fill` does the rest."""
        hashed = make_password(password)
        admin = User.objects.create(username="admin", password=hashed, is_superuser=True)
        self.project = Project(code="DEMO", name="Simulated welds")
        editing.save(self.project, admin)
        self.people = {}
        for role in Role:
            user = self.people[role] = User.objects.create(
                username=role.label.lower(), password=hashed
            )
            editing.save(Membership(project=self.project, user=user, role=role), admin)
        topics = {(self.project.pk, topic) for topic in SUBSCRIBABLE}
        for user in (admin, self.people[Role.MANAGER]):
            subscribe(user, [self.project], topics)

        self.piping_log = piping.add_job(admin, self.people)
        self.welds: dict[str, Weld] = {}
        for tig in cases.TIG_CASES:
            procedure = self._procedure(f"TIG {tig.material}", "141", 0.13, 0.17)
            required = [Method.SPECTRA, Method.POWER, Method.RT]
            self._register(tig, self._specimen(tig.material, 2), procedure, required)
        for beam in cases.BEAM_CASES:
            procedure = self._procedure("EB Ti-6Al-4V", "511", 2.5, 3.1)
            self._register(beam, self._specimen("Ti-6Al-4V", 55), procedure, [Method.UT])
        procedure, plate = self._procedure("MAG S355", "135", 0.8, 1.6), self._specimen("S355", 12)
        self._register(cases.FILM_CASE, plate, procedure, [Method.RT], cases.FILM_CASE.length_mm)
        for butt in cases.BUTT_CASES:
            plate = self._specimen("S355", cases.BUTT_THICKNESS_MM)
            self._register(butt, plate, procedure, [Method.UT])
        procedure, sheet = (
            self._procedure(series.WPS, "141", 0.11, 0.19),
            self._specimen("AISI 304", 3),
        )
        for hand in series.CASES:
            self._register(hand, sheet, procedure, [Method.POWER])
        procedure = self._procedure(multipass.WPS, "141/135", None, None)
        self._register(multipass.CASE, plate, procedure, [Method.POWER, Method.UT])
        multipass.plan(self.welds[multipass.CASE.code], self.people[Role.MANAGER])

    def fill(self) -> None:
        """Simulate the instruments' files and send them in, while the workers keep up."""
        manager = self.people[Role.MANAGER]
        with files.scratch() as folder:
            folder.mkdir()
            self._send(cases.SOUND.code, cases.SOUND.write(folder, seed=0))
            labelled = self._import_labelled_set(folder)
            for hand in series.SOUND:
                self._send(hand.code, hand.write(folder))
            _wait_for(labelled)
            model = request_training(
                self.project, manager, labelled_sets=[labelled], name="Electron beam, 55 mm"
            )
            sound = [hand.code for hand in series.SOUND]
            baselines = [
                self._request_baseline([cases.SOUND.code], Kind.SPECTRA),
                *(self._request_baseline(sound, kind) for kind in SIGNALS),
            ]
            for seed, beam in enumerate(cases.BEAM_CASES, start=10):
                self._send(beam.code, beam.write(folder, seed))
            for path, start_mm in cases.FILM_CASE.write(folder, seed=20):
                self._send(cases.FILM_CASE.code, [path], start_mm=start_mm)
            for baseline in baselines:
                _wait_for(baseline)
                put_in_use(baseline, manager)

            for seed, tig in enumerate(cases.TIG_CASES[1:], start=1):
                self._send(tig.code, tig.write(folder, seed))
            for hand in (*series.RADIOGRAPHED, *series.DRIFTING):
                self._send(hand.code, hand.write(folder))
            results = series.write_results(folder / "X-ray results.csv", series.RADIOGRAPHED)
            self._send(series.RADIOGRAPHED[0].code, [results])
            self._import_labelled_set(folder, for_testing=True)
            _wait_for(model)
            active_models.activate(model, manager)
            for seed, beam in enumerate(cases.BEAM_CASES):
                self._send(beam.code, [beam.write_scan(folder, seed)])
            for seed, butt in enumerate(cases.BUTT_CASES):
                self._send(butt.code, butt.write(folder, seed))
            self._send(multipass.CASE.code, multipass.write(folder))

        _wait_for(self.piping_log)
        _wait_until(lambda: not Weld.objects.filter(status=WeldStatus.ANALYSING).exists())
        self._decide("T-01", Decision.ACCEPT)
        self._decide("E-02", Decision.REPAIR)
        self._decide("E-03", Decision.ACCEPT)
        for code in sound:
            self._decide(code, Decision.ACCEPT)
        self._sample_lot()
        filled.set()

    def _sample_lot(self) -> None:
        """A draw, a weld chosen for its signal, and a rejection. The extra welds are left owing."""
        inspector, suspect = self.people[Role.INSPECTOR], self.welds[series.GASPING.code]
        lot = Lot(project=self.project, code=series.LOT, procedure=suspect.procedure)
        lot.share_percent, lot.welded_from = 20, self.welds[series.DRIFTING[0].code].welded_on
        lots.save(lot, self.people[Role.MANAGER])
        picks = lots.pick_due(lot, Reason.RANDOM, inspector)
        for first in ranked(Progress.of(lot))[:1]:
            picks += lots.pick_by_signals(lot, [first.weld.pk], inspector)
        for pick in picks:
            result = Result.REJECT if pick.weld == suspect else Result.ACCEPT
            shot = Examination(weld=pick.weld, method=Method.RT, result=result, simulated=True)
            shot.start_mm, shot.end_mm = next(iter(pick.stretches_mm), (None, None))
            shot.remark = REMARK
            record_examination(shot, inspector)

    def _request_baseline(self, codes: list[str], kind: Kind) -> Baseline:
        welds = [self.welds[code] for code in codes]
        analysed = Recording.objects.filter(weld__in=welds, kind=kind, result__isnull=False)
        _wait_until(lambda: analysed.count() >= len(welds))
        assert welds[0].procedure is not None
        return request_baseline(welds[0].procedure, kind, analysed, self.people[Role.MANAGER])

    def _specimen(self, material: str, thickness_mm: float) -> Specimen:
        code = f"{material}, {thickness_mm} mm"
        return Specimen.objects.get_or_create(
            project=self.project, code=code, material=material, thickness_mm=thickness_mm
        )[0]

    def _procedure(
        self, code: str, process: str, lowest: float | None, highest: float | None
    ) -> Procedure:
        return Procedure.objects.get_or_create(
            project=self.project,
            code=code,
            process=process,
            heat_input_min_kj_mm=lowest,
            heat_input_max_kj_mm=highest,
        )[0]

    def _register(
        self,
        case: cases.TigCase | cases.BeamCase | cases.FilmCase | cases.ButtCase | series.HandCase,
        specimen: Specimen,
        procedure: Procedure,
        required: list[Method],
        length_mm: float = cases.LENGTH_MM,
    ) -> None:
        number = len(self.welds)
        stamp = STAMPS[number % len(STAMPS)]
        weld = self.welds[case.code] = Weld(
            project=self.project,
            specimen=specimen,
            procedure=procedure,
            code=case.code,
            length_mm=length_mm,
            welder=Welder.objects.get_or_create(project=self.project, stamp=stamp)[0],
            welded_on=timezone.localdate() - timedelta(days=max(3 * (35 - number), 0)),
            remark=case.remark,
        )
        editing.save(weld, self.people[Role.MANAGER])
        requirements.set_requirements(weld, required, self.people[Role.MANAGER])

    def _send(self, code: str, paths: Iterable[Path], start_mm: float | None = None) -> None:
        for path in paths:
            with path.open("rb") as file:
                intake.receive(
                    file,
                    path.name,
                    weld=self.welds[code],
                    user=self.people[Role.OPERATOR],
                    speed_mm_s=cases.SPEED_MM_S,
                    start_mm=start_mm,
                )

    def _import_labelled_set(self, folder: Path, *, for_testing: bool = False) -> LabelledSet:
        if for_testing:
            labels = write_labelled_set(folder / "tested", TESTED_PER_DEFECT, seed=101)
        else:
            labels = write_labelled_set(folder / "taught", LABELLED_PER_DEFECT, sound=10, seed=100)
        archive = shutil.make_archive(str(labels.parent), "zip", labels.parent)
        labelled = LabelledSet.objects.create(
            project=self.project,
            name="Other simulated flaws" if for_testing else "Simulated flaws",
            for_testing=for_testing,
            file=files.keep(Path(archive)),
            simulated=True,
            created_by=self.people[Role.MANAGER],
        )
        jobs.submit(labelled)
        return labelled

    def _decide(self, code: str, decision: Decision) -> None:
        """Give the dashboard some verdicts, unless a visitor has been there first."""
        inspector, weld = self.people[Role.INSPECTOR], self.welds[code]
        if weld.verdicts.exists():
            return
        for indication in weld.indications.current().filter(review=None):
            confirmation = Review(indication=indication, action=Review.Action.CONFIRM)
            review(confirmation, inspector, seen_review_id=None)
        weld.refresh_from_db()
        verdict = Verdict(
            weld=weld,
            decision=decision,
            standard="Demo standard",
            level="B",
            remark=REMARK,
        )
        give_verdict(verdict, inspector, seen_revision=weld.revision)


def _wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.2)


def _wait_for(job: Job) -> None:
    _wait_until(type(job).objects.filter(pk=job.pk, finished_at__isnull=False).exists)
    job.refresh_from_db()
    if job.status != JobStatus.DONE:
        raise RuntimeError(f"{job} stopped: {job.error}")
