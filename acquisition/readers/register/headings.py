"""Tell what each column of a weld list holds. One that is not known is the shop's own."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from acquisition.readers.tables.table import Table, plain
from acquisition.readers.texts import one_line
from acquisition.readers.vocabulary import (
    LENGTH_UNIT,
    NDT_METHODS,
    NUMBERED,
    SPECIMEN,
    WELD,
)
from inspections.standards.own_headings import MAX_HEADING, unmarked
from inspections.storage.measurements import MeasurementError

_LIMITS = (
    ("heat_input", "heat input", "kj_mm", "k?j (mm|cm|in)"),
    ("current", "current", "a", "m?a"),
    ("voltage", "voltage", "v", "k?v"),
    ("gas_flow", "gas flow( rate)?", "l_min", "l min|cfh|ft3 h"),
    ("wire_feed", "wire feed( speed)?", "m_min", "(m|in) min|ipm"),
)
_ENDS = {"min": "(min|minimum|lowest|lower)", "max": "(max|maximum|highest|upper)"}
LIMITS = {
    f"{quantity}_{end}_{unit}": rf"({words} {name}|{name} {words})( ({units}))?"
    for quantity, name, unit, units in _LIMITS
    for end, words in _ENDS.items()
}
_SIDE = r"(1|2|3|a|b|i|ii|up(stream)?|down(stream)?|pipe|fitting|flange|material|part|item|side)"
_PASS = r"(root|hot|fill|cap|cover|pass|1|2|3|4|wurzel|decklage)"
_LAYERS = {"root": "root|wurzel", "fill": "fill", "cap": "cap|cover|decklage"}
_WELDER = rf"(welder( ?s)?( stamps?)?|stamps?|schweisser|stempel|soudeur|soldador){NUMBERED}"
_FILLER = r"(filler( metal| wire)?|consumables?|electrode|wire|rod|zusatz(werkstoff)?)"
FIELDS = {
    "project": rf"(project|projekt|projet){NUMBERED}",
    "specimen": SPECIMEN,
    "line": rf"(line|pipe ?line|(rohr)?leitung|ligne|linea){NUMBERED}",
    "drawing": r"((iso|isometric) )?(drawing|dwg|drg|iso|isometri[ce]|assembly|zeichnung)"
    + NUMBERED,
    "weld": WELD,
    "welder_name": r"welder( s)? name",
    "welder": _WELDER,
    "pass_welders": rf"({_PASS} )+{_WELDER}|{_WELDER}( {_PASS})+",
    "procedure": rf"(wps|(weld(ing)? )?procedure|schweissanweisung|dmos){NUMBERED}",
    "process": r"(weld(ing)? )?process(es)?|iso 4063|(schweiss)?(verfahren|prozess)|proce(de|so)",
    "joint_type": r"(joint|weld) type|type( of (joint|weld))?|nahtart|stossart|type de joint",
    "length_mm": rf"((weld |seam )?length|(naht)?lange|longueur|longitud){LENGTH_UNIT}",
    "thickness_mm": r"((wall |plate |pipe )?(thickness|thk)|wall|w ?t|(wand|blech)?dicke|wandstarke"
    rf"|epaisseur){LENGTH_UNIT}",
    "diameter_mm": r"(pipe )?(o ?d|(outside|outer|external) dia(meter)?|aussendurchmesser|da"
    rf"|ø aussen){LENGTH_UNIT}",
    "size": r"(pipe |line |joint |nominal (pipe )?|inch )?"
    r"(size|dia(m|meter|metre)?|ø|durchmesser|nennweite|dn|nps|nb)( dn| nps| inches)?"
    + LENGTH_UNIT,
    "position": r"(weld(ing)? |schweiss)?position|weld(ing)? pos",
    "filler_batch": rf"({_PASS} )*{_FILLER}( (batch|lot|heat|cast|charge))+{NUMBERED}( {_PASS})*"
    rf"|(batch|lot){NUMBERED} {_FILLER}",
    "heat_numbers": rf"({_SIDE} )*(heat|cast|schmelzen?|chargen?|coulee){NUMBERED}s?( ?{_SIDE})*",
    "material": r"(base |parent )?material|(grund)?werkstoff|materiau",
    "welded_on": r"(weld(ing)? )?date( welded| of welding)?|welded( on)?|(schweiss)?datum|fecha",
    "remark": r"remarks?|comments?|notes?|bemerkung(en)?",
    "required": r"(required )?(inspections?|nd[te])( required| req d?)?|require[ds]|prufung(en)?",
    **LIMITS,
}
METHODS = {
    **NDT_METHODS,
    "power": r"power( logs?)?",
    "spectra": r"(plasma )?spectr(a|um|oscopy)|plasma",
}
SIGNALS = ("power", "spectra")  # They can be required, but have no result to list.
ANY_METHOD = ""  # As in "NDT result": each row says which.
# What a heading says beside its method.
_ROLES = {
    "word": r"|required|req( d)?|extent|percent|results?|status|verdict|ergebnis|a r"
    r"|acc(ept(ed)?)?( rej(ect(ed)?)?)?|pass fail",
    "report_number": rf"(report|rep|rpt|bericht|protokoll){NUMBERED}|no|nr|number|ref",
    "examined_on": r"(report )?date( of)?|datum|(examined|tested|inspected) on",
    "examiner": r"(examined |tested |inspected )?by|examiner|inspector|tech(nician)?|prufer",
    "method": r"method|type",
    "start_mm": r"(start|from) mm",
    "end_mm": r"(end|to) mm",
}
_NEED_A_METHOD = ("no", "nr", "number", "ref", "status", "verdict", "extent", "percent")
SEVERAL = ("heat_numbers", "filler_batch", "pass_welders", "size")  # These may have many columns.
# Of two fitting headings, as "Weld" and "Joint" or "Welder" and "Stamp", the one with this word.
_PREFERRED = {
    **{"weld": "weld", "specimen": "specimen", "welder": "stamp", "welded_on": "weld|schweiss"},
    **{"joint_type": "joint"},
}
_EXPORT_MARKS = 3  # So many computed columns, spelt as Seamline does, show that it wrote the list.


@dataclass
class Layout:
    names: list[str]  # Each column's heading, fit to be one of the shop's own.
    fields: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The columns of each method, by their role.
    methods: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    passed_over: dict[str, int] = field(default_factory=dict)  # What an export computed.
    lists_examinations: bool = False

    @property
    def is_export(self) -> bool:
        return bool(self.passed_over)

    @property
    def own(self) -> list[int]:
        groups = (self.fields, *self.methods.values())
        taken = {column for group in groups for columns in group.values() for column in columns}
        taken.update(self.passed_over.values())
        return [column for column in range(len(self.names)) if column not in taken]

    def add(self, method: str, role: str, column: int) -> None:
        """A method may have a share beside its result. Of any other role, it has one column."""
        columns = self.methods.setdefault(method, {}).setdefault(role, [])
        if role == "word" or not columns:
            columns.append(column)


def with_subheadings(table: Table) -> Table:
    """Fold a header of two rows into one, as where RT spans Result, Report and Date."""
    first = table.cells(0) if len(table) > 1 else []
    is_below = sum(_role(plain(cell)) is not None for cell in first if cell) > 1 and not any(
        re.search(r"\d\d", cell) or (cell and re.fullmatch(WELD, plain(heading)))
        for heading, cell in zip(table.header, first, strict=False)
    )
    if is_below:
        upper, lower = table.header, first
        table = replace(table, body=table.body.keeping(range(1, len(table))))
    elif table.preamble:
        upper, lower = table.preamble[-1].split("\t")[: len(table.header)], table.header
    else:
        return table
    header, over = [], ""
    for top, name in zip_longest(map(str.strip, upper), lower, fillvalue=""):
        over = top or over  # A merged cell has its text in the first of its columns.
        is_of_method = _split(plain(over))[1:] == ("",) and _role(plain(name)) is not None
        header.append(f"{over} {name}" if name and (is_below or is_of_method) else name)
        header[-1] = header[-1] or (top if is_below else "")
    return replace(table, header=header)


def find_layout(header: list[str], exported: Collection[str], own: Collection[str]) -> Layout:
    """`exported` are the headings of Seamline's exports, and `own` the project's own ones."""
    computed = {*header} & {*exported} - {*FIELDS, *_ROLES, "result"}
    is_export = "weld" in header and (len(computed) >= _EXPORT_MARKS or "weld_id" in computed)
    layout = Layout(_names_in_export(header, exported) if is_export else _distinct(header))
    bare: dict[int, str] = {}  # Columns such as "Report", which name no method.
    for column, heading in enumerate(header):
        if is_export and heading in computed:
            layout.passed_over[heading] = column
        elif is_export and heading not in exported and unmarked(heading) in own:
            continue
        elif meaning := _meaning(heading):
            name, method, role = meaning
            if name:
                layout.fields[name].append(column)
            if method is not None:
                layout.add(method, role, column)
            elif role:
                bare[column] = role
    _place_bare_columns(layout, bare, header)
    _choose_among_alike(layout, header)
    return layout


def _meaning(heading: str) -> tuple[str, str | None, str] | None:
    """The field that a heading names, or its method and role. A bare "Date" may be either."""
    if heading == "diameter_mm":  # Seamline's own name for the outside diameter.
        return heading, None, ""
    whole = plain(heading[:MAX_HEADING])
    for words in (whole, plain(re.sub(r"[(\[][^)\]]*", " ", heading[:MAX_HEADING]))):
        name = next((name for name in FIELDS if re.fullmatch(FIELDS[name], words)), "")
        if (name == "required" and "%" in heading) or re.search(r"\b(kg|lbs?)\b", whole):
            return None
        if name:
            return name, None, "examined_on" if words in ("date", "datum") else ""
        method, rest = _split(words)
        role = _role(rest) if rest or method is not None else None
        if role and method in SIGNALS and rest not in ("", "required"):
            return None
        if role and (method is not None or rest not in _NEED_A_METHOD):
            return "", method, role
    return None


def layers_in(heading: str) -> list[str]:
    """The passes that a welder's column names. A hot pass with a column of its own is fill."""
    words = plain(heading)
    named = [layer for layer, pattern in _LAYERS.items() if re.search(rf"\b({pattern})\b", words)]
    return named or ["fill"] * ("hot" in words.split())


def names_method(heading: str) -> bool:
    return _split(plain(heading))[0] is not None


def _split(words: str) -> tuple[str | None, str]:
    """The method that a heading names, if any, and its other words."""
    named = []
    for method, pattern in (*METHODS.items(), (ANY_METHOD, r"nd[te]|zfp")):
        words, count = re.subn(rf"\b({pattern})\b", " ", words)
        named += [method] * bool(count)
    rest = plain(re.sub(r"\b(test(ing)?|insp(ection)?|exam(ination)?|or)\b", " ", words))
    methods = [each for each in named if each] or named
    return (ANY_METHOD if len(methods) > 1 else next(iter(methods), None)), rest


def _role(words: str) -> str | None:
    return next((role for role in _ROLES if re.fullmatch(_ROLES[role], words)), None)


def _place_bare_columns(layout: Layout, bare: dict[int, str], header: list[str]) -> None:
    """A "Report" or a "Date" that follows a method's columns is that method's."""
    dates = layout.fields.get("welded_on", [])
    general = layout.methods.get(ANY_METHOD, {})
    describes_welds = {"process", "procedure", "length_mm"} & {*layout.fields} or {*dates} - {*bare}
    if {"method", "word"} <= {*bare.values(), *general}:
        layout.lists_examinations = not describes_welds
    words = {column for roles in layout.methods.values() for column in roles.get("word", ())}
    for column, role in bare.items():
        before = [
            method
            for method, roles in layout.methods.items()
            if method not in SIGNALS and any(column - 1 in each for each in roles.values())
        ]
        if (
            layout.lists_examinations
            or (role == "method" and "word" in {*bare.values(), *general})
            or (role == "word" and column - 1 in layout.fields.get("required", ()))
        ):
            before = [ANY_METHOD]
        elif role == "word" and {column - 1, column - 2} <= words:
            before = []  # After "VT" and "RT", a "Result" may be of both, or of the weld.
        elif before and column in dates and len(dates) == 1:
            # The only date is the day of welding, unless a report or a result stands before it.
            before *= bool(re.search(r"rep|result|bericht", plain(header[column - 1])))
        if before:
            layout.add(before[0], role, column)
            if column in dates:
                dates.remove(column)
    for method, roles in list(layout.methods.items()):
        if "word" not in roles:  # With no result to go with, they are the shop's own.
            del layout.methods[method]


def _choose_among_alike(layout: Layout, header: list[str]) -> None:
    """Most fields take one column. The others with a like heading are the shop's own."""
    fields = layout.fields
    if len(fields["weld"]) > 1 and not fields["joint_type"]:
        fields["joint_type"] = [n for n in fields["weld"] if plain(header[n]) == "joint"]
    for name, columns in list(fields.items()):
        word = _PREFERRED.get(name, "")
        exact = [n for n in columns if layout.is_export and header[n] == name]
        columns = exact or [n for n in columns if re.search(word, plain(header[n]))] or columns
        if name == "specimen":
            columns = [n for n in columns if "spool" in plain(header[n])] or columns
        if len(columns) > 1 and name in ("specimen", "weld"):
            raise MeasurementError(
                f"“{header[columns[0]]}” and “{header[columns[1]]}” mean the same. "
                "Rename the one that is not the code."
            )
        fields[name] = columns if name in SEVERAL else columns[:1]
    layout.fields = {name: columns for name, columns in fields.items() if columns}
    if not layout.fields.keys() & {"specimen", "drawing", "line"}:
        raise MeasurementError(
            "No column says which part each weld is on. Add one headed “Specimen”."
        )


def _names_in_export(header: list[str], exported: Collection[str]) -> list[str]:
    """An export's "material" leaves the name free for the shop's own "Material"."""
    own = _distinct(["" if name in exported else unmarked(name) for name in header])
    return [name if name in exported else own[n] for n, name in enumerate(header)]


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for number, heading in enumerate(header, 1):
        name = stem = one_line(heading, MAX_HEADING) or f"Column {number}"
        count = 1
        while name.casefold() in names:
            count += 1
            name = f"{stem[: MAX_HEADING - 6]} ({count})"
        names[name.casefold()] = name
    return list(names.values())
