"""Small pieces that many pages show."""

import json
from collections.abc import Sequence
from typing import Any

from django import template
from django.core.paginator import Page
from django.http import HttpRequest
from django.template.defaultfilters import stringfilter
from django.utils.formats import number_format
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.languages import unescaped
from library.formats.record import PATH_SEPARATOR
from library.locale import stored
from library.models import MAIN, JobStatus, Placed, Scheme, Status, Topic
from library.services.accounts.roles import Role, has_role
from library.services.documents.excerpts import Pieces
from library.services.promise import spot_checks
from library.services.topics.topic_tree import TopicTree, current_tree
from library.web.titles import language_title

register = template.Library()

TONES = {"archived": "good", "done": "good", "review": "warn", "failed": "bad", "running": "info", "pending": "info"}


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true" translate="no">{}</span>', name)


@register.filter
def percent(share: float | str | None, decimals: int = 1) -> str:
    if share is None or isinstance(share, str):
        return "–"
    # Translators: a percentage, such as 98%. Turkish puts the sign first.
    return _("%(number)s%%") % {"number": number_format(round(share * 100, decimals), decimals)}


register.filter(language_title)
register.filter("translated", stored.translated)
register.filter("unescaped", stringfilter(unescaped))


@register.filter
def names(values: Sequence[str]) -> str:
    """A record's authors on one line, with any character references in them decoded."""
    return unescaped("; ".join(values))


@register.filter
def path_end(path: str, length: int) -> str:
    """The nearest of a topic's broader topics, which say the most about it."""
    while len(path) > length and PATH_SEPARATOR in (rest := path.removeprefix(f"…{PATH_SEPARATOR}")):
        path = f"…{PATH_SEPARATOR}{rest.partition(PATH_SEPARATOR)[2]}"
    return path


@register.simple_tag
def status_badge(status: str) -> str:
    """For the status of a document or of a job."""
    label = dict([*JobStatus.choices, *Status.choices]).get(status, status)
    return format_html('<span class="cm-badge cm-{}">{}</span>', TONES.get(status, "plain"), label)


@register.simple_tag
def bar(value: float | None, label: str = "", maximum: float = 1) -> str:
    """A bar without an inline style, which the content security policy forbids. Unlabelled, it is decoration."""
    name = format_html('aria-label="{}"', label) if label else format_html('aria-hidden="{}"', "true")
    return format_html('<progress class="cm-bar" value="{}" max="{}" {}></progress>', value or 0, maximum or 1, name)


@register.inclusion_tag("library/parts/pagination.html", takes_context=True)
def pagination(context: template.Context, page: Page) -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1)
    return {"page": page, "numbers": list(numbers), "query": context["request"].GET}


@register.filter
def with_marks(pieces: Pieces) -> str:
    return mark_safe("".join(f"<mark>{escape(text)}</mark>" if marked else escape(text) for text, marked in pieces))


@register.inclusion_tag("library/parts/topics.html", takes_context=True)
def topic_chips(context: template.Context, topic_ids: Sequence[int]) -> dict[str, Any]:
    return {"topics": topic_labels(context, topic_ids)}


@register.inclusion_tag("library/parts/topics.html", takes_context=True)
def filed_under(context: template.Context, placed: Placed, most: int | None = None) -> dict[str, Any]:
    """Its topics, unless a librarian may yet have to guess them. For a list, use `prefetch_related("spot_check")`."""
    if has_role(context["request"].user, Role.LIBRARIAN) and spot_checks.is_open(placed):
        return {"drawn": True}
    return {**topic_chips(context, placed.topics[:most]), "partial": placed.partial}


@register.filter
def topics_field(scheme: Scheme) -> str:
    """The name of a scheme's picker, in a form that has one for each."""
    return "topics" if scheme.is_main else f"topics-{scheme.slug}"


@register.simple_tag(takes_context=True)
def topic_names(context: template.Context, topic_ids: Sequence[int]) -> str:
    return ", ".join(name for _id, name in _named(context, topic_ids))


@register.simple_tag(takes_context=True)
def topic_name(context: template.Context, topic_id: int) -> str:
    return topic_names(context, [topic_id])


@register.simple_tag(takes_context=True)
def topics_json(context: template.Context, topic_ids: Sequence[int] | None) -> str:
    return json.dumps([{"id": key, "name": label} for key, label in topic_labels(context, topic_ids or [])])


@register.simple_tag(takes_context=True)
def topic_labels(context: template.Context, topic_ids: Sequence[int]) -> list[tuple[int, str]]:
    """With their class numbers."""
    return [(key, _tree_with(context["request"], key).label(key, get_language())) for key in topic_ids]


def _named(context: template.Context, topic_ids: Sequence[int]) -> list[tuple[int, str]]:
    """Topics of any scheme, in the language of the pages."""
    return [(key, _tree_with(context["request"], key).name(key, get_language())) for key in topic_ids]


def _tree_with(request: HttpRequest, topic_id: int) -> TopicTree:
    """Each scheme's tree is looked up once a request."""
    trees: dict[int, TopicTree] = vars(request).setdefault("topic_trees", {})
    if not trees:
        trees[MAIN] = current_tree()
    for tree in trees.values():
        if topic_id in tree.topics:
            return tree
    scheme_id = Topic.objects.filter(pk=topic_id).values_list("scheme", flat=True).first() or MAIN
    trees[scheme_id] = current_tree(scheme_id)
    return trees[scheme_id]
