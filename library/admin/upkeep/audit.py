"""The audit trail: who changed what."""

from datetime import datetime, time

from django import forms
from django.db.models import F, Func, IntegerField, QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep import audit_words
from library.models import Action, AuditEntry, Document
from library.services.accounts.roles import Role

ROWS = 50
DOCUMENTS_NAMED = 3


class AuditFilter(forms.Form):
    account = forms.CharField(label=gettext_lazy("Username"), required=False, widget=forms.TextInput({"size": 14}))
    action = forms.ChoiceField(
        label=gettext_lazy("Change"), choices=[("", gettext_lazy("All")), *Action.choices], required=False
    )
    document = forms.IntegerField(label=gettext_lazy("Document number"), required=False, min_value=1, max_value=10**9)
    since = forms.DateField(label=gettext_lazy("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=gettext_lazy("Until"), required=False, widget=forms.DateInput({"type": "date"}))

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        asked = self.cleaned_data
        conditions = {
            "user__username__iexact": asked["account"],
            "action": asked["action"],
            "documents__contains": asked["document"] and [asked["document"]],
            "created_at__gte": asked["since"] and timezone.make_aware(datetime.combine(asked["since"], time.min)),
            "created_at__lte": asked["until"] and timezone.make_aware(datetime.combine(asked["until"], time.max)),
        }
        return AuditEntry.objects.filter(**{name: value for name, value in conditions.items() if value})


@page("audit/", "audit", Role.ADMINISTRATOR)
def show_trail(request: Request) -> HttpResponse:
    form = AuditFilter(request.GET)
    count = Func("documents", function="cardinality", output_field=IntegerField())
    entries = form.entries().defer("documents").annotate(count=count, named=F("documents")[:DOCUMENTS_NAMED])
    rows = inputs.page_of(request, entries.select_related("user").order_by("-id"), ROWS)
    ids = {key for entry in rows for key in entry.named}
    held = Document.objects.only("title", "filename", "external_id").in_bulk(ids)
    listed = [
        {
            "entry": entry,
            "documents": [(key, held.get(key)) for key in entry.named],
            "others": entry.count - len(entry.named),
            "details": audit_words.details_of(entry),
            "subject": audit_words.subject_of(entry),
        }
        for entry in rows
    ]
    return show(request, "library/audit.html", _("Audit trail"), {"form": form, "rows": rows, "listed": listed})
