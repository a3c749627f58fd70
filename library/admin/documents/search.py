"""Searching and browsing the documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from library.admin.documents.catalogue_words import TYPE_TITLES
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.models import MAIN, Access, Document, Filing, Placed, Reason, Scheme, Status
from library.services.accounts.roles import Role, visible_filter
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing, placements
from library.services.documents.highlighting import Marked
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
_NAMED_FACETS = ("type", "author_name", "keyword")
NAMED = 1000  # the first documents of a list, whose authors, types and keywords are counted


@dataclass(frozen=True)
class Choice:
    label: str
    url: str
    count: int = 0


@dataclass(frozen=True)
class Row:
    document: Document
    heading: Marked
    snippet: Marked
    further: list[tuple[Scheme | None, Placed]]
    loose: bool  # it has only some of the words, so nothing that acts on the list takes it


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
    listing = Listing(chosen, rows_needed(request.GET.get("page"), PAGE_SIZE), may_be_loose=True)
    current = Paginator(listing, PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[arg-type, var-annotated]
    matches = list(current)
    closest, counts = listing.closest(PAGE_SIZE), listing.facets(subtopics_only=True, named=NAMED)
    shown, loose = matches + closest, listing.loose_among(matches) | {item.pk for item in closest}
    prefetch_related_objects(shown, "spot_check")
    excerpts = snippets(shown, listing.clauses)
    schemes = {scheme.pk: scheme for scheme in all_schemes()}
    placed = placements.of(shown) if len(schemes) > 1 else {}
    rows = [
        Row(
            item,
            mark(str(item)[:300], listing.clauses, item.language),
            excerpts[item.pk],
            [(schemes.get(own.scheme_id), own) for own in placed.get(item.pk, [])[1:] if own.topics],
            item.pk in loose,
        )
        for item in shown
    ]
    strict, query, corrected = _asked(request, chosen), chosen.chosen.get("q", ""), listing.corrected()
    ordering = chosen.form.cleaned_data["ordering"] or None
    asked = strict | {name: request.GET[name] for name in ("ordering", "match") if request.GET.get(name)}
    context = {
        "page_obj": current,
        "rows": rows[: len(matches)],
        "closest": rows[len(matches) :],
        "more_closest": _url(strict, match="best") if len(closest) == PAGE_SIZE else "",
        "only_strict": _url(asked, match=None) if listing.is_loose else "",
        "corrected": Choice(corrected, _url(asked, q=corrected)) if corrected else None,
        "count_is_exact": listing.count_is_exact,
        "is_indexing": listing.is_indexing,
        "query": query,
        "kept": {name: value for name, value in asked.items() if name not in ("q", "match")},
        "asked": asked,
        "filters": _url(strict),
        "applied": _applied(chosen, asked, schemes),
        "orders": [(title, _url(asked, ordering=key), key == ordering) for key, title in _orders(bool(query))],
        "facets": _facets(counts, chosen, asked, schemes),
        "lower_bounds": bool(counts.partly) or not counts.names_exact,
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


def _orders(searched: bool) -> list[tuple[str | None, str]]:
    return [
        (None, _("Best match") if searched else _("Last added")),
        ("title", _("Title")),
        ("author", _("Author")),
        ("-date", _("Newest")),
        ("date", _("Oldest")),
    ]


def _type_title(name: str) -> str:
    return str(TYPE_TITLES.get(name, name))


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
        if name in chosen.chosen and name not in ("q", "topic_id"):
            scheme_id = chosen.scheme_id if name in ("filing", "reason", "topic") else MAIN
            choices.append(Choice(within(scheme_id, _describe(name, chosen.chosen[name])), _url(asked, **{name: None})))
    return choices


def _describe(name: str, value: Any) -> str:
    match name:
        case "language":
            return language_title(value)
        case "embargoed":
            return _("Under embargo") if value else _("Not under embargo")
        case "status" | "filing" | "reason" | "access":
            return str({"access": Access, "status": Status, "filing": Filing, "reason": Reason}[name](value).label)
        case "topic" | "year" | "author_name":
            return str(value)
        case "type":
            return _type_title(value)
        case "changed_since":
            return _("Changed since %(time)s") % {"time": date_format(localtime(value), "SHORT_DATETIME_FORMAT")}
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
        (_("Type"), "type", counts.type.most_common(), _type_title),
        (_("Year"), "year", sorted(counts.year.items(), reverse=True), str),
        (_("Author"), "author_name", counts.author.most_common(), str),
        (_("Keyword"), "keyword", [(text, count) for text, count in counts.keyword.most_common() if count > 1], str),
    ]
    for title, name, values, label in fields:
        if name not in chosen.chosen:
            choices = [Choice(str(label(key)), _url(asked, **{name: key}), count) for key, count in values]
            facets.append(Facet(title, choices, counts.names_exact if name in _NAMED_FACETS else counts.exact))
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
