"""Searching and browsing the documents."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import Document, Filing, Reason, Status
from library.services.accounts.roles import Role, visible_filter
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.documents.document_counts import Facets
from library.services.search.document_filters import DocumentFilter
from library.services.search.listing import Listing, rows_needed
from library.services.search.search_snippets import mark, snippets
from library.services.topics.topic_tree import current_tree
from library.templatetags.classmark import language_title

PAGE_SIZE = 20
FIRST_CHOICES = 10  # of a facet; the others are folded away
MOST_TOPICS = 200


@dataclass(frozen=True)
class Choice:
    label: str
    url: str
    count: int = 0


@page("documents/", "documents", Role.READER)
def documents(request: Request) -> HttpResponse:
    chosen = _filter_of(request)
    listing = Listing(chosen, rows_needed(request.GET.get("page"), PAGE_SIZE))
    current = Paginator(listing, PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[arg-type, var-annotated]
    shown, counts = list(current), listing.facets()
    prefetch_related_objects(shown, "spot_check")
    excerpts = snippets(shown, listing.clauses)
    asked = {name: request.GET[name] for name in chosen.chosen if name in request.GET}
    context = {
        "page_obj": current,
        "rows": [(item, mark(str(item)[:300], listing.clauses, item.language), excerpts[item.pk]) for item in shown],
        "count_is_exact": listing.count_is_exact,
        "query": chosen.chosen.get("q", ""),
        "kept": {name: value for name, value in asked.items() if name != "q"},
        "filters": _url(asked),
        "applied": [
            Choice(_describe(name, chosen.chosen[name]), _url(asked, **{name: None})) for name in asked if name != "q"
        ],
        "facets": _facets(counts, chosen, asked),
        "counts": counts,
    }
    return show(request, "library/search.html", _("Documents"), context)


@page("documents/file-again/", "documents_file_again", Role.LIBRARIAN, methods=["POST"])
def file_again(request: Request) -> HttpResponse:
    if count := editing.file_again(_filter_of(request).qs):
        message = ngettext("%(count)d document will be filed again.", "%(count)d documents will be filed again.", count)
        messages.success(request, message % {"count": count})
    else:
        messages.info(request, _("There is nothing here to file again. What a person filed stays as it is."))
    return back(request)


@page("documents/read-again/", "documents_read_again", Role.LIBRARIAN, methods=["POST"])
def read_again(request: Request) -> HttpResponse:
    count = editing.retry(_filter_of(request).qs)
    message = ngettext("%(count)d file will be read again.", "%(count)d files will be read again.", count)
    messages.success(request, message % {"count": count})
    return back(request)


@page("documents/trash/", "documents_trash", Role.LIBRARIAN, methods=["POST"])
def trash(request: Request) -> HttpResponse:
    chosen = _filter_of(request)
    if not chosen.chosen:
        raise LibraryError(_("Search or filter first. This would move the whole library to the bin."))
    if chosen.qs[bin.AT_ONCE :].exists():
        bin.request_trashing(request.user, chosen.qs)
        return redirect("admin:bin")
    count = bin.trash(chosen.qs)
    message = ngettext("%(count)d document was moved to the bin.", "%(count)d documents were moved to the bin.", count)
    messages.success(request, message % {"count": count})
    return redirect("admin:bin")


def _filter_of(request: Request) -> DocumentFilter:
    chosen = visible_filter(request.user, request.GET, Document.objects.named())
    if not chosen.is_valid():
        name, errors = next(iter(chosen.errors.items()))
        raise LibraryError(_("The filter “%(name)s” is wrong. %(cause)s") % {"name": name, "cause": errors[0]})
    return chosen


def _url(asked: dict[str, Any], **changes: object) -> str:
    query = QueryDict(mutable=True)
    query.update({name: str(value) for name, value in (asked | changes).items() if value is not None})
    return f"?{query.urlencode()}"


def _describe(name: str, value: Any) -> str:
    tree = current_tree()
    match name:
        case "topic_id" if value in tree.topics:
            return tree.path(tree.live(value) or value, get_language()).removeprefix("> ")
        case "language":
            return language_title(value)
        case "status" | "filing" | "reason":
            return str({"status": Status, "filing": Filing, "reason": Reason}[name](value).label)
        case "topic" | "year":
            return str(value)
        case "keyword":
            return _("Keyword: %(keyword)s") % {"keyword": value}
        case "near_duplicate":
            return _("Near-duplicates") if value else _("No near-duplicates")
    return f"{name}: {value}"


def _facets(counts: Facets, chosen: DocumentFilter, asked: dict[str, Any]) -> list[dict[str, Any]]:
    """For each facet, the choices that narrow the list further."""
    tree, language = current_tree(), get_language()
    under = tree.live(chosen.chosen.get("topic_id", 0))
    below = Counter({key: count for key, count in counts.topic.items() if tree.topics[key].parent_id == under})
    facets: list[tuple[str, str, list[tuple[Any, int]], Callable[[Any], object]]] = [
        (_("Subtopic") if under else _("Topic"), "topic_id", below.most_common(), lambda key: tree.name(key, language)),
        (_("Status"), "status", counts.status.most_common(), lambda status: Status(status).label),
        (_("Language"), "language", counts.language.most_common(), language_title),
        (_("Year"), "year", sorted(counts.year.items(), reverse=True), str),
    ]
    groups = []
    for title, name, values, label in facets:
        if values and (name == "topic_id" or name not in chosen.chosen):
            listed = MOST_TOPICS if name == "topic_id" else len(values)
            choices = [Choice(str(label(key)), _url(asked, **{name: key}), n) for key, n in values[:listed]]
            first, others = choices[:FIRST_CHOICES], choices[FIRST_CHOICES:]
            more_topics = len(values) > listed
            groups.append({"title": title, "first": first, "others": others, "more_topics": more_topics})
    return groups
