"""Reading and writing documents' placements, alike for the main scheme and for further ones."""

from collections.abc import Iterable, Sequence

from library.models import MAIN, Document, Placed, Placement, bulk


def in_scheme(documents: Sequence[Document], scheme_id: int) -> list[Placed]:
    """One for each document. Where none is stored yet, it is a new and unfiled one."""
    if scheme_id == MAIN:
        return list(documents)
    rows = Placement.objects.filter(document_id__in_array=[document.pk for document in documents], scheme=scheme_id)
    stored = {placement.document_id: placement for placement in rows}
    placements = [stored.get(document.pk) or Placement(scheme_id=scheme_id) for document in documents]
    for placement, document in zip(placements, documents, strict=True):
        placement.document = document
    return list(placements)


def of(documents: Sequence[Document]) -> dict[int, list[Placed]]:
    """By document: the document itself, and then its stored placements in the order of their schemes."""
    found: dict[int, list[Placed]] = {document.pk: [document] for document in documents}
    for placement in Placement.objects.filter(document_id__in_array=found).order_by("scheme_id"):
        placement.document = found[placement.document_id][0].document
        found[placement.document_id].append(placement)
    return found


def save(placements: Sequence[Placed], fields: Iterable[str]) -> None:
    """Write these fields, and new placements whole. The caller has locked the documents."""
    fields, further = list(fields), [placed for placed in placements if isinstance(placed, Placement)]
    bulk.update([placed for placed in placements if isinstance(placed, Document)], fields)
    bulk.update([placement for placement in further if placement.pk], fields)
    if new := [placement for placement in further if not placement.pk]:
        for placement, key in zip(new, bulk.reserve_ids(Placement, len(new)), strict=True):
            placement.pk = key
        bulk.insert(new)
