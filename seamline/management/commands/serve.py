from threading import Thread
from typing import Any

import waitress
from django.core.management import BaseCommand, CommandParser, call_command

from seamline.celery import app
from seamline.wsgi import application


class Command(BaseCommand):
    help = "Serve the pages and the REST API, and work off analyses."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        worker = app.WorkController(pool_cls="solo", queues=["analysis", "training"])
        Thread(target=worker.start, daemon=True).start()
        self.stdout.write(f"Seamline is at http://{host}:{port}/")
        waitress.serve(application, host=host, port=port, threads=8)
