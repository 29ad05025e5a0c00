"""Ultrasonic scans: find echoes, place and size them, and suggest what made them."""

from analysis.numerics.ultrasound.analysis import analyse_scan
from analysis.numerics.ultrasound.settings import ScanSettings

__all__ = ["ScanSettings", "analyse_scan"]
