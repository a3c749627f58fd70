"""What the library stores."""

from library.models.comparisons import Comparison, ComparisonResult
from library.models.documents import (
    CATALOGUE_FIELDS,
    Content,
    Document,
    Filing,
    Original,
    Processing,
    Reason,
    Status,
    Version,
)
from library.models.imports import Import, ImportRow, Outcome
from library.models.keywords import Keywords, ProfileChange, TopicProfile
from library.models.labels import LIBRARIAN_SOURCES, DoubtfulLabel, Label, LabelChange, LabelSource
from library.models.near_duplicates import Dismissal, SimilarityKey
from library.models.preferences import Preferences
from library.models.promise import CheckRound, SpotCheck, Tightening
from library.models.review import Hold
from library.models.search import SearchEntry, Tally
from library.models.tokens import Token
from library.models.topics import Topic
from library.models.trained import Groundwork, TrainedModel
from library.models.work import UNFINISHED, Job, JobStatus, Priority, Stage, Work

__all__ = [
    "CATALOGUE_FIELDS",
    "LIBRARIAN_SOURCES",
    "UNFINISHED",
    "CheckRound",
    "Comparison",
    "ComparisonResult",
    "Content",
    "Dismissal",
    "Document",
    "DoubtfulLabel",
    "Filing",
    "Groundwork",
    "Hold",
    "Import",
    "ImportRow",
    "Job",
    "JobStatus",
    "Keywords",
    "Label",
    "LabelChange",
    "LabelSource",
    "Original",
    "Outcome",
    "Preferences",
    "Priority",
    "Processing",
    "ProfileChange",
    "Reason",
    "SearchEntry",
    "SimilarityKey",
    "SpotCheck",
    "Stage",
    "Status",
    "Tally",
    "Tightening",
    "Token",
    "Topic",
    "TopicProfile",
    "TrainedModel",
    "Version",
    "Work",
]
