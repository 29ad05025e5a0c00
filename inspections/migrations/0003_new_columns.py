"""The columns that 0.2.0 adds to the tables of 0.1.0, renames or alters."""

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import inspections.models.base
import inspections.models.fields
import inspections.models.joints
import inspections.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0002_indexes_for_lists"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name="run",
            old_name="passes",
            new_name="segments",
        ),
        migrations.RenameField(
            model_name="profile",
            old_name="pass_index",
            new_name="segment_index",
        ),
        migrations.RenameField(
            model_name="indication",
            old_name="pass_index",
            new_name="segment_index",
        ),
        migrations.RemoveConstraint(
            model_name="requiredinspection",
            name="required_once",
        ),
        migrations.RenameField(
            model_name="requiredinspection",
            old_name="kind",
            new_name="method",
        ),
        migrations.AlterModelOptions(
            name="procedure",
            options={"ordering": ("sort_key", "code"), "verbose_name": "WPS"},
        ),
        migrations.AlterModelOptions(
            name="project",
            options={"ordering": ("sort_key", "code")},
        ),
        migrations.AlterModelOptions(
            name="recipe",
            options={"ordering": ("sort_key", "name")},
        ),
        migrations.AlterModelOptions(
            name="specimen",
            options={"ordering": ("sort_key", "code")},
        ),
        migrations.AlterModelOptions(
            name="welder",
            options={"ordering": ("sort_key", "stamp")},
        ),
        migrations.AddField(
            model_name="auditevent",
            name="action",
            field=models.CharField(
                choices=[
                    ("add", "Added"),
                    ("change", "Changed"),
                    ("remove", "Withdrawn"),
                    ("upload", "Uploaded"),
                    ("analyse", "Analysed"),
                    ("review", "Reviewed"),
                    ("decide", "Decided"),
                    ("reopen", "Reopened"),
                ],
                default="change",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="bottom_mm",
            field=models.FloatField(help_text="The depth of its lower end.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="geometry",
            field=models.BooleanField(
                default=False,
                help_text="The analysis takes it for an echo of the root's or cap's shape.",
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="height_mm",
            field=models.FloatField(help_text="Through the wall.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="largest_mm",
            field=models.FloatField(
                help_text="On a film: its greatest extent, or that of a cluster's largest pore.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="layer",
            field=models.CharField(
                blank=True,
                choices=[("root", "Root"), ("fill", "Fill"), ("cap", "Cap")],
                help_text="The pass that it is laid to.",
                max_length=4,
                verbose_name="pass",
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="level_db",
            field=models.FloatField(help_text="From the reference reflector's echo.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="ligament_mm",
            field=models.FloatField(help_text="From it to the nearer surface.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="machine",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Once an inspector has sized it: what the analysis measured, for each of the indications that it was made from.",
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="outdated",
            field=models.TextField(
                blank=True,
                help_text="What a later analysis says instead. Empty while its figures hold.",
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="pore_count",
            field=models.PositiveIntegerField(help_text="The pores of a cluster.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="sized_by",
            field=models.CharField(
                blank=True,
                choices=[
                    ("tip_echo", "tip echo"),
                    ("6_db_drop", "6 dB drop"),
                    ("tofd", "TOFD"),
                    ("inspector", "inspector"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="indication",
            name="skew_deg",
            field=models.FloatField(help_text="The side it was seen from: 90 or 270.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="top_mm",
            field=models.FloatField(help_text="The depth of its upper end.", null=True),
        ),
        migrations.AddField(
            model_name="indication",
            name="width_mm",
            field=models.FloatField(help_text="On a film: its breadth, or a cluster's.", null=True),
        ),
        migrations.AddField(
            model_name="labelledset",
            name="for_testing",
            field=models.BooleanField(
                default=False,
                help_text="Kept out of training unless chosen, so that it stays unseen.",
            ),
        ),
        migrations.AddField(
            model_name="labelledset",
            name="retired_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="procedure",
            name="gas_flow_max_l_min",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="highest gas flow (L/min)",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="gas_flow_min_l_min",
            field=models.FloatField(
                blank=True,
                help_text="A power log that does not record it is then inconclusive.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="lowest gas flow (L/min)",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="level",
            field=models.CharField(
                blank=True,
                max_length=40,
                validators=[inspections.models.base.validate_printable],
                verbose_name="acceptance level",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="removed_at",
            field=models.DateTimeField(
                editable=False, help_text="When it was voided or retired.", null=True
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="removed_reason",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="procedure",
            name="required",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Each new or undecided weld of this procedure must pass these.",
                verbose_name="required by default",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="revision",
            field=models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="Counts changes, so that a stale page cannot decide.",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("code"),
        ),
        migrations.AddField(
            model_name="procedure",
            name="standard",
            field=models.CharField(
                blank=True,
                help_text="With the level: the default of its welds' verdicts, and their acceptance table.",
                max_length=100,
                validators=[inspections.models.base.validate_printable],
                verbose_name="acceptance standard",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="wire_feed_max_m_min",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="highest wire feed (m/min)",
            ),
        ),
        migrations.AddField(
            model_name="procedure",
            name="wire_feed_min_m_min",
            field=models.FloatField(
                blank=True,
                help_text="A power log that does not record it is then inconclusive.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="lowest wire feed (m/min)",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="own_columns",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="The headings of its welds' own columns, in order.",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="removed_at",
            field=models.DateTimeField(
                editable=False, help_text="When it was voided or retired.", null=True
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="removed_reason",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="required",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Each new or undecided weld of this project must pass these.",
                verbose_name="required by default",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="revision",
            field=models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="Counts changes, so that a stale page cannot decide.",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("code"),
        ),
        migrations.AddField(
            model_name="recipe",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("name"),
        ),
        migrations.AddField(
            model_name="recording",
            name="arc_layers",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Of its arcs, by index: the pass that a person chose.",
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="corrected_places",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Of a table's rows, by number: an inspector's from and to.",
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="query",
            field=models.TextField(
                blank=True,
                editable=False,
                help_text="What an inspector has yet to decide about its file.",
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="simulated_in_file",
            field=models.BooleanField(default=False, help_text="The file itself says so."),
        ),
        migrations.AddField(
            model_name="review",
            name="sizes",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="What a resize, split or merge left the indication with.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="in_bulk",
            field=models.BooleanField(
                default=False,
                help_text="One of many, so it yields to what a person is waiting for.",
            ),
        ),
        migrations.AddField(
            model_name="scangate",
            name="beam_width_deg",
            field=models.FloatField(
                blank=True,
                help_text="At -6 dB, for heights. If empty, measured on the root or cap, or else 3°.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0.5),
                    django.core.validators.MaxValueValidator(20),
                ],
                verbose_name="beam width (°)",
            ),
        ),
        migrations.AddField(
            model_name="scangate",
            name="recording_level_db",
            field=models.FloatField(
                blank=True,
                help_text="From the reference, such as -12. Planar flaws are listed at any level.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(-40),
                    django.core.validators.MaxValueValidator(
                        0, "A level under the reference is negative, such as -12."
                    ),
                ],
                verbose_name="recording level (dB)",
            ),
        ),
        migrations.AddField(
            model_name="scangate",
            name="reference_percent",
            field=models.FloatField(
                blank=True,
                help_text="The reference reflector's echo, for files that give none.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(5),
                    django.core.validators.MaxValueValidator(1000),
                ],
                verbose_name="reference (%)",
            ),
        ),
        migrations.AddField(
            model_name="specimen",
            name="removed_at",
            field=models.DateTimeField(
                editable=False, help_text="When it was voided or retired.", null=True
            ),
        ),
        migrations.AddField(
            model_name="specimen",
            name="removed_reason",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="specimen",
            name="revision",
            field=models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="Counts changes, so that a stale page cannot decide.",
            ),
        ),
        migrations.AddField(
            model_name="specimen",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("code"),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="retired_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="continues",
            field=models.ForeignKey(
                help_text="What was read of this file before it grew.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="inspections.upload",
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="declared",
            field=models.CharField(
                blank=True,
                choices=[("radiograph", "Radiograph"), ("attachment", "Attachment")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="has_foreign_rows",
            field=models.BooleanField(
                default=False,
                help_text="It may hold other jobs' rows, so the project gets an extract.",
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="is_table",
            field=models.BooleanField(default=False, help_text="It holds X-ray results."),
        ),
        migrations.AddField(
            model_name="upload",
            name="jobs",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="For each job in a table: whether it is the project's.",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="acceptance",
            field=models.JSONField(
                blank=True,
                default=dict,
                editable=False,
                help_text="The acceptance table's limits as they were, and each indication's result.",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="repair",
            field=models.ForeignKey(
                editable=False,
                help_text="The repair that it orders or, if it accepts the weld, relies on.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="orders",
                to="inspections.weld",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="diameter_mm",
            field=models.FloatField(
                blank=True,
                help_text="Not DN or NPS: DN 100 is 114.3 mm.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="outside diameter (mm)",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="drawing",
            field=models.CharField(
                blank=True,
                max_length=100,
                validators=[inspections.models.base.validate_printable],
                verbose_name="drawing",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="filler_batch",
            field=models.CharField(
                blank=True,
                max_length=200,
                validators=[inspections.models.base.validate_printable],
                verbose_name="filler batch",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="gas_flow_max_l_min",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="highest gas flow (L/min)",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="gas_flow_min_l_min",
            field=models.FloatField(
                blank=True,
                help_text="A power log that does not record it is then inconclusive.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="lowest gas flow (L/min)",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="heat_by_pass",
            field=models.CharField(
                blank=True,
                editable=False,
                help_text="How its passes lie to their limits: above, below, both, within or no_limits.",
                max_length=11,
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="heat_numbers",
            field=models.CharField(
                blank=True,
                help_text="Of the parts that it joins, as H104 / H221.",
                max_length=200,
                validators=[inspections.models.base.validate_printable],
                verbose_name="heat numbers",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="held_verdict",
            field=models.OneToOneField(
                editable=False,
                help_text="On hold while a file is read. It stands again if the file brings nothing new.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="inspections.verdict",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="joint_type",
            field=models.CharField(
                blank=True,
                max_length=100,
                validators=[inspections.models.base.validate_printable],
                verbose_name="joint type",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="length_from_diameter",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="The length is π times the outside diameter.",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="line",
            field=models.CharField(
                blank=True,
                max_length=100,
                validators=[inspections.models.base.validate_printable],
                verbose_name="line",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="own_columns",
            field=models.JSONField(
                blank=True,
                default=dict,
                validators=[inspections.models.joints.validate_own_columns],
                verbose_name="the shop's own columns",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="position",
            field=models.CharField(
                blank=True,
                max_length=100,
                validators=[inspections.models.base.validate_printable],
                verbose_name="position",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="removed_at",
            field=models.DateTimeField(
                editable=False, help_text="When it was voided or retired.", null=True
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="removed_reason",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="weld",
            name="revised_by",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="revised_from",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="weld",
            name="search_text",
            field=inspections.models.fields.SearchTextField(
                [
                    "joint_type",
                    "position",
                    "line",
                    "drawing",
                    "heat_numbers",
                    "filler_batch",
                    "own_columns",
                ]
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("code"),
        ),
        migrations.AddField(
            model_name="weld",
            name="thickness_mm",
            field=models.FloatField(
                blank=True,
                help_text="Leave empty for the specimen's.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="thickness (mm)",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="wire_feed_max_m_min",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="highest wire feed (m/min)",
            ),
        ),
        migrations.AddField(
            model_name="weld",
            name="wire_feed_min_m_min",
            field=models.FloatField(
                blank=True,
                help_text="A power log that does not record it is then inconclusive.",
                null=True,
                validators=[inspections.models.base.validate_positive],
                verbose_name="lowest wire feed (m/min)",
            ),
        ),
        migrations.AddField(
            model_name="welder",
            name="removed_at",
            field=models.DateTimeField(
                editable=False, help_text="When it was voided or retired.", null=True
            ),
        ),
        migrations.AddField(
            model_name="welder",
            name="removed_reason",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="welder",
            name="revision",
            field=models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="Counts changes, so that a stale page cannot decide.",
            ),
        ),
        migrations.AddField(
            model_name="welder",
            name="sort_key",
            field=inspections.models.fields.SortKeyField("stamp"),
        ),
        migrations.AlterField(
            model_name="indication",
            name="current",
            field=models.BooleanField(
                default=True,
                help_text="False once withdrawn, merged, or replaced by a later run while unreviewed.",
            ),
        ),
        migrations.AlterField(
            model_name="procedure",
            name="process",
            field=models.CharField(
                blank=True, max_length=40, validators=[inspections.models.register.validate_process]
            ),
        ),
        migrations.AlterField(
            model_name="requiredinspection",
            name="method",
            field=models.CharField(
                choices=[
                    ("spectra", "Plasma spectra"),
                    ("power", "Power log"),
                    ("VT", "Visual test"),
                    ("PT", "Penetrant test"),
                    ("MT", "Magnetic particle test"),
                    ("scan", "Ultrasonic scan"),
                    ("radiograph", "Radiograph"),
                    ("other", "Other test"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="action",
            field=models.CharField(
                choices=[
                    ("confirm", "Confirmed"),
                    ("reclassify", "Reclassified"),
                    ("dismiss", "Dismissed"),
                    ("geometry", "Confirmed as geometry"),
                    ("resize", "Resized"),
                    ("split", "Split"),
                    ("merge", "Merged"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="trainedmodel",
            name="method",
            field=models.CharField(default="patches", max_length=20),
        ),
        migrations.AlterField(
            model_name="weld",
            name="procedure",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="welds",
                to="inspections.procedure",
                verbose_name="WPS",
            ),
        ),
        migrations.AlterField(
            model_name="weld",
            name="process",
            field=models.CharField(
                blank=True, max_length=40, validators=[inspections.models.register.validate_process]
            ),
        ),
        migrations.AlterField(
            model_name="weld",
            name="repair_of",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="repairs",
                to="inspections.weld",
            ),
        ),
        migrations.AlterField(
            model_name="weld",
            name="status",
            field=models.CharField(
                choices=[
                    ("not_inspected", "Not inspected"),
                    ("analysing", "Analysing"),
                    ("needs_input", "Needs input"),
                    ("failed", "Analysis failed"),
                    ("incomplete", "Inspection missing"),
                    ("to_review", "To review"),
                    ("accepted", "Accepted"),
                    ("concession", "Accepted by concession"),
                    ("repair", "Repair ordered"),
                    ("repaired", "Repaired"),
                    ("rejected", "Rejected"),
                    ("void", "Void"),
                ],
                default="not_inspected",
                editable=False,
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="weld",
            name="welded_on",
            field=models.DateField(
                blank=True, null=True, validators=[inspections.models.base.validate_past]
            ),
        ),
        migrations.AddConstraint(
            model_name="procedure",
            constraint=models.CheckConstraint(
                condition=models.Q(("gas_flow_min_l_min__lte", models.F("gas_flow_max_l_min"))),
                name="procedure_gas_flow_limits_in_order",
                violation_error_message="The lowest gas flow is above the highest. Swap them.",
            ),
        ),
        migrations.AddConstraint(
            model_name="procedure",
            constraint=models.CheckConstraint(
                condition=models.Q(("wire_feed_min_m_min__lte", models.F("wire_feed_max_m_min"))),
                name="procedure_wire_feed_limits_in_order",
                violation_error_message="The lowest wire feed is above the highest. Swap them.",
            ),
        ),
        migrations.AddConstraint(
            model_name="requiredinspection",
            constraint=models.UniqueConstraint(fields=("weld", "method"), name="required_once"),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.CheckConstraint(
                condition=models.Q(("active", False), ("retired_at", None), _connector="OR"),
                name="active_model_is_not_retired",
            ),
        ),
        migrations.AddConstraint(
            model_name="weld",
            constraint=models.CheckConstraint(
                condition=models.Q(("gas_flow_min_l_min__lte", models.F("gas_flow_max_l_min"))),
                name="weld_gas_flow_limits_in_order",
                violation_error_message="The lowest gas flow is above the highest. Swap them.",
            ),
        ),
        migrations.AddConstraint(
            model_name="weld",
            constraint=models.CheckConstraint(
                condition=models.Q(("wire_feed_min_m_min__lte", models.F("wire_feed_max_m_min"))),
                name="weld_wire_feed_limits_in_order",
                violation_error_message="The lowest wire feed is above the highest. Swap them.",
            ),
        ),
    ]
