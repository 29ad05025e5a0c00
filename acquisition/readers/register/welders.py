"""Read who welded a row's weld: one stamp, several in a cell, or a column for each pass."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

from acquisition.readers.register.entries import KEEP_AS_TEXT, Entry, Questions
from acquisition.readers.register.headings import Layout, layers_in
from acquisition.readers.register.methods import is_blank

_BETWEEN = re.compile(r"[,;+&]| (?:and|und) ", re.IGNORECASE)
_SLASH = re.compile(r"[/\\]")  # It may also stand inside a stamp, as in 12/A.
_IN_ORDER = {2: ("root", "cap"), 3: ("root", "fill", "cap")}
_MEANINGS = {"several": "Several welders", "one": "One welder's stamp"} | KEEP_AS_TEXT
_ORDERS = {"in_order": "Right: root first, cap last"} | KEEP_AS_TEXT
_ONLY_TEXT = "Its welders are only kept as text. A weld takes one each for root, fill and cap."


class WelderColumns:
    def __init__(
        self,
        layout: Layout,
        rows: list[list[str]],
        stamps: Collection[str],
        questions: Questions,
        check_code: Callable[[str], None],
    ) -> None:
        """`stamps` are those that the project has. A cell that equals one is never split."""
        self.names, self.questions, self.check_code = layout.names, questions, check_code
        self.main = next(iter(layout.fields.get("welder", ())), None)
        of_passes = sorted(layout.fields.get("pass_welders", ()), key=self._number_in_heading)
        self.layers = {column: layers_in(self.names[column]) for column in of_passes}
        self.columns = [*layout.fields.get("welder", ()), *of_passes]
        self.stored = {stamp.casefold() for stamp in stamps}
        cells = {row[column].casefold() for row in rows for column in self.columns}
        self.known = self.stored | {cell for cell in cells if len(self._parts(cell)) == 1}
        self.split = cache(self._split)

    def read(self, entry: Entry, cells: list[str]) -> None:
        """A lone stamp is the weld's welder. Several go to their passes, if each pass has one."""
        listed: dict[int, Sequence[str]] = {}
        for column in self.columns:
            try:
                if stamps := self._stamps(entry, column, cells[column]):
                    listed[column] = stamps
            except ValueError as error:
                entry.problems.append(f"{self.names[column]}: {error}")
        spellings: dict[str, str] = {}  # The first of each.
        for column, stamps in listed.items():
            listed[column] = [spellings.setdefault(each.casefold(), each) for each in stamps]

        main = listed.pop(self.main, ()) if self.main is not None else ()
        # Who welded only the fill or the cap did not weld it all.
        from_root = any("root" in (self.layers[column] or ["root"]) for column in listed)
        if len(own := {*main} or {*spellings.values()}) == 1 and (main or from_root):
            entry.texts["welder"] = own.pop()
        if (passes := self._passes(main, listed)) is not None:
            entry.pass_welders = passes
        else:
            entry.notes.append(_ONLY_TEXT)
            if self.main is not None and len({*main}) > 1:
                entry.own[self.names[self.main]] = cells[self.main]
        if "welder_name" in entry.texts and "welder" not in entry.texts:
            entry.own[entry.headings["welder_name"]] = entry.texts.pop("welder_name")

    def _passes(
        self, main: Sequence[str], listed: dict[int, Sequence[str]]
    ) -> dict[str, str] | None:
        """The stamp of each pass, or None if the welders cannot be given one pass each."""
        by_layer: dict[str, set[str]] = defaultdict(set)
        unplaced: list[str] = []
        for column, stamps in listed.items():
            if not (layers := self.layers[column]):
                unplaced += stamps
            for n, layer in enumerate(layers):
                by_layer[layer].update([stamps[n]] if len(stamps) == len(layers) else stamps)
        if not by_layer:
            return self._in_order([each for each in main if each not in unplaced] + unplaced)
        placed = {stamp for stamps in by_layer.values() for stamp in stamps}
        # The weld's own welder has the passes that no column names.
        left_over = ({*unplaced} - {*main} if len({*main}) == 1 else {*unplaced, *main}) - placed
        if left_over or any(len(stamps) > 1 for stamps in by_layer.values()):
            return None
        return {layer: stamps.pop() for layer, stamps in by_layer.items()}

    def _in_order(self, stamps: list[str]) -> dict[str, str] | None:
        if len({*stamps}) < 2:
            return {}
        if layers := _IN_ORDER.get(len(stamps)):
            text = (
                f"Welders such as {' and '.join(each[:40] for each in stamps)} share a weld, and "
                "the list names no passes. They are taken in the order of welding."
            )
            if self.questions.ask("Order of welders", text, _ORDERS, "in_order") == "in_order":
                return dict(zip(layers, stamps, strict=True))
        return None

    def _stamps(self, entry: Entry, column: int, cell: str) -> Sequence[str]:
        if is_blank(cell) and cell.casefold() not in self.stored:
            return ()
        self.check_code(cell)
        parts, is_clear = self.split(cell)
        if is_clear:
            return parts
        heading = self.names[column]
        text = f"What is “{cell[:40]}” under “{heading}”?"
        if not (answer := self.questions.ask_of_cell(heading, cell, text, _MEANINGS)):
            raise ValueError(f"“{cell[:40]}” may be one stamp or several welders. Say which.")
        if answer == "text":
            entry.own[heading] = cell
        return {"several": parts, "one": [cell]}.get(answer, ())

    def _split(self, cell: str) -> tuple[list[str], bool]:
        """The stamps that a cell may list, and whether it cannot well mean anything else."""
        parts = self._parts(cell)
        if parts == [cell]:  # A line break in a cell has become a space.
            is_list = cell.casefold() not in self.stored and self._are_stamps(cell.split())
            return (cell.split() if is_list else parts), True
        are_numbers = all(map(str.isdigit, parts)) and not _SLASH.search(cell)
        return parts, len(parts) < 2 or are_numbers or self._are_stamps(parts)

    def _parts(self, cell: str) -> list[str]:
        parts = [cell]
        for separator in (_BETWEEN, _SLASH):
            parts = [
                piece.strip()
                for part in parts
                if not is_blank(part) or part.casefold() in self.stored
                for piece in ([part] if part.casefold() in self.stored else separator.split(part))
            ]
        return [part for part in parts if not is_blank(part) or part.casefold() in self.stored]

    def _are_stamps(self, parts: list[str]) -> bool:
        """Each is known as a stamp, or all have one pattern of letters and digits, as W1, W07."""
        shapes = {re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "A", part)) for part in parts}
        are_alike = len(shapes) == 1 and {"A", "9"} <= {*shapes.pop()}
        return are_alike or all(part.casefold() in self.known for part in parts)

    def _number_in_heading(self, column: int) -> list[str]:
        return re.findall(r"\d", self.names[column])
