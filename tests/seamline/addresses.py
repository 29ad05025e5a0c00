"""Every address, with the least role that may use it. test_every_url.py tries them all.

A new address gets its name in READS if it takes GET, and a line in WRITES for each other method.
A new kind of subject gets its record in one_of_everything.py.
"""

from dataclasses import KW_ONLY, dataclass, field

from tests import factories
from tests.seamline.one_of_everything import SECRET

ANYONE, VIEWER, OPERATOR, INSPECTOR, MANAGER, SUPERUSER = range(6)  # ANYONE has signed in.
OPEN = {"login", "operations:health"}


@dataclass(frozen=True)
class Write:
    """A request that succeeds for someone with the right, and what others are answered.

    In the body, bytes are a file, and text may name a record: "{weld.pk}".
    """

    name: str
    subject: str | None  # The record whose id is in the address.
    role: int  # The least that may make the request.
    body: dict = field(default_factory=dict)
    status: int = 302
    _: KW_ONLY
    method: str = "POST"  # Any other sends JSON.
    empty: int | None = None  # With no body. A form shows again (200), and JSON says 400.
    outsider: int | None = None  # For another project's manager, where it is not 404.
    stores: bool = True

    @property
    def empty_status(self):
        return self.empty or (200 if self.status == 302 else 400)


# The record whose id is in the address, and the least role that may read it.
READS = {
    ("weld", VIEWER): """
        weld:page weld:heading weld:pulse weld:tracks weld:neighbours weld:history weld:next
        weld:examinations
        acquisition:weld_attachments
        weld:section passes:weld api:weld_passes
        weld:recordings weld:findings weld:verdict acquisition:weld_uploads acquisition:upload_list
        acquisition:live acquisition:live_latest api:welds-detail""",
    ("bare weld", VIEWER): "reports:weld api:weld_report",  # A full one takes a second to draw.
    ("pass", VIEWER): "api:passes-detail",
    ("weld", OPERATOR): "inspections:weld_edit passes:weld_edit",
    ("weld", INSPECTOR): "inspections:weld_remove",  # It has evidence.
    ("specimen", INSPECTOR): "inspections:specimen_remove",
    ("project", VIEWER): """
        inspections:project inspections:welders inspections:procedures inspections:members
        training:project training:overview acceptance:tables prediction:project
        lots:list lots:project_request
        reports:project_dossier api:project_dossier api:projects-detail""",
    ("project", OPERATOR): "inspections:specimen_add",
    ("project", INSPECTOR): "spectroscopy:start",
    ("project", MANAGER): """
        inspections:project_edit inspections:welder_add inspections:procedure_add
        lots:add inspections:project_remove acceptance:add
        spectroscopy:add_recipe training:train training:compare labelled:import""",
    ("acceptance table", VIEWER): "api:acceptance-tables-detail",
    ("acceptance table", MANAGER): "acceptance:edit",
    ("membership", MANAGER): "api:members-detail",
    ("specimen", VIEWER): """
        acquisition:specimen_attachments
        inspections:specimen reports:specimen_dossier api:specimen_dossier api:specimens-detail""",
    ("specimen", OPERATOR): "inspections:specimen_edit",
    ("welder", VIEWER): "api:welders-detail acquisition:welder_attachments",
    ("welder", MANAGER): "inspections:welder_edit inspections:welder_remove",
    ("procedure", VIEWER): """
        passes:procedure drift:page prediction:procedure
        acquisition:procedure_attachments
        inspections:procedure api:procedures-detail spectroscopy:procedure training:procedure
        baselines:procedure viewers:film_procedure""",
    ("lot", VIEWER): "lots:page lots:request",
    ("lot", MANAGER): "lots:edit",
    ("draw", VIEWER): "lots:draw_record",
    ("replay", VIEWER): "prediction:replay prediction:progress",
    ("baseline", VIEWER): "baselines:page baselines:progress api:baselines-detail",
    ("procedure", MANAGER): """
        inspections:procedure_edit inspections:procedure_remove
        baselines:spectra baselines:power passes:procedure_edit""",
    ("upload", VIEWER): "acquisition:original intake_api:uploads-detail",
    ("stopped upload", OPERATOR): "acquisition:question acquisition:move_upload",
    ("table", INSPECTOR): "acquisition:row_places",
    ("import", OPERATOR): "register:review register:progress intake_api:registers-detail",
    ("scan", VIEWER): """
        viewers:scan_page viewers:scan viewers:scan_group viewers:scan_position
        viewers:scan_review viewers:scan_measure
        viewers:scan_overview acquisition:recording_actions api:recordings-detail""",
    ("film", VIEWER): """
        viewers:radiograph_page viewers:radiograph viewers:film viewers:tile viewers:strip
        viewers:film_review""",
    ("spectra", VIEWER): "spectroscopy:page spectroscopy:frame spectroscopy:fit spectroscopy:marks",
    ("recipe", VIEWER): "spectroscopy:recipe api:recipes-detail",
    ("selection", VIEWER): "spectroscopy:selection spectroscopy:result",
    ("selection", MANAGER): "spectroscopy:save",
    ("model", VIEWER): """
        training:model training:result training:download training:replay api:models-detail""",
    ("labelled", VIEWER): "training:set training:example",
    ("comparison", VIEWER): "training:comparison training:comparison_result",
    ("indication", VIEWER): "training:similar api:indications-detail",
    ("run", VIEWER): "api:runs-detail",
    ("profile", VIEWER): "api:profiles-detail",
    ("examination", VIEWER): "api:examinations-detail acquisition:examination_attachments",
    ("attachment", VIEWER): """
        reports:attachment reports:attachment_preview api:attachments-detail
        api:attachments-file""",
    ("review", VIEWER): "api:reviews-detail",
    ("verdict", VIEWER): "api:verdicts-detail",
    ("event", VIEWER): "api:events-detail",
    ("download", SUPERUSER): "paper:download paper:progress paper:file",  # Its maker's alone.
    ("batch", SUPERUSER): "batches:outcome batches:progress",  # Its maker's alone.
    ("account", SUPERUSER): "inspections:account_edit inspections:account_password",
    (None, ANYONE): """
        alerts:list alerts:subscriptions paper:ask paper:downloads
        inspections:dashboard inspections:welds inspections:queue inspections:projects
        inspections:audit inspections:password inspections:tokens acquisition:inbox
        acquisition:inbox_list spectroscopy:recipes training:models operations:worker_notice
        viewers:film_scores
        api:root api:docs api:schema api:export api:members-list api:recordings-list api:runs-list
        api:profiles-list api:indications-list api:reviews-list api:verdicts-list api:recipes-list
        api:baselines-list api:acceptance-tables-list api:passes-list
        api:models-list api:events-list api:projects-list api:specimens-list api:welds-list
        api:examinations-list
        api:attachments-list
        api:welders-list api:procedures-list intake_api:uploads-list intake_api:registers-list""",
    (None, VIEWER): "api:weld_log inspections:compare",
    (None, OPERATOR): "batches:prepare inspections:weld_add register:import",
    (None, SUPERUSER): """
        paper:letterhead paper:logo
        inspections:accounts inspections:account_add inspections:project_add operations:status""",
}
QUERIES = {
    "paper:ask": "?document=weld-log.pdf",
    "batches:prepare": "?do=edit",
    "inspections:compare": "?weld={weld.pk}",
    "inspections:weld_add": "?project={project.pk}",
    "viewers:tile": "?level=0&column=0&row=0",
    "viewers:scan_overview": "?view=top",
    "viewers:scan_measure": "?position=0&beam=0&sample=0",
}
HIDDEN_FROM_MEMBERS = {
    "alerts:open",
    "api:members-detail",
    "inspections:token_revoke",
    "batches:outcome",
    "batches:progress",
    *("paper:download", "paper:progress", "paper:file", "paper:remove"),
}
EXPORTS = ("welds", "examinations", "indications", "profiles")

NEW, REASON, FILE = {"code": "new"}, {"reason": "Wrong weld"}, {"file": b"400,1\n401,2\n"}
BY_ID, BY_CODE = {"project": "{project.pk}"}, {"project": SECRET}
ON_WELD = {"project": SECRET, "specimen": SECRET, "weld": SECRET}
NEW_WELD = {"specimen": SECRET, "code": "new"}
ROW_PLACE = {"row": 2, "start_mm": 1, "end_mm": 2}
MOVE = BY_ID | REASON | {"specimen": SECRET, "weld": "other"}
INDICATION = {"start": 1, "end": 2, "defect": "pore", "basis": "radiograph"}
LOT = NEW | {"method": "scan", "share_percent": 5, "extra_welds": 2}
FILM_REVIEW = {"chosen": "{pore.pk}:{pore.review_id}", "action": "confirm"}
REVIEW = {"action": "dismiss", "reason": "Geometry", "seen_review": "{review.pk}"}
VERDICT = {"decision": "reject", "standard": "ISO 5817", "level": "B", "revision": 0}
TABLE = {
    **{"standard": "Shop", "level": "1", "limit-TOTAL_FORMS": 1, "limit-INITIAL_FORMS": 0},
    **{"limit-0-defect": "crack", "limit-0-dimension": "not_permitted"},
}
EXAMINATION = {"method": "PT", "result": "accept"}
REST_REVIEW = {"indication_id": "{indication.pk}", "action": "confirm"}
REST_VERDICT = ON_WELD | VERDICT | {"weld": "other"}
POINTS = {"x0": 1, "y0": 1, "x1": 20, "y1": 10}
ECHO = {"chosen": "{indication.pk}:{review.pk}", "position": 0, "beam": 0, "sample": 0}
STRETCH = {"start": 25, "end": 27, "kind": "sound"}
SELECTION = {"recordings": "{spectra.pk}", "count": 2, "distance": "mahalanobis"}
TRAINING = {"name": "new", "labelled_sets": "{labelled.pk}", "method": "echoes", "split": "flaw"}
COMPARISON = {"first": "{model.pk}", "second": "{rival.pk}", "review_bases": "judgement"}
RECIPE = {
    **{"name": "new", "lines": "thermal", "temperature": "boltzmann", "form": "inertia"},
    **{"threshold": 5, "min_duration_s": 1, "settle_s": 1},
    **{"start": "least_squares", "particles": 20, "iterations": 50, "tolerance": 0.01, "seed": 0},
}
MEMBER = {"username": "{account.username}", "role": VIEWER}
ACCOUNT = {"username": "new", "password1": "root-gap-2mm", "password2": "root-gap-2mm"}
PASSWORD = {"new_password1": "root-gap-2mm", "new_password2": "root-gap-2mm"}

EDITS = dict.fromkeys(("project", "specimen", "weld", "procedure"), NEW) | {
    "welder": {"stamp": "new"}
}

WRITES = [
    # The register
    Write("inspections:project_add", None, SUPERUSER, NEW),
    Write("inspections:project_edit", "project", MANAGER, NEW),
    Write("inspections:specimen_add", "project", OPERATOR, NEW),
    Write("inspections:specimen_edit", "specimen", OPERATOR, NEW),
    Write("inspections:welder_add", "project", MANAGER, {"stamp": "new"}),
    Write("inspections:welder_edit", "welder", MANAGER, {"stamp": "new"}),
    Write("inspections:procedure_add", "project", MANAGER, NEW),
    Write("inspections:procedure_edit", "procedure", MANAGER, NEW),
    Write("inspections:weld_add", None, OPERATOR, NEW_WELD),
    Write("inspections:weld_edit", "bare weld", OPERATOR, NEW_WELD),
    *(
        write
        for name, role, verb, role_to_remove in (
            ("project", MANAGER, "retire", MANAGER),
            ("welder", MANAGER, "retire", MANAGER),
            ("procedure", MANAGER, "retire", MANAGER),
            ("specimen", OPERATOR, "void", INSPECTOR),
            ("weld", OPERATOR, "void", INSPECTOR),
        )
        for write in (
            Write(f"inspections:{name}_remove", name, role_to_remove, REASON),
            Write(f"api:{name}s-{verb}", name, role_to_remove, REASON, 200),
            Write(f"inspections:{name}_restore", f"removed {name}", role),
            Write(f"api:{name}s-restore", f"removed {name}", role, {}, 200),
            Write(f"api:{name}s-detail", name, role, EDITS[name], 200, method="PATCH", empty=200),
        )
    ),
    Write("register:import", None, OPERATOR, BY_ID | FILE, outsider=200),
    Write(
        "batches:prepare", None, OPERATOR, {"seen": "{weld.pk}:0", "remark": "new"}, outsider=302
    ),
    Write("paper:ask", None, VIEWER, outsider=200),
    Write("paper:remove", "download", SUPERUSER),
    Write("paper:letterhead", None, SUPERUSER, {"name": "new"}),
    Write("register:answer", "import", OPERATOR, {"answer": "dmy"}),
    Write("register:retry", "import", OPERATOR),
    Write("register:confirm", "import", OPERATOR),
    # Files
    Write("acquisition:drop_on_weld", "weld", OPERATOR, FILE, 202),
    Write("acquisition:drop_in_inbox", "project", OPERATOR, FILE, 202),
    Write("acquisition:question", "stopped upload", OPERATOR, {"rate_hz": 10}),
    Write("acquisition:try_again", "stopped upload", OPERATOR),
    Write("acquisition:keep_apart", "stopped upload", OPERATOR),
    Write("acquisition:set_aside", "stopped upload", OPERATOR, REASON, empty=302),
    Write("acquisition:move_upload", "stopped upload", OPERATOR, MOVE),
    Write("acquisition:keep_as_attachment", "stopped upload", OPERATOR),
    Write("acquisition:attach_to_weld", "weld", OPERATOR, FILE),
    Write("acquisition:attach_to_specimen", "specimen", OPERATOR, FILE),
    Write("acquisition:attach_to_examination", "examination", INSPECTOR, FILE),
    Write("acquisition:attach_to_welder", "welder", MANAGER, FILE),
    Write("acquisition:attach_to_procedure", "procedure", MANAGER, FILE),
    Write("acquisition:withdraw_attachment", "attachment", INSPECTOR, REASON),
    Write("acquisition:read_as_radiograph", "attachment", OPERATOR),
    Write("acquisition:forget_mapping", "mapping", OPERATOR),
    # Recordings. A verdict rests on these, which puts some changes beyond an operator.
    Write("weld:align", "scan", OPERATOR, {"start_mm": 5, "reverse": False}),
    Write("weld:analyse", "scan", INSPECTOR),
    Write("acquisition:move", "scan", INSPECTOR, MOVE),
    Write("acquisition:withdraw", "scan", INSPECTOR, REASON),
    Write("acquisition:mark_simulated", "scan", INSPECTOR),
    Write("acquisition:mark_measured", "table", INSPECTOR, REASON),
    Write("acquisition:keep_recording", "table", INSPECTOR, REASON),
    Write("acquisition:row_places", "table", INSPECTOR, REASON | ROW_PLACE),
    Write("acquisition:correct", "spectra", INSPECTOR, FILE | {"purpose": "dark"}),
    Write("viewers:scale", "film", OPERATOR, POINTS | {"distance_mm": 5}, 200),
    # Decisions
    Write("acceptance:add", "project", MANAGER, TABLE),
    Write("acceptance:edit", "acceptance table", MANAGER, TABLE),
    Write("viewers:mark", "film", INSPECTOR, POINTS | {"defect": "pore"}, 200),
    Write("viewers:film_review", "film", INSPECTOR, FILM_REVIEW),
    Write("viewers:film_resize", "film", INSPECTOR, POINTS | FILM_REVIEW, 200),
    Write("viewers:scan_review", "scan", INSPECTOR, ECHO | {"action": "confirm"}),
    Write("viewers:scan_size", "scan", INSPECTOR, ECHO | {"start": 1, "length_mm": 9}, 200),
    Write(
        "viewers:scan_split", "scan", INSPECTOR, ECHO | {"first_end": 13, "second_start": 15}, 200
    ),
    Write("weld:add_indication", "weld", INSPECTOR, INDICATION),
    Write("weld:confirm_geometry", "weld", INSPECTOR, {"indication": "{root.pk}"}),
    Write("weld:review", "indication", INSPECTOR, REVIEW),
    Write("weld:decide", "bare weld", INSPECTOR, VERDICT),
    Write("weld:add_examination", "weld", INSPECTOR, EXAMINATION),
    Write("weld:void_examination", "examination", INSPECTOR, REASON),
    Write("weld:withdraw_verdict", "verdict", INSPECTOR, REASON),
    # Passes
    Write("passes:procedure_edit", "procedure", MANAGER, {"cap-has_it": "on"}),
    Write("passes:weld_edit", "bare weld", OPERATOR, {"cap-has_it": "on"}),
    Write("passes:assign", "spectra", INSPECTOR, {"0": "none"}),
    Write("weld:assign_pass", "pore", INSPECTOR, {"indication": "{pore.pk}", "layer": "root"}),
    # Spectra
    Write("spectroscopy:mark", "spectra", INSPECTOR, STRETCH),
    Write("spectroscopy:unmark", "stretch", INSPECTOR),
    Write("spectroscopy:start", "project", INSPECTOR, SELECTION),
    Write("spectroscopy:retry", "selection", INSPECTOR),
    Write("spectroscopy:save", "selection", MANAGER, RECIPE),
    Write("spectroscopy:add_recipe", "project", MANAGER, RECIPE),
    Write("spectroscopy:recipe", "recipe", MANAGER, RECIPE),
    Write("spectroscopy:procedure", "procedure", MANAGER),
    # Lots
    Write("lots:add", "project", MANAGER, LOT | {"line": "new"}),
    Write("lots:edit", "lot", MANAGER, LOT),
    Write("lots:delete", "undrawn lot", MANAGER),
    Write("lots:draw", "undrawn lot", INSPECTOR, {"reason": "random"}, empty=302),
    Write("lots:choose", "lot", INSPECTOR, {"weld": "{suspect.pk}"}, empty=302),
    # Baselines
    Write("baselines:spectra", "procedure", MANAGER, {"recordings": "{sound spectra.pk}"}),
    Write("baselines:power", "procedure", MANAGER, {"recordings": "{sound log.pk}"}),
    Write("baselines:use", "spare baseline", MANAGER),
    Write("baselines:stop_using", "baseline", MANAGER),
    Write("baselines:retry", "failed baseline", MANAGER),
    Write("prediction:replay_project", "project", MANAGER, {"tried": "defaults"}, empty=302),
    Write(
        "prediction:replay_procedure",
        "procedure",
        MANAGER,
        {"tried": "recipe-{recipe.pk}"},
        empty=302,
    ),
    # Scan models
    Write("labelled:import", "project", MANAGER, FILE | {"origin": "simulated"}),
    Write("labelled:retry", "labelled", MANAGER),
    Write("training:train", "project", MANAGER, TRAINING),
    Write("training:retry", "model", MANAGER),
    Write("training:activate", "model", MANAGER),
    Write("training:deactivate", "model", MANAGER),
    Write("training:retire", "model", MANAGER),
    Write("training:retire_set", "labelled", MANAGER),
    Write("training:example", "labelled", MANAGER, {"defect": "sound", "reason": "Sectioned"}),
    Write("training:replay", "model", MANAGER),
    Write("training:compare", "project", MANAGER, COMPARISON),
    Write("training:procedure", "procedure", MANAGER, {"join_mm": 9}, empty=302),
    Write("viewers:film_procedure", "procedure", MANAGER, {"level": "high"}),
    # People
    Write("inspections:member_add", "project", MANAGER, MEMBER),
    Write("inspections:member_role", "membership", MANAGER, {"role": VIEWER}, empty=400),
    Write("inspections:member_remove", "membership", MANAGER),
    Write("inspections:account_add", None, SUPERUSER, ACCOUNT),
    Write("inspections:account_edit", "account", SUPERUSER),
    Write("inspections:account_password", "account", SUPERUSER, PASSWORD),
    Write("inspections:password", None, ANYONE, PASSWORD | {"old_password": factories.PASSWORD}),
    Write("inspections:tokens", None, ANYONE, {"name": "new"}, empty=200),
    Write("inspections:token_revoke", "token", SUPERUSER),
    Write("alerts:subscriptions", None, ANYONE, stores=False),
    Write("alerts:read_all", None, ANYONE, stores=False),
    Write("alerts:open", "alert", SUPERUSER),
    Write("logout", None, ANYONE, stores=False),
    # REST
    Write("api:projects-list", None, SUPERUSER, NEW | {"name": "New"}, 201),
    Write("api:specimens-list", None, OPERATOR, BY_CODE | NEW, 201, outsider=400),
    Write("api:welds-list", None, OPERATOR, BY_CODE | NEW_WELD, 201, outsider=400),
    Write("api:welders-list", None, MANAGER, BY_CODE | {"stamp": "new"}, 201, outsider=400),
    Write("api:procedures-list", None, MANAGER, BY_CODE | NEW, 201, outsider=400),
    Write("api:examinations-list", None, INSPECTOR, ON_WELD | EXAMINATION, 201, outsider=400),
    Write("api:examinations-void", "examination", INSPECTOR, REASON, 200),
    Write("api:reviews-list", None, INSPECTOR, REST_REVIEW, 201, outsider=400),
    Write("api:verdicts-list", None, INSPECTOR, REST_VERDICT, 201, outsider=400),
    Write("api:verdicts-withdraw", "verdict", INSPECTOR, REASON, 200),
    Write(
        "intake_api:registers-list",
        None,
        OPERATOR,
        BY_CODE | FILE,
        202,
        outsider=400,
    ),
    Write("intake_api:uploads-list", None, OPERATOR, ON_WELD | FILE, 202, outsider=400),
    Write(
        "intake_api:live",
        None,
        OPERATOR,
        ON_WELD | {"picture": None},
        204,
        method="PUT",
        outsider=400,
    ),
]
