"""How the documents of a list divide by status, language, year, author, type and keyword, and by topic."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Left

from library.models import Document
from library.models.id_lookup import literal
from library.services.documents import document_counts
from library.services.topics.topic_tree import current_tree

MOST_NAMES = 50
# For each facet: its values in some documents, each with what makes two of them the same, and its document.
_NAMES = {
    "author": "SELECT name, name, id FROM library_document, unnest(authors) name WHERE id = ANY(%(ids)s::bigint[])",
    "type": "SELECT type, lower(type), id FROM library_document WHERE id = ANY(%(ids)s::bigint[]) AND type <> ''",
    "keyword": """
        SELECT text, key, document_id FROM library_keywords, unnest(texts, keys) own (text, key)
        WHERE document_id = ANY(%(ids)s::bigint[]) AND document_id <> ALL(%(hidden)s::bigint[])
    """,
}
_COMMONEST = f"""
    SELECT mode() WITHIN GROUP (ORDER BY name COLLATE "C"), count(DISTINCT id) FROM ({{}}) names (name, same, id)
    GROUP BY same COLLATE "C" ORDER BY 2 DESC, 1 LIMIT {MOST_NAMES}
"""


@dataclass
class Facets:
    status: Counter[str] = field(default_factory=Counter)
    language: Counter[str] = field(default_factory=Counter)
    year: Counter[str] = field(default_factory=Counter)
    # By scheme. A document counts once under each broader topic too.
    topics: dict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    # The commonest only.
    author: Counter[str] = field(default_factory=Counter)
    type: Counter[str] = field(default_factory=Counter)
    keyword: Counter[str] = field(default_factory=Counter)
    names_exact: bool = True  # if not, the counts of those three are lower bounds
    exact: bool = True  # if not, each count is a lower bound
    partly: set[int] = field(default_factory=set)  # the schemes whose counts are lower bounds

    def add_stored(
        self, scheme_id: int, values: dict[str, Any], wanted: list[int], *, subtopics_only: bool
    ) -> list[int]:
        """Take what the stored counts know of a list. Returns those of the wanted schemes that they cannot count."""
        for group in sorted(document_counts.groups(scheme_id, **values)):
            self.status[group.status] += group.documents
            self.language[group.language] += group.documents
        self.language = _known(self.language)
        self.year = document_counts.by_year(scheme_id, **values)

        # They know neither which topics go together, nor how a document stands in two schemes at once.
        values, only = dict(values), None
        known = [scheme_id] if values.keys() & {"filing", "reason", "topic"} else wanted
        if topic_id := values.pop("topic", None):
            if not subtopics_only:
                return wanted
            only = current_tree(scheme_id).with_subtopics(topic_id)
        for key in known:
            counts, tree = document_counts.by_topic(key, only=only, **values), current_tree(key)
            self.topics[key] = Counter({topic: count for topic, count in counts.items() if tree.live(topic) == topic})
        return [key for key in wanted if key not in known]

    def add_fields_of(self, documents: QuerySet[Document]) -> None:
        rows = documents.order_by().values_list("status", "language", Left("date", 4)).annotate(Count("id"))
        for status, language, year, count in rows:
            self.status[status] += count
            self.language[language] += count
            self.year[year] += count
        self.status, self.language, self.year = map(_known, (self.status, self.language, self.year))

    def add_names_of(self, ids: list[int], text_hidden: QuerySet[Document] | None) -> None:
        """The keywords of a hidden text are left out."""
        hidden = () if text_hidden is None else text_hidden.filter(pk__in_array=ids).values_list("pk", flat=True)
        parameters = {"ids": literal(ids), "hidden": literal(hidden)}
        with connection.cursor() as cursor:
            for name, select in _NAMES.items():
                cursor.execute(_COMMONEST.format(select), parameters)
                setattr(self, name, Counter(dict(cursor.fetchall())))

    def add_topics_of(self, documents: QuerySet[Document], scheme_ids: list[int]) -> None:
        for scheme_id in scheme_ids:
            placed = documents.order_by().in_scheme(scheme_id)  # type: ignore[attr-defined]
            rows = list(placed.values_list(F("its_topics")).annotate(Count("id")))
            tree, counts = current_tree(scheme_id), Counter[int]()
            above: dict[int, set[int]] = {}
            for topics, count in rows:
                own = tree.live_ids(topics or [])
                above.update({key: tree.with_broader(key) for key in own if key not in above})
                for key in set().union(*(above[key] for key in own)):
                    counts[key] += count
            self.topics[scheme_id] = _known(counts)


def _known(counts: Counter[Any]) -> Counter[Any]:
    """Without the empty value, and sorted: `most_common` leaves equal counts in the order in which they stand."""
    return Counter({value: counts[value] for value in sorted(counts) if value})
