"""A list in an order that was asked for. Documents that lack the value come last in both directions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import F, Q, QuerySet

from library.models import MAIN, Document, Placement, SearchEntry, Status

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids

ORDERS = (
    *("-id", "id", "title", "-title", "author", "-author", "date", "-date"),
    *("changed_at", "-changed_at", "-worth", "-confidence"),
)
LOOKED_UP = 1000  # beyond so many matches, it may be quicker to go down the whole order until enough have turned up
_QUICKER = 20  # a step down an index, than looking a document up
# Which documents a model has scored, and their order.
_BY_MODEL = {
    "-worth": (Q(worth__gt=0), F("worth").desc()),
    "-confidence": (Q(confidence__isnull=False), F("confidence").desc(nulls_last=True)),
}


def first(ids: "Ids", count: int, order: str | Sequence[Any], scheme_id: int, *, binned: bool) -> "Ids":
    """The first of these documents. `order` is one of `ORDERS`, or arguments for `order_by`."""
    import numpy as np

    if order in ("id", "-id"):
        return np.sort(ids)[:: 1 if order == "id" else -1][:count]
    placed = _first_among(_in_order(order, scheme_id, binned), ids, count)
    if len(placed) >= min(count, len(ids)):
        return placed
    others = np.sort(ids[~np.isin(ids, placed)])
    return np.concatenate([placed, others if order in _BY_MODEL else others[::-1]])[:count]


def _in_order(order: str | Sequence[Any], scheme_id: int, binned: bool) -> QuerySet[Any]:
    """The documents that have a place in it, as an index lists them. `listed` is each one's id."""
    documents = Document.objects.annotate(listed=F("pk"))
    in_bin = Q(status=Status.TRASHED)
    rows: QuerySet[Any] = documents.filter(in_bin if binned else ~in_bin)
    if not isinstance(order, str):
        return rows.order_by(*order)
    name, sign = order.lstrip("-"), "-" * order.startswith("-")
    if name in ("title", "author"):
        entries = SearchEntry.objects.filter(**{f"{name}_key__isnull": False}).annotate(listed=F("pk"))
        return entries.order_by(f"{order}_key", f"{sign}listed")
    if order in _BY_MODEL:
        if scheme_id != MAIN:
            rows = Placement.objects.filter(scheme=scheme_id).annotate(listed=F("document"))
        scored, descending = _BY_MODEL[order]
        return rows.filter(scored).order_by(descending, "listed")
    return (rows.exclude(date="") if name == "date" else documents).order_by(order, f"{sign}listed")


def _first_among(ordered: QuerySet[Any], ids: "Ids", count: int) -> "Ids":
    import numpy as np

    from library.services.base.id_arrays import ids_in_order

    if len(ids) > LOOKED_UP:
        wanted = np.zeros(ids.max() + 2, np.bool_)
        wanted[ids] = True
        ahead = 2 * count * len(wanted) // len(ids)
        while ahead < _QUICKER * len(ids):
            walked = ids_in_order(ordered.values("listed")[:ahead])
            if len(found := walked[wanted.take(walked, mode="clip")]) >= count or len(walked) < ahead:
                return found[:count]
            ahead *= 8
    return ids_in_order(ordered.filter(listed__in_array=ids.tolist()).values("listed")[:count])
