"""Poll a folder, wait until each file is finished, and upload it to the weld that it names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from acquisition.ingest import changed_files, intake
from acquisition.watch.destinations import Destination, Destinations
from acquisition.watch.earlier import EarlierUploads, beginnings_of, key_of, source_of
from acquisition.watch.folder import FileState, copy_if_unchanged, list_files
from acquisition.watch.patterns import NamePattern
from inspections.models import Project, StoredFile, Upload, Weld
from inspections.models.intake import WatchedFile
from inspections.storage import files
from inspections.workflow.locks import lock_welds

RETRY_S = 30


@dataclass
class PendingFile:
    """A file that is not taken yet. Times are by this machine's clock: a share's may be wrong."""

    state: FileState
    first_seen_s: float
    due_s: float  # When it will count as finished, unless it changes again.
    series: object  # Equal for files that may be the frames of one recording.


@dataclass(frozen=True)
class Copy:
    """A finished file, now in storage, and what it has to do with those taken before."""

    path: Path
    arrival: intake.Arrival
    is_known: bool = False
    shorter: Upload | None = None  # What was taken of it before it grew.
    renamed: Upload | None = None  # The same file under its old name.

    @property
    def file(self) -> StoredFile:
        return self.arrival.file


class Watcher:
    def __init__(
        self,
        folder: Path,
        patterns: Sequence[NamePattern],
        *,
        project: Project | None,
        settle_s: float,
        log: Callable[[str], None],
        **facts: Any,
    ) -> None:
        """`facts` are options of `intake.admit`, which hold for every file."""
        self.folder, self.patterns, self.project = folder, patterns, project
        self.settle_s, self.facts, self.log = settle_s, facts, log
        self.pending: dict[Path, PendingFile] = {}
        self.problems: dict[Path, str] = {}
        self._taken: dict[Path, FileState] = {}
        self._gone: dict[Path, float] = {}  # When a taken file was last found missing or changed.
        self._earlier = EarlierUploads(folder, project)

    def poll(self, clock: Callable[[], float]) -> None:
        """Look once, and take what has finished."""
        now_s = clock()  # Before looking, so that a slow look is not taken for a quiet file.
        self._destinations = Destinations(self.patterns, self.project)
        self._scan(clock)
        groups: dict[object, list[Path]] = defaultdict(list)
        for path, file in sorted(self.pending.items()):
            groups[file.series].append(path)
        for paths in groups.values():
            finished = [path for path in paths if self.pending[path].due_s <= now_s]
            # A series waits for its last frame. A log that goes on growing holds up nothing.
            arriving = any(
                now_s < min(file.due_s, file.first_seen_s + 2 * self.settle_s)
                for file in (self.pending[path] for path in paths)
            )
            is_full = len(finished) >= settings.DATA_UPLOAD_MAX_NUMBER_FILES
            if finished and (is_full or not arriving):
                self._take(finished, now_s)

    def _scan(self, clock: Callable[[], float]) -> None:
        present = dict(list_files(self.folder, self._log_problem))
        if present:
            self.problems.pop(self.folder, None)
        self._note_gone(present, clock())
        self._taken = {path: state for path, state in self._taken.items() if path in present}
        self.pending = {path: seen for path, seen in self.pending.items() if path in present}
        for path, state in present.items():
            # An empty file has been opened, and not written yet.
            if self._taken.get(path) == state or state.size_bytes == 0:
                self.pending.pop(path, None)
            elif file := self.pending.get(path):
                if file.state != state:
                    file.state, file.due_s = state, clock() + self.settle_s
            elif WatchedFile.objects.filter(pk=key_of(path), **state._asdict()).exists():
                self._taken[path] = state
            else:
                weld = self._destinations.of(source_of(path, self.folder)).weld
                series = (path.parent, weld or _without_counter(path.stem))
                self.pending[path] = PendingFile(state, clock(), clock() + self.settle_s, series)

    def _note_gone(self, present: dict[Path, FileState], now_s: float) -> None:
        oldest_s = min((file.first_seen_s for file in self.pending.values()), default=now_s)
        self._gone = {
            **{path: at_s for path, at_s in self._gone.items() if at_s >= oldest_s - self.settle_s},
            **{path: now_s for path, state in self._taken.items() if present.get(path) != state},
        }

    def _take(self, paths: list[Path], now_s: float) -> None:
        groups: dict[Destination, list[Copy]] = defaultdict(list)
        vanished = self._vanished_before(paths)
        for path in paths:
            with self._or_later([path], now_s):
                if copy := self._store(path, vanished):
                    groups[self._destination(copy)].append(copy)
        for destination, copies in groups.items():
            with self._or_later([copy.path for copy in copies], now_s):
                self._admit(copies, destination)

    @contextmanager
    def _or_later(self, paths: list[Path], now_s: float) -> Iterator[None]:
        try:
            yield
        except (OSError, intake.Refused) as error:
            for path in paths:
                self._log_problem(path, error)
                self.pending[path].due_s = now_s + RETRY_S

    def _store(self, path: Path, vanished: list[Upload]) -> Copy | None:
        state = self.pending[path].state
        intake.check_room(state.size_bytes, "It")
        with files.scratch() as scratch:
            if not copy_if_unchanged(path, state, scratch):
                return None
            stored = files.keep(scratch)
        arrival = intake.Arrival(stored, intake.printable(path.name), source_of(path, self.folder))
        note = WatchedFile.objects.filter(pk=key_of(path)).first()
        if note and note.sha256 == stored.pk:  # Only its date has changed.
            return Copy(path, arrival, is_known=True)
        if renamed := self._earlier.renamed_to(stored):
            return Copy(path, arrival, renamed=renamed)
        if note and (shorter := beginnings_of(stored, self._earlier.taken_from([path]))):
            return Copy(path, arrival, shorter=shorter[0])
        if renamed := next(filter(self._earlier.has_left, beginnings_of(stored, vanished)), None):
            # It was renamed and has grown. This follows the renaming, and a later look the growth.
            return Copy(path, replace(arrival, file=renamed.file), renamed=renamed)
        return Copy(path, arrival)

    def _vanished_before(self, paths: list[Path]) -> list[Upload]:
        """The uploads of files that went as these came. Older ones may begin alike by chance."""
        since_s = min(self.pending[path].first_seen_s for path in paths) - self.settle_s
        gone = [path for path, noticed_s in self._gone.items() if noticed_s >= since_s]
        return self._earlier.taken_from(gone)

    def _destination(self, copy: Copy) -> Destination:
        """Where its name says, unless a person has put its earlier self somewhere."""
        named = self._destinations.of(copy.arrival.source)
        if not (earlier := copy.shorter or copy.renamed):
            return named
        if earlier.weld is None:
            return (
                named if named.weld or not earlier.project else Destination(earlier.project, None)
            )
        names_another = named.weld != self._destinations.of(earlier.source).weld
        return named if names_another else Destination(earlier.project, earlier.weld)

    def _admit(self, copies: list[Copy], destination: Destination) -> None:
        """The uploads and the note that they were taken share a transaction, against a crash."""
        states = {
            copy.path: self.pending[copy.path].state._replace(size_bytes=copy.file.size_bytes)
            for copy in copies
        }
        notes = [
            WatchedFile(id=key_of(copy.path), sha256=copy.file.pk, **states[copy.path]._asdict())
            for copy in copies
        ]
        renamed = {copy.renamed: copy.arrival for copy in copies if copy.renamed}
        grown = {copy.shorter: copy.arrival for copy in copies if copy.shorter}
        new = [
            copy.arrival for copy in copies if not (copy.is_known or copy.renamed or copy.shorter)
        ]
        welds = {destination.weld, *(upload.weld for upload in renamed | grown)}
        with transaction.atomic():
            lock_welds(Weld.objects.filter(pk__in=[weld.pk for weld in welds if weld]))
            WatchedFile.objects.filter(pk__in=[note.pk for note in notes]).delete()
            WatchedFile.objects.bulk_create(notes)
            unread, told = changed_files.follow_renaming(renamed, destination.weld)
            new += unread + changed_files.follow_growth(grown)
            receipts = intake.admit(new, user=None, **self.facts, **vars(destination))
        self._taken |= states
        for copy in copies:
            del self.pending[copy.path]
            self.problems.pop(copy.path, None)
        if names := [receipt.upload.name for receipt in receipts if not receipt.duplicate]:
            told.append(f"{intake.listed(names)} went to {destination}.")
        told += [f"For {destination}: {each.notice}" for each in receipts if each.duplicate]
        for sentence in told:
            self.log(sentence)

    def _log_problem(self, path: Path, error: Exception) -> None:
        """Each trouble is said once, however long it lasts."""
        problem = getattr(error, "strerror", None) or str(error)
        if self.problems.get(path) != problem:
            self.log(f"Cannot take {intake.printable(str(path))} yet: {problem}")
        self.problems[path] = problem


def _without_counter(stem: str) -> str:
    return re.sub(r"[_ ][\d_. -]*$", "", stem)
