"""A project's dossier over REST, beside the first release's dossier of the same shop.

The first release makes the shop from its simulators' files. A copy of it is then upgraded.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.dossier_shop import PROJECTS
from benchmarks.measure import PROJECT, Row, Speed, first_release

TARGET = 5


def run() -> Iterator[Row]:
    with first_release() as release, tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        _call(release, old, "fill")
        shutil.copytree(old, new)
        peer, own = (json.loads(_call(*each, "fetch")) for each in ((release, old), (PROJECT, new)))
    for code, words in PROJECTS.items():
        (seconds, size_mb), (peer_seconds, peer_mb) = own[code], peer[code]
        speed = Speed(seconds, {"Seamline 0.1.0": peer_seconds})
        yield Row(
            work=f"Dossier of {words}, processor time",
            result=f"{speed.result}; {size_mb:.1f} MB",
            peer=f"{speed.peer}; {peer_mb:.1f} MB",
            data="simulated",
            target=f"{TARGET}×",
            met=speed.ratio >= TARGET,
        )


def _call(source: Path, data: Path, function: str) -> str:
    """Run a function of dossier_shop.py with the Seamline in `source`. Returns its last line."""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
    environment = {**inherited, "SEAMLINE_DATA_DIR": str(data), "PYTHONPATH": str(source)}
    script = str(PROJECT / "benchmarks/dossier_shop.py")
    code = f"import runpy; runpy.run_path({script!r})[{function!r}]()"
    command = (sys.executable, "-m", "seamline", "shell", "-v0", "-c", code)
    printed = subprocess.check_output(command, env=environment, cwd=source, text=True)
    return printed.strip().rpartition("\n")[2]
