"""Searching and browsing the documents."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import Document, Placed, Scheme
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing, placements
from library.services.documents.highlighting import Marked
from library.services.search.listing import Listing, rows_needed
from library.services.search.search_snippets import marked_title, snippets
from library.services.topics.schemes import all_schemes
from library.web import result_lists
from library.web.result_lists import Choice, url

PAGE_SIZE = 20


@dataclass(frozen=True)
class Row:
    document: Document
    heading: Marked
    snippet: Marked
    further: list[tuple[Scheme | None, Placed]]
    loose: bool  # it has only some of the words, so nothing that acts on the list takes it


@page("documents/", "documents", Role.READER)
def documents(request: Request) -> HttpResponse:
    chosen = result_lists.filter_of(request.user, request.GET)
    listing = Listing(chosen, rows_needed(request.GET.get("page"), PAGE_SIZE), may_be_loose=True)
    current = Paginator(listing, PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[arg-type, var-annotated]
    matches = list(current)
    closest, counts = listing.closest(PAGE_SIZE), listing.facets(subtopics_only=True)
    shown, loose = matches + closest, listing.loose_among(matches) | {item.pk for item in closest}
    prefetch_related_objects(shown, "spot_check")
    excerpts = snippets(shown, listing.clauses)
    schemes = {scheme.pk: scheme for scheme in all_schemes()}
    placed = placements.of(shown) if len(schemes) > 1 else {}
    rows = [
        Row(
            item,
            marked_title(str(item)[:300], listing.clauses, item.language),
            excerpts[item.pk],
            [(schemes.get(own.scheme_id), own) for own in placed.get(item.pk, [])[1:] if own.topics],
            item.pk in loose,
        )
        for item in shown
    ]
    strict, query, corrected = (
        result_lists.carried(request.GET, chosen),
        chosen.chosen.get("q", ""),
        listing.corrected(),
    )
    ordering = chosen.form.cleaned_data["ordering"] or None
    asked = strict | {name: request.GET[name] for name in ("ordering", "match") if request.GET.get(name)}
    context = {
        "page_obj": current,
        "rows": rows[: len(matches)],
        "closest": rows[len(matches) :],
        "more_closest": url(strict, match="best") if len(closest) == PAGE_SIZE else "",
        "only_strict": url(asked, match=None) if listing.is_loose else "",
        "corrected": Choice(corrected, url(asked, q=corrected)) if corrected else None,
        "count_is_exact": listing.count_is_exact,
        "is_indexing": listing.is_indexing,
        "query": query,
        "kept": {name: value for name, value in asked.items() if name not in ("q", "match")},
        "asked": asked,
        "filters": url(strict),
        "applied": result_lists.applied(chosen, asked, schemes),
        "orders": [
            (title, url(asked, ordering=key), key == ordering)
            for key, title in result_lists.orders(searched=bool(query))
        ],
        "facets": result_lists.facets(counts, chosen, asked, schemes),
        "lower_bounds": bool(counts.partly) or not counts.names_exact,
    }
    return show(request, "library/search.html", _("Documents"), context)


@page("documents/file-again/", "documents_file_again", Role.LIBRARIAN, methods=["POST"])
def file_again(request: Request) -> HttpResponse:
    chosen = result_lists.filter_of(request.user, request.GET)
    if count := editing.file_again(chosen.qs, chosen.scheme_id):
        message = ngettext("%(count)d document will be filed again.", "%(count)d documents will be filed again.", count)
        messages.success(request, message % {"count": count})
    else:
        messages.info(request, _("There is nothing here to file again. What a person filed stays as it is."))
    return back(request)


@page("documents/read-again/", "documents_read_again", Role.LIBRARIAN, methods=["POST"])
def read_again(request: Request) -> HttpResponse:
    count = editing.retry(result_lists.filter_of(request.user, request.GET).qs)
    message = ngettext("%(count)d file will be read again.", "%(count)d files will be read again.", count)
    messages.success(request, message % {"count": count})
    return back(request)


@page("documents/trash/", "documents_trash", Role.LIBRARIAN, methods=["POST"])
def trash(request: Request) -> HttpResponse:
    chosen = result_lists.filter_of(request.user, request.GET)
    if not chosen.chosen:
        raise LibraryError(_("Search or filter first. This would move the whole library to the bin."))
    if chosen.qs[bin.AT_ONCE :].exists():
        bin.request_trashing(request.user, chosen.qs)
        return redirect("admin:bin")
    count = bin.trash(chosen.qs)
    message = ngettext("%(count)d document was moved to the bin.", "%(count)d documents were moved to the bin.", count)
    messages.success(request, message % {"count": count})
    return redirect("admin:bin")
