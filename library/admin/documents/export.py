"""Exporting the catalogue, or the part of it that the list of documents shows."""

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import gettext_lazy as _

from library.admin.shell.inputs import incomplete, optional_number
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.records import WRITERS
from library.formats.records.values.names import MISSING_FILES
from library.models import Status
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.search import export
from library.services.search.document_filters import DocumentFilter
from library.services.topics.topic_tree import current_tree
from library.templatetags.classmark import language_title
from library.web import downloads

USES = {
    "xlsx": _("For reading and editing in a spreadsheet."),
    "csv": _("For spreadsheets and other programs."),
    "zip": _("The original files in topic folders, with their catalogue."),
    "jsonl": _("For programs, and for another Classmark library."),
}


class FilterForm(forms.Form):
    """Only shows the choices. `DocumentFilter` reads them."""

    q = forms.CharField(label=_("Words"), required=False)
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[("", _("Any")), *Status.choices])
    language = forms.ChoiceField(label=_("Language"), required=False)

    def __init__(self, given: dict[str, str]) -> None:
        super().__init__(initial=given)
        languages = sorted({*document_counts.languages(), given.get("language", "")} - {""})
        self.fields["language"].choices = [("", _("Any")), *((code, language_title(code)) for code in languages)]  # type: ignore[attr-defined]


@page("export/", "export", Role.LIBRARIAN)
def export_page(request: Request) -> HttpResponseBase:
    key = request.GET.get("format", "xlsx")
    if key not in WRITERS:
        raise LibraryError(_("Choose one of the formats."))
    if "download" in request.GET:
        return downloads.export_of(export.chosen(request.GET), key)
    form = FilterForm(request.GET.dict())
    count, topic_id = export.count(request.GET), optional_number(request.GET, "topic_id")
    if topic_id and topic_id not in current_tree().topics:
        raise incomplete()
    context = {
        "form": form,
        "topics": [current_tree().live(topic_id) or topic_id] if topic_id else [],
        "count": count,
        "chosen": key,
        "missing_files": MISSING_FILES,
        "formats": [(name, WRITERS[name], USES.get(name, "")) for name in dict.fromkeys([*USES, *WRITERS])],
        # Filters that came along from the list of documents.
        "carried": [
            (name, request.GET[name])
            for name in DocumentFilter.base_filters
            if request.GET.get(name) and name not in (*form.fields, "topic_id")
        ],
    }
    return show(request, "library/export.html", _("Export"), context)
