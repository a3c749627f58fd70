"""Exporting the catalogue, or the part of it that the list of documents shows."""

from django import forms
from django.http import HttpResponseBase, QueryDict
from django.utils.translation import gettext_lazy as _

from library.admin.shell.inputs import incomplete
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.formats.records import WRITERS
from library.formats.records.values.names import MISSING_FILES
from library.models import Scheme, Status
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.search import export
from library.services.search.document_filters import DocumentFilter, IdsField
from library.services.topics.schemes import all_schemes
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
    schemes = all_schemes()
    asked = request.GET.copy()
    for scheme in schemes[1:]:
        asked.setlist("topic_id", [*asked.getlist("topic_id"), *asked.getlist(_picker_name(scheme))])
    if "download" in asked:
        return downloads.export_of(export.chosen(asked), key)
    form, count = FilterForm(request.GET.dict()), export.count(asked)
    context = {
        "form": form,
        "pickers": _pickers(schemes, asked),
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


def _picker_name(scheme: Scheme) -> str:
    return "topic_id" if scheme.is_main else f"topic_id_{scheme.slug}"


def _pickers(schemes: list[Scheme], asked: QueryDict) -> list[dict[str, object]]:
    """One for each scheme, with the topics that were chosen in it."""
    ids, pickers = IdsField(required=False).clean(",".join(filter(None, asked.getlist("topic_id")))) or [], []
    for scheme in schemes:
        tree, label = current_tree(scheme.pk), _("Topic, with its narrower topics")
        own = [tree.live(key) or key for key in ids if key in tree.topics]
        ids = [key for key in ids if key not in tree.topics]
        named = f"{scheme.name}: {label}" if len(schemes) > 1 else label
        pickers.append({"scheme": scheme, "name": _picker_name(scheme), "label": named, "chosen": own})
    if ids:
        raise incomplete()
    return pickers
