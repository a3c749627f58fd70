"""The links around a list of documents, in the admin and the public catalogue: its filters, orders and facets."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.timezone import localtime
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from library.models import MAIN, Access, Document, Filing, Reason, Scheme, Status
from library.services.accounts.roles import Visitor, visible_filter
from library.services.base.errors import LibraryError
from library.services.search.document_filters import DocumentFilter
from library.services.search.facets import Facets
from library.services.topics.topic_tree import current_tree
from library.web.titles import language_title, type_title

FIRST_CHOICES = 10  # of a facet; the others are folded away
MOST_TOPICS = 50
_NAMED_FACETS = ("type", "author_name", "keyword")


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


def filter_of(user: Visitor | None, given: QueryDict) -> DocumentFilter:
    chosen = visible_filter(user, given, Document.objects.named())
    if not chosen.is_valid():
        name, errors = next(iter(chosen.errors.items()))
        raise LibraryError(_("The filter “%(name)s” is wrong. %(cause)s") % {"name": name, "cause": errors[0]})
    return chosen


def url(asked: dict[str, Any], **changes: object) -> str:
    return "?" + urlencode({name: str(value) for name, value in (asked | changes).items() if value is not None})


def carried(given: QueryDict, chosen: DocumentFilter) -> dict[str, Any]:
    """The filters that links and forms carry on."""
    asked: dict[str, Any] = {name: given[name] for name in (*chosen.chosen, "scheme") if given.get(name)}
    if "topic_id" in chosen.chosen:
        asked["topic_id"] = _joined(chosen.chosen["topic_id"])
    return asked


def orders(*, searched: bool) -> list[tuple[str | None, str]]:
    return [
        (None, _("Best match") if searched else _("Last added")),
        ("title", _("Title")),
        ("author", _("Author")),
        ("-date", _("Newest")),
        ("date", _("Oldest")),
    ]


def _joined(topic_ids: list[int]) -> str | None:
    return ",".join(map(str, topic_ids)) or None


def applied(chosen: DocumentFilter, asked: dict[str, Any], schemes: dict[int, Scheme]) -> list[Choice]:
    """Each filter, with the address of the list without it."""

    def within(scheme_id: int, label: str) -> str:
        return label if scheme_id == MAIN else f"{schemes[scheme_id].name}: {label}"

    choices, ids = [], chosen.chosen.get("topic_id", [])
    for key, (scheme_id, live) in zip(ids, chosen.topics, strict=False):
        tree = current_tree(scheme_id)
        path = tree.path(live or key, get_language()).removeprefix("> ") if key in tree.topics else f"topic_id: {key}"
        others = _joined([other for other in ids if other != key])
        choices.append(Choice(within(scheme_id, path), url(asked, topic_id=others)))
    for name in asked:
        if name in chosen.chosen and name not in ("q", "topic_id"):
            scheme_id = chosen.scheme_id if name in ("filing", "reason", "topic") else MAIN
            choices.append(Choice(within(scheme_id, _describe(name, chosen.chosen[name])), url(asked, **{name: None})))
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
            return type_title(value)
        case "changed_since":
            return _("Changed since %(time)s") % {"time": f"{localtime(value):%Y-%m-%d %H:%M}".removesuffix(" 00:00")}
        case "keyword":
            return _("Keyword: %(keyword)s") % {"keyword": value}
        case "near_duplicate":
            return _("Near-duplicates") if value else _("No near-duplicates")
    return f"{name}: {value}"


def facets(
    counts: Facets, chosen: DocumentFilter, asked: dict[str, Any], schemes: dict[int, Scheme], most: int = MOST_TOPICS
) -> list[Facet]:
    """For each facet, the choices that narrow the list further: of each but the year, at most `most`."""
    found = [_topic_facet(counts, chosen, asked, scheme, most, named=len(schemes) > 1) for scheme in schemes.values()]
    fields: list[tuple[str, str, list[tuple[str, int]], Callable[[str], object]]] = [
        (_("Status"), "status", counts.status.most_common(), lambda status: Status(status).label),
        (_("Language"), "language", counts.language.most_common(), language_title),
        (_("Type"), "type", counts.type.most_common(most), lambda kind: capfirst(type_title(kind))),
        (_("Year"), "year", sorted(counts.year.items(), reverse=True), str),
        (_("Author"), "author_name", counts.author.most_common(most), str),
        (
            _("Keyword"),
            "keyword",
            [(text, count) for text, count in counts.keyword.most_common(most) if count > 1],
            str,
        ),
    ]
    for title, name, values, label in fields:
        if name not in chosen.chosen:
            choices = [Choice(str(label(key)), url(asked, **{name: key}), count) for key, count in values]
            found.append(Facet(title, choices, counts.names_exact if name in _NAMED_FACETS else counts.exact))
    return [facet for facet in found if facet.choices]


def _topic_facet(
    counts: Facets, chosen: DocumentFilter, asked: dict[str, Any], scheme: Scheme, most: int, *, named: bool
) -> Facet:
    """The scheme's top topics, or those directly under the one that was chosen in it."""
    tree, language, ids = current_tree(scheme.pk), get_language(), chosen.chosen.get("topic_id", [])
    under = dict(chosen.topics).get(scheme.pk)
    others = [key for key in ids if tree.live(key) != under or under is None]  # a subtopic takes its place
    fitting = (
        (key, count)
        for key, count in counts.topics[scheme.pk].most_common()
        if (topic := tree.topics[key]).parent_id == under or under in topic.also_under
    )
    below = list(islice(fitting, most + 1))
    choices = [
        Choice(tree.label(key, language), url(asked, topic_id=_joined([*others, key])), count)
        for key, count in below[:most]
    ]
    title = scheme.name if named else _("Subtopic") if under else _("Topic")
    return Facet(title, choices, scheme.pk not in counts.partly, scheme if len(below) > most else None)
