"""Proposed topics as pages, the API and the command show them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Case, Count, F, Q, QuerySet, Sum, TextField, When
from django.db.models.functions import Left

from classifier.proposals.closeness import links
from library.models import MAIN, Document, ProposalState, ProposedTopic, Reason
from library.models.documents import NAMING_CHARACTERS
from library.services.topics.topic_tree import current_tree

TYPICAL = 5
_LOOKED_AT = 50  # of the most typical, for those that are not in the bin
_MOST = 2 / 3


@dataclass(frozen=True)
class Described:
    proposal: ProposedTopic
    looked_at: Sequence[int]  # the ids of its most typical documents outside the bin
    typical: list[Document]  # the first of those
    close: list[tuple[ProposedTopic, float]]  # the closest first


def listed(state: str = ProposalState.OPEN, language: str = "", scheme_id: int = MAIN) -> QuerySet[ProposedTopic]:
    """The largest of each language first."""
    proposals = ProposedTopic.objects.filter(scheme=scheme_id, state=state).order_by("language", "-size", "id")
    return proposals.filter(language=language) if language else proposals


def open_counts(scheme_id: int = MAIN) -> Counter[str]:
    """By language, the one with the most documents first."""
    languages = listed(scheme_id=scheme_id).values_list("language").annotate(Count("id"))
    return Counter(dict(languages.alias(total=Sum("size")).order_by("-total", "language")))


def described(proposals: QuerySet[ProposedTopic]) -> list[Described]:
    """Without reading their long lists of documents."""
    rows = list(proposals.defer("documents").annotate(first=F("documents")[:_LOOKED_AT]))
    return describe(rows, [row.first for row in rows])


def usual_suggestions(rows: Sequence[Described], scheme_id: int = MAIN) -> dict[int, int]:
    """By proposal: the topic that a model suggests for most of its typical documents, if there is one.

    A topic that has no confirmed document in this language yet would otherwise be made a second time.
    """
    keys = [key for row in rows for key in row.looked_at]
    documents = Document.objects.live().in_scheme(scheme_id).filter(pk__in=keys).exclude(Q(its_reason=Reason.OFF_TOPIC))
    tree, usual = current_tree(scheme_id), {}
    suggested = {key: tree.suggestible(own)[:1] for key, own in documents.values_list("id", F("its_suggested"))}
    for row in rows:
        for topic, count in Counter(topic for key in row.looked_at for topic in suggested.get(key, ())).most_common(1):
            if count >= _MOST * len(row.looked_at):
                usual[row.proposal.pk] = topic
    return usual


def telling_documents(ids: Sequence[int]) -> dict[int, Document]:
    """Those outside the bin. One without a title goes by its first words, as a file's name may tell nothing."""
    opening = Case(When(title="", then=Left("content__text", NAMING_CHARACTERS)), output_field=TextField())
    return Document.objects.live().annotate(first_words=opening).in_bulk(ids)


def describe(proposals: Sequence[ProposedTopic], documents: Sequence[Sequence[int]]) -> list[Described]:
    """`documents` has each one's, the most typical first. Closeness is among these proposals, within a language."""
    firsts = [keys[:_LOOKED_AT] for keys in documents]
    live = set(
        Document.objects.live().filter(pk__in=[key for keys in firsts for key in keys]).values_list("pk", flat=True)
    )
    firsts = [[key for key in keys if key in live] for keys in firsts]
    typical = telling_documents([key for keys in firsts for key in keys[:TYPICAL]])
    rows = [
        Described(proposal, keys, [typical[key] for key in keys if key in typical], [])
        for proposal, keys in zip(proposals, firsts, strict=True)
    ]
    for language in {proposal.language for proposal in proposals}:
        own = [row for row in rows if row.proposal.language == language]
        for one, other, closeness in links([row.proposal.terms for row in own]):
            own[one].close.append((own[other].proposal, closeness))
            own[other].close.append((own[one].proposal, closeness))
    return rows
