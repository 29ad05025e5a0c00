import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0008_indexes_and_removals"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="procedure",
            options={"ordering": ("sort_key", "code"), "verbose_name": "WPS"},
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
    ]
