"""What every kind of bulk change can do. The preview and the job both ask `plan`, so they cannot disagree."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from library.models import BulkEdit, BulkEditRow, BulkOutcome, Document


class Effect(models.TextChoices):
    """What a librarian should know before agreeing to a change."""

    ACCEPTS = (
        "accepts_models_topics",
        _("Topics that a model gave them stay, and then count as accepted in bulk. Models learn from those."),
    )
    FILES = "files", _("They have no topic here yet. They are filed under only these, and no longer wait for review.")
    EMPTIES = "loses_last_topic", _("They lose their last topic and go to review. No model files them again.")
    ENDS_EVIDENCE = (
        "ends_evidence",
        _("Models still learn from them, but their topics no longer count as evidence of precision."),
    )
    OVERWRITES = "overwrites", _("They have another value now, which is replaced.")
    REFILES = "refiles", _("They lose what a model decided, and are classified again in the new language.")


@dataclass(frozen=True)
class Step:
    """What a change would do to one document."""

    document: Document
    outcome: BulkOutcome
    before: Any = None
    after: Any = None
    effects: Sequence[Effect] = ()


class Change(ABC):
    """A dataclass, stored as its fields. `apply` and `undo` are given locked documents."""

    @abstractmethod
    def check(self) -> None:
        """Refuse a change that cannot be made."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def show(self, value: Any) -> str:
        """What a document had or gets, in words."""

    @property
    @abstractmethod
    def target(self) -> dict[str, Any]:
        """The stored fields that another change has in common with it, if both change the same thing."""

    @abstractmethod
    def plan(self, documents: Sequence[Document], edit: BulkEdit) -> list[Step]: ...

    @abstractmethod
    def apply(self, steps: Sequence[Step], edit: BulkEdit, user: User | None) -> list[dict[str, Any]]:
        """Returns for each step what `undo` needs, with the earlier value as `value`."""

    @abstractmethod
    def undo(self, rows: Sequence[BulkEditRow], edit: BulkEdit, user: User | None) -> list[BulkEditRow]:
        """Returns the rows that were put back: those whose value nobody has changed since."""
