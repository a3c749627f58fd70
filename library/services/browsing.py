"""Choosing documents by what a librarian asks for. The API, the admin and exports all filter here."""

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters

from library.models import Document, Filing, Reason, Status
from library.services.keywords import with_keyword
from library.services.topic_tree import current_tree


class DocumentFilter(filters.FilterSet):
    status = filters.ChoiceFilter(choices=Status.choices)
    filing = filters.ChoiceFilter(choices=Filing.choices)
    reason = filters.ChoiceFilter(choices=Reason.choices)
    topic = filters.CharFilter(method="by_topic", help_text="A topic's name, path or URI. Subtopics count.")
    topic_id = filters.NumberFilter(method="by_topic_id")
    language = filters.CharFilter()
    keyword = filters.CharFilter(method="by_keyword", help_text="A keyword, or its key in a topic's profile.")
    external_id = filters.CharFilter()
    source = filters.CharFilter()
    near_duplicate = filters.BooleanFilter(
        "similar_to", "isnull", exclude=True, help_text="Whether it equals or nearly equals an earlier document."
    )
    similar_to = filters.NumberFilter(help_text="The id of the earlier document.")
    q = filters.CharFilter(method="by_words", help_text="Words to search for.")

    def filter_queryset(self, queryset: QuerySet[Document]) -> QuerySet[Document]:
        if self.form.cleaned_data.get("status") != Status.TRASHED:
            queryset = queryset.filter(trashed_at=None)
        return super().filter_queryset(queryset)

    def by_topic(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return self.by_topic_id(queryset, name, current_tree().find(value) or 0)

    def by_topic_id(self, queryset: QuerySet[Document], name: str, value: int) -> QuerySet[Document]:
        tree = current_tree()
        topic_id = tree.live(int(value))
        return queryset.filter(topics__overlap=tree.with_subtopics(topic_id)) if topic_id else queryset.none()

    def by_keyword(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return with_keyword(queryset, value)

    def by_words(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return queryset.filter(Q(title__icontains=value) | Q(content__text__icontains=value))
