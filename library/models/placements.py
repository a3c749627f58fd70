"""Where a document stands in a scheme: its label, and what a model last said of it."""

from typing import TYPE_CHECKING, Any, TypeVar

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, FilteredRelation, Q
from django.utils.translation import gettext_lazy as _

from library.models.labels import LabelSource
from library.models.schemes import MAIN, scheme_field

if TYPE_CHECKING:
    from library.models.documents import Document

Rows = TypeVar("Rows", bound="models.QuerySet[Any]")

LABEL_FIELDS = ("topics", "label_source", "filing", "reason")
SUGGESTION_FIELDS = ("model", "suggested", "ranking", "confidence", "worth")
PLACED_FIELDS = (*LABEL_FIELDS, *SUGGESTION_FIELDS)


def placed_in(rows: Rows, scheme_id: int, path: str = "") -> Rows:
    """As `DocumentQuerySet.in_scheme`, for any table from which `path`, such as `document__`, leads to a document."""
    if scheme_id != MAIN:
        own = Q(**{f"{path}placements__scheme": scheme_id})
        rows, path = rows.alias(placed=FilteredRelation(f"{path}placements", condition=own)), "placed__"
    return rows.alias(**{f"its_{name}": F(f"{path}{name}") for name in PLACED_FIELDS})


class Filing(models.TextChoices):
    UNFILED = "unfiled", _("Not filed yet")
    REVIEW = "review", _("In review")
    AUTOMATIC = "automatic", _("Filed by a model")
    CONFIRMED = "confirmed", _("Filed by a person")


class Reason(models.TextChoices):
    """Why a document waits for review or, for the last two, what a model that filed it has left open."""

    NO_MODEL = "no_model", _("There is no model for its language yet.")
    NO_EVIDENCE = "no_evidence", _("Too few confirmed documents show that the model reaches the target.")
    OUT_OF_REACH = "out_of_reach", _("Even the model's surest answers are wrong too often for the target.")
    UNSURE = "unsure", _("The model is not sure enough.")
    FEW_CASES = "few_cases", _("The suggested topic has too few confirmed documents.")
    IMPRECISE = "imprecise", _("The model is too often wrong about the suggested topic.")
    TIGHTENED = "tightened", _("Filing was tightened, because spot checks showed it to be under the target.")
    RETIRED_TOPIC = "retired_topic", _("The model's choice is a topic that was retired.")
    TOPIC_REMOVED = "topic_removed", _("A librarian removed its only topic.")
    EMPTY = "empty", _("It has too little text to judge.")
    GARBLED = "garbled", _("Its text is garbled.")
    WRONG_LANGUAGE = "wrong_language", _("Its text is not in its stated language.")
    OFF_TOPIC = "off_topic", _("It is unlike the documents of every topic.")
    BROADER_CLASS = "broader_class", _("It is filed at a broader class, because the model is unsure of its own.")
    MORE_SUBJECTS = "more_subjects", _("It has the subjects that the model is sure of, and probably needs more.")


PARTIAL = (Reason.BROADER_CLASS, Reason.MORE_SUBJECTS)
# For indexes. PostgreSQL rewrites a condition with IN each time that it is read back, as it is in a restore.
IS_PARTIAL = Q(reason="broader_class") | Q(reason="more_subjects")


class Placed(models.Model):
    """A document in one scheme. Code that is written for this serves every scheme.

    In the main scheme it is the document's own row, so that a library with one scheme stores and lists nothing more.
    In a further one it is a `Placement`. Either is changed only while the document's row is locked.
    """

    filing = models.CharField(max_length=10, choices=Filing, default=Filing.UNFILED)
    # Its current label. `Label` has the history.
    topics = ArrayField(models.IntegerField(), default=list)
    label_source = models.CharField(max_length=10, choices=LabelSource, blank=True)

    # What a model last said of it.
    model = models.ForeignKey("library.TrainedModel", models.PROTECT, null=True, related_name="+", db_index=False)
    suggested = ArrayField(models.IntegerField(), default=list)
    ranking = models.JSONField(default=list)  # [[topic id, score], ...], best first
    confidence = models.FloatField(null=True)
    worth = models.FloatField(default=0)  # how much a person's answer would teach the model, from 0 to 1
    reason = models.CharField(max_length=20, choices=Reason, blank=True)

    if TYPE_CHECKING:
        scheme_id: int

        @property
        def document(self) -> "Document": ...

        @property
        def document_id(self) -> int: ...

    class Meta:
        abstract = True

    @property
    def partial(self) -> str:
        """What a model's filing leaves for a person to refine, if anything."""
        return self.reason if self.reason in PARTIAL else ""


class Placement(Placed):
    document = models.ForeignKey("Document", models.CASCADE, related_name="placements", db_index=False)  # type: ignore[assignment]
    scheme = scheme_field()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "scheme"], name="one_placement_a_scheme")]
        indexes = [
            models.Index(fields=["scheme", "filing", "document"], name="placement_filing"),
            models.Index(fields=["scheme", "-worth", "document"], condition=Q(filing="review"), name="placement_worth"),
            models.Index(
                "scheme",
                F("confidence").desc(nulls_last=True),
                "document",
                condition=Q(filing="review"),
                name="placement_surest",
            ),
            models.Index(fields=["scheme", "-worth", "document"], condition=Q(worth__gt=0), name="placement_by_worth"),
            models.Index(
                "scheme",
                F("confidence").desc(nulls_last=True),
                "document",
                condition=Q(confidence__isnull=False),
                name="placement_by_confidence",
            ),
            models.Index(fields=["scheme", "document"], condition=IS_PARTIAL, name="placement_partial"),
            GinIndex(fields=["suggested"], condition=Q(filing="review"), name="placement_suggested"),
            GinIndex(fields=["topics"], name="placement_topics"),
        ]
