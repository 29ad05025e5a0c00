"""The `seamline` command: Django's management utility under the product's name."""

import gc
import io
import os
import sys

USAGE = """\
usage: seamline COMMAND [--help]

Try it
  demo             Serve a simulated shop, in a data folder of its own.

Run it
  createsuperuser  Make the first account.
  serve            Serve the pages and REST. Embedded, it also migrates and analyses.
  worker           Run analyses from Redis.
  migrate          Bring the database up to date.
  token            Print a new API token for a user.
  status           Show the state of database, broker, workers and disk.

Bring files in
  watch            Take each new file from a folder.
  capture          Record from a spectrometer, and send it to a server.

Work without a database
  analyse          Analyse files, and print a line of JSON for each.
  train            Train a scan classifier from labelled files.

Keep it safe
  backup           Write all data to one archive.
  restore          Read an archive into an empty installation.
  verify           Check every stored file against its checksum.

`seamline help --commands` also lists Django's own."""

# These start with no settings, so they never touch an installation. Each names its app.
STANDALONE = {
    "capture": "acquisition",
    "train": "acquisition",
    "demo": "seamline",
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Its encoding may be plain ASCII.
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(USAGE)
        case ["version" | "--version"]:
            from importlib import metadata  # It would cost every other command 20 ms.

            print(metadata.version("seamline"))
        case ["help", name] if name in ("analyse", *STANDALONE):
            run([name, "--help"])
        case arguments:
            try:
                run(arguments)
            except KeyboardInterrupt:
                sys.exit("Stopped.")


def run(arguments: list[str]) -> None:
    name, argv = arguments[0], ["seamline", *arguments]
    if name == "analyse":
        gc.disable()  # Searching what is imported for garbage, now and at the exit, takes 60 ms.
        from acquisition.standalone import command

        gc.freeze()
        gc.enable()
        command.main(arguments[1:])
        return

    from django.core import management

    if name in STANDALONE:
        management.load_command_class(STANDALONE[name], name).run_from_argv(argv)
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "seamline.settings"
        management.execute_from_command_line(argv)
