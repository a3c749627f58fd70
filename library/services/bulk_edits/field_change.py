"""Setting one field of the catalogue, or emptying it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

from library.formats.record import as_text
from library.models import (
    CATALOGUE_FIELDS,
    BulkEdit,
    BulkEditRow,
    BulkOutcome,
    Content,
    Document,
    Filing,
    Priority,
    Stage,
    Version,
    bulk,
)
from library.models.placements import LABEL_FIELDS
from library.services.base import work
from library.services.base.changes import labels_changed
from library.services.base.errors import LibraryError
from library.services.bulk_edits.changes import Change, Effect, Step
from library.services.documents import edit_marks, editing, placements

SET_FIELD = "set_field"
OTHER = "metadata"  # of which a change sets one `key`
_SHOWN_CHARACTERS = 200
_EMPTY: tuple[Any, ...] = ("", [], None)


@dataclass(frozen=True)
class Settable:
    analysed: bool = True  # search or a model reads it, so its documents pass through filing again
    may_be_empty: bool = True


# Each is typed and checked as for one document: in the admin's `DocumentForm` and the API's `CorrectionSerializer`.
SETTABLE = {
    "type": Settable(),
    "language": Settable(may_be_empty=False),
    "date": Settable(),
    "authors": Settable(),
    "contributors": Settable(),
    "publisher": Settable(),
    "author_keywords": Settable(),
    "rights": Settable(analysed=False),
    "access": Settable(analysed=False, may_be_empty=False),
    "embargo_until": Settable(analysed=False),
    OTHER: Settable(),
}


def title_of(field: str) -> str:
    return str(capfirst(Document._meta.get_field(field).verbose_name))  # type: ignore[union-attr]


def as_json(value: Any) -> Any:
    """As an edit stores it, so that a date equals the date that was stored."""
    return orjson.loads(orjson.dumps(value))


@dataclass(frozen=True)
class FieldChange(Change):
    field: str
    value: Any
    key: str = ""
    action: str = SET_FIELD

    @property
    def target(self) -> dict[str, Any]:
        return {"field": self.field, "key": self.key}

    def check(self) -> None:
        if self.field == OTHER and not self.key:
            raise LibraryError(_("Give the new field a name."))
        if self.key in (*CATALOGUE_FIELDS, *SETTABLE):
            raise LibraryError(_("“%(name)s” is a field of its own, not one of the other fields.") % {"name": self.key})
        if self.value in _EMPTY and not SETTABLE[self.field].may_be_empty:
            raise LibraryError(_("“%(name)s” cannot be emptied. Choose a value.") % {"name": title_of(self.field)})

    def describe(self) -> str:
        sentence = _("Empty “%(field)s”") if self.value in _EMPTY else _("Set “%(field)s” to “%(value)s”")
        return sentence % {"field": self.key or title_of(self.field), "value": self.show(self.value)}

    def show(self, value: Any) -> str:
        if value in _EMPTY:
            return ""
        choices = dict(Document._meta.get_field(self.field).choices or ())  # type: ignore[union-attr]
        return str(choices[value]) if choices else Truncator(as_text(value)).chars(_SHOWN_CHARACTERS)

    def _in(self, whole: Any) -> Any:
        """Its value, from that of the document's field."""
        return whole.get(self.key) if self.field == OTHER else as_json(whole)

    def _held(self, document: Document) -> Any:
        return self._in(getattr(document, self.field))

    def _values(self, document: Document, value: Any) -> dict[str, Any]:
        if self.field != OTHER:
            return {self.field: value}
        others = {key: held for key, held in document.metadata.items() if key != self.key}
        return {OTHER: others if value is None else {**others, self.key: value}}

    def _changes_since(self, documents: Sequence[Document], edit: BulkEdit) -> Iterator[tuple[int, int | None]]:
        """Each change of the value since the preview, newest first: its document, and the bulk edit if it was one."""
        value = {document.pk: self._held(document) for document in documents}
        since = Version.objects.filter(document_id__in_array=value, created_at__gt=edit.created_at)
        rows = since.filter(fields__has_key=self.field).order_by("-id").values_list("document_id", "fields")
        for key, fields in rows.iterator(100):  # each may hold the text of a book
            if (earlier := self._in(fields[self.field])) != value[key]:
                value[key] = earlier
                yield key, fields.get(Version.BULK_EDIT)

    def plan(self, documents: Sequence[Document], edit: BulkEdit) -> list[Step]:
        after = None if self.field == OTHER and self.value in _EMPTY else self.value
        # An earlier bulk edit that was still running is meant to be overwritten.
        newer = {key for key, by_edit in self._changes_since(documents, edit) if by_edit is None or by_edit > edit.pk}
        placed = placements.of(documents) if self.field == "language" else {}
        steps = []
        for document in documents:
            if (before := self._held(document)) == after:
                steps.append(Step(document, BulkOutcome.UNCHANGED))
            elif document.pk in newer:
                steps.append(Step(document, BulkOutcome.NEWER))
            else:
                effects = [] if before in _EMPTY else [Effect.OVERWRITES]
                if any(own.filing == Filing.AUTOMATIC for own in placed.get(document.pk, ())):
                    effects.append(Effect.REFILES)
                steps.append(Step(document, BulkOutcome.CHANGED, before, after, effects))
        return steps

    def apply(self, steps: Sequence[Step], edit: BulkEdit, user: User | None) -> list[dict[str, Any]]:
        earlier = []
        for step in steps:
            document = step.document
            marks = edit_marks.of_values(document, self._values(document, step.after)) - {*document.edited_fields}
            earlier.append({"value": step.before, "marks": [*marks], "detected": document.language_detected})
            document.edited_fields = sorted({*document.edited_fields, *marks})
        self._write({step.document: step.after for step in steps}, edit, user)
        return earlier

    def undo(self, rows: Sequence[BulkEditRow], edit: BulkEdit, user: User | None) -> list[BulkEditRow]:
        # The value alone would not tell: somebody may have changed it, and then given it this very value.
        last: dict[int, int | None] = {}
        for key, by_edit in self._changes_since([row.document for row in rows], edit):
            if by_edit in (None, edit.pk):
                last.setdefault(key, by_edit)
        standing = [row for row in rows if last.get(row.document_id) and self._held(row.document) == row.after]
        for row in standing:
            row.document.edited_fields = sorted({*row.document.edited_fields} - {*row.before["marks"]})
        self._write({row.document: row.before["value"] for row in standing}, edit, user)
        if self.field == "language":
            detected = [row.document_id for row in standing if row.before["detected"]]
            Document.objects.filter(pk__in_array=detected).update(language_detected=True)
        return standing

    def _write(self, values: dict[Document, Any], edit: BulkEdit, user: User | None) -> None:
        documents, versions, withdrawn = list(values), [], []
        placed = placements.of(documents) if self.field == "language" else {}
        # The model of the new language learns of them when they are filed.
        taught = (own for each in placed.values() for own in each if own.filing == Filing.CONFIRMED)
        for scheme_id, language in {(own.scheme_id, own.document.language) for own in taught}:
            labels_changed([language], scheme_id)
        for document, value in values.items():
            # No text is read, so the size that this works out is not stored.
            version, stale = editing.change(
                document,
                Content(),
                self._values(document, value),
                by_librarian=True,
                further=placed.get(document.pk, [])[1:],
            )
            version.user, version.fields[Version.BULK_EDIT] = user, edit.pk
            versions.append(version)
            withdrawn += stale
            document.revision += 1
        written = [self.field, "edited_fields", "revision"]
        if SETTABLE[self.field].analysed:
            written += ["processing", "failure", "language_detected", *LABEL_FIELDS]
            placements.save([own for each in placed.values() for own in each[1:]], LABEL_FIELDS)
        bulk.update(documents, written)
        bulk.insert(versions)
        bulk.insert(withdrawn)
        if SETTABLE[self.field].analysed:
            work.request_ids([document.pk for document in documents], Stage.FILING, Priority.AGAIN)
