"""What search engines are told: every public record, and where not to go."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from library.catalogue.frame import public
from library.models import Document
from library.services.accounts.roles import visible_to
from library.services.documents import document_counts
from library.services.documents.visibility import Visibility
from library.web import addresses

# A part has the records in one stretch of so many numbers. So none moves to another part, and no rows are skipped.
PART = 2500
# Lists can be narrowed and sorted in endless ways, and the sitemap leads to all that they hold.
_CLOSED = ("/admin/", "/api/", "/annif/", "/catalogue/?", "/catalogue/topics/?q=", "/catalogue/language/")


@public
def index(request: HttpRequest, visible: Visibility) -> HttpResponse:
    """A small library's one sitemap, or the list of a large one's parts."""
    if document_counts.count(**visible.values) <= PART:
        return _xml("urlset", [*_first_pages(request), *_records(request, visible.documents())])
    site = escape(addresses.absolute(request, "/"))
    return _xml("sitemapindex", (f"<sitemap><loc>{site}sitemap-{n}.xml</loc></sitemap>" for n in _parts(visible)))


@public
def one_part(request: HttpRequest, visible: Visibility, part: str) -> HttpResponse:
    start = int(part) * PART
    urls = list(_records(request, visible.documents().filter(pk__gte=start, pk__lt=start + PART)))
    if not (urls := urls if start else [*_first_pages(request), *urls]):
        raise Http404
    return _xml("urlset", urls)


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    rules = ["Disallow: /"]
    if visible_to(None).levels:
        rules = [*(f"Disallow: {path}" for path in _CLOSED), f"Sitemap: {addresses.absolute(request, '/sitemap.xml')}"]
    return HttpResponse("\n".join(["User-agent: *", *rules, ""]), "text/plain; charset=utf-8")


def _parts(visible: Visibility) -> list[int]:
    """The first, and all that have a record."""
    import numpy as np  # which most commands do without

    from library.services.documents import census

    counts = np.bincount(census.current().where(**visible.values).nonzero()[0] // PART)
    return sorted({0, *counts.nonzero()[0].tolist()})


def _first_pages(request: HttpRequest) -> list[str]:
    paths = ("/catalogue/", "/catalogue/topics/")
    return [f"<url><loc>{escape(addresses.absolute(request, path))}</loc></url>" for path in paths]


def _records(request: HttpRequest, documents: QuerySet[Document]) -> Iterator[str]:
    site = escape(addresses.absolute(request, "/").removesuffix("/"))
    for number, created_at, changed_at in documents.order_by("pk").values_list("pk", "created_at", "changed_at"):
        changed = changed_at.isoformat(timespec="seconds")
        yield f"<url><loc>{site}{addresses.record_path(number, created_at)}</loc><lastmod>{changed}</lastmod></url>"


def _xml(root: str, items: Iterable[str]) -> HttpResponse:
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return HttpResponse("\n".join([head, *items, f"</{root}>\n"]), "application/xml; charset=utf-8")
