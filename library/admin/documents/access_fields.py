"""The boxes for who may see a document: on its form, in a bulk edit, and beside an upload."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from library.models import Access


def access_field(**options: Any) -> forms.ChoiceField:
    usual: dict[str, Any] = {
        "label": _("access"),
        "choices": Access.choices,
        "help_text": _("Who may see it once it is archived. The public need the public catalogue to be on."),
    }
    return forms.ChoiceField(required=False, **usual | options)


def embargo_field(**options: Any) -> forms.DateField:
    return forms.DateField(
        label=_("embargo until"),
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text=_("Before that day, only staff can have its files and its text."),
        error_messages={"invalid": _("Write the day as 2030-12-31.")},
        **options,
    )


class ArrivalsAccessForm(forms.Form):
    """For the documents of an upload or an import."""

    access = access_field(
        choices=[("", _("The library's default")), *Access.choices],
        help_text=_("For new documents. If a record itself is stricter, that counts."),
    )
    embargo_until = embargo_field()

    def clean_embargo_until(self) -> str:
        return str(self.cleaned_data["embargo_until"] or "")
