"""Choosing documents by what a librarian asks for. The API, the admin and exports all filter here."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django_filters import rest_framework as filters

from classifier.examples import ClassifierError
from classifier.languages import language_code
from library.formats.records.values.fields import storable
from library.models import Document, Filing, Reason, Status
from library.services.documents.keywords import with_keyword
from library.services.topics.topic_tree import current_tree

# The filters that apply to the tallies too, so that counting needs no look at the documents.
_TALLIED = {"status", "filing", "reason", "topic", "topic_id", "language", "year"}
ORDERS: dict[str, Sequence[Any]] = {
    "-id": ["-id"],
    "id": ["id"],
    "-worth": ["-worth", "id"],
    "-confidence": [F("confidence").desc(nulls_last=True), "id"],
}


class QueryField(forms.CharField):
    """Any string is a query, also one that PostgreSQL could not store."""

    def to_python(self, value: Any) -> str | None:
        return super().to_python(storable(value) if isinstance(value, str) else value)


class QueryFilter(filters.CharFilter):
    field_class = QueryField


class LanguageField(forms.CharField):
    """A language, named in any way that a record may name it."""

    def to_python(self, value: Any) -> str | None:
        stated = super().to_python(value) or ""
        try:
            return language_code(stated) or stated
        except ClassifierError:
            return stated


class LanguageFilter(filters.CharFilter):
    field_class = LanguageField


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField


class DocumentFilter(filters.FilterSet):
    status = filters.ChoiceFilter(choices=Status.choices)
    filing = filters.ChoiceFilter(choices=Filing.choices)
    reason = filters.ChoiceFilter(choices=Reason.choices)
    topic = filters.CharFilter(method="by_topic", help_text="A topic's name, path or URI. Subtopics count.")
    topic_id = IdFilter(method="by_topic_id")
    language = LanguageFilter()
    year = IdFilter(method="by_year", min_value=1, max_value=9999, help_text="The year of the document's date.")
    keyword = filters.CharFilter(method="by_keyword", help_text="A keyword, or its key in a topic's profile.")
    external_id = filters.CharFilter()
    source = filters.CharFilter()
    near_duplicate = filters.BooleanFilter(
        "similar_to", "isnull", exclude=True, help_text="Whether it equals or nearly equals an earlier document."
    )
    similar_to = IdFilter(help_text="The id of the earlier document.")
    q = QueryFilter(help_text='Words, "a phrase", an ISBN or other identifier, title:word, author:name.')
    ordering = filters.ChoiceFilter(
        choices=[(name, name) for name in ORDERS],
        help_text="`-worth` puts first what a review would teach the model most.",
    )

    def filter_queryset(self, queryset: QuerySet[Document]) -> QuerySet[Document]:
        queryset = self.narrow(queryset)
        if query := self.form.cleaned_data.get("q"):
            from library.services.search.matching import Search  # numpy, which most commands do without

            return queryset.filter(pk__in_array=Search(query, queryset, left_out=self.left_out).ids.tolist())
        return queryset

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Apply every filter but the query. Call `is_valid` first."""
        if self.chosen.get("status") != Status.TRASHED:
            rows = rows.exclude(status=Status.TRASHED)
        for name, value in self.chosen.items():
            if name != "q":
                rows = self.filters[name].filter(rows, value)
        return rows

    @property
    def chosen(self) -> dict[str, Any]:
        given = self.form.cleaned_data.items()
        return {name: value for name, value in given if value not in ("", None) and name != "ordering"}

    @property
    def order(self) -> Sequence[Any]:
        """As for `order_by`; empty if none was asked for."""
        return ORDERS.get(self.form.cleaned_data.get("ordering", ""), ())

    @property
    def is_tallied(self) -> bool:
        return self.chosen.keys() <= _TALLIED and not self.queryset.query.where

    @property
    def left_out(self) -> QuerySet[Document] | None:
        """The documents that `narrow` leaves out, where it keeps nearly all and an index lists the rest."""
        status = self.chosen.get("status")
        if self.queryset.query.where or self.chosen.keys() - {"q", "status"} or status not in (None, Status.ARCHIVED):
            return None
        return Document.objects.filter(status__in=set(Status) - {status} if status else [Status.TRASHED])

    def by_topic(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return self.by_topic_id(queryset, name, current_tree().find(value) or 0)

    def by_topic_id(self, queryset: QuerySet[Document], name: str, value: int) -> QuerySet[Document]:
        tree = current_tree()
        topic_id = tree.live(value)
        return queryset.filter(topics__overlap=tree.with_subtopics(topic_id)) if topic_id else queryset.none()

    def by_keyword(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return with_keyword(queryset, value)

    def by_year(self, queryset: QuerySet[Document], name: str, value: int) -> QuerySet[Document]:
        return queryset.filter(date__startswith=f"{value:04}")
