"""When a record may not change the document that has its id, since it is probably another book."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from django.utils.translation import gettext as _

from library.models import Content, Document, Import, ImportRow, Outcome
from library.services.intake.identity import Arrival, Holdings, Origin, entry_of
from library.services.intake.likeness import is_by_others
from library.services.intake.revising import Revision


class Conflicts:
    """Those of one batch. Each method gives the message, or nothing."""

    def __init__(self, arrivals: Sequence[Arrival], holdings: Holdings, *, update: bool) -> None:
        self._update, self._numbering = update, _Numbering(arrivals, holdings)
        self._rows: dict[int, Origin] = {}  # the row of the import that stands for each document

    def recall_rows(
        self, imported: Import, met: Sequence[tuple[Arrival, Document]], differs: Callable[[Arrival, Document], bool]
    ) -> None:
        """Learn which rows the documents belong to, as far as that is known before the batch."""
        uses = Counter(document.pk for _arrival, document in met)
        # Of two rows with one id, the one that the library already holds keeps it, wherever it stands.
        for arrival, document in reversed(met):
            if uses[document.pk] > 1 and not (arrival.record.deleted or differs(arrival, document)):
                self.note_row(arrival, document.pk)
        self._rows |= _earlier_rows(imported, list(uses))

    def note_row(self, arrival: Arrival, document_id: int) -> None:
        if arrival.origin:
            self._rows[document_id] = arrival.origin

    def used_twice(self, arrival: Arrival, document: Document) -> str:
        """Why a row may not change a document that another row of the import stands for."""
        own, other = arrival.origin, self._rows.get(document.pk)
        if not (own and other) or (own.file, own.number) == (other.file, other.number):
            return ""
        values = {"id": arrival.record.id or arrival.record.held_as, "row": other.number, "file": other.file}
        if own.file != other.file:
            message = _(
                "The id “%(id)s” is also used in “%(file)s”, for a record that differs. If this one replaces it, "
                "ask for an update. If it is another document, import its file with a source of its own."
            )
            return "" if self._update else message % values
        if arrival.record.id:
            message = _(
                "The id “%(id)s” is also used in row %(row)s, for a record that differs. "
                "Give each document an id of its own, or remove one of the rows."
            )
        else:
            message = _(
                "The classmark_id %(id)s is also used in row %(row)s, for a record that differs. "
                "If this row is a new document, empty its classmark_id."
            )
        return message % values

    def with_held(self, arrival: Arrival, document: Document, content: Content, *, unchecked: bool) -> str:
        """Why a record is probably not the document that has its id, or an `unchecked` classmark_id."""
        record = arrival.record
        if unchecked:
            message = _(
                "The row resembles document %(id)s, but has no classmark_check to show that this library exported it. "
                "If it corrects that document, ask for an update. If it is another, empty its classmark_id."
            )
            return message % {"id": document.pk}
        if not arrival.has_id_of(document):
            return ""
        if arrival.conflicts_with(document, content):
            message = _(
                "The id “%(id)s” belongs to a document with another title and text. If this one replaces it, "
                "ask for an update. If it is another document, import it with a source of its own."
            )
        elif self._numbering.is_another(arrival, document, content):
            message = _(
                "The id “%(id)s” belongs to a document that seems to share only the title. If this one replaces it, "
                "ask for an update. If it is another document, import it with a source of its own."
            )
        else:
            return ""
        return message % {"id": record.id}


class _Numbering:
    """Tells a revised record from one of another list that happens to share its id and title, such as "Preface"."""

    def __init__(self, arrivals: Sequence[Arrival], holdings: Holdings) -> None:
        known = [(item, held) for item in arrivals if item.record.id and (held := holdings.find(item))]
        conflicts = sum(item.conflicts_with(held, holdings.contents[held.pk]) for item, held in known)
        self._foreign = conflicts > max(1, len(known) / 2)
        self._titles = Counter(title for title, _id in {(item.record.title, item.record.id) for item in arrivals})

    def is_another(self, arrival: Arrival, document: Document, content: Content) -> bool:
        record = arrival.record
        if arrival.equals(document) or (record.text and record.text == content.text):
            return False
        if self._foreign:
            return bool(arrival.original or Revision(arrival, document, content).changes())
        if is_by_others(record, entry_of(document, content)):
            return not (record.abstract and record.abstract == document.abstract)
        return self._titles[record.title] > 1 and _unrelated(record.text, content.text)


def _unrelated(one: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) for text in (one, other))
    return 2 * len(ours & theirs) < min(len(ours), len(theirs))


def _earlier_rows(imported: Import, ids: Collection[int]) -> dict[int, Origin]:
    """For those of the documents that an earlier batch of the import has met, the row that stood for each."""
    # Asked by document alone, so that no statistics make PostgreSQL go through all of the import's rows.
    rows = ImportRow.objects.filter(document_id__in_array=ids).exclude(outcome__in=[Outcome.FAILED, Outcome.DELETED])
    found = rows.order_by("position").values_list("imported_id", "document_id", "file", "number")
    return {key: Origin(file, number) for owner, key, file, number in found if key and owner == imported.pk}
