"""Every stored record, split by topic."""

from . import (
    baselines,
    intake,
    lots,
    radiography,
    register_imports,
    replays,
    spectroscopy,
    training,
)
from .acceptance import AcceptanceTable
from .access import ApiToken, Membership, Project, Role
from .attachments import Attachment
from .audit import Action, AuditEvent
from .base import UNDER_WAY, Job, JobStatus, Record, RegisterRecord
from .batches import Batch
from .drift import DriftCheck
from .examinations import Examination, Result
from .files import StoredFile
from .indications import ISO_CODES, PLANAR, Defect, Indication, Review, ReviewState, SizedBy
from .methods import Kind, Method
from .notifications import SUBSCRIBABLE, Notification, Subscription, Topic
from .paper import Download, Letterhead
from .passes import Layer, Pass
from .recordings import Profile, Recording, Run
from .register import (
    PASSED,
    Limits,
    Procedure,
    RequiredInspection,
    Specimen,
    Weld,
    Welder,
    WeldStatus,
)
from .uploads import Upload
from .verdicts import Decision, Verdict, Withdrawal

__all__ = [
    "ISO_CODES",
    "PASSED",
    "PLANAR",
    "SUBSCRIBABLE",
    "UNDER_WAY",
    "AcceptanceTable",
    "Action",
    "ApiToken",
    "Attachment",
    "AuditEvent",
    "Batch",
    "Decision",
    "Defect",
    "Download",
    "DriftCheck",
    "Examination",
    "Indication",
    "Job",
    "JobStatus",
    "Kind",
    "Layer",
    "Letterhead",
    "Limits",
    "Membership",
    "Method",
    "Notification",
    "Pass",
    "Procedure",
    "Profile",
    "Project",
    "Record",
    "Recording",
    "RegisterRecord",
    "RequiredInspection",
    "Result",
    "Review",
    "ReviewState",
    "Role",
    "Run",
    "SizedBy",
    "Specimen",
    "StoredFile",
    "Subscription",
    "Topic",
    "Upload",
    "Verdict",
    "Weld",
    "WeldStatus",
    "Welder",
    "Withdrawal",
    "baselines",
    "intake",
    "lots",
    "radiography",
    "register_imports",
    "replays",
    "spectroscopy",
    "training",
]
