"""The earlier documents that an import's new ones probably repeat, as when a list is corrected and imported anew."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection
from django.db.models import Max
from django.db.models.functions import Substr

from library.formats.record import Record
from library.models import Content, Document, Import
from library.models.documents import Opening
from library.services.intake.identity import entry_of
from library.services.intake.likeness import COMPARED_CHARACTERS, resembles

# Of the documents that begin alike, only the latest are compared: a library may hold any number of editorials.
_COMPARED = 10
_PLACES = {
    "title": (Document._meta.db_table, "id"),
    "abstract": (Document._meta.db_table, "id"),
    "text": (Content._meta.db_table, "document_id"),
}


class Repeats:
    def __init__(self, imported: Import) -> None:
        earlier = Document.objects.filter(created_at__lt=imported.created_at)
        self._last = earlier.aggregate(last=Max("id"))["last"]

    def find(self, records: Sequence[Record]) -> list[int | None]:
        """For each record, the number of a document that the library held before the import, and that resembles it."""
        alike: dict[int, list[int]] = defaultdict(list)
        for field in _PLACES if self._last else ():
            for place, number in self._beginning_alike(field, records):
                alike[place].append(number)
        entries = _entries({number for numbers in alike.values() for number in numbers})
        return [
            next((key for key in alike[place] if key in entries and resembles(record, entries[key])), None)
            for place, record in enumerate(records)
        ]

    def _beginning_alike(self, field: str, records: Sequence[Record]) -> list[tuple[int, int]]:
        openings = {place: value for place, item in enumerate(records) if (value := getattr(item, field))}
        if not openings:
            return []
        table, key = _PLACES[field]
        held, stated = (Opening.template % {"expressions": name} for name in (field, "opening"))
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT place, {key} FROM unnest(%s::int[], %s::text[]) AS given (place, opening), LATERAL ("
                f"SELECT {key} FROM {table} WHERE {held} = {stated} AND {field} <> '' AND {key} <= %s "
                f"ORDER BY {key} DESC LIMIT {_COMPARED}) alike",
                [list(openings), [value[: Opening.CHARACTERS] for value in openings.values()], self._last],
            )
            return cursor.fetchall()


def _entries(numbers: set[int]) -> dict[int, Record]:
    if not numbers:
        return {}
    documents = Document.objects.live().filter(pk__in_array=numbers)
    begun = documents.annotate(beginning=Substr("content__text", 1, COMPARED_CHARACTERS))
    return {document.pk: entry_of(document, Content(text=vars(document)["beginning"])) for document in begun}
