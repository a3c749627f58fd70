"""A list in an order that was asked for. Documents that lack the value come last in both directions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import F, QuerySet

from library.models import MAIN, Document, SearchEntry

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids

ORDERS = (
    *("-id", "id", "title", "-title", "author", "-author", "date", "-date"),
    *("changed_at", "-changed_at", "-worth", "-confidence"),
)
LOOKED_UP = 10_000  # beyond so many matches, it is quicker to go down the whole order until enough have turned up


def in_order(documents: QuerySet[Document], order: str | Sequence[Any], scheme_id: int) -> QuerySet[Any, int]:
    """The ids of those that have a place in it. `order` is one of `ORDERS`, or arguments for `order_by`."""
    rows: QuerySet[Any] = documents.in_scheme(scheme_id)  # type: ignore[attr-defined]
    columns = order
    if isinstance(order, str):
        name, sign = order.lstrip("-"), "-" * order.startswith("-")
        columns = [order] if name == "id" else [order, f"{sign}pk"]
        if name in ("title", "author"):
            rows = SearchEntry.objects.filter(pk__in=documents.values("pk"), **{f"{name}_key__isnull": False})
            columns = [f"{order}_key", f"{sign}document_id"]
        elif name == "date":
            rows = rows.exclude(date="")
        elif name == "worth":  # it is never null in the main scheme, whose index has the default order
            columns = [F("its_worth").desc(nulls_last=scheme_id != MAIN or None), "id"]
        elif name == "confidence":
            columns = [F("its_confidence").desc(nulls_last=True), "id"]
    return rows.order_by(*columns).values_list("pk", flat=True)


def first_among(ordered: QuerySet[Any, int], ids: "Ids", count: int) -> list[int]:
    import numpy as np

    ahead = 4 * count
    while len(ids) > max(LOOKED_UP, ahead):
        first = np.array(ordered[:ahead], np.int64)
        if len(found := first[np.isin(first, ids)]) >= count or len(first) < ahead:
            return found[:count].tolist()
        ahead *= 8
    return list(ordered.filter(pk__in_array=ids.tolist())[:count])
