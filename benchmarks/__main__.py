"""Run the benchmarks and print their table: `python -m benchmarks [NAME...]`."""

import argparse
import multiprocessing
import os
import pkgutil
import platform
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.measure import COLUMNS, rows_of


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    folder = Path(__file__).parent
    known = [
        module.name
        for module in pkgutil.iter_modules([str(folder)])
        if not module.ispkg and "\ndef run()" in (folder / f"{module.name}.py").read_text()
    ]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"There is no benchmark named {', '.join(unknown)}.")

    memory_gb = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores ({platform.machine()}), {memory_gb:.0f} GB, ", end="")
    print(f"{platform.system()}, Python {platform.python_version()}\n")
    print(line(COLUMNS), line(["---"] * len(COLUMNS)), sep="\n")
    for name in names:
        print(f"Running {name}…", file=sys.stderr)
        # Each gets a fresh process, with its own Django settings and its own peak memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for row in pool.submit(rows_of, name).result():
                print(line(row.cells()), flush=True)


if __name__ == "__main__":
    main()
