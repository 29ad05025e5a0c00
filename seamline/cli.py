"""The `seamline` command: Django's management utility under the product's name."""

import os
import sys

# These read and write files only. They run with no settings, database or data folder.
STANDALONE = {"analyse": "acquisition", "train": "acquisition", "capture": "acquisition"}


def main() -> None:
    from django.core import management

    argv = ["seamline", *sys.argv[1:]]
    name = argv[1] if len(argv) > 1 else "help"
    if name in STANDALONE:
        management.load_command_class(STANDALONE[name], name).run_from_argv(argv)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "seamline.settings"
    management.execute_from_command_line(argv)
