"""Choosing a bulk edit: its documents, ticked or a whole list, and what is to change."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.documents.catalogue_fields import Text
from library.admin.documents.document_form import DocumentForm
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import Document, Scheme
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.bulk_edits import edits
from library.services.bulk_edits.field_change import OTHER, SET_FIELD, SETTABLE, FieldChange, title_of
from library.services.bulk_edits.topic_change import TopicAction, TopicChange
from library.services.search import export

ACTIONS = {**dict(TopicAction.choices), SET_FIELD: gettext_lazy("Set a field")}
_PICKERS = {
    TopicAction.ADD: gettext_lazy("Topics to add"),
    TopicAction.REMOVE: gettext_lazy("Topics to remove"),
    TopicAction.REPLACE: gettext_lazy("Topic to replace"),
    TopicAction.SET: gettext_lazy("The only topics that they are to have"),
}


class FieldForm(DocumentForm):
    """One box of a document's own form, so that a value is typed and checked in the same way."""

    def __init__(self, name: str, data: Mapping[str, Any] | None) -> None:
        super().__init__(Document(), data)
        self.name, self.initial = name, {}
        self.fields = {
            "key": forms.CharField(label=_("name of the field"), max_length=200),
            OTHER: Text(1, label=_("its value")),
        } if name == OTHER else {name: self.fields[name]}  # fmt: skip
        if name == "language":
            self.fields[name].help_text = ""

    def change(self) -> FieldChange:
        return FieldChange(self.name, self.cleaned_data[self.name], self.cleaned_data.get("key", ""))


@page("documents/edits/new/", "bulk_edit_new", Role.LIBRARIAN, methods=["GET", "POST"])
def new(request: Request) -> HttpResponse:
    action, field = request.GET.get("action", TopicAction.ADD), request.GET.get("field", next(iter(SETTABLE)))
    if action not in ACTIONS or field not in SETTABLE:
        raise inputs.incomplete()
    listed, scheme, documents = QueryDict(request.GET.get("list", "")), inputs.scheme(request), _documents(request)
    form = FieldForm(field, inputs.posted(request)) if action == SET_FIELD else None
    cause = ""
    if request.method == "POST" and (form is None or form.is_valid()):
        try:
            change = form.change() if form else _topic_change(request, action, scheme)
            chosen = export.chosen(listed) if documents is None else documents
            return redirect("admin:bulk_edit", edits.draft(chosen, change, request.user).pk)
        except LibraryError as refusal:
            cause = str(refusal)
    context = {
        "count": export.count(listed) if documents is None else documents.count(),
        "whole": documents is None,
        "listed": listed.urlencode(),
        "scheme": scheme,
        "actions": ACTIONS,
        "action": action,
        "settable": {name: title_of(name) for name in SETTABLE},
        "field_name": field,
        "may_be_empty": SETTABLE[field].may_be_empty,
        "form": form,
        "picker": _PICKERS.get(action),  # type: ignore[call-overload]
        "topics": inputs.numbers(request.POST, "topics"),
        "by": inputs.numbers(request.POST, "by"),
        "cause": cause,
    }
    return show(request, "library/bulk/new.html", _("Bulk edit"), context)


def _documents(request: Request) -> QuerySet[Document] | None:
    """The ticked ones, or None for the whole list. To tick none must never mean all."""
    if "whole" in request.GET:
        return None
    if not (ids := inputs.numbers(request.GET, "documents")):
        raise LibraryError(_("Tick at least one document."))
    return Document.objects.filter(pk__in_array=ids)


def _topic_change(request: Request, action: str, scheme: Scheme) -> TopicChange:
    topics, by = inputs.numbers(request.POST, "topics"), inputs.numbers(request.POST, "by")
    return TopicChange(action, topics, by, scheme.pk, spare_automatic="spare_automatic" in request.POST)
