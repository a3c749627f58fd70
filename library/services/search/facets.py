"""How the documents of a list divide by status, language, year, author, type and keyword, and by topic."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db import connection
from django.db.models import QuerySet

from library.models import Document
from library.models.id_lookup import literal
from library.services.documents import document_counts
from library.services.search import topic_counts
from library.services.topics.topic_tree import current_tree

if TYPE_CHECKING:
    from library.services.base.id_arrays import Ids
    from library.services.documents.census import Census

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
# Counted first, by hashing. Only the commonest are then sorted, for their usual spelling.
_COMMONEST = f"""
    WITH names (name, same, id) AS ({{}}), commonest AS (
        SELECT same FROM names GROUP BY same ORDER BY count(*) DESC, same COLLATE "C" LIMIT {MOST_NAMES}
    ) SELECT mode() WITHIN GROUP (ORDER BY name COLLATE "C"), count(DISTINCT id) FROM names JOIN commonest USING (same)
    GROUP BY same ORDER BY 2 DESC, 1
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
            self.topics[key] = topic_counts.of_some(key, only, **values) if only else topic_counts.of_all(key, **values)
        return [key for key in wanted if key not in known]

    def add_fields_of(self, census: "Census", ids: "Ids") -> None:
        for kind, count in census.kinds_of(ids).items():
            self.status[kind.status] += count
            self.language[kind.language] += count
            self.year[kind.year] += count
        self.status, self.language, self.year = map(_known, (self.status, self.language, self.year))

    def add_names_of(self, ids: list[int], text_hidden: QuerySet[Document] | None) -> None:
        """The keywords of a hidden text are left out."""
        hidden = () if text_hidden is None else text_hidden.filter(pk__in_array=ids).values_list("pk", flat=True)
        parameters = {"ids": literal(ids), "hidden": literal(hidden)}
        with connection.cursor() as cursor:
            for name, select in _NAMES.items():
                cursor.execute(_COMMONEST.format(select), parameters)
                setattr(self, name, Counter(dict(cursor.fetchall())))

    def add_topics_of(self, census: "Census", ids: "Ids", scheme_ids: list[int]) -> None:
        from classifier.sparse import indicator  # scipy, which most commands do without

        held = census.topics_of(ids)
        used = held.sum(axis=0).nonzero()[0]
        for scheme_id in scheme_ids:
            tree = current_tree(scheme_id)
            own = [key for key in used.tolist() if key in tree.topics]
            above = [tuple(tree.with_broader(live)) if (live := tree.live(key)) else () for key in own]
            width = max(map(max, filter(None, above)), default=0) + 1
            counts = (held[:, own] @ indicator(above, width)).count_nonzero(axis=0)
            [keys] = counts.nonzero()
            self.topics[scheme_id] = Counter(dict(zip(keys.tolist(), counts[keys].tolist(), strict=True)))


def _known(counts: Counter[Any]) -> Counter[Any]:
    """Without the empty value, and sorted: `most_common` leaves equal counts in the order in which they stand."""
    return Counter({value: counts[value] for value in sorted(counts) if value})
