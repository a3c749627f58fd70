"""Small pieces that many pages show."""

from typing import Any

from django import template
from django.conf.locale import LANG_INFO
from django.core.paginator import Page
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from library.models import JobStatus, Status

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


@register.filter
def language_title(code: str) -> str:
    """The name of a document's language. Django's own filter fails on a code that it does not know."""
    name = LANG_INFO.get(code, {}).get("name")
    return _(name) if name else code or "–"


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
