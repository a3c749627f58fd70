"""The form for a document's catalogue fields."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Self

from django import forms
from django.conf.locale import LANG_INFO
from django.utils.translation import gettext_lazy as _

from classifier.languages import ANALYSERS
from library.admin.documents.access_fields import access_field, embargo_field
from library.admin.documents.catalogue_fields import Contributors, InLanguages, Lines, Structured, Text, Type
from library.admin.documents.catalogue_words import origin_title
from library.formats.records.values.dates import typed_date
from library.models import ACCESS_FIELDS, CATALOGUE_FIELDS, Document
from library.services.documents.origins import DESCRIBED_FIELDS, origins_of
from library.templatetags.classmark import language_title

CHANGED_MEANWHILE = _(
    "Somebody else changed this document in the meantime, so nothing was saved. "
    "The form now holds their changes, with yours on top. Check it and save again."
)
_OWN_BOXES = (*CATALOGUE_FIELDS, *ACCESS_FIELDS)
MOST_OTHER_FIELDS = 200  # a request may hold a thousand values, and each field sends two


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
    type = Type(label=_("type"))
    contributors = Contributors(
        2, label=_("contributors"), help_text=_("One on each line, after the role: “Adviser: Kaya, Ayşe”.")
    )
    publisher = Text(1, label=_("publisher"))
    identifiers = Lines(2, label=_("identifiers"), help_text=_("ISBN, DOI and the like, one on each line."))
    abstract = Text(6, label=_("abstract"))
    author_keywords = Lines(2, label=_("authors' keywords"), help_text=_("One on each line."))
    other_titles = InLanguages(1, label=_("other titles"), help_text=_("Each after its language: “[en] The title”."))
    other_abstracts = InLanguages(2, label=_("other abstracts"), help_text=_("Each after its language, as titles are."))
    rights = Text(2, label=_("rights"))
    access = access_field(show_hidden_initial=True)
    embargo_until = embargo_field(show_hidden_initial=True)

    def __init__(self, document: Document, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.document, origins = document, origins_of(document)
        for name, field in self.fields.items():
            self._show(name, getattr(document, name))
            if name in origins:
                field.origin = origin_title(origins[name])  # type: ignore[attr-defined]
        first = list(dict.fromkeys([document.language, *ANALYSERS]))
        others = sorted((code for code in LANG_INFO if "-" not in code and code not in first), key=language_title)
        self.fields["language"].choices = [(code, language_title(code)) for code in first + others]  # type: ignore[attr-defined]

    def _show(self, name: str, value: Any) -> None:
        field = self.fields[name]
        self.initial[name] = field.written(value) if isinstance(field, Text) else value
        if name == "embargo_until":  # as it is sent back, in every language
            self.initial[name] = str(value or "")

    def clean_date(self) -> str:
        if (date := typed_date(self.cleaned_data["date"])) is None:
            raise forms.ValidationError(_("Write the date as 2020-12-31, 2020-12 or 2020."))
        return date

    @property
    def changes(self) -> dict[str, Any]:
        changed = (name for name in self.changed_data if name in _OWN_BOXES)
        values = {name: self.cleaned_data[name] for name in changed}
        return {name: value for name, value in values.items() if value or name != "access"}

    def on_top_of(self, document: Document) -> Self:
        """This librarian's changes in a form for the document as somebody else has left it."""
        now = self.__class__(document).initial
        shown = {f"initial-{name}": value for name, value in now.items()}
        own = {name: self.data.get(name) for name in self.changed_data if name != "revision"}
        return self.__class__(document, {**now, **shown, **own})


class DeskForm(DocumentForm):
    """What a file's pages can give, to be corrected at the review desk."""

    def __init__(self, document: Document, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(document, data)
        self.fields = {name: field for name, field in self.fields.items() if name in ("revision", *DESCRIBED_FIELDS)}


class WholeForm(DocumentForm):
    """Also a box for each of its other fields, and room for a new one."""

    def __init__(self, document: Document, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(document, data)
        # Named by a digest, so that a box means the same field after somebody else has added or removed one.
        self.keys = {
            f"other-{hashlib.sha256(key.encode()).hexdigest()[:12]}": key
            for key in list(document.metadata)[:MOST_OTHER_FIELDS]
        }
        for name, key in self.keys.items():
            self.fields[name] = _box_for(key, document.metadata[key])
            self._show(name, document.metadata[key])
        self.fields["new_name"] = Text(label=_("name of a new field"), max_length=200)
        self.fields["new_value"] = Text(1, label=_("its value"))

    def catalogue_boxes(self) -> Sequence[forms.BoundField]:
        return [box for box in self.visible_fields() if box.name in _OWN_BOXES]

    def other_boxes(self) -> Sequence[forms.BoundField]:
        return [box for box in self.visible_fields() if box.name not in _OWN_BOXES]

    def clean(self) -> None:
        name, value = self.cleaned_data.get("new_name"), self.cleaned_data.get("new_value")
        if value and name == "":
            self.add_error("new_name", _("Give the new field a name."))
        elif name and value == "":
            self.add_error("new_value", _("Give the new field a value."))
        elif name in self.document.metadata and self.document.metadata[name] != value:
            self.add_error("new_name", _("The document has this field already. Change it above."))
        elif name in _OWN_BOXES:
            self.add_error("new_name", _("This field has a box of its own. Fill that in."))

    @property
    def changes(self) -> dict[str, Any]:
        edited = {self.keys[name]: self.cleaned_data[name] for name in self.changed_data if name in self.keys}
        if self.cleaned_data["new_name"]:
            edited[self.cleaned_data["new_name"]] = self.cleaned_data["new_value"]
        if not edited:
            return super().changes
        emptied = {key for key, value in edited.items() if value in ("", [])}
        metadata = {key: value for key, value in (self.document.metadata | edited).items() if key not in emptied}
        return super().changes | {"metadata": metadata}


def _box_for(key: str, value: Any) -> Text:
    if isinstance(value, str):
        return Text(1, label=key)
    if isinstance(value, list) and all(isinstance(item, str) and "\n" not in item for item in value):
        return Lines(1, label=key, help_text=_("One on each line."))
    return Structured(1, label=key)
