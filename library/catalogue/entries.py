"""Records as lists show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.translation import get_language

from classifier.search.query import Clause
from library.models import Document
from library.services.accounts.roles import visible_filter
from library.services.documents.highlighting import Marked
from library.services.search.listing import Listing
from library.services.search.search_snippets import marked_title, snippets
from library.services.topics.topic_tree import current_tree
from library.web.addresses import record_path
from library.web.titles import type_title

_TOPICS = 4
_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Entry:
    document: Document
    url: str
    type: str
    heading: Marked
    snippet: Marked | None
    topics: list[tuple[int, str]]


def entries_of(documents: Sequence[Document], clauses: Sequence[Clause] = (), *, brief: bool = False) -> list[Entry]:
    excerpts = {} if brief or not documents else snippets(documents, clauses)
    tree, language = current_tree(), get_language()
    return [
        Entry(
            document,
            record_path(document.pk, document.created_at),
            type_title(document.type),
            marked_title(title, clauses, document.language) if clauses else Marked(title, []),
            excerpts.get(document.pk),
            [(key, tree.label(key, language)) for key in tree.live_ids(document.topics)[:_TOPICS]],
        )
        for document in documents
        for title in [str(document)[:_LONGEST_TITLE]]
    ]


def listing_of(needed: int, **filters: object) -> Listing:
    asked = QueryDict(mutable=True)
    asked.update({name: str(value) for name, value in filters.items()})
    chosen = visible_filter(None, asked, Document.objects.named())
    chosen.is_valid()
    return Listing(chosen, needed, may_be_loose=True)
