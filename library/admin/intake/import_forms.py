"""The forms of an import: sending a file, and saying how one that was sent is to be read."""

from collections import Counter
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from library.admin.documents.access_fields import ArrivalsAccessForm
from library.formats.records.columns import IGNORE, LIST_FIELDS, holds_topics, scheme_field, slug_in
from library.formats.records.values.fields import MAX_ID_LENGTH
from library.models import Import
from library.services.intake.import_options import ImportOptions
from library.services.intake.import_preview import Column, Preview
from library.services.topics.schemes import all_schemes

FIELD_NAMES = {
    "title": _("Title"),
    "text": _("Text"),
    "abstract": _("Abstract"),
    "topics": _("Topics"),
    "authors": _("Authors"),
    "date": _("Date"),
    "language": _("Language"),
    "publisher": _("Publisher"),
    "identifiers": _("Identifiers, such as ISBN"),
    "rights": _("Rights"),
    "access": _("Access"),
    "embargo_until": _("End of an embargo"),
    "type": _("Type"),
    "contributors": _("Contributors"),
    "other_titles": _("Other titles"),
    "other_abstracts": _("Other abstracts"),
    "author_keywords": _("Authors' keywords"),
    "file": _("File name"),
    "further_files": _("Further files"),
    "filename": _("Name of a file to be attached later"),
    "id": _("Id"),
    "source": _("Source of the id"),
    "label_source": _("How the topics came"),
    "metadata": _("Keep as another field"),
    IGNORE: _("Leave out"),
}
_FOR_SEVERAL_COLUMNS = {*LIST_FIELDS, "title", "text", "abstract", "publisher", "rights", "metadata", IGNORE}
ENCODINGS = [
    ("", _("Detect it")),
    ("utf-8", "UTF-8"),
    ("utf-16", "UTF-16"),
    ("windows-1254", _("Turkish (windows-1254)")),
    ("iso-8859-9", _("Turkish (ISO-8859-9)")),
    ("cp857", _("Turkish (DOS)")),
    ("windows-1258", _("Vietnamese (windows-1258)")),
    ("windows-1252", _("Western (windows-1252)")),
    ("windows-1250", _("Central European (windows-1250)")),
    ("windows-1251", _("Cyrillic (windows-1251)")),
    ("windows-1256", _("Arabic (windows-1256)")),
]


def _field_names(columns: list[Column]) -> dict[str, Any]:
    """After the topics come those of the further schemes, and of any that the file names but the library lacks."""
    schemes = {column.field: slug for column in columns if (slug := slug_in(column.field))}
    schemes |= {scheme_field(scheme.slug): scheme.name for scheme in all_schemes()[1:]}
    names: dict[str, Any] = {}
    for field, name in FIELD_NAMES.items():
        names[field] = name
        if field == "topics":
            names |= {key: _("Topics: %(scheme)s") % {"scheme": scheme} for key, scheme in schemes.items()}
    return names


class OptionsForm(ArrivalsAccessForm):
    """No choice here can be refused, since a browser forgets the chosen file when a form comes back."""

    topics_from_folders = forms.BooleanField(label=_("Take topics from folder names"), required=False)
    source = forms.CharField(
        label=_("Source"),
        required=False,
        max_length=MAX_ID_LENGTH,
        help_text=_("Name it if its ids may also occur in another collection, as when both are numbered from 1."),
    )
    update = forms.BooleanField(
        label=_("Replace documents that have the same id"),
        required=False,
        help_text=_(
            "Even if title and text both differ. Librarians' corrections are kept. "
            "The documents of records that are marked as deleted go to the bin."
        ),
    )
    topic_separator = forms.CharField(label=_("Topics in a cell are separated by"), required=False, max_length=10)
    date_order = forms.ChoiceField(
        label=_("01/02/2024 means"),
        required=False,
        choices=[("", _("What the other dates show")), ("dmy", _("1 February")), ("mdy", _("2 January"))],
    )
    encoding = forms.ChoiceField(label=_("Encoding"), required=False, choices=ENCODINGS)

    def options(self) -> ImportOptions:
        return ImportOptions(**{name: self.cleaned_data[name] for name in OptionsForm.base_fields})

    def usual_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("topics_from_folders", "source", "update", "access", "embargo_until")]

    def spreadsheet_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("encoding", "topic_separator", "date_order")]


class ImportForm(OptionsForm):
    file = forms.FileField(
        label=_("Collection"),
        help_text=_("A ZIP file, a spreadsheet, or records (JSON, MARC, Dublin Core, RIS, BibTeX)."),
    )


class MatchingForm(forms.Form):
    """How files find the records that they are to be attached to."""

    attach = forms.ChoiceField(
        label=_("Match each file by"),
        choices=[
            ("auto", _("Id or file name")),
            ("id", _("Only the id in its name")),
            ("name", _("Only a file name that a record gives")),
            ("folder", _("Only the id in its folder's name")),
            ("number", _("The document's number in this library")),
        ],
    )
    source = forms.CharField(
        label=_("Source"),
        required=False,
        max_length=MAX_ID_LENGTH,
        help_text=_("To match only the records that were imported with this source."),
    )
    update = forms.BooleanField(
        label=_("Update files that have the same name"),
        required=False,
        help_text=_("The earlier files stay in their documents' history."),
    )

    def options(self) -> ImportOptions:
        return ImportOptions(**{name: self.cleaned_data[name] for name in MatchingForm.base_fields})

    def usual_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in MatchingForm.base_fields]


class AttachForm(MatchingForm):
    file = forms.FileField(label=_("A ZIP file, or one file"))


def form_to_read_again(imported: Import, data: QueryDict | None = None) -> "MatchingForm | ReadingForm":
    if imported.options.get("attach"):
        return MatchingForm(data, initial=imported.options)
    return ReadingForm(imported, data)


class MendedFileForm(forms.Form):
    file = forms.FileField(label=_("Mended file"))


class ReadingForm(OptionsForm):
    """An import's options again, with a field to choose for each column that it found."""

    def __init__(self, imported: Import, data: QueryDict | None = None) -> None:
        self.earlier, self.columns = ImportOptions(**imported.options), Preview.of(imported).columns
        super().__init__(data, initial=asdict(self.earlier))
        if (own := self.earlier.encoding) not in dict(ENCODINGS):  # the API takes any
            self.fields["encoding"] = forms.ChoiceField(
                label=_("Encoding"), required=False, choices=[*ENCODINGS, (own, own)]
            )
        names = _field_names(self.columns)
        # The columns that only an export writes are not for choosing.
        self.choosable = {
            f"column_{place}": column
            for place, column in enumerate(self.columns)
            if column.field in names and column.heading != "metadata"
        }
        for name, column in self.choosable.items():
            self.fields[name] = forms.ChoiceField(
                label=column.heading, choices=list(names.items()), initial=column.field
            )

    def column_fields(self) -> list[tuple[Column, forms.BoundField]]:
        return [(column, self[name]) for name, column in self.choosable.items()]

    def clean(self) -> dict[str, Any]:
        uses = Counter(self._mapping().values())
        for name, column in self.choosable.items():
            chosen = self.cleaned_data.get(name)
            if chosen not in (column.field, *_FOR_SEVERAL_COLUMNS) and not holds_topics(chosen) and uses[chosen] > 1:
                self.add_error(name, _("Another column is already this field, and only one can be."))
        return self.cleaned_data

    def _mapping(self) -> dict[str, Any]:
        """The columns that were changed, and those that share a field with them and would otherwise lose it."""
        chosen = [(column, self.cleaned_data.get(name, column.field)) for name, column in self.choosable.items()]
        changed = {field for column, field in chosen if field != column.field}
        return {column.heading: field for column, field in chosen if field in changed}

    def options(self) -> ImportOptions:
        return replace(super().options(), columns=self.earlier.columns | self._mapping(), columns_if_present=True)
