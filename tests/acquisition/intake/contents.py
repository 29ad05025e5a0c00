"""The bytes of small files, as instruments would write them."""

import numpy as np


def power_log(*, header="time_s,current_a,voltage_v", current=100, timed=True):
    rows = [f"{index / 10},{current},10" if timed else f"{current},10" for index in range(50)]
    return "\n".join([header if timed else "current,voltage", *rows]).encode()


def spectrum(level, *, first_nm=400, pixels=64):
    """One flat spectrum in two columns, with no time."""
    return "\n".join(f"{nm:.2f},{level}" for nm in first_nm + np.arange(pixels) / 2).encode()


def film_table(*rows):
    return "\n".join(["weld,from,to,code,result", *rows]).encode()
