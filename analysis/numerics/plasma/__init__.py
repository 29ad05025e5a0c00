"""Plasma spectroscopy: from a recording of arc spectra to profiles and indications."""

from analysis.numerics.plasma.analysis import analyse_spectra
from analysis.numerics.plasma.live import LiveProfiler
from analysis.numerics.plasma.settings import PlasmaSettings, parse_species, parse_windows

__all__ = ["LiveProfiler", "PlasmaSettings", "analyse_spectra", "parse_species", "parse_windows"]
