"""The form for a document's catalogue fields."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.utils.translation import gettext_lazy as _

from classifier.languages import ANALYSERS
from library.formats.records.values.dates import typed_date
from library.models import Document
from library.templatetags.classmark import language_title


class Text(forms.CharField):
    """Carries the value that was shown, so that only what this librarian changed is written."""

    def __init__(self, rows: int = 0, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
        super().__init__(required=False, show_hidden_initial=True, widget=widget, **options)

    def to_python(self, value: Any) -> Any:
        return unicodedata.normalize("NFC", (value or "").replace("\r\n", "\n")).strip()


class Lines(Text):
    def to_python(self, value: Any) -> Any:
        return [line for line in map(str.strip, super().to_python(value).split("\n")) if line]


class DocumentForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    title = Text(2, label=_("title"))
    language = forms.ChoiceField(
        label=_("language"),
        required=False,
        show_hidden_initial=True,
        help_text=_("With another language it is classified again, unless a person filed it."),
    )
    authors = Lines(3, label=_("authors"), help_text=_("One on each line."))
    date = Text(label=_("date"), help_text=_("As 2020-12-31, 2020-12 or 2020."))
    publisher = Text(1, label=_("publisher"))
    identifiers = Lines(2, label=_("identifiers"), help_text=_("ISBN, DOI and the like, one on each line."))
    abstract = Text(6, label=_("abstract"))
    rights = Text(2, label=_("rights"))

    def __init__(self, document: Document, data: Mapping[str, Any] | None = None) -> None:
        values = {name: getattr(document, name) for name in self.base_fields}
        initial = {name: "\n".join(value) if isinstance(value, list) else value for name, value in values.items()}
        super().__init__(data, initial=initial)
        first = list(dict.fromkeys([document.language, *ANALYSERS]))
        others = sorted((code for code in LANG_INFO if "-" not in code and code not in first), key=language_title)
        self.fields["language"].choices = [(code, language_title(code)) for code in first + others]  # type: ignore[attr-defined]

    def clean_date(self) -> str:
        if (date := typed_date(self.cleaned_data["date"])) is None:
            raise forms.ValidationError(_("Write the date as 2020-12-31, 2020-12 or 2020."))
        return date

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data if name != "revision"}

    def on_top_of(self, document: Document) -> "DocumentForm":
        """This librarian's changes in a form for the document as somebody else has left it."""
        now = DocumentForm(document).initial
        shown = {f"initial-{name}": value for name, value in now.items()}
        return DocumentForm(document, {**now, **shown, **{name: self.data.get(name) for name in self.changes}})
