"""Working off jobs: claim the row, do the work, and store results and status as one."""

from .attempt import finishing, work_off

__all__ = ["finishing", "work_off"]
