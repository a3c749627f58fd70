"""Taking records in. Uploads, the API and imports all come through `admit`; one upload is a batch of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, OperationalError, transaction
from django.utils.translation import gettext as _
from psycopg.errors import DeadlockDetected, UniqueViolation

from library.formats.record import Record
from library.models import (
    CATALOGUE_FIELDS,
    LIBRARIAN_SOURCES,
    Action,
    Content,
    Document,
    Filing,
    Import,
    Label,
    LabelSource,
    Outcome,
    Priority,
    Processing,
    Stage,
    Version,
    bulk,
)
from library.models.documents import ID_LENGTH
from library.services import audit, editing, locks, originals, reimports, work
from library.services.errors import REFUSALS, LibraryError
from library.services.identity import Arrival, Holdings
from library.services.labels import labels_changed, set_label
from library.services.topics import TopicFinder

RACES_TO_LOSE = 10


@dataclass(frozen=True)
class Admission:
    outcome: Outcome
    document_id: int | None = None
    # Why it failed; otherwise what the library did not take from the record, such as other topics.
    message: str = ""
    # It failed because its id belongs to a document with another title and text.
    conflict: bool = False


@dataclass(frozen=True)
class Terms:
    """On whose behalf, and how, records are taken in."""

    user: User | None = None
    imported: Import | None = None
    update: bool = False  # a known id is updated even if title and text both differ
    priority: Priority = Priority.BULK
    dry_run: bool = False  # stores no file; see import_trial for the rows


@transaction.atomic
def admit_one(record: Record, user: User | None, *, update: bool = False) -> Admission:
    """A document that somebody is waiting for."""
    [admission] = admit([record], Terms(user=user, update=update, priority=Priority.EXPRESS))
    action = {Outcome.CREATED: Action.ADD, Outcome.UPDATED: Action.UPDATE}.get(admission.outcome)
    if action and admission.document_id:
        audit.record(action, documents=[admission.document_id])
    return admission


@transaction.atomic
def admit(records: Sequence[Record], terms: Terms) -> list[Admission]:
    """Store records, and return what became of each. A bad one fails alone."""
    arrivals: dict[int, Arrival] = {}
    admissions: dict[int, Admission] = {}
    for place, record in enumerate(records):
        try:
            arrivals[place] = receive(record, terms)
        except REFUSALS as refusal:
            admissions[place] = Admission(Outcome.FAILED, message=str(refusal))
    originals.register([arrival.original for arrival in arrivals.values() if arrival.original])
    admissions.update(zip(arrivals, _write(list(arrivals.values()), terms), strict=True))
    return [admissions[place] for place in range(len(records))]


def receive(record: Record, terms: Terms) -> Arrival:
    if max(len(record.id or ""), len(record.source)) > ID_LENGTH:
        raise LibraryError(_("An id or its source can have up to %(count)d characters.") % {"count": ID_LENGTH})
    original = originals.store(record.file, dry_run=terms.dry_run) if record.file else None
    return Arrival.of(record, original)


def _write(arrivals: list[Arrival], terms: Terms) -> list[Admission]:
    # The database's constraints decide a race between two uploads. The loser looks again, and finds the winner.
    races = 0
    while True:
        try:
            with transaction.atomic():
                return _Batch(arrivals, terms).write()
        except (IntegrityError, OperationalError) as error:
            races += 1
            if races > RACES_TO_LOSE or not isinstance(error.__cause__, UniqueViolation | DeadlockDetected):
                raise


@dataclass
class _Batch:
    """Decides in memory what each arrival changes, then writes it all in a few statements."""

    arrivals: list[Arrival]
    terms: Terms
    created: dict[int, Document] = field(default_factory=dict)
    changed: dict[int, Document] = field(default_factory=dict)
    restored: list[int] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    languages: set[str] = field(default_factory=set)

    def write(self) -> list[Admission]:
        locks.share(locks.Lock.TOPICS_IN_USE)
        self.holdings = Holdings(self.arrivals)
        # The tree is read second, so that it has every topic of a document that won a race just now.
        self.topics = TopicFinder(self.terms.imported)
        self.numbering = reimports.Numbering(self.arrivals, self.holdings)
        found = [self.holdings.find(arrival) for arrival in self.arrivals]
        self.undone = reimports.binned_by_undo([document for document in found if document])
        unknown = found.count(None)
        self.ids = iter(bulk.reserve_ids(Document, unknown) if unknown else [])
        admissions = [self._admit(arrival) for arrival in self.arrivals]

        contents = self.holdings.contents
        bulk.insert(list(self.created.values()))
        bulk.insert([contents[key] for key in self.created])
        editing.write([(document, contents[key]) for key, document in self.changed.items()])
        bulk.insert(self.labels)
        bulk.insert(self.versions)
        work.request_ids(self.created.keys() | self.changed.keys(), Stage.FILING, self.terms.priority)
        work.request_ids(self.restored, Stage.NEAR_DUPLICATES)
        labels_changed(self.languages)
        return admissions

    def _admit(self, arrival: Arrival) -> Admission:
        document = self.holdings.find(arrival)
        try:
            return self._meet(arrival, document) if document else self._create(arrival)
        except REFUSALS as refusal:
            return Admission(Outcome.FAILED, message=str(refusal))

    def _create(self, arrival: Arrival) -> Admission:
        record, original = arrival.record, arrival.original
        topics = self.topics.find_or_create(record.topics, record.language)
        document = Document(
            id=next(self.ids, None) or bulk.reserve_ids(Document, 1)[0],
            source=record.source,
            external_id=record.id or None,
            fingerprint=arrival.fingerprint,
            original_id=original.pk if original else None,
            filename=record.file.name if record.file else record.filename,
            size=original.size if original else len(record.text),
            created_by_id=self.terms.user.pk if self.terms.user else None,
            **{name: getattr(record, name) for name in CATALOGUE_FIELDS},
        )
        self.created[document.pk] = document
        self.holdings.add(document, Content(document_id=document.pk, text=record.text, marc=record.marc))
        if topics:
            self._label(document, topics, record)
        return Admission(Outcome.CREATED, document.pk)

    def _meet(self, arrival: Arrival, document: Document) -> Admission:
        """The arrival is a document that the library holds: a duplicate, an update or a conflict."""
        record, content = arrival.record, self.holdings.contents[document.pk]
        if document.pk in self.undone and (record.id or arrival.fingerprint == document.fingerprint):
            return self._replace(arrival, document, content)
        if record.id and not self.terms.update and (conflict := self._conflict(arrival, document, content)):
            return Admission(Outcome.FAILED, document.pk, conflict % {"id": record.id}, conflict=True)

        topics, notes = self._topics_for(record, document)
        changes: dict[str, Any] = {}
        if record.id and (arrival.original or arrival.fingerprint != document.fingerprint):
            changes = arrival.changes(document, content)
            if kept := sorted(changes.keys() & set(document.edited_fields)):
                notes.append(_("A librarian's edit was kept: %(fields)s.") % {"fields": ", ".join(kept)})
                changes = {name: value for name, value in changes.items() if name not in kept}
            changes |= _new_file(arrival, document, changes)
        restored = document.trashed_at is not None
        if not (changes or topics or restored):
            return Admission(Outcome.DUPLICATE, document.pk, " ".join(notes))

        if document.filing == Filing.CONFIRMED:
            self.languages.add(document.language)
        if changes:
            self._change(arrival, document, content, changes)
        if topics:
            self._label(document, topics, record)
        if restored:
            document.trashed_at = None
            self.restored.append(document.pk)
            notes.append(_("It was in the bin, and has been restored."))
        if document.pk not in self.created:
            document.revision += 1
            self.changed[document.pk] = document
        return Admission(Outcome.CREATED if restored else Outcome.UPDATED, document.pk, " ".join(notes))

    def _conflict(self, arrival: Arrival, document: Document, content: Content) -> str:
        if arrival.conflicts_with(document, content):
            return _(
                "The id “%(id)s” belongs to a document with another title and text. If this one replaces it, "
                "ask for an update. If it is another document, import it with a source of its own."
            )
        if self.numbering.is_another(arrival, document, content):
            return _(
                "The id “%(id)s” belongs to a document that seems to share only the title. If this one replaces it, "
                "ask for an update. If it is another document, import it with a source of its own."
            )
        return ""

    def _replace(self, arrival: Arrival, document: Document, content: Content) -> Admission:
        """What an undone import said of a document no longer counts."""
        record = arrival.record
        topics = self.topics.find_or_create(record.topics, record.language)
        if changes := reimports.replacement(arrival, document, content):
            self._change(arrival, document, content, changes)
        if topics or document.topics:
            self._label(document, topics, record)
        document.trashed_at, document.revision = None, document.revision + 1
        self.undone.remove(document.pk)
        self.restored.append(document.pk)
        self.changed[document.pk] = document
        return Admission(Outcome.CREATED, document.pk)

    def _change(self, arrival: Arrival, document: Document, content: Content, changes: dict[str, Any]) -> None:
        version, withdrawn = editing.change(document, content, changes | {"fingerprint": arrival.fingerprint})
        version.imported, version.user = self.terms.imported, self.terms.user
        self.versions.append(version)
        self.labels += withdrawn
        self.holdings.add(document, content)

    def _topics_for(self, record: Record, document: Document) -> tuple[list[int], list[str]]:
        """The topics that a known document takes from a record, or a note on why it keeps its own."""
        if not record.topics:
            return [], []
        language = record.language or document.language
        same = set(self.topics.find(record.topics, language)) == set(document.topics)
        guessed, confirmed = record.label_source == LabelSource.MODEL, document.filing == Filing.CONFIRMED
        if same and (confirmed or guessed):
            return [], []
        # Only the owner of an id may revise what an earlier import said.
        revisable = record.id and not guessed and document.label_source not in LIBRARIAN_SOURCES
        if confirmed and not revisable:
            names = {
                "new": ", ".join(subject.name for subject in record.topics),
                "kept": ", ".join(self.topics.tree.names(document.topics, language)),
            }
            return [], [_("It brings other topics (%(new)s). The document keeps its own (%(kept)s).") % names]
        return self.topics.find_or_create(record.topics, language), []

    def _label(self, document: Document, topics: list[int], record: Record) -> None:
        # An export says how each label came, so that a model's guess or a bulk acceptance stays what it was.
        source = record.label_source if record.label_source in LabelSource.values else LabelSource.IMPORT
        label = set_label(document, topics, source)
        label.model_id, label.imported, label.user = None, self.terms.imported, self.terms.user
        self.labels.append(label)
        if source == LabelSource.MODEL:
            # Another tool's guess is under no promise of ours, so it must not pass for our model's.
            document.model_id, document.suggested, document.ranking, document.confidence = None, [], [], None
        if document.processing == Processing.DONE and document.filing == Filing.CONFIRMED:
            self.languages.add(document.language)


def _new_file(arrival: Arrival, document: Document, changes: dict[str, Any]) -> dict[str, Any]:
    if not (arrival.original and arrival.record.file) or arrival.original.pk == document.original_id:
        return {}
    return {
        "original_id": arrival.original.pk,
        "filename": arrival.record.file.name,
        "media_type": "",
        "size": arrival.original.size,
        "text": changes.get("text", arrival.record.text),
    }
