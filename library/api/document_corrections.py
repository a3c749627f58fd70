"""What a request may change of a document: its catalogue fields, and its topics in any scheme."""

from collections.abc import Mapping, Sequence
from typing import Any

from rest_framework import serializers

from classifier.languages import language_code
from library.api.records import ContributorSerializer, InLanguageSerializer
from library.formats.records.values.dates import typed_date
from library.formats.records.values.fields import storable_json
from library.models import Document, Scheme
from library.services.base.errors import LibraryError
from library.services.documents import placements
from library.services.topics.schemes import all_schemes, scheme_named, scheme_with_id
from library.services.topics.topic_tree import current_tree

_PAIRS = {
    "contributors": ("name", "role"),
    "other_titles": ("text", "language"),
    "other_abstracts": ("text", "language"),
}


class CorrectionSerializer(serializers.ModelSerializer):
    topics = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_empty=False,
        help_text="Names of existing topics.",
    )
    schemes = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="Likewise for further schemes, by their slugs. A scheme that is not named stays as it is.",
    )
    revision = serializers.IntegerField(
        required=False, help_text="The revision that was seen. If it is no longer current, the reply is 409."
    )
    language = serializers.CharField(required=False)
    date = serializers.CharField(required=False, allow_blank=True)
    contributors = serializers.ListField(child=ContributorSerializer(), required=False)
    other_titles = serializers.ListField(child=InLanguageSerializer(), required=False)
    other_abstracts = serializers.ListField(child=InLanguageSerializer(), required=False)

    class Meta:
        model = Document
        fields = (
            *("topics", "schemes", "revision", "title", "language", "authors", "date"),
            *("publisher", "identifiers", "abstract", "rights", "access", "embargo_until"),
            *("type", "contributors", "other_titles", "other_abstracts", "author_keywords", "metadata"),
        )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        # Other keys may come along, as when a whole document is sent back. A misspelt correction must not pass.
        if not values.keys() - {"revision", "schemes"} and not values.get("schemes"):
            changeable = ", ".join(name for name in self.get_fields() if name != "revision")
            raise serializers.ValidationError(f"Nothing was changed. Send one or more of: {changeable}.")
        # A partial update gives no defaults inside a list, and asks for nothing there.
        for name, (main, detail) in _PAIRS.items():
            if any(main not in item for item in values.get(name, ())):
                raise serializers.ValidationError({name: f"Each entry needs a “{main}”."})
            for item in values.get(name, ()):
                item.setdefault(detail, "")
        return values

    def validate_language(self, stated: str) -> str:
        if not (code := language_code(stated)):
            raise serializers.ValidationError("Name one language, such as tr.")
        return code

    def validate_metadata(self, given: Any) -> dict[str, Any]:
        if not isinstance(given, dict):
            raise serializers.ValidationError('Send an object, such as {"shelf": "A 12"}.')
        return storable_json(given)

    def validate_date(self, written: str) -> str:
        if (date := typed_date(written)) is None:
            raise serializers.ValidationError("Write the date as 2020-12-31, 2020-12 or 2020.")
        return date


def named_by_scheme(
    document: Document, scheme: Scheme, topics: Sequence[str], others: Mapping[str, Sequence[str]], *, sent_back: bool
) -> dict[int, Sequence[str]]:
    """The names to confirm, by scheme. `topics` are for the request's own scheme, and `others` are by slug.

    A whole document that is `sent_back` holds every scheme's topics, looked at or not, so only those changed count.
    """
    named = {scheme.pk: topics} if topics else {}
    for slug, names in others.items():
        key = scheme_named(slug).pk
        held = current_tree(key).names(placements.in_scheme([document], key)[0].topics, document.language)
        if (sent_back or not names) and set(names) == set(held):
            continue
        if key in named and set(names) != set(topics) and not (sent_back and set(topics) == set(held)):
            raise serializers.ValidationError({"schemes": f"“{slug}” has other topics here than in `topics`."})
        named[key] = names
    return named


def topics_named(names: Sequence[str], scheme_id: int, language: str) -> list[int]:
    """A name of another scheme is refused as that, since adding it to this one would be the wrong remedy."""
    tree = current_tree(scheme_id)
    for name in names:
        if tree.find(name, language) is None:
            for other in all_schemes():
                if (own := current_tree(other.pk)).live_ids(topic.pk for topic in own.named(name)):
                    meant = scheme_with_id(scheme_id).slug
                    raise LibraryError(f"“{name}” is a topic of the scheme “{other.slug}”, not of “{meant}”.")
    return [tree.get(name, language) for name in names]
