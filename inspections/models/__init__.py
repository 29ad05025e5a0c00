"""Every stored record, split by topic."""

from . import intake, register_imports, spectroscopy, training
from .access import ApiToken, Membership, Project, Role
from .audit import AuditEvent
from .base import Job, JobStatus, Record
from .files import StoredFile
from .indications import ISO_CODES, Defect, Indication, Review, ReviewState
from .recordings import Kind, Profile, Recording, Run
from .register import Limits, Procedure, RequiredInspection, Specimen, Weld, Welder, WeldStatus
from .uploads import Upload
from .verdicts import Decision, Verdict

__all__ = [
    "ISO_CODES",
    "ApiToken",
    "AuditEvent",
    "Decision",
    "Defect",
    "Indication",
    "Job",
    "JobStatus",
    "Kind",
    "Limits",
    "Membership",
    "Procedure",
    "Profile",
    "Project",
    "Record",
    "Recording",
    "RequiredInspection",
    "Review",
    "ReviewState",
    "Role",
    "Run",
    "Specimen",
    "StoredFile",
    "Upload",
    "Verdict",
    "Weld",
    "WeldStatus",
    "Welder",
    "intake",
    "register_imports",
    "spectroscopy",
    "training",
]
