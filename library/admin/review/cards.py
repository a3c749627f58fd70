"""Documents as the review desk shows them, a few at a time."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import prefetch_related_objects
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import get_language

from library.admin.documents.originals import preview_of
from library.admin.shell.pages import Request
from library.models import Document, Filing, Scheme
from library.services.documents import document_counts, excerpts, placements, unknown_headings
from library.services.documents.reading import text_of
from library.services.review.review_queue import Proposal
from library.services.review.review_selection import Offer, Selection
from library.services.topics.topic_tree import TopicTree, current_tree, name_key
from library.services.trained import explanations

DIGITS = 9
_NO_REASONS = explanations.Why()


def cards(
    request: Request, selection: Selection, schemes: Sequence[Scheme], documents: Sequence[Document]
) -> list[dict[str, Any]]:
    """Each shows its document in all the `schemes`."""
    if not documents:
        return []
    if selection.queue.is_per_scheme:
        template, contexts = "library/review/card.html", _to_file(selection, schemes, documents)
    else:
        template, contexts = "library/review/pair.html", _pairs(documents, schemes)
    return [
        {
            "id": document.pk,
            "revision": document.revision,
            "title": Truncator(str(document)).chars(60),
            "url": reverse("admin:document", args=[document.pk]),
            "html": render_to_string(template, {"document": document, "schemes": schemes, **context}, request),
        }
        for document, context in zip(documents, contexts, strict=True)
    ]


@dataclass(frozen=True)
class Section:
    """One scheme's part of a card."""

    offer: Offer
    options: list[dict[str, Any]]
    why: explanations.Why


def _to_file(selection: Selection, schemes: Sequence[Scheme], documents: Sequence[Document]) -> list[dict[str, Any]]:
    texts = excerpts.first_characters([document.pk for document in documents], explanations.LONGEST)
    if len(schemes) > 1:
        prefetch_related_objects(documents, "spot_check")
    by_scheme = [_sections(selection, scheme.pk, documents, texts) for scheme in schemes]
    headings, contexts = unknown_headings.of(list(texts)), []
    for document, *sections in zip(documents, *by_scheme, strict=True):
        first = next((section for section in sections if section.offer.queued), sections[0])
        words = [word for word, _weight in first.why.words]
        contexts.append(
            {
                "sections": sections,
                "headings": headings[document.pk],
                "blind": any(section.offer.proposal.blind for section in sections),
                "marked_title": excerpts.marked(str(document)[: excerpts.LONGEST_TITLE], words),
                "abstract": excerpts.marked(document.abstract[: excerpts.PAGE], words),
                "text": excerpts.opening(texts.get(document.pk, ""), words),
                "preview": preview_of(document),
            }
        )
    return contexts


def _sections(
    selection: Selection, scheme_id: int, documents: Sequence[Document], texts: Mapping[int, str]
) -> list[Section]:
    tree = current_tree(scheme_id)
    offers = dict(zip(documents, selection.offers(documents, scheme_id, tree), strict=True))
    questions = {
        item: explanations.Question(
            text_of(item.title, item.abstract, texts.get(item.pk, "")), item.language, offer.proposal.topics, item.pk
        )
        for item, offer in offers.items()
        if offer.waits and offer.proposal.topics
    }
    explained = explanations.explain(list(questions.values()), tree=tree, scheme_id=scheme_id) if questions else []
    answers = dict(zip(questions, explained, strict=True))
    unranked = {item.language for item, offer in offers.items() if not offer.proposal.ranking}
    usual = {language: _usual_topics(language, tree, scheme_id) for language in unranked}
    return [
        Section(offer, _options(offer.proposal, tree, usual.get(item.language, [])), answers.get(item, _NO_REASONS))
        for item, offer in offers.items()
    ]


def _usual_topics(language: str, tree: TopicTree, scheme_id: int) -> list[int]:
    """Those that people use most in a language, in the order of their names, which hints at no answer."""
    used = document_counts.by_topic(scheme_id, own=True, language=language, filing=Filing.CONFIRMED)
    commonest = heapq.nsmallest(DIGITS, used, key=lambda key: (-used[key], key))
    return sorted(commonest, key=lambda key: name_key(tree.name(key, get_language())))


def _options(proposal: Proposal, tree: TopicTree, usual: Sequence[int]) -> list[dict[str, Any]]:
    """What the digits pick: the suggestions, then all the others if topics are few; failing both, the usual ones."""
    language, scores = get_language(), dict(proposal.ranking)
    if tree.live_count() <= DIGITS:
        scores |= {topic.pk: None for topic, _depth in tree.walk(language=language) if topic.pk not in scores}
    scores = scores or dict.fromkeys(usual)
    return [
        {
            "id": topic_id,
            "name": tree.name(topic_id, language),
            "notation": tree.topics[topic_id].notation,
            "place": tree.above(topic_id, language),
            "score": score,
        }
        for topic_id, score in list(scores.items())[:DIGITS]
    ]


def _pairs(documents: Sequence[Document], schemes: Sequence[Scheme]) -> list[dict[str, Any]]:
    earlier = Document.objects.named().in_bulk([document.similar_to_id for document in documents])
    prefetch_related_objects([*earlier.values(), *documents], "spot_check")
    texts = excerpts.first_characters([*earlier, *(document.pk for document in documents)], 2 * excerpts.PAGE)
    further = [
        (scheme, placed)
        for scheme in schemes[1:]
        for placed in placements.in_scheme(list({*earlier.values(), *documents}), scheme.pk)
        if placed.topics
    ]
    contexts = []
    for document in documents:
        pair = (earlier[document.similar_to_id], document)
        compared = excerpts.differences(*(texts[item.pk] or item.abstract for item in pair))
        filed = [[(scheme, placed) for scheme, placed in further if placed.document_id == item.pk] for item in pair]
        contexts.append({"sides": list(zip(pair, compared, filed, strict=True))})
    return contexts
