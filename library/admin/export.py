"""Exporting the catalogue, or the part of it that the list of documents shows."""

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from library.admin.pages import Request, page
from library.admin.replies import show
from library.formats.records import WRITERS
from library.models import Status
from library.services import export, tallies
from library.services.browsing import DocumentFilter
from library.services.errors import LibraryError
from library.services.roles import Role
from library.services.topic_tree import current_tree
from library.templatetags.classmark import language_title

MOST_TOPICS_LISTED = 2000
USES = {
    "xlsx": _("For reading and editing in a spreadsheet."),
    "csv": _("For spreadsheets and other programs."),
    "zip": _("The original files in topic folders, with their catalogue."),
    "jsonl": _("For programs, and for another Classmark library."),
}


class FilterForm(forms.Form):
    """Only shows the choices. `DocumentFilter` reads them."""

    q = forms.CharField(label=_("Words"), required=False)
    topic_id = forms.ChoiceField(label=_("Topic"), required=False, help_text=_("Its narrower topics are included."))
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[("", _("Any")), *Status.choices])
    language = forms.ChoiceField(label=_("Language"), required=False)

    def __init__(self, given: dict[str, str]) -> None:
        super().__init__(initial=given)
        tree, reader = current_tree(), (get_language() or "")[:2]
        topics = [
            (topic.pk, "\u2003" * depth + topic.name_in(reader))
            for place, (topic, depth) in enumerate(tree.walk(language=reader))
            if place < MOST_TOPICS_LISTED or str(topic.pk) == given.get("topic_id")
        ]
        languages = sorted({*tallies.languages(), given.get("language", "")} - {""})
        self.fields["topic_id"].choices = [("", _("Any")), *topics]  # type: ignore[attr-defined]
        self.fields["language"].choices = [("", _("Any")), *((code, language_title(code)) for code in languages)]  # type: ignore[attr-defined]


@page("export/", "export", Role.LIBRARIAN)
def export_page(request: Request) -> HttpResponseBase:
    key = request.GET.get("format", "xlsx")
    if key not in WRITERS:
        raise LibraryError(_("Choose one of the formats."))
    if "download" in request.GET:
        return export.download(export.chosen(request.GET), key)
    form = FilterForm(request.GET.dict())
    context = {
        "form": form,
        "count": export.count(request.GET),
        "chosen": key,
        "formats": [(name, WRITERS[name], USES.get(name, "")) for name in dict.fromkeys([*USES, *WRITERS])],
        # Filters that came along from the list of documents.
        "carried": [
            (name, request.GET[name])
            for name in DocumentFilter.base_filters
            if request.GET.get(name) and name not in form.fields
        ],
    }
    return show(request, "library/export.html", _("Export"), context)
