"""What one batch of records does to its documents' labels. The rules are the same in every scheme."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from library.formats.record import MAIN_SLUG, Record, Subject
from library.formats.records.resaving import is_saved_form
from library.formats.records.values.fields import LABEL_SOURCES
from library.formats.scheme_mapping import CLASS_FIELDS, SchemeMapping
from library.models import (
    LIBRARIAN_SOURCES,
    MAIN,
    Document,
    Filing,
    Import,
    Label,
    LabelSource,
    Placed,
    Placement,
    Processing,
    Scheme,
    bulk,
)
from library.models.imports import UnknownHeading
from library.models.placements import PLACED_FIELDS
from library.services.base.changes import labels_changed
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import placements, unknown_headings
from library.services.documents.labels import set_label, taken_away
from library.services.documents.unknown_headings import HeadingFinder, key_of
from library.services.intake.revising import Revision
from library.services.search.scheme_mappings import scheme_mappings
from library.services.topics.schemes import all_schemes


@dataclass(frozen=True, slots=True)
class Statement:
    """What a record says in one scheme."""

    scheme: Scheme
    subjects: Sequence[Subject]
    source: str  # an export says how each label came, so that a model's guess or a bulk acceptance stays what it was
    waiting: Sequence[Subject]  # the headings that were unknown to the library which exported it

    @classmethod
    def of(cls, record: Record, scheme: Scheme) -> "Statement":
        return cls(scheme, *record.label_in(scheme.slug), record.unknown_headings.get(scheme.slug, ()))

    def is_saved_form_of(self, own: "Statement") -> bool:
        return self.source == own.source and all(
            len(stated) == len(held)
            and all(
                is_saved_form(one.name, other.name) and one.uri in ("", other.uri)
                for one, other in zip(stated, held, strict=True)
            )
            for stated, held in ((self.subjects, own.subjects), (self.waiting or own.waiting, own.waiting))
        )


@dataclass(frozen=True, slots=True)
class Meaning:
    """A statement in the terms of its scheme."""

    scheme: Scheme
    topics: list[int | None]  # None for one that has yet to be made
    source: str
    unknown: list[tuple[Subject, str]]  # each with the source of the label that it belongs to
    left_out: Sequence[Subject] = ()  # a model's unknown topics, which must not come to pass for a cataloguer's


class Labelling:
    """Decides in memory, and then writes in a few statements. The documents are locked."""

    def __init__(self, held: Sequence[Document], user: User | None, imported: Import | None) -> None:
        self._user, self._imported = user, imported
        self._schemes = {scheme.slug: scheme for scheme in all_schemes()}
        self._finder = cache(lambda scheme_id: HeadingFinder(imported, scheme_id))
        self._further: dict[int, dict[int, Placed]] = defaultdict(dict)
        if held and len(self._schemes) > 1:
            for key, (_document, *further) in placements.of(held).items():
                self._further[key] = {placed.scheme_id: placed for placed in further}
        self._waiting = unknown_headings.of([document.pk for document in held]) if held else defaultdict(list)
        self._added: list[UnknownHeading] = []
        self._removed: list[UnknownHeading] = []
        self._met: dict[int, list[UnknownHeading]] = defaultdict(list)  # by row, for the report
        self._left_out: dict[int, list[Subject]] = defaultdict(list)
        self._meanings: dict[tuple, Meaning] = {}
        self._touched: set[int] = set()
        self._languages: dict[int, set[str]] = defaultdict(set)
        self.history: list[Label] = []

    def statements(self, record: Record) -> list[Statement]:
        """One for each scheme in which the record has anything."""
        if not (record.schemes or record.unknown_headings):  # most records, and quick
            return [Statement.of(record, self._schemes[MAIN_SLUG])] if record.topics else []
        slugs = [MAIN_SLUG] if record.topics else []
        slugs += [slug for named in (record.schemes, record.unknown_headings) for slug in named if named[slug]]
        for slug in slugs:
            if slug not in self._schemes:
                message = _(
                    "There is no scheme “%(slug)s”, so the record was not taken. The schemes: %(slugs)s. "
                    "Add the scheme or correct its name, and send the record again."
                )
                raise LibraryError(message % {"slug": slug[:50], "slugs": ", ".join(self._schemes)})
        return [Statement.of(record, self._schemes[slug]) for slug in dict.fromkeys(slugs)]

    def further(self, document: Document) -> list[Placed]:
        """Its placements in the further schemes, for a change to the document that may withdraw their guesses."""
        self._touched.add(document.pk)
        return list(self._further[document.pk].values())

    def differs(self, record: Record, document: Document) -> bool:
        try:
            meanings = (self._meaning(one, record.language or document.language) for one in self.statements(record))
            return not all(self._is_held(meaning, record, document) for meaning in meanings)
        except REFUSALS:  # such as a name that fits two topics
            return True

    def to_take(self, revision: Revision, named: bool, row: int) -> tuple[list[Statement], list[str]]:
        """The statements that a known document takes, and a note for each scheme in which it keeps its own topics."""
        record, document, returned = revision.arrival.record, revision.document, revision.returned
        taken, notes = [], []
        for statement in self.statements(record):
            scheme = statement.scheme
            placed = self._placed(document, scheme.pk)
            guessed, confirmed = statement.source == LabelSource.MODEL, placed.filing == Filing.CONFIRMED
            # A kept MARC record may have headings that no import has read yet, as when their scheme was added later.
            if (confirmed or guessed) and returned and statement.is_saved_form_of(Statement.of(returned, scheme)):
                continue
            # Removing an export's column of label sources is no way to say that a model's topics are right.
            sources = "label_source" if scheme.is_main else "scheme_sources"
            unsaid = record.columns and sources not in record.columns.values()
            is_echo = guessed or (unsaid and revision.arrival.is_export_of(document))
            meaning = self._meaning(statement, record.language or document.language)
            if (confirmed or is_echo or not meaning.topics) and self._is_held(meaning, record, document):
                keys = {key_of(scheme.pk, subject) for subject in statement.subjects} if meaning.unknown else set()
                self._met[row] += [heading for heading in self._waiting[document.pk] if heading.key in keys]
            elif confirmed and (guessed or not named or placed.label_source in LIBRARIAN_SOURCES):
                notes.append(self._note_on_keeping(statement, placed, record.language or document.language))
            elif {*taken_away(placed)} & {*meaning.topics}:
                notes.append(_("It brings a topic that a librarian removed. The document still waits for review."))
            else:
                taken.append(statement)
        return taken, notes

    def make_topics(self, statements: Sequence[Statement], language: str) -> list[Meaning]:
        """All schemes are checked before any topic is made, so that a refused record leaves none behind."""
        meanings = [self._meaning(statement, language) for statement in statements]
        new = [statement for statement, meaning in zip(statements, meanings, strict=True) if None in meaning.topics]
        for statement in new[1:]:
            self._finder(statement.scheme.pk).check(statement.subjects, language)
        for statement in new:
            self._meanings.clear()
            self._finder(statement.scheme.pk).find_or_create(statement.subjects, language)
        return [self._meaning(statement, language) for statement in statements] if new else meanings

    def give(self, document: Document, meanings: Sequence[Meaning], row: int, *, wholly: bool = False) -> None:
        """With `wholly`, the document loses its topics in the schemes of which the record says nothing."""
        if wholly:
            stated = {meaning.scheme for meaning in meanings}
            meanings = [*meanings, *(Meaning(one, [], "", []) for one in self._schemes.values() if one not in stated)]
        for meaning in meanings:
            placed = self._placed(document, meaning.scheme.pk)
            topics = list(dict.fromkeys(filter(None, meaning.topics)))
            if topics or (wholly and placed.topics):
                self._label(placed, topics, meaning.source or LabelSource.IMPORT)
            if meaning.left_out:
                self._left_out[row] += meaning.left_out
            if meaning.source == LabelSource.MODEL and not (meaning.unknown or wholly):
                continue  # a guess says nothing of a cataloguer's headings
            if meaning.unknown or document.pk in self._waiting:
                self._keep_waiting(placed, meaning.unknown, [] if topics else placed.topics, row)

    def note_change(self, document: Document) -> None:
        """The models that have learned from it, or will, are out of date."""
        for placed in (document, *self._further[document.pk].values()):
            if placed.filing == Filing.CONFIRMED:
                self._languages[placed.scheme_id].add(document.language)

    def write(self) -> dict[int, list[str]]:
        """After the documents themselves. Returns the notes on unknown headings, by row."""
        placements.save([placed for key in self._touched for placed in self._further[key].values()], PLACED_FIELDS)
        bulk.insert(self.history)
        for scheme_id, languages in self._languages.items():
            labels_changed(languages, scheme_id)
        if self._removed:
            removed = UnknownHeading.objects.filter(pk__in_array=[heading.pk for heading in self._removed])
            if self._imported:
                removed.update(removed_by=self._imported)
            else:
                removed.delete()
        for scheme_id in {heading.scheme_id for heading in self._added}:
            own = [heading for heading in self._added if heading.scheme_id == scheme_id]
            unknown_headings.name_nearest(own, self._finder(scheme_id))
        bulk.insert(self._added)
        notes = {row: list(filter(None, map(self._note_on_unknown, met))) for row, met in self._met.items() if met}
        note = _("A model's topic “%(name)s” is unknown here, and was left out.")
        for row, subjects in self._left_out.items():
            notes.setdefault(row, []).extend(note % {"name": subject.name[:200]} for subject in subjects)
        return notes

    def _placed(self, document: Document, scheme_id: int) -> Placed:
        if scheme_id == MAIN:
            return document
        return self._further[document.pk].get(scheme_id) or Placement(document=document, scheme_id=scheme_id)

    def _meaning(self, statement: Statement, language: str) -> Meaning:
        """A batch repeats few labels many times."""
        key = statement.scheme.pk, language, statement.source, tuple(statement.subjects), tuple(statement.waiting)
        if (meaning := self._meanings.get(key)) is None:
            meaning = self._meanings[key] = self._look_up(statement, language)
        return meaning

    def _look_up(self, statement: Statement, language: str) -> Meaning:
        scheme, finder = statement.scheme, self._finder(statement.scheme.pk)
        source = statement.source if statement.source in LABEL_SOURCES else LabelSource.IMPORT
        topics, unknown = finder.find(statement.subjects, language), []
        if scheme.controlled and None in topics:
            found = [
                (one, topic or self._class_of(one, scheme))
                for one, topic in zip(statement.subjects, topics, strict=True)
            ]
            topics = [topic for _subject, topic in found if topic]
            unknown = [(subject, source) for subject, topic in found if not topic]
        left_out = [subject for subject, _source in unknown if source == LabelSource.MODEL]
        unknown = [] if left_out else unknown
        for subject in statement.waiting:
            if not (topic := finder.meaning(subject, language)):
                unknown.append((subject, LabelSource.IMPORT))
            elif source == LabelSource.MODEL:  # a cataloguer's heading outranks the guess that was made without it
                topics, source = [topic], LabelSource.IMPORT
            elif source == LabelSource.IMPORT:
                topics.append(topic)
        return Meaning(scheme, topics, source, unknown, left_out)

    @cached_property
    def _mappings(self) -> dict[str, SchemeMapping]:
        return {mapping.slug: mapping for mapping in scheme_mappings(list(self._schemes.values()))}

    def _class_of(self, subject: Subject, scheme: Scheme) -> int | None:
        """As in a MARC record, a class number means the deepest class that the scheme has for it."""
        mapping = self._mappings[scheme.slug]
        number = mapping.class_of(subject.name) if mapping.claim[0] in CLASS_FIELDS else ""
        return self._finder(scheme.pk).meaning(Subject(number, notation=number), "") if number else None

    def _is_held(self, meaning: Meaning, record: Record, document: Document) -> bool:
        scheme_id = meaning.scheme.pk
        if meaning.topics and set(meaning.topics) != set(self._placed(document, scheme_id).topics):
            return False
        stated = {key_of(scheme_id, subject) for subject, _source in meaning.unknown}
        held = {heading.key for heading in self._waiting.get(document.pk, ()) if heading.scheme_id == scheme_id}
        # What an export or a model leaves out stays.
        return stated == held or (not stated and (record.held_as == document.pk or meaning.source == LabelSource.MODEL))

    def _label(self, placed: Placed, topics: list[int], source: str) -> None:
        document, was_confirmed = placed.document, placed.filing == Filing.CONFIRMED
        label = set_label(placed, topics, source)
        label.model_id, label.imported, label.user = None, self._imported, self._user
        self.history.append(label)
        if source == LabelSource.MODEL:
            # Another tool's guess is under no promise of ours, so it must not pass for our model's.
            placed.model_id, placed.suggested, placed.ranking, placed.confidence = None, [], [], None
        if placed is not document:
            self._further[document.pk][placed.scheme_id] = placed
            self._touched.add(document.pk)
        if document.processing == Processing.DONE and (was_confirmed or placed.filing == Filing.CONFIRMED):
            self._languages[placed.scheme_id].add(document.language)

    def _keep_waiting(
        self, placed: Placed, unknown: Collection[tuple[Subject, str]], in_place_of: list[int], row: int
    ) -> None:
        """These headings take the place of those that waited on the document in that scheme."""
        held = self._waiting[placed.document_id]
        for heading in [heading for heading in held if heading.scheme_id == placed.scheme_id]:
            held[:] = [other for other in held if other is not heading]
            if heading.pk:
                self._removed.append(heading)
            else:
                self._added = [other for other in self._added if other is not heading]
        by_key = {key_of(placed.scheme_id, subject): (subject, source) for subject, source in unknown}
        for key, (subject, source) in by_key.items():
            heading = UnknownHeading(
                document_id=placed.document_id,
                scheme_id=placed.scheme_id,
                key=key,
                name=subject.name,
                uri=subject.uri,
                notation=subject.notation,
                language=placed.document.language,
                label_source=source,
                in_place_of=in_place_of,
                imported=self._imported,
            )
            for headings in (held, self._added, self._met[row]):
                headings.append(heading)

    def _note_on_keeping(self, statement: Statement, placed: Placed, language: str) -> str:
        names = {
            "scheme": statement.scheme.name,
            "new": ", ".join(subject.name for subject in (*statement.subjects, *statement.waiting)),
            "kept": ", ".join(self._finder(placed.scheme_id).tree.names(placed.topics, language)),
        }
        if statement.scheme.is_main:
            return _("It brings other topics (%(new)s). The document keeps its own (%(kept)s).") % names
        return _("In “%(scheme)s” it brings other topics (%(new)s). The document keeps its own (%(kept)s).") % names

    def _note_on_unknown(self, heading: UnknownHeading) -> str:
        finder = self._finder(heading.scheme_id)
        if finder.is_dismissed(heading.key):
            return ""
        nearest = finder.tree.live(heading.nearest or 0)
        if heading.scheme_id == MAIN and nearest:
            note = _("The heading “%(heading)s” is unknown, and stays on the record. The nearest topic: “%(topic)s”.")
        elif heading.scheme_id == MAIN:
            note = _("The heading “%(heading)s” is unknown. It stays on the record, but gives it no topic.")
        elif nearest:
            note = _(
                "“%(scheme)s” lacks the heading “%(heading)s”, which stays on the record. "
                "The nearest topic: “%(topic)s”."
            )
        else:
            note = _("“%(scheme)s” lacks the heading “%(heading)s”. It stays on the record, but gives it no topic.")
        return note % {
            "scheme": next(scheme.name for scheme in self._schemes.values() if scheme.pk == heading.scheme_id),
            "heading": heading.name[:200],
            "topic": finder.tree.name(nearest, heading.language) if nearest else "",
        }
