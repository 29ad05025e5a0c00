from typing import Any

from django.conf import settings
from django.core.management.commands import migrate
from django.db import connection
from filelock import FileLock

from seamline.operations import schema


class Command(migrate.Command):
    help = "Bring the database up to this release. An embedded one is copied first."
    stealth_options = ("keep_copy",)

    def handle(self, *args: Any, **options: Any) -> None:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            executor = schema.read_migrations()
            is_upgrade = executor.loader.applied_migrations and schema.is_behind(executor)
            only_looks = options["plan"] or options["check_unapplied"]
            wants_copy = options.get("keep_copy", not only_looks)
            if is_upgrade and wants_copy and connection.vendor == "sqlite":
                self.stdout.write(f"The database as it was is kept in {schema.copy_sqlite()}")
            with schema.collecting_seldom():
                super().handle(*args, **options)
