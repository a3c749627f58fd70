"""Taking records in. Uploads, the API and imports all come through `admit`; one upload is a batch of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, OperationalError, transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _
from psycopg.errors import DeadlockDetected, UniqueViolation

from library.formats.legacy_records import in_unicode
from library.formats.record import Record
from library.formats.records.values.access import with_access
from library.models import (
    ACCESS_FIELDS,
    CATALOGUE_FIELDS,
    Action,
    Content,
    Document,
    Import,
    Outcome,
    Priority,
    Stage,
    Version,
    bulk,
)
from library.models.documents import ID_LENGTH
from library.services.base import audit, locks, work
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import bin, edit_marks, editing, file_lists
from library.services.files import originals
from library.services.intake import exported_keywords, reimports, stated_access
from library.services.intake.conflicts import Conflicts
from library.services.intake.identity import Arrival, Holdings, Origin
from library.services.intake.labelling import Labelling
from library.services.intake.revising import Revision, round_trips

RACES_TO_LOSE = 10


@dataclass(frozen=True)
class Admission:
    outcome: Outcome
    document_id: int | None = None
    # Why it failed; otherwise what the library did not take from the record, such as other topics. A remark a line.
    message: str = ""
    # It failed because its id belongs to a document with another title and text.
    conflict: bool = False
    binned: bool = False  # the record was marked as deleted, and its document went to the bin


@dataclass(frozen=True)
class Terms:
    """On whose behalf, and how, records are taken in."""

    user: User | None = None
    imported: Import | None = None
    update: bool = False  # a known id is updated even if title and text both differ
    priority: Priority = Priority.BULK
    unattended: bool = False  # a harvest: nobody chose these records, so they undo no librarian's binning
    dry_run: bool = False  # stores no file; see import_trial for the rows


@transaction.atomic
def admit_one(record: Record, user: User | None, *, update: bool = False) -> Admission:
    """A document that somebody is waiting for."""
    [admission] = admit([record], Terms(user=user, update=update, priority=Priority.EXPRESS))
    action = {Outcome.CREATED: Action.ADD, Outcome.UPDATED: Action.UPDATE}.get(admission.outcome)
    if action and admission.document_id:
        audit.record(action, documents=[admission.document_id])
    if admission.outcome == Outcome.DUPLICATE:
        Document.objects.filter(pk=admission.document_id or 0).update(sent_again_at=Now())
    return admission


@transaction.atomic
def admit(records: Sequence[Record], terms: Terms, origins: Sequence[Origin] = ()) -> list[Admission]:
    """Store records, and return what became of each. A bad one fails alone. An import gives each one's origin."""
    arrivals: dict[int, Arrival] = {}
    admissions: dict[int, Admission] = {}
    for place, record in enumerate(records):
        try:
            arrivals[place] = receive(record, terms, origins[place] if origins else None)
        except REFUSALS as refusal:
            admissions[place] = Admission(Outcome.FAILED, message=str(refusal))
    stored = [arrival.original for arrival in arrivals.values() if arrival.original]
    originals.register(stored + [original for arrival in arrivals.values() for original, _name in arrival.further])
    admissions.update(zip(arrivals, _write(list(arrivals.values()), terms), strict=True))
    return [admissions[place] for place in range(len(records))]


def receive(record: Record, terms: Terms, origin: Origin | None = None) -> Arrival:
    if max(len(record.id or ""), len(record.source)) > ID_LENGTH:
        raise LibraryError(_("An id or its source can have up to %(count)d characters.") % {"count": ID_LENGTH})
    original = originals.store(record.file, dry_run=terms.dry_run) if record.file else None
    # The fingerprint is that of the record as it was sent, by which earlier releases knew it too.
    arrival, readable = Arrival.of(record, original, origin), with_access(in_unicode(record))
    if record.further_files:
        file_lists.check_count(len(record.further_files) + bool(original))
        further = ((originals.store(file, dry_run=terms.dry_run), file.name) for file in record.further_files)
        arrival = replace(arrival, further=tuple(further))
    return arrival if readable is record else replace(arrival, record=readable)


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
    binned: set[int] = field(default_factory=set)
    versions: list[Version] = field(default_factory=list)
    keywords: dict[int, list[str]] = field(default_factory=dict)  # of created documents

    def write(self) -> list[Admission]:
        locks.share(locks.Lock.TOPICS_IN_USE)
        self.default_access = stated_access.default_for(self.terms.imported)
        self.holdings = Holdings(self.arrivals)
        # The trees are read second, so that they have every topic of a document that won a race just now.
        self.labels = Labelling(self.holdings.documents, self.terms.user, self.terms.imported)
        self.conflicts = Conflicts(self.arrivals, self.holdings, update=self.terms.update)
        found = [self.holdings.find(arrival) for arrival in self.arrivals]
        met = [(arrival, document) for arrival, document in zip(self.arrivals, found, strict=True) if document]
        self.undone = reimports.binned_by_undo([document for _arrival, document in met])
        self.weeded = reimports.binned_by_people([one for _arrival, one in met]) if self.terms.unattended else set()
        self.written = exported_keywords.held(
            [document for arrival, document in met if arrival.record.librarian_keywords]
        )
        self.returned = round_trips(met, self._differs)
        if self.terms.imported and met:
            self.conflicts.recall_rows(self.terms.imported, met, self._differs)
        unknown = found.count(None)
        self.ids = iter(bulk.reserve_ids(Document, unknown) if unknown else [])
        admissions = [self._admit(arrival, row) for row, arrival in enumerate(self.arrivals)]

        contents = self.holdings.contents
        bulk.insert(list(self.created.values()))
        bulk.insert([contents[key] for key in self.created])
        file_lists.hold(self.created.values())
        for key, keywords in self.keywords.items():
            exported_keywords.take_over(self.created[key], keywords)
        editing.write([(document, contents[key]) for key, document in self.changed.items()])
        for row, notes in self.labels.write().items():
            if admissions[row].outcome != Outcome.FAILED:
                message = "\n".join([*admissions[row].message.splitlines(), *notes])
                admissions[row] = replace(admissions[row], message=message)
        bulk.insert(self.versions)
        work.request_ids(self.created.keys() | self.changed.keys(), Stage.FILING, self.terms.priority)
        work.request_ids(self.restored, Stage.NEAR_DUPLICATES)
        if self.restored:
            audit.record(Action.RESTORE, documents=self.restored)
        if self.binned and not self.terms.dry_run:
            bin.trash(Document.objects.filter(pk__in_array=self.binned))
        return admissions

    def _differs(self, arrival: Arrival, document: Document) -> bool:
        if self.labels.differs(arrival.record, document):
            return True
        revision = Revision(arrival, document, self.holdings.contents[document.pk])
        return not arrival.equals(document) and bool(revision.changes())

    def _admit(self, arrival: Arrival, row: int) -> Admission:
        document = self.holdings.find(arrival)
        if arrival.record.deleted:
            return self._delete(document)
        try:
            admission = self._meet(arrival, document, row) if document else self._create(arrival, row)
        except REFUSALS as refusal:
            return Admission(Outcome.FAILED, message=str(refusal))
        if admission.outcome == Outcome.FAILED:
            return admission
        if admission.document_id:
            self.conflicts.note_row(arrival, admission.document_id)
        if arrival.record.warnings:
            return replace(admission, message="\n".join([*arrival.record.warnings, *admission.message.splitlines()]))
        return admission

    def _create(self, arrival: Arrival, row: int) -> Admission:
        record = arrival.record
        meanings = self.labels.make_topics(self.labels.statements(record), record.language)
        document = Document(
            id=next(self.ids, None) or bulk.reserve_ids(Document, 1)[0],
            source=record.source,
            external_id=record.id or None,
            fingerprint=arrival.fingerprint,
            **arrival.file_fields(),
            **stated_access.for_new(record, self.default_access),
            created_by_id=self.terms.user.pk if self.terms.user else None,
            **{name: getattr(record, name) for name in CATALOGUE_FIELDS},
        )
        self.created[document.pk] = document
        if record.librarian_keywords:
            self.keywords[document.pk] = record.librarian_keywords
        self.holdings.add(document, Content(document_id=document.pk, text=record.text, marc=record.marc))
        self.labels.give(document, meanings, row)
        return Admission(Outcome.CREATED, document.pk)

    def _meet(self, arrival: Arrival, document: Document, row: int) -> Admission:
        """The arrival is a document that the library holds: a duplicate, an update or a conflict."""
        record, content = arrival.record, self.holdings.contents[document.pk]
        mended = arrival.corrects(document, content)
        if document.pk in self.undone and (record.id or mended or arrival.equals(document)):
            return self._replace(arrival, document, content, row)
        if document.pk in self.weeded:
            return Admission(Outcome.DUPLICATE, document.pk, _("A librarian put it in the bin, where it stays."))
        # Only a record that names its document may revise it. Any other is the same by being equal.
        named = bool(record.id) or mended or arrival.is_export_of(document)
        unsure = not named and not arrival.equals(document) and arrival.may_be_export_of(document, content)
        revision = Revision(arrival, document, content, self.returned.get(document.pk))
        changes = _changes(revision, mended) if named or unsure else {}
        if not (named or unsure or document.pk in self.created or self.conflicts.used_twice(arrival, document)):
            changes = revision.additions()
        improved = revision.improvements()
        if self.terms.update or mended:
            changes = improved | changes
        takes_topics, notes = self.labels.to_take(revision, named or (unsure and self.terms.update), row)
        if improved.keys() & {"title", "abstract", "date"} - changes.keys() - set(document.edited_fields):
            notes.append(_("This record is read better now than when it came. To take that over, ask for an update."))
        if exported_keywords.differ(record.librarian_keywords, self.written.get(document.pk)):
            notes.append(_("Its keywords were left as they are. Change them on the document's page."))
        asked = self.terms.update or mended
        access, remarks = stated_access.changes(record, document, content, named=named, asked=asked)
        notes += remarks
        changes, kept = edit_marks.sparing_edits(document, changes | access)
        # A record that is only equal may add files, since that loses nothing.
        files, keeps_files = revision.file_changes(replaces=named or unsure)
        changes |= files if named or unsure else {}
        if kept := kept + ["files"] * keeps_files:
            notes.append(_("A librarian's edit was kept: %(fields)s.") % {"fields": ", ".join(kept)})

        differs = (changes or takes_topics) if named else changes.keys() - ACCESS_FIELDS
        conflict = self.conflicts.used_twice(arrival, document) if differs else ""
        if not (conflict or mended or self.terms.update):
            conflict = self.conflicts.with_held(arrival, document, content, unchecked=bool(unsure and changes))
        if conflict:
            return Admission(Outcome.FAILED, document.pk, conflict, conflict=True)
        changes |= files
        restored = document.trashed_at is not None or document.pk in self.binned
        if not (changes or takes_topics or restored):
            return Admission(Outcome.DUPLICATE, document.pk, "\n".join(notes))

        meanings = self.labels.make_topics(takes_topics, record.language or document.language)
        if changes or restored:
            self.labels.note_change(document)
        if changes:
            # An export says more than the record that its document came as, which must still find that document.
            is_its_record = arrival.has_id_of(document) or (mended and not document.original_id)
            self._change(arrival, document, content, changes, is_its_record or "original_id" in changes)
        self.labels.give(document, meanings, row)
        if restored:
            document.trashed_at = None
            self.binned.discard(document.pk)
            self.restored.append(document.pk)
            notes.append(_("It was in the bin, and has been restored."))
        if document.pk not in self.created:
            document.revision += 1
            self.changed[document.pk] = document
        return Admission(Outcome.CREATED if restored else Outcome.UPDATED, document.pk, "\n".join(notes))

    def _delete(self, document: Document | None) -> Admission:
        if document is None or document.trashed_at or document.pk in self.binned:
            message = _("The record is marked as deleted, and was not imported.")
            return Admission(Outcome.DELETED, document.pk if document else None, message)
        if not self.terms.update:
            message = _(
                "The record is marked as deleted, but its document was kept. "
                "To move it to the bin, import the file again and ask for an update."
            )
            return Admission(Outcome.DELETED, document.pk, message)
        self.binned.add(document.pk)
        message = _("The record is marked as deleted, so its document was moved to the bin.")
        return Admission(Outcome.DELETED, document.pk, message, binned=True)

    def _replace(self, arrival: Arrival, document: Document, content: Content, row: int) -> Admission:
        """What an undone import said of a document no longer counts."""
        record = arrival.record
        meanings = self.labels.make_topics(self.labels.statements(record), record.language)
        if changes := reimports.replacement(arrival, document, content, self.default_access):
            self._change(arrival, document, content, changes)
        self.labels.give(document, meanings, row, wholly=True)
        document.trashed_at, document.revision = None, document.revision + 1
        self.undone.remove(document.pk)
        self.restored.append(document.pk)
        self.changed[document.pk] = document
        return Admission(Outcome.CREATED, document.pk)

    def _change(
        self, arrival: Arrival, document: Document, content: Content, changes: dict[str, Any], fingerprint: bool = True
    ) -> None:
        identity = {"fingerprint": arrival.fingerprint} if fingerprint else {}
        version, withdrawn = editing.change(
            document, content, changes | identity, further=self.labels.further(document)
        )
        version.imported, version.user = self.terms.imported, self.terms.user
        self.versions.append(version)
        self.labels.history += withdrawn
        self.holdings.add(document, content)
        self.returned.pop(document.pk, None)


def _changes(revision: Revision, mended: bool) -> dict[str, Any]:
    arrival, document = revision.arrival, revision.document
    is_the_same = arrival.has_id_of(document) and not arrival.original and arrival.equals(document)
    if is_the_same or arrival.came_without_id_as(document):
        return {}
    changes = revision.changes(mended=mended)
    if arrival.record.id and not arrival.has_id_of(document) and (mended or arrival.is_export_of(document)):
        changes |= {"external_id": arrival.record.id, "source": arrival.record.source}
    return changes
