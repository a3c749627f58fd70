"""The catalogue's first page, and its lists of results."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext as _

from library.catalogue import topics
from library.catalogue.entries import entries_of, listing_of
from library.catalogue.frame import public, show
from library.models import Document
from library.services.documents.visibility import Visibility
from library.services.search.listing import Listing, rows_needed
from library.services.topics.schemes import all_schemes
from library.web import addresses, result_lists

PAGE_SIZE = 20
SHELF = 6
FIRST_TOPICS = 12
FACETED = 500  # the first results, on which facets are counted where no stored count serves
MOST_CHOICES = 30
# Any other filter is for those with an account.
_PARAMETERS = ("q", "topic_id", "language", "year", "type", "author_name", "keyword", "match", "ordering", "page")


@public
def search(request: HttpRequest, visible: Visibility) -> HttpResponse:
    given = QueryDict(mutable=True)
    for name in filter(request.GET.__contains__, _PARAMETERS):
        given.setlist(name, request.GET.getlist(name))
    if not given:
        return _first_page(request, visible)
    orders = result_lists.orders(searched=bool(given.get("q", "").strip()))
    if given.get("ordering") not in dict(orders):
        given.pop("ordering", None)
    chosen = result_lists.filter_of(None, given)
    if not all(topics.count_of(key, scheme_id, visible) for scheme_id, key in chosen.topics):
        raise Http404
    listing = Listing(chosen, rows_needed(given.get("page"), PAGE_SIZE), may_be_loose=True)
    page = Paginator(listing, PAGE_SIZE).get_page(given.get("page"))  # type: ignore[arg-type, var-annotated]
    matches: list[Document] = list(page)
    entries = entries_of(matches + listing.closest(PAGE_SIZE // 2), listing.clauses)
    counts = listing.facets(subtopics_only=True, named=FACETED, counted=FACETED)
    counts.status.clear()
    schemes = {scheme.pk: scheme for scheme in all_schemes()}
    asked = result_lists.carried(given, chosen) | {
        name: given[name] for name in ("ordering", "match") if given.get(name)
    }
    asked.setdefault("q", "")  # without any parameter, the address is the first page's
    query, corrected = chosen.chosen.get("q", ""), listing.corrected()
    applied = result_lists.applied(chosen, asked, schemes)
    context = {
        "query": query,
        "page": page,
        "given": given,
        "count_is_exact": listing.count_is_exact,
        "is_indexing": listing.is_indexing,
        "entries": entries[: len(matches)],
        "closest": entries[len(matches) :],
        "corrected": result_lists.Choice(corrected, result_lists.url(asked, q=corrected)) if corrected else None,
        "applied": applied,
        "without_filters": result_lists.url({"q": query}),
        "orders": [
            (title, result_lists.url(asked, ordering=key), key == asked.get("ordering")) for key, title in orders
        ],
        "facets": result_lists.facets(counts, chosen, asked, schemes, MOST_CHOICES),
        "unlisted": True,
    }
    title = query or ", ".join(choice.label for choice in applied) or _("All records")
    return show(request, "results.html", title, context)


def _first_page(request: HttpRequest, visible: Visibility) -> HttpResponse:
    listing = listing_of(SHELF)
    context = {
        "count": listing.count(),
        "shelf": entries_of(listing[:SHELF], brief=True),
        "topics": topics.largest(visible, FIRST_TOPICS),
        "canonical": addresses.absolute(request, request.path),
    }
    return show(request, "home.html", "", context)
