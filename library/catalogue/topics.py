"""Browsing by topic. A topic exists for the public only while it has a record that they may see."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.languages import plain_form
from library.catalogue.entries import entries_of, listing_of
from library.catalogue.frame import public, show
from library.formats.records.values.fields import storable
from library.models import MAIN, Topic
from library.services.documents import document_counts, keyword_profiles
from library.services.documents.keyword_profiles import TopicProfile
from library.services.documents.visibility import Visibility
from library.services.search import topic_counts
from library.services.topics import topic_details
from library.services.topics.schemes import all_schemes, scheme_with_id
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree
from library.web import addresses, result_lists

PAGE_SIZE = 90
NEWEST = 10
KEYWORDS = 15
_LOOKED_UP = 2000  # topics with a fitting name, among which are those that have records


@dataclass(frozen=True)
class Heading:
    pk: int
    label: str
    count: int


def count_of(topic_id: int | None, scheme_id: int, visible: Visibility) -> int:
    return document_counts.count(scheme_id, topic=topic_id, **visible.values) if topic_id else 0


def largest(visible: Visibility, most: int) -> list[Heading]:
    tree = current_tree()
    return _headings(islice(_top_level(tree, MAIN, visible), most), tree)


@public
def browse(request: HttpRequest, visible: Visibility) -> HttpResponse:
    schemes = [one for one in all_schemes() if one.is_main or _has_topics(one.pk, visible)]
    slug, typed = request.GET.get("scheme"), storable(request.GET.get("q", "")).strip()[:200]
    scheme = next((one for one in schemes if (one.slug == slug if slug else one.is_main)), None)
    if scheme is None:
        raise Http404
    tree = current_tree(scheme.pk)
    if typed:
        named = topics_like(typed, tree, get_language(), _LOOKED_UP)
        counts = _counts(named, scheme.pk, visible)
        found = [(key, counts[key]) for key in named if key in counts]
    else:
        found = list(_top_level(tree, scheme.pk, visible))
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    headings = _headings(page, tree)
    context = {
        "schemes": schemes,
        "scheme": scheme,
        "typed": typed,
        "page": page,
        "given": request.GET,
        "topics": headings if typed or page.has_other_pages() else _in_order(headings),
        "unlisted": bool(typed),
    }
    return show(request, "topics.html", _("Browse by topic"), context)


@public
def show_topic(request: HttpRequest, visible: Visibility, number: str) -> HttpResponse:
    topic, language = get_object_or_404(Topic, pk=number), get_language()
    tree = current_tree(topic.scheme_id)
    if not (live := tree.live(topic.pk)) or not (listing := listing_of(NEWEST, topic_id=live)).count():
        raise Http404
    if live != topic.pk:
        return redirect("catalogue:topic", live, permanent=True)
    narrower = _counts(tree.narrower(live), topic.scheme_id, visible).most_common()
    related = _counts(topic_details.linked(topic, tree, "related")[0], topic.scheme_id, visible).most_common(PAGE_SIZE)
    page = Paginator(narrower, PAGE_SIZE).get_page(request.GET.get("page"))
    profiles = keyword_profiles.profiles_of([topic], visible)[live]
    profiles.sort(key=lambda profile: (profile.language != language, -profile.documents))
    context = {
        "topic": topic,
        "scheme": scheme_with_id(topic.scheme_id),
        "above": [(node.pk, node.label_in(language)) for node in tree.lineage(live)[:-1]],
        "note": topic_details.scope_notes([live], language).get(live),
        "count": listing.count(),
        "page": page,
        "given": request.GET,
        "narrower": _in_order(_headings(page, tree)),
        "related": _in_order(_headings(related, tree)),
        "profiles": [(profile.language, _keywords(profile)) for profile in profiles if profile.keywords],
        "entries": entries_of(listing[:NEWEST]),
        "canonical": addresses.absolute(request, request.path),
    }
    return show(request, "topic.html", tree.label(live, language), context)


def _counts(topic_ids: Collection[int], scheme_id: int, visible: Visibility) -> Counter[int]:
    return document_counts.by_topic(scheme_id, only=topic_ids, **visible.values) if topic_ids else Counter()


def _has_topics(scheme_id: int, visible: Visibility) -> bool:
    return bool(document_counts.count(scheme_id, filing=["automatic", "confirmed"], **visible.values))


def _top_level(tree: TopicTree, scheme_id: int, visible: Visibility) -> Iterator[tuple[int, int]]:
    """With their counts, the largest first."""
    counts = topic_counts.of_all(scheme_id, **visible.values).items()
    return (pair for pair in counts if (node := tree.topics.get(pair[0])) and not node.parent_id)


def _headings(counts: Iterable[tuple[int, int]], tree: TopicTree) -> list[Heading]:
    language = get_language()
    return [Heading(key, tree.label(key, language), count) for key, count in counts]


def _in_order(headings: list[Heading]) -> list[Heading]:
    return sorted(headings, key=lambda heading: plain_form(heading.label))


def _keywords(profile: TopicProfile) -> list[dict[str, Any]]:
    heaviest, home = max(keyword["weight"] for keyword in profile.keywords) or 1, reverse("catalogue:home")
    return [
        {
            "text": keyword["keyword"],
            "share": f"{keyword['weight'] / heaviest:.2f}",
            "url": home + result_lists.url({"topic_id": profile.topic_id, "keyword": keyword["keyword"]}),
        }
        for keyword in profile.keywords[:KEYWORDS]
    ]
