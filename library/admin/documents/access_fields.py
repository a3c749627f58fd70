"""The boxes for who may see a document: on its form, in a bulk edit, and beside an upload."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from library.models import Access


def access_field(**options: Any) -> forms.ChoiceField:
    usual = {
        "label": _("access"),
        "help_text": _("Who may see it once it is archived. The public need the public catalogue to be on."),
    }
    return forms.ChoiceField(choices=Access.choices, required=False, **usual | options)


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
