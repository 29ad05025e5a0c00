"""The tables that 0.2.0 adds, and the links to them."""

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import inspections.models.base
import inspections.models.fields
import inspections.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0003_new_columns"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AcceptanceTable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "standard",
                    models.CharField(
                        max_length=100, validators=[inspections.models.base.validate_printable]
                    ),
                ),
                (
                    "level",
                    models.CharField(
                        max_length=40, validators=[inspections.models.base.validate_printable]
                    ),
                ),
                (
                    "key",
                    models.TextField(
                        editable=False, help_text="Its standard and level, however spelt."
                    ),
                ),
                ("limits", models.JSONField(blank=True, default=list, editable=False)),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="acceptance_tables",
                        to="inspections.project",
                    ),
                ),
            ],
            options={
                "ordering": ("key",),
                "constraints": [
                    models.UniqueConstraint(fields=("project", "key"), name="table_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Examination",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "method",
                    models.CharField(
                        choices=[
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
                (
                    "result",
                    models.CharField(
                        blank=True,
                        choices=[("accept", "Accept"), ("reject", "Reject")],
                        max_length=6,
                    ),
                ),
                (
                    "examined_on",
                    models.DateField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_past],
                        verbose_name="date",
                    ),
                ),
                (
                    "examiner",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[inspections.models.base.validate_printable],
                    ),
                ),
                (
                    "report_number",
                    models.CharField(
                        blank=True,
                        max_length=100,
                        validators=[inspections.models.base.validate_printable],
                    ),
                ),
                ("start_mm", models.FloatField(blank=True, null=True, verbose_name="from (mm)")),
                ("end_mm", models.FloatField(blank=True, null=True, verbose_name="to (mm)")),
                ("remark", models.TextField(blank=True, max_length=2000)),
                (
                    "entered",
                    models.BooleanField(
                        default=True,
                        editable=False,
                        help_text="False where it only follows from recordings.",
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                ("voided_at", models.DateTimeField(editable=False, null=True)),
                ("void_reason", models.TextField(blank=True, editable=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "weld",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="examinations",
                        to="inspections.weld",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("start_mm__lte", models.F("end_mm"))),
                        name="examined_stretch_in_order",
                        violation_error_message="The stretch ends before it begins. Swap its ends.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("spectra", "Plasma spectra"), ("power", "Power log")],
                        max_length=10,
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Counts up for each procedure and kind."),
                ),
                ("is_in_use", models.BooleanField(default=False)),
                (
                    "simulated",
                    models.BooleanField(default=False, help_text="Any of its recordings is."),
                ),
                (
                    "settings",
                    models.JSONField(
                        blank=True, default=dict, help_text="The recipe's, for spectra."
                    ),
                ),
                (
                    "by_pass",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="For each pass that it learned, from how many recordings.",
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        blank=True, help_text="Of the program that ran it.", max_length=40
                    ),
                ),
                (
                    "arrays",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.storedfile",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "procedure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="baselines",
                        to="inspections.procedure",
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("procedure", "kind", "number"), name="baseline_once"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("is_in_use", True)),
                        fields=("procedure", "kind"),
                        name="one_baseline_in_use",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                (
                    "operation",
                    models.CharField(
                        choices=[
                            ("examine", "Record an examination"),
                            ("accept", "Accept"),
                            ("edit", "Set fields"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "values",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder),
                ),
                (
                    "seen",
                    models.JSONField(
                        help_text="Each weld's id, and the revision that the page showed."
                    ),
                ),
                (
                    "refusals",
                    models.JSONField(blank=True, default=dict, help_text="By weld id: why not."),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="inspections.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="Download",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                (
                    "project_ids",
                    models.JSONField(help_text="Its maker must still belong to each of these."),
                ),
                (
                    "document",
                    models.CharField(
                        choices=[
                            ("report.pdf", "Report (PDF)"),
                            ("weld-log.pdf", "Weld log (PDF)"),
                            ("weld-log.xlsx", "Weld log (Excel)"),
                            ("dossier.zip", "Dossier (zip)"),
                            ("welds.xlsx", "Welds (Excel)"),
                            ("examinations.xlsx", "Examinations (Excel)"),
                            ("indications.xlsx", "Indications (Excel)"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "query",
                    models.TextField(
                        help_text="The filters that choose its welds, as in an address."
                    ),
                ),
                ("subject", models.TextField(help_text="The same, in words.")),
                ("size_bytes", models.PositiveBigIntegerField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "code",
                    models.CharField(
                        max_length=100,
                        validators=[inspections.models.base.validate_printable],
                        verbose_name="name",
                    ),
                ),
                ("sort_key", inspections.models.fields.SortKeyField("code")),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("VT", "Visual test"),
                            ("PT", "Penetrant test"),
                            ("MT", "Magnetic particle test"),
                            ("scan", "Ultrasonic scan"),
                            ("radiograph", "Radiograph"),
                            ("other", "Other test"),
                        ],
                        default="radiograph",
                        max_length=10,
                    ),
                ),
                (
                    "share_percent",
                    models.FloatField(
                        help_text="Of its welds, drawn at random and rounded up.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="share (%)",
                    ),
                ),
                (
                    "extra_welds",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="After a rejection. A second rejection calls for all.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "line",
                    models.CharField(
                        blank=True,
                        max_length=100,
                        validators=[inspections.models.base.validate_printable],
                    ),
                ),
                ("welded_from", models.DateField(blank=True, null=True)),
                (
                    "welded_to",
                    models.DateField(
                        blank=True,
                        help_text="With either date, welds with none are left out.",
                        null=True,
                    ),
                ),
                (
                    "procedure",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.procedure",
                        verbose_name="WPS",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lots",
                        to="inspections.project",
                    ),
                ),
                (
                    "welder",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.welder",
                    ),
                ),
            ],
            options={
                "ordering": ("sort_key", "code"),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "code"),
                        name="lot_code_once",
                        violation_error_message="The project has a lot of this name. Choose another.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("welded_from__lte", models.F("welded_to"))),
                        name="lot_dates_in_order",
                        violation_error_message="The lot ends before it begins. Swap its dates.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DriftCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("checked_at", models.DateTimeField(db_index=True)),
                (
                    "signals",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="A sentence for each quantity that drifts.",
                    ),
                ),
                ("is_drifting", models.BooleanField(default=False)),
                (
                    "latest_day",
                    models.DateField(help_text="Of the last weld on the charts.", null=True),
                ),
                (
                    "simulated",
                    models.BooleanField(default=False, help_text="Any weld on the charts is."),
                ),
                (
                    "procedure",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drift_check",
                        to="inspections.procedure",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FilmSensitivity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "level",
                    models.CharField(
                        choices=[("low", "Low"), ("normal", "Normal"), ("high", "High")],
                        default="normal",
                        max_length=10,
                        verbose_name="sensitivity",
                    ),
                ),
                (
                    "procedure",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="film_sensitivity",
                        to="inspections.procedure",
                    ),
                ),
            ],
            options={
                "verbose_name": "sensitivity for films",
                "verbose_name_plural": "sensitivities for films",
            },
        ),
        migrations.CreateModel(
            name="Letterhead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        max_length=100,
                        validators=[inspections.models.base.validate_printable],
                        verbose_name="the shop's name",
                    ),
                ),
                (
                    "address",
                    models.CharField(
                        blank=True,
                        max_length=160,
                        validators=[inspections.models.base.validate_printable],
                    ),
                ),
                (
                    "logo",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.storedfile",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelComparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                ("review_bases", models.JSONField(blank=True, default=list)),
                ("report", models.JSONField(blank=True, default=dict)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.trainedmodel",
                    ),
                ),
                (
                    "labelled_sets",
                    models.ManyToManyField(
                        blank=True, related_name="+", to="inspections.labelledset"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="ModelReplay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                ("report", models.JSONField(blank=True, default=dict)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replays",
                        to="inspections.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("outside", "Outside its limits or baseline"),
                            ("planar", "Planar flaw suggested"),
                            ("drift", "Drift"),
                            ("failed", "Analysis failed"),
                            ("repair", "Repair ordered"),
                            ("baseline", "Baseline in doubt"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Names the event, so that it is told once.", max_length=200
                    ),
                ),
                ("text", models.TextField()),
                (
                    "url",
                    models.CharField(
                        help_text="The path of the page that shows the event.", max_length=200
                    ),
                ),
                ("read_at", models.DateTimeField(null=True)),
                (
                    "mail_due_at",
                    models.DateTimeField(
                        help_text="NULL once there is nothing to mail.", null=True
                    ),
                ),
                (
                    "mail_claim",
                    models.UUIDField(
                        help_text="Only the holder of this claim mails it.", null=True
                    ),
                ),
                (
                    "mail_error",
                    models.TextField(blank=True, help_text="Why the last attempt failed."),
                ),
                ("mailed_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notifications",
                        to="inspections.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notifications",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
                "indexes": [
                    models.Index(
                        condition=models.Q(("read_at", None)),
                        fields=["user"],
                        name="unread_notifications",
                    ),
                    models.Index(
                        condition=models.Q(("mail_due_at__isnull", False)),
                        fields=["mail_due_at"],
                        name="mail_waiting",
                    ),
                    models.Index(fields=["user", "mailed_at"], name="last_mail"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("user", "topic", "key"), name="notified_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Pass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0,
                        editable=False,
                        help_text="Counts changes, so that a stale page cannot decide.",
                    ),
                ),
                (
                    "removed_at",
                    models.DateTimeField(
                        editable=False, help_text="When it was voided or retired.", null=True
                    ),
                ),
                ("removed_reason", models.TextField(blank=True, editable=False)),
                (
                    "process",
                    models.CharField(
                        blank=True,
                        max_length=40,
                        validators=[inspections.models.register.validate_process],
                    ),
                ),
                (
                    "efficiency",
                    models.FloatField(
                        blank=True,
                        help_text="Leave empty for the process's value in EN 1011-1. ASME IX uses 1.",
                        null=True,
                        validators=[
                            inspections.models.base.validate_positive,
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="thermal efficiency k",
                    ),
                ),
                (
                    "heat_input_min_kj_mm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="lowest heat input (kJ/mm)",
                    ),
                ),
                (
                    "heat_input_max_kj_mm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="highest heat input (kJ/mm)",
                    ),
                ),
                (
                    "current_min_a",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="lowest current (A)",
                    ),
                ),
                (
                    "current_max_a",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="highest current (A)",
                    ),
                ),
                (
                    "voltage_min_v",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="lowest voltage (V)",
                    ),
                ),
                (
                    "voltage_max_v",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="highest voltage (V)",
                    ),
                ),
                (
                    "gas_flow_min_l_min",
                    models.FloatField(
                        blank=True,
                        help_text="A power log that does not record it is then inconclusive.",
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="lowest gas flow (L/min)",
                    ),
                ),
                (
                    "gas_flow_max_l_min",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="highest gas flow (L/min)",
                    ),
                ),
                (
                    "wire_feed_min_m_min",
                    models.FloatField(
                        blank=True,
                        help_text="A power log that does not record it is then inconclusive.",
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="lowest wire feed (m/min)",
                    ),
                ),
                (
                    "wire_feed_max_m_min",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[inspections.models.base.validate_positive],
                        verbose_name="highest wire feed (m/min)",
                    ),
                ),
                (
                    "layer",
                    models.CharField(
                        choices=[("root", "Root"), ("fill", "Fill"), ("cap", "Cap")],
                        editable=False,
                        max_length=4,
                    ),
                ),
                ("sort_key", inspections.models.fields.SortKeyField("layer")),
                (
                    "filler",
                    models.CharField(
                        blank=True,
                        max_length=100,
                        validators=[inspections.models.base.validate_printable],
                    ),
                ),
                (
                    "arc_count",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                        verbose_name="number of arcs",
                    ),
                ),
                (
                    "procedure",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="passes",
                        to="inspections.procedure",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.project",
                    ),
                ),
                (
                    "weld",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="passes",
                        to="inspections.weld",
                    ),
                ),
                (
                    "welder",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="passes",
                        to="inspections.welder",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "passes",
                "ordering": ("id",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("heat_input_min_kj_mm__lte", models.F("heat_input_max_kj_mm"))
                        ),
                        name="pass_heat_input_limits_in_order",
                        violation_error_message="The lowest heat input is above the highest. Swap them.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("current_min_a__lte", models.F("current_max_a"))),
                        name="pass_current_limits_in_order",
                        violation_error_message="The lowest current is above the highest. Swap them.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("voltage_min_v__lte", models.F("voltage_max_v"))),
                        name="pass_voltage_limits_in_order",
                        violation_error_message="The lowest voltage is above the highest. Swap them.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("gas_flow_min_l_min__lte", models.F("gas_flow_max_l_min"))
                        ),
                        name="pass_gas_flow_limits_in_order",
                        violation_error_message="The lowest gas flow is above the highest. Swap them.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("wire_feed_min_m_min__lte", models.F("wire_feed_max_m_min"))
                        ),
                        name="pass_wire_feed_limits_in_order",
                        violation_error_message="The lowest wire feed is above the highest. Swap them.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("procedure", None), ("weld", None), _connector="XOR"),
                        name="pass_has_one_owner",
                    ),
                    models.UniqueConstraint(
                        fields=("procedure", "layer"), name="procedure_pass_once"
                    ),
                    models.UniqueConstraint(fields=("weld", "layer"), name="weld_pass_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Relabelling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("images", models.JSONField(help_text="Indices into the set's labels.")),
                (
                    "defect",
                    models.CharField(blank=True, help_text="Empty leaves them out.", max_length=20),
                ),
                ("reason", models.TextField(max_length=2000)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "labelled_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="relabellings",
                        to="inspections.labelledset",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("outside", "Outside its limits or baseline"),
                            ("planar", "Planar flaw suggested"),
                            ("drift", "Drift"),
                            ("failed", "Analysis failed"),
                            ("repair", "Repair ordered"),
                            ("baseline", "Baseline in doubt"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subscriptions",
                        to="inspections.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subscriptions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "topic", "user"), name="subscribed_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("reason", models.TextField(max_length=2000)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "verdict",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="withdrawal",
                        to="inspections.verdict",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("name", models.CharField(max_length=255)),
                (
                    "is_picture",
                    models.BooleanField(default=False, help_text="A preview can be made of it."),
                ),
                ("simulated", models.BooleanField(default=False)),
                ("withdrawn_at", models.DateTimeField(editable=False, null=True)),
                ("withdrawn_reason", models.TextField(blank=True, editable=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.storedfile",
                    ),
                ),
                (
                    "procedure",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.procedure",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.project",
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.specimen",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        help_text="If it came the way that recordings come.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.upload",
                    ),
                ),
                (
                    "weld",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.weld",
                    ),
                ),
                (
                    "welder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.welder",
                    ),
                ),
                (
                    "examination",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="inspections.examination",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("procedure", None),
                            ("specimen", None),
                            ("weld", None),
                            ("welder", None),
                            _negated=True,
                        ),
                        name="attachment_has_owner",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="BaselineMember",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "false_alarm",
                    models.BooleanField(
                        help_text="Whether a baseline of the others flags it. NULL if there are none.",
                        null=True,
                    ),
                ),
                (
                    "baseline",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="members",
                        to="inspections.baseline",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="baseline_members",
                        to="inspections.recording",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("baseline", "recording"), name="baseline_member_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="SignalReplay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("needs_input", "Needs input"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        editable=False,
                        max_length=12,
                    ),
                ),
                (
                    "progress",
                    models.FloatField(
                        default=0, editable=False, help_text="The share done, 0 to 1."
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=200)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "need",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="The option that a person must give.",
                        max_length=40,
                    ),
                ),
                ("need_context", models.JSONField(blank=True, default=dict, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "claim",
                    models.UUIDField(
                        editable=False,
                        help_text="Only the holder of this claim may store results.",
                        null=True,
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("spectra", "Plasma spectra"), ("power", "Power log")],
                        max_length=10,
                    ),
                ),
                (
                    "settings",
                    models.JSONField(
                        blank=True, default=dict, help_text="The recipe's, at the time."
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        blank=True, help_text="Of the program that ran it.", max_length=40
                    ),
                ),
                (
                    "before",
                    models.JSONField(blank=True, default=list, help_text="A Case for each weld."),
                ),
                ("after", models.JSONField(blank=True, default=list)),
                (
                    "baseline",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.baseline",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "procedure",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.procedure",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signal_replays",
                        to="inspections.project",
                    ),
                ),
                (
                    "recipe",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.recipe",
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Draw",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                ("number", models.PositiveIntegerField(help_text="Counts up for each lot.")),
                ("seed", models.CharField(max_length=32)),
                (
                    "pool",
                    models.JSONField(help_text="The ids of the welds that it could have drawn."),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "lot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="draws",
                        to="inspections.lot",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "constraints": [
                    models.UniqueConstraint(fields=("lot", "number"), name="draw_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Pick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("random", "Drawn at random"),
                            ("signal", "Chosen for its signals"),
                            ("extra", "Extra, after a rejection"),
                            ("all", "All, after a second rejection"),
                        ],
                        max_length=6,
                    ),
                ),
                (
                    "stretches_mm",
                    models.JSONField(default=list, help_text="To examine. Empty for all of it."),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "draw",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="picks",
                        to="inspections.draw",
                    ),
                ),
                (
                    "lot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="picks",
                        to="inspections.lot",
                    ),
                ),
                (
                    "weld",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="picks",
                        to="inspections.weld",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "constraints": [
                    models.UniqueConstraint(fields=("lot", "weld"), name="picked_once")
                ],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="baseline",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="inspections.baseline",
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="examination",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="recordings",
                to="inspections.examination",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="examinations",
            field=models.ManyToManyField(
                editable=False, related_name="verdicts", to="inspections.examination"
            ),
        ),
    ]
