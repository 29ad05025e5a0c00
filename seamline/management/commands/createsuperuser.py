from typing import Any

from django.conf import settings
from django.contrib.auth.management.commands import createsuperuser
from django.core.management import call_command

from seamline.operations import schema


class Command(createsuperuser.Command):
    help = "Make an administrator's account. Embedded, this may be the very first command."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            call_command("migrate", verbosity=0)
        schema.require_current()
        super().handle(*args, **options)
