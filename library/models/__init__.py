"""What the library stores."""

from library.models import id_lookup  # noqa: F401  (it registers its lookup)
from library.models.audit import Action, AuditEntry, Channel, LoginAttempt
from library.models.backups import Backup, Fault, FaultyFile, Verification
from library.models.bulk_edits import BulkEdit, BulkEditRow, BulkOutcome
from library.models.campus import CampusIdentity
from library.models.comparisons import Comparison, ComparisonResult
from library.models.counts import ArrivalCount, CountChange, DocumentChange, DocumentCount, FilingCount
from library.models.documents import (
    ACCESS_FIELDS,
    CATALOGUE_FIELDS,
    Access,
    Content,
    Document,
    HeldFile,
    Original,
    Processing,
    Status,
    Version,
    locked,
)
from library.models.encoder import InstalledEncoder, TextVector
from library.models.imports import Import, ImportRow, Outcome
from library.models.keywords import BarredWord, Keywords, KeywordSample
from library.models.labels import LIBRARIAN_SOURCES, DoubtfulLabel, Label, LabelChange, LabelSource
from library.models.masthead import Masthead
from library.models.near_duplicates import Dismissal, SimilarityKey
from library.models.placements import Filing, Placed, Placement, Reason
from library.models.preferences import Preferences
from library.models.promise import CheckRound, SpotCheck, Tightening
from library.models.proposals import Grouping, ProposalState, ProposedTopic, TypicalDocument
from library.models.publications import Merge, Publication
from library.models.repositories import Repository
from library.models.review import Hold
from library.models.schemes import MAIN, Kind, Scheme
from library.models.search import SearchEntry, WordPairs
from library.models.submissions import Submission
from library.models.tokens import Token
from library.models.topics import Topic
from library.models.trained import TrainedModel, TrainingInput
from library.models.work import UNFINISHED, Job, JobStatus, Priority, Stage, Work

__all__ = [
    "ACCESS_FIELDS",
    "CATALOGUE_FIELDS",
    "LIBRARIAN_SOURCES",
    "MAIN",
    "UNFINISHED",
    "Access",
    "Action",
    "ArrivalCount",
    "AuditEntry",
    "Backup",
    "BarredWord",
    "BulkEdit",
    "BulkEditRow",
    "BulkOutcome",
    "CampusIdentity",
    "Channel",
    "CheckRound",
    "Comparison",
    "ComparisonResult",
    "Content",
    "CountChange",
    "Dismissal",
    "Document",
    "DocumentChange",
    "DocumentCount",
    "DoubtfulLabel",
    "Fault",
    "FaultyFile",
    "Filing",
    "FilingCount",
    "Grouping",
    "HeldFile",
    "Hold",
    "Import",
    "ImportRow",
    "InstalledEncoder",
    "Job",
    "JobStatus",
    "KeywordSample",
    "Keywords",
    "Kind",
    "Label",
    "LabelChange",
    "LabelSource",
    "LoginAttempt",
    "Masthead",
    "Merge",
    "Original",
    "Outcome",
    "Placed",
    "Placement",
    "Preferences",
    "Priority",
    "Processing",
    "ProposalState",
    "ProposedTopic",
    "Publication",
    "Reason",
    "Repository",
    "Scheme",
    "SearchEntry",
    "SimilarityKey",
    "SpotCheck",
    "Stage",
    "Status",
    "Submission",
    "TextVector",
    "Tightening",
    "Token",
    "Topic",
    "TrainedModel",
    "TrainingInput",
    "TypicalDocument",
    "Verification",
    "Version",
    "WordPairs",
    "Work",
    "locked",
]
