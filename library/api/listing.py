"""The list of documents: searched, counted and paged as in the admin."""

from datetime import UTC
from typing import Any

from django_filters.utils import translate_validation
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from library.api.document_serializers import DocumentSerializer
from library.api.pages import Pages
from library.models import MAIN, Document
from library.services.documents import change_times
from library.services.search.document_filters import DocumentFilter
from library.services.search.facets import Facets
from library.services.search.listing import Listing, rows_needed
from library.services.search.search_snippets import snippets
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree


class SnippetSerializer(serializers.Serializer):
    text = serializers.CharField()
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Where each word of the query starts and ends in `text`, in characters.",
    )


class FoundSerializer(DocumentSerializer):
    snippet = serializers.SerializerMethodField(help_text="With `q`: the lines where it was found.")
    loose = serializers.SerializerMethodField(help_text="With `match=best`: it lacks part of what `q` asks for.")

    class Meta(DocumentSerializer.Meta):
        fields = (*DocumentSerializer.Meta.fields, "snippet", "loose")  # type: ignore[assignment]

    @extend_schema_field(SnippetSerializer(allow_null=True))
    def get_snippet(self, document: Document) -> dict[str, Any] | None:
        snippet = self.context.get("snippets", {}).get(document.pk)
        return snippet and vars(snippet)

    def get_loose(self, document: Document) -> bool:
        return document.pk in self.context.get("loose", ())


class FiledAgainSerializer(serializers.Serializer):
    documents = serializers.IntegerField(help_text="How many were queued.")


class DocumentPages(Pages):
    def reply(self, request: Request, chosen: DocumentFilter) -> Response:
        if not chosen.is_valid():
            raise translate_validation(chosen.errors)
        with_facets = serializers.BooleanField().run_validation(request.query_params.get("facets") or False)
        settled = change_times.settled_until() if chosen.form.cleaned_data["changed_since"] else None
        listing = Listing(
            chosen, rows_needed(request.query_params.get("page"), self.get_page_size(request) or 1), may_be_loose=True
        )
        documents: list[Document] = self.paginate_queryset(listing, request) or []  # type: ignore[arg-type]
        context = {
            "request": request,
            "snippets": snippets(documents, listing.clauses) if listing.clauses else {},
            "loose": listing.loose_among(documents),
        }
        reply = self.get_paginated_response(FoundSerializer(documents, many=True, context=context).data)
        reply.data["count_is_exact"] = listing.count_is_exact
        reply.data["did_you_mean"] = listing.corrected() or None
        if settled:  # with Z, since the plus of another zone would have to be escaped in an address
            reply.data["next_changed_since"] = f"{settled.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        if with_facets:
            reply.data["facets"] = _as_json(listing.facets(), chosen.form.cleaned_data["language"])
        return reply

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        whole = super().get_paginated_response_schema(schema)
        whole["properties"] |= {
            "count_is_exact": {"type": "boolean", "description": "If not, `count` is a lower bound."},
            "did_you_mean": {"type": "string", "nullable": True, "description": "`q`, with its spelling put right."},
            "next_changed_since": {
                "type": "string",
                "format": "date-time",
                "description": "With `changed_since`: give the first page's value next time, and miss no change.",
            },
            "facets": {
                "type": "object",
                "description": "With `facets=true`: counts by topic, language, year, status, author, type and keyword. "
                "`schemes` has those by topic in each further scheme, by its slug.",
            },
        }
        return whole


def _as_json(facets: Facets, language: str) -> dict[str, Any]:
    def topics(scheme_id: int) -> list[dict[str, Any]]:
        tree, counts = current_tree(scheme_id), facets.topics[scheme_id]
        return [{"id": key, "value": tree.path(key, language), "count": count} for key, count in counts.most_common()]

    return {
        "exact": facets.exact,
        "names_exact": facets.names_exact,
        "topic": topics(MAIN),
        "schemes": {scheme.slug: topics(scheme.pk) for scheme in all_schemes() if not scheme.is_main},
        **{
            name: [{"value": value, "count": count} for value, count in getattr(facets, name).most_common()]
            for name in ("language", "year", "status", "author", "type", "keyword")
        },
    }
