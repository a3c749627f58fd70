"""Choosing documents by what a librarian asks for. The API, the admin and exports all filter here."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _
from django_filters import rest_framework as filters

from classifier.examples import ClassifierError
from classifier.languages import analyser_for, language_code
from library.formats.records.values.fields import storable
from library.models import MAIN, Access, Document, Filing, Placement, Reason, Status, Topic
from library.models.documents import Opening
from library.services.base.errors import LibraryError
from library.services.documents.keyword_forms import with_keyword
from library.services.documents.visibility import STAFF, Visibility, embargoed
from library.services.search import search_index
from library.services.search.sorting import ORDERS
from library.services.topics.schemes import scheme_named
from library.services.topics.topic_tree import current_tree

if TYPE_CHECKING:
    from library.services.search.scope import Scope
    from library.services.search.searching import Search

MOST_TOPICS = 20  # in one filter
_MANNER = ("ordering", "scheme", "match")
_COUNTED = ("status", "filing", "reason", "language", "year", "access")
_IN_CENSUS = (*_COUNTED, "type", "near_duplicate")
_NO_FIELDS = ("q", "topic", "topic_id")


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


class IdsInput(forms.TextInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        given = data.getlist(name) if isinstance(data, MultiValueDict) else [data.get(name)]
        return ",".join(str(value) for value in given if value not in ("", None))


class IdsField(forms.CharField):
    """Ids with commas between them. The parameter may also be repeated."""

    widget = IdsInput

    def clean(self, value: Any) -> list[int] | None:
        if not (text := super().clean(value)):
            return None
        one = forms.IntegerField()
        return list(dict.fromkeys(one.clean(part) for part in text.split(",", MOST_TOPICS - 1)))


class IdsFilter(filters.CharFilter):
    field_class = IdsField


class SchemeField(forms.CharField):
    def clean(self, value: Any) -> int:
        """A scheme's id, from its slug."""
        slug = super().clean(value)
        try:
            return scheme_named(slug).pk if slug else MAIN
        except LibraryError as error:
            raise forms.ValidationError(str(error)) from None


class SchemeFilter(filters.CharFilter):
    field_class = SchemeField


class DocumentFilter(filters.FilterSet):
    scheme = SchemeFilter(help_text="The slug of the scheme that `filing`, `reason`, `topic` and `ordering` mean.")
    status = filters.ChoiceFilter(choices=Status.choices)
    filing = filters.ChoiceFilter(choices=Filing.choices, method="by_placement")
    reason = filters.ChoiceFilter(choices=Reason.choices, method="by_placement")
    topic = filters.CharFilter(help_text="A topic's name, path or URI. Subtopics count.")
    topic_id = IdsFilter(
        help_text="The id of a topic of any scheme. With several, such as `3,8`, a document needs all."
    )
    language = LanguageFilter()
    year = IdFilter(method="by_year", min_value=1, max_value=9999, help_text="The year of the document's date.")
    keyword = filters.CharFilter(method="by_keyword", help_text="A keyword, in any of its forms.")
    external_id = filters.CharFilter()
    source = filters.CharFilter()
    near_duplicate = filters.BooleanFilter(
        "similar_to", "isnull", exclude=True, help_text="Whether it equals or nearly equals an earlier document."
    )
    similar_to = IdFilter(help_text="The id of the earlier document.")
    author_name = filters.CharFilter(method="by_author", help_text="An author's name, exactly as it is catalogued.")
    type = filters.CharFilter(method="by_type", help_text="Such as `article` or `thesis`.")
    access = filters.ChoiceFilter(choices=Access.choices)
    embargoed = filters.BooleanFilter(method="by_embargo", help_text="Whether its embargo still holds.")
    changed_since = filters.IsoDateTimeFilter(
        "changed_at", "gte", help_text="A date or a time, such as `2026-12-31T18:00Z`. It changed then or later."
    )
    q = QueryFilter(
        help_text='Words, "a phrase", an identifier, OR, NOT, -word, (brackets), prefix*, year:1990..2000, and the '
        "fields title:, author:, publisher:, subject: and keyword:."
    )
    match = filters.ChoiceFilter(
        choices=[("all", "all"), ("best", "best")],
        help_text="`best` lists documents that have any word of `q`. Whatever acts on a list needs all the words.",
    )
    ordering = filters.ChoiceFilter(
        choices=[(name, name) for name in ORDERS],
        help_text="`-worth` puts first what a review would teach the model most.",
    )

    # `VisibleFilter` sets these for others than staff.
    visible: Visibility = STAFF
    text_hidden: QuerySet[Document] | None = None

    def filter_queryset(self, queryset: QuerySet[Document]) -> QuerySet[Document]:
        """Every strict match, whatever `match` says: this is what is exported, binned or edited."""
        if self.awaits_index:
            raise LibraryError(
                _(
                    "The search index is still being made after an upgrade, so this list is not whole. "
                    "Try again in a few minutes or, if no server is running, run `classmark reindex`."
                )
            )
        queryset, query = self.narrow(queryset), self.form.cleaned_data.get("q")
        return queryset.filter(pk__in_array=self.search(query, self.scope).ids.tolist()) if query else queryset

    @cached_property
    def awaits_index(self) -> bool:
        """After an upgrade, the search index has only the documents that have been indexed again so far."""
        return bool(self.chosen.keys() & {"q", "author_name"}) and not search_index.is_whole()

    def search(self, query: str, scope: "Scope", needed: int | None = None, loose: bool = False) -> "Search":
        from library.services.search.searching import Search  # numpy, which most commands do without

        return Search(query, scope, needed, loose)

    @cached_property
    def scope(self) -> "Scope":
        """The same documents as `narrow` leaves, found in memory as far as the filters allow."""
        from library.services.documents import census
        from library.services.search.scope import Scope

        known, rest = census.current(), self.queryset
        values = self._values(_IN_CENSUS)
        if "type" in values:
            values["type"] = census.type_digest(values["type"])
        among = known.where(self.scheme_id, **values)
        for scheme_id, topic_id in self.topics:
            among &= known.mask_of(known.under(current_tree(scheme_id).with_subtopics(topic_id) if topic_id else ()))
        for name, value in self.chosen.items():
            if name not in (*_IN_CENSUS, *_NO_FIELDS):
                rest = self.filters[name].filter(rest, value)
        return Scope(known, among, rest if rest.query.where else None, self.visible)

    def _values(self, names: Collection[str]) -> dict[str, Any]:
        values = {name: value for name, value in self.chosen.items() if name in names}
        return values | {"year": f"{values['year']:04}"} if "year" in values else values

    def narrow(self, rows: QuerySet[Document]) -> QuerySet[Document]:
        """Apply every filter but the query. Call `is_valid` first."""
        if self.chosen.get("status") != Status.TRASHED:
            rows = rows.exclude(status=Status.TRASHED)
        for name, value in self.chosen.items():
            if name not in _NO_FIELDS:
                rows = self.filters[name].filter(rows, value)
        for scheme_id, topic_id in self.topics:
            if topic_id is None:
                return rows.none()
            rows = rows.filter(_placed(scheme_id, topics__overlap=current_tree(scheme_id).with_subtopics(topic_id)))
        return rows

    @property
    def chosen(self) -> dict[str, Any]:
        """The filters that narrow the list."""
        given = self.form.cleaned_data.items()
        return {name: value for name, value in given if value not in ("", None) and name not in _MANNER}

    @property
    def scheme_id(self) -> int:
        return self.form.cleaned_data["scheme"]

    @cached_property
    def topics(self) -> list[tuple[int, int | None]]:
        """Each topic asked for, as its scheme's id and the live topic that it stands for, if there is one."""
        found = []
        for key in self.chosen.get("topic_id", ()):
            scheme_id = Topic.objects.filter(pk=key).values_list("scheme", flat=True).first() or MAIN
            found.append((scheme_id, current_tree(scheme_id).live(key)))
        if name := self.chosen.get("topic"):
            found.append((self.scheme_id, current_tree(self.scheme_id).find(name)))
        return found

    @cached_property
    def counted(self) -> tuple[int, dict[str, Any]] | None:
        """A scheme's id and the `values` for which `document_counts` counts this very list, if it can."""
        values = self._values(_COUNTED)
        if self.queryset.query.where or self.chosen.keys() - {*values, "topic", "topic_id"} or len(self.topics) > 1:
            return None
        scheme_ids = {self.scheme_id} if values.keys() & {"filing", "reason"} else set()
        if scheme_ids - {MAIN} and values.get("filing") == Filing.UNFILED:
            return None  # those without a placement are not counted by year
        for scheme_id, topic_id in self.topics:
            scheme_ids.add(scheme_id)
            values["topic"] = topic_id
        return None if len(scheme_ids) > 1 or None in values.values() else (min(scheme_ids, default=MAIN), values)

    def by_placement(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        if value == Filing.UNFILED and self.scheme_id != MAIN:  # as is a document that has no placement
            return queryset.exclude(_placed(self.scheme_id, filing__in=set(Filing) - {value}))
        return queryset.filter(_placed(self.scheme_id, **{name: value}))

    def by_keyword(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        found = with_keyword(queryset, value)
        return found if self.text_hidden is None else found.exclude(pk__in=self.text_hidden)

    def by_author(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        """The search index finds the few documents that need to be compared."""
        from library.services.search.scope import Scope

        words = re.sub(r"[^\w']", " ", analyser_for("").compose(value))
        likely = self.search(f'author:"{words}"', Scope.whole(self.visible)).ids.tolist()
        return queryset.filter(pk__in_array=likely, authors__contains=[value])

    def by_embargo(self, queryset: QuerySet[Document], name: str, value: bool) -> QuerySet[Document]:
        return queryset.filter(embargoed()) if value else queryset.exclude(embargoed())

    def by_type(self, queryset: QuerySet[Document], name: str, value: str) -> QuerySet[Document]:
        return queryset.exclude(type="").alias(kind=Opening("type")).filter(kind=Opening(Value(value)))

    def by_year(self, queryset: QuerySet[Document], name: str, value: int) -> QuerySet[Document]:
        return queryset.filter(date__startswith=f"{value:04}")


def _placed(scheme_id: int, **conditions: Any) -> Q:
    """Not `in_scheme`, which serves one scheme in a query."""
    if scheme_id == MAIN:
        return Q(**conditions)
    return Q(Exists(Placement.objects.filter(document=OuterRef("pk"), scheme=scheme_id, **conditions)))
