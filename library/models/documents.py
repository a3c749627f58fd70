"""Documents, their texts, their original files and their earlier versions."""

import hashlib
from datetime import UTC, datetime
from typing import TypeVar

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Case, F, Func, OuterRef, Q, Subquery, Value, When
from django.db.models.functions import Now, Substr
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classifier.languages import unescaped
from library.models.placements import IS_PARTIAL, Filing, Placed, placed_in
from library.models.schemes import MAIN

Row = TypeVar("Row")

ID_LENGTH = 255
NAMING_CHARACTERS = 70
# What a record says about a document, apart from its identity, its text and its topics.
CATALOGUE_FIELDS = (
    "title",
    "language",
    "authors",
    "date",
    "publisher",
    "identifiers",
    "abstract",
    "rights",
    "metadata",
    "type",
    "contributors",
    "other_titles",
    "other_abstracts",
    "author_keywords",
)
ACCESS_FIELDS = ("access", "embargo_until")

_LISTED = ~Q(status="trashed")


class Opening(Func):
    """A digest of a text's first letters, whatever their case. By it an import finds a row's likely repeats."""

    CHARACTERS = 200
    template = f"hashtextextended(lower(substr(%(expressions)s, 1, {CHARACTERS})), 0)"
    output_field = models.BigIntegerField()


def check_of(number: int, created_at: datetime) -> str:
    """An export writes it beside a document's number. It lasts through backups, and no other library has it.

    It begins with a letter, so that no spreadsheet takes it for a number.
    """
    return "k" + hashlib.sha256(f"{number} {created_at.astimezone(UTC).isoformat()}".encode()).hexdigest()[:12]


class Processing(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    REVIEW = "review", _("In review")
    ARCHIVED = "archived", _("Archived")
    FAILED = "failed", _("Failed")
    TRASHED = "trashed", _("In the bin")


class Access(models.TextChoices):
    """Who may see a document once it is archived, from the fewest to the most."""

    STAFF = "staff", _("Staff only")
    READERS = "readers", _("Readers with an account")
    PUBLIC = "public", _("The public")


class Original(models.Model):
    """A file exactly as it came, stored once under its SHA-256."""

    sha256 = models.CharField(primary_key=True, max_length=64, db_collation="C")
    size = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def path(self) -> str:
        return f"originals/{self.sha256[:2]}/{self.sha256}"


class LooseOriginal(models.Model):
    """An original that may be unused. Triggers note each that is new, or that a row has ceased to refer to."""

    sha256 = models.CharField(max_length=64)


class DocumentQuerySet(models.QuerySet["Document"]):
    def live(self) -> "DocumentQuerySet":
        return self.filter(trashed_at=None)

    def confirmed(self, scheme_id: int = MAIN) -> "DocumentQuerySet":
        """What models may learn from: documents that were read and have a person's label."""
        return self.live().in_scheme(scheme_id).filter(Q(its_filing=Filing.CONFIRMED), processing=Processing.DONE)

    def in_scheme(self, scheme_id: int) -> "DocumentQuerySet":
        """Names each field of a document's placement in one scheme `its_filing`, `its_topics` and so on.

        So one query serves for every scheme. They are null where a further scheme has no placement yet. To read one,
        give `values_list` an `F`; mypy accepts them in a filter only inside a `Q`.
        """
        return placed_in(self, scheme_id)

    def named(self) -> "DocumentQuerySet":
        """So that a document with neither a title nor a file is shown by its first words, not by its id."""
        opening = Content.objects.filter(pk=OuterRef("pk")).values(words=Substr("text", 1, NAMING_CHARACTERS))
        return self.annotate(first_words=Case(When(title="", filename="", then=Subquery(opening))))


def locked(documents: "models.QuerySet[Document, Row]") -> list[Row]:
    """Lock documents for a change, always in the same order, so that two changes never wait for each other."""
    return list(documents.order_by("id").select_for_update(no_key=True, of=["self"]))


class Document(Placed):
    """It is its own placement in the main scheme, which its status follows and by which it is listed."""

    # Identity
    source = models.CharField(_("source"), max_length=ID_LENGTH, blank=True)
    external_id = models.CharField(_("owner's id"), max_length=ID_LENGTH, null=True, blank=True)  # noqa: DJ001
    # A digest of its file or, without one, of every field of its record but the id and the topics.
    fingerprint = models.UUIDField(editable=False)

    # Catalogue
    title = models.TextField(_("title"), blank=True)
    language = models.CharField(_("language"), max_length=8, blank=True)
    language_detected = models.BooleanField(default=False)
    authors = ArrayField(models.TextField(), default=list, blank=True, verbose_name=_("authors"))
    date = models.CharField(_("date"), max_length=10, blank=True)  # 2020, 2020-12 or 2020-12-31
    publisher = models.TextField(_("publisher"), blank=True)
    identifiers = ArrayField(models.TextField(), default=list, blank=True, verbose_name=_("identifiers"))
    abstract = models.TextField(_("abstract"), blank=True)
    rights = models.TextField(_("rights"), blank=True)
    # Each as `Record` describes it.
    type = models.TextField(_("type"), blank=True, default="", db_default="")
    contributors = models.JSONField(_("contributors"), default=list, db_default=[], blank=True)
    other_titles = models.JSONField(_("other titles"), default=list, db_default=[], blank=True)
    other_abstracts = models.JSONField(_("other abstracts"), default=list, db_default=[], blank=True)
    author_keywords = ArrayField(
        models.TextField(), default=list, db_default=[], blank=True, verbose_name=_("authors' keywords")
    )
    metadata = models.JSONField(_("other fields"), default=dict, blank=True)
    # The fields that a librarian changed, which no import may change back.
    edited_fields = ArrayField(models.TextField(), default=list, editable=False)
    # For each field that was read from its file, the page and a digest of the value: see `origins`. Null before that.
    read_from = models.JSONField(null=True, editable=False)

    # What these two mean is in `services.documents.visibility`.
    access = models.CharField(
        _("access"), max_length=7, choices=Access, default=Access.READERS.value, db_default=Access.READERS.value
    )
    embargo_until = models.DateField(_("embargo until"), null=True, blank=True)  # the first day on which it is open

    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="documents")
    filename = models.TextField(_("file name"), blank=True)
    media_type = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)  # bytes of its file, or characters of its record's text
    # Its files besides that main one, each with `sha256`, `name` and `size`. `HeldFile` keeps them in the store.
    further_files = models.JSONField(_("further files"), default=list, db_default=[], editable=False)

    # State: three things stored apart, and the status derived from them.
    processing = models.CharField(max_length=8, choices=Processing, default=Processing.PENDING)
    failure = models.TextField(_("cause"), blank=True)
    trashed_at = models.DateTimeField(null=True)
    status = models.GeneratedField(
        expression=Case(
            When(trashed_at__isnull=False, then=Value("trashed")),
            When(filing__in=["automatic", "confirmed"], then=Value("archived")),
            When(processing="failed", then=Value("failed")),
            When(filing="review", then=Value("review")),
            default=Value("pending"),
        ),
        output_field=models.CharField(max_length=8, choices=Status),
        db_persist=True,
        verbose_name=_("status"),
    )
    # Raised by every change that a person or an import makes, so that a write based on an older state is seen.
    revision = models.PositiveIntegerField(default=0)

    # The earlier document that it equals or nearly equals.
    similar_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    similarity = models.FloatField(null=True)

    created_at = models.DateTimeField(_("received"), default=timezone.now)
    # Triggers keep it, whatever is written here. Its placements count; what a model only suggests does not.
    changed_at = models.DateTimeField(_("last changed"), default=timezone.now, db_default=Now(), editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    # When somebody last sent it by itself, and was told that the library holds it. Undoing an import then spares it.
    sent_again_at = models.DateTimeField(null=True, editable=False)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        constraints = [
            models.UniqueConstraint(fields=["external_id", "source"], name="document_id_within_source"),
            models.UniqueConstraint(
                fields=["fingerprint"], condition=Q(external_id=None), name="document_without_id_once"
            ),
        ]
        indexes = [
            models.Index(fields=["fingerprint"], name="document_fingerprint"),
            models.Index(fields=["status", "id"], name="document_status"),
            models.Index(fields=["created_at"], include=["status", "language"], name="document_received"),
            models.Index(fields=["changed_at", "id"], name="document_changed"),
            models.Index(fields=["date", "id"], condition=_LISTED & ~Q(date=""), name="document_by_date"),
            models.Index(Opening("type"), "id", condition=~Q(type=""), name="document_type"),
            models.Index(
                F("confidence").desc(nulls_last=True), "id", condition=Q(filing="review"), name="document_surest"
            ),
            models.Index(fields=["-worth", "id"], condition=Q(status="review"), name="document_worth_in_review"),
            models.Index(fields=["language", "id"], name="document_language"),
            # The lists of a large library are counted and paged in these, without reading the documents.
            models.Index(
                fields=["id"], include=["status", "language", "access"], condition=_LISTED, name="document_listed"
            ),
            models.Index(fields=["access", "id"], include=["status"], name="document_access"),
            models.Index(
                fields=["embargo_until"],
                include=["id", "changed_at"],
                condition=Q(embargo_until__isnull=False),
                name="document_embargoed",
            ),
            models.Index(fields=["-worth", "id"], condition=_LISTED, name="document_by_worth"),
            models.Index(F("confidence").desc(nulls_last=True), "id", condition=_LISTED, name="document_by_confidence"),
            models.Index(
                fields=["date"],
                include=["id"],
                opclasses=["varchar_pattern_ops"],
                condition=_LISTED,
                name="document_date",
            ),
            models.Index(
                fields=["id"],
                include=["similar_to"],
                condition=_LISTED & Q(similar_to__isnull=False),
                name="document_flagged",
            ),
            models.Index(fields=["-trashed_at", "-id"], condition=Q(status="trashed"), name="document_in_bin"),
            models.Index(fields=["id"], condition=IS_PARTIAL, name="document_partial"),
            GinIndex(fields=["suggested"], condition=Q(filing="review"), name="document_suggested"),
            GinIndex(fields=["topics"], name="document_topics"),
            models.Index(Opening("title"), "id", condition=~Q(title=""), name="document_title_opening"),
            models.Index(Opening("abstract"), "id", condition=~Q(abstract=""), name="document_abstract_opening"),
            models.Index(
                F("metadata__oai_identifier"),
                condition=Q(metadata__has_key="oai_identifier"),
                name="document_harvested",
            ),
        ]

    scheme_id = MAIN
    withheld = False  # true of one that was loaded for somebody from whom an embargo keeps its files and text

    @property
    def is_embargoed(self) -> bool:
        return self.embargo_until is not None and self.embargo_until > timezone.localdate()

    @property
    def document(self) -> "Document":
        return self

    @property
    def document_id(self) -> int:
        return self.pk

    def __str__(self) -> str:
        if (opening := getattr(self, "first_words", None) or "").strip():
            line, *more = unescaped(opening).lstrip().splitlines()
            return line.strip() if more or len(opening) < NAMING_CHARACTERS else f"{line.rsplit(maxsplit=1)[0]} …"
        return unescaped(self.title) or self.filename or self.external_id or f"#{self.pk}"


class Content(models.Model):
    """A document's bulky parts, kept apart so that listing and counting documents reads few pages."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="content")
    text = models.TextField(blank=True)
    marc = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(Opening("text"), "document", name="content_text_opening")]


class HeldFile(models.Model):
    """A file that a document has, or once had, without taking its text from it. It goes only with the document."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="held_files", db_index=False)
    original = models.ForeignKey(Original, models.PROTECT, related_name="held_files")
    text = models.TextField(null=True)  # noqa: DJ001 (null until it is read)
    media_type = models.TextField(blank=True)
    failure = models.TextField(blank=True)  # why it has no text

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "original"], name="held_file_once")]


class Version(models.Model):
    """A document as it was before an update, an edit or a new reading."""

    READ_AGAIN = "read_again"  # a key among its `fields`
    BULK_EDIT = "bulk_edit"  # likewise, with the id of the edit that made it or was undone by it

    document = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    # The earlier value of each field that changed; `text` and `marc` stand for those of its content.
    fields = models.JSONField()
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="versions")
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="versions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def is_rereading(self) -> bool:
        return self.READ_AGAIN in self.fields
