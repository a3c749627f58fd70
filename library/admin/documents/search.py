"""Searching and browsing the documents."""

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
from library.models import MAIN, Document, Filing, Reason, Scheme, Status
from library.services.accounts.roles import Role, visible_filter
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing, placements
from library.services.search.document_filters import DocumentFilter
from library.services.search.facets import Facets
from library.services.search.listing import Listing, rows_needed
from library.services.search.search_snippets import mark, snippets
from library.services.topics.schemes import all_schemes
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


@dataclass(frozen=True)
class Facet:
    title: str
    choices: list[Choice]
    exact: bool
    more_in: Scheme | None = None  # which has more topics than are listed

    @property
    def first(self) -> list[Choice]:
        return self.choices[:FIRST_CHOICES]

    @property
    def others(self) -> list[Choice]:
        return self.choices[FIRST_CHOICES:]


@page("documents/", "documents", Role.READER)
def documents(request: Request) -> HttpResponse:
    chosen = _filter_of(request)
    listing = Listing(chosen, rows_needed(request.GET.get("page"), PAGE_SIZE))
    current = Paginator(listing, PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[arg-type, var-annotated]
    shown, counts = list(current), listing.facets(subtopics_only=True)
    prefetch_related_objects(shown, "spot_check")
    excerpts = snippets(shown, listing.clauses)
    schemes = {scheme.pk: scheme for scheme in all_schemes()}
    placed = placements.of(shown) if len(schemes) > 1 else {}
    asked = _asked(request, chosen)
    context = {
        "page_obj": current,
        "rows": [
            (
                item,
                mark(str(item)[:300], listing.clauses, item.language),
                excerpts[item.pk],
                [(schemes.get(own.scheme_id), own) for own in placed.get(item.pk, [])[1:] if own.topics],
            )
            for item in shown
        ],
        "count_is_exact": listing.count_is_exact,
        "query": chosen.chosen.get("q", ""),
        "kept": {name: value for name, value in asked.items() if name != "q"},
        "filters": _url(asked),
        "applied": _applied(chosen, asked, schemes),
        "facets": _facets(counts, chosen, asked, schemes),
        "lower_bounds": bool(counts.partly),
    }
    return show(request, "library/search.html", _("Documents"), context)


@page("documents/file-again/", "documents_file_again", Role.LIBRARIAN, methods=["POST"])
def file_again(request: Request) -> HttpResponse:
    chosen = _filter_of(request)
    if count := editing.file_again(chosen.qs, chosen.scheme_id):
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


def _asked(request: Request, chosen: DocumentFilter) -> dict[str, Any]:
    """The filters that links and forms carry on."""
    asked: dict[str, Any] = {name: request.GET[name] for name in (*chosen.chosen, "scheme") if request.GET.get(name)}
    if "topic_id" in chosen.chosen:
        asked["topic_id"] = _joined(chosen.chosen["topic_id"])
    return asked


def _joined(topic_ids: list[int]) -> str | None:
    return ",".join(map(str, topic_ids)) or None


def _applied(chosen: DocumentFilter, asked: dict[str, Any], schemes: dict[int, Scheme]) -> list[Choice]:
    """Each filter, with the address of the list without it."""

    def within(scheme_id: int, label: str) -> str:
        return label if scheme_id == MAIN else f"{schemes[scheme_id].name}: {label}"

    choices, ids = [], chosen.chosen.get("topic_id", [])
    for key, (scheme_id, live) in zip(ids, chosen.topics, strict=False):
        tree = current_tree(scheme_id)
        path = tree.path(live or key, get_language()).removeprefix("> ") if key in tree.topics else f"topic_id: {key}"
        others = _joined([other for other in ids if other != key])
        choices.append(Choice(within(scheme_id, path), _url(asked, topic_id=others)))
    for name in asked:
        if name not in ("q", "scheme", "topic_id"):
            scheme_id = chosen.scheme_id if name in ("filing", "reason", "topic") else MAIN
            choices.append(Choice(within(scheme_id, _describe(name, chosen.chosen[name])), _url(asked, **{name: None})))
    return choices


def _describe(name: str, value: Any) -> str:
    match name:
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


def _facets(counts: Facets, chosen: DocumentFilter, asked: dict[str, Any], schemes: dict[int, Scheme]) -> list[Facet]:
    """For each facet, the choices that narrow the list further."""
    facets = [_topic_facet(counts, chosen, asked, scheme, named=len(schemes) > 1) for scheme in schemes.values()]
    fields: list[tuple[str, str, list[tuple[str, int]], Callable[[str], object]]] = [
        (_("Status"), "status", counts.status.most_common(), lambda status: Status(status).label),
        (_("Language"), "language", counts.language.most_common(), language_title),
        (_("Year"), "year", sorted(counts.year.items(), reverse=True), str),
    ]
    for title, name, values, label in fields:
        if name not in chosen.chosen:
            choices = [Choice(str(label(key)), _url(asked, **{name: key}), count) for key, count in values]
            facets.append(Facet(title, choices, counts.exact))
    return [facet for facet in facets if facet.choices]


def _topic_facet(
    counts: Facets, chosen: DocumentFilter, asked: dict[str, Any], scheme: Scheme, *, named: bool
) -> Facet:
    """The scheme's top topics, or those directly under the one that was chosen in it."""
    tree, language, ids = current_tree(scheme.pk), get_language(), chosen.chosen.get("topic_id", [])
    under = dict(chosen.topics).get(scheme.pk)
    others = [key for key in ids if tree.live(key) != under or under is None]  # a subtopic takes its place
    below = [
        (key, count)
        for key, count in counts.topics[scheme.pk].most_common()
        if (topic := tree.topics[key]).parent_id == under or under in topic.also_under
    ]
    choices = [
        Choice(tree.label(key, language), _url(asked, topic_id=_joined([*others, key])), count)
        for key, count in below[:MOST_TOPICS]
    ]
    title = scheme.name if named else _("Subtopic") if under else _("Topic")
    return Facet(title, choices, scheme.pk not in counts.partly, scheme if len(below) > MOST_TOPICS else None)
