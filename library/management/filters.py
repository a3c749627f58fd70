"""The filters of the list of documents, as a command's options."""

from collections.abc import Mapping
from typing import Any

from django.core.management import CommandParser
from django.db.models import QuerySet

from library.models import Document
from library.services.search import export
from library.services.search.document_filters import DocumentFilter


def add_filter_arguments(parser: CommandParser) -> None:
    filters = parser.add_argument_group("filters, as in the API's list of documents")
    for name, definition in DocumentFilter.base_filters.items():
        hint = ", ".join(str(value) for value, _label in definition.extra.get("choices", ()))
        filters.add_argument(f"--{name.replace('_', '-')}", help=str(definition.extra.get("help_text", hint)))


def filtered(options: Mapping[str, Any]) -> QuerySet[Document]:
    return export.chosen({name: options[name] for name in DocumentFilter.base_filters if options[name] is not None})
