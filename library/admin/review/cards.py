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

from classifier.examples import Text
from library.admin.documents.originals import preview_of
from library.admin.shell import inputs
from library.admin.shell.pages import Request
from library.models import Document, Filing, Kind, Scheme
from library.services.documents import document_counts, excerpts, placements, unknown_headings
from library.services.documents.reading import text_of
from library.services.documents.scheme_kind import kind_of
from library.services.review import review_options
from library.services.review.review_queue import Proposal
from library.services.review.review_selection import Offer, Selection
from library.services.topics.topic_details import scope_notes
from library.services.topics.topic_tree import TopicTree, current_tree, name_key
from library.services.trained import explanations

DIGITS = 9
LONGEST_NOTE = 400
_NO_REASONS = explanations.Why()


def cards(
    request: Request, selection: Selection, schemes: Sequence[Scheme], documents: Sequence[Document]
) -> list[dict[str, Any]]:
    """Each shows its document in all the `schemes`."""
    if not documents:
        return []
    if selection.queue.is_per_scheme:
        branch = inputs.optional_number(request.GET, "branch")
        template, contexts = "library/review/card.html", _to_file(selection, schemes, documents, branch)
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
    of_subjects: bool  # a key then ticks a topic, instead of filing the document under it


def _to_file(
    selection: Selection, schemes: Sequence[Scheme], documents: Sequence[Document], branch: int
) -> list[dict[str, Any]]:
    texts = excerpts.first_characters([document.pk for document in documents], explanations.LONGEST)
    if len(schemes) > 1:
        prefetch_related_objects(documents, "spot_check")
    read = {
        item: text_of(item.title, item.abstract, texts.get(item.pk, ""), item.author_keywords) for item in documents
    }
    by_scheme = [_sections(selection, scheme, read, branch) for scheme in schemes]
    headings, contexts = unknown_headings.of(list(texts)), []
    for document, *sections in zip(documents, *by_scheme, strict=True):
        first = next((section for section in sections if section.offer.queued), sections[0])
        words = [word for word, _weight in first.why.words]
        words += [reasons.name for reasons in first.why.reasons.values() if reasons.name]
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


def _sections(selection: Selection, scheme: Scheme, texts: Mapping[Document, Text], branch: int) -> list[Section]:
    tree, of_subjects = current_tree(scheme.pk), kind_of(scheme) == Kind.SUBJECTS
    offered = review_options.corrected(selection.offers(list(texts), scheme.pk, tree), list(texts.values()), tree)
    offered = review_options.completed(offered, list(texts.values()), tree, tree.live(branch), of_subjects=of_subjects)
    offers = dict(zip(texts, offered, strict=True))
    questions = {
        item: explanations.Question(texts[item], item.language, own.topics, item.pk, ranked=list(dict(own.ranking)))
        for item, offer in offers.items()
        if offer.waits and not (own := offer.proposal).blind and (own.topics or own.ranking)
    }
    explained = explanations.explain(list(questions.values()), tree=tree, scheme_id=scheme.pk) if questions else []
    answers = dict(zip(questions, explained, strict=True))
    unranked = {item.language for item, offer in offers.items() if not offer.proposal.ranking}
    usual = {language: _usual_topics(language, tree, scheme.pk) for language in unranked}
    scores = {
        item: _scores(offer.proposal, tree, usual.get(item.language, []), of_subjects) for item, offer in offers.items()
    }
    notes = scope_notes({key for own in scores.values() for key in own}, get_language())
    sections = []
    for item, offer in offers.items():
        why = answers.get(item, _NO_REASONS)
        sections.append(Section(offer, _options(offer, scores[item], tree, notes, why), why, of_subjects))
    return sections


def _usual_topics(language: str, tree: TopicTree, scheme_id: int) -> list[int]:
    """Those that people use most in a language, in the order of their names, which hints at no answer."""
    used = document_counts.by_topic(scheme_id, own=True, language=language, filing=Filing.CONFIRMED)
    commonest = heapq.nsmallest(DIGITS, used, key=lambda key: (-used[key], key))
    return sorted(commonest, key=lambda key: name_key(tree.name(key, get_language())))


def _scores(proposal: Proposal, tree: TopicTree, usual: Sequence[int], of_subjects: bool) -> dict[int, float | None]:
    """What the keys pick: the suggestions, then all the others if topics are few; failing both, the usual ones."""
    scores = dict(proposal.ranking)
    if tree.live_count() <= DIGITS:
        scores |= {topic.pk: None for topic, _depth in tree.walk(language=get_language()) if topic.pk not in scores}
    scores = scores or dict.fromkeys(usual)
    return scores if of_subjects else dict(list(scores.items())[:DIGITS])


def _options(
    offer: Offer, scores: Mapping[int, float | None], tree: TopicTree, notes: Mapping[int, str], why: explanations.Why
) -> list[dict[str, Any]]:
    language, placed = get_language(), offer.placed
    assigned = placed.topics if placed.partial and not offer.proposal.blind else []
    return [
        {
            "id": key,
            "label": tree.label(key, language),
            "digit": place % DIGITS + 1 if place < 2 * DIGITS else None,
            "shifted": place >= DIGITS,
            "place": tree.above(key, language),
            "also_under": tree.names(tree.live_ids(tree.topics[key].also_under), language),
            "note": Truncator(notes.get(key, "")).chars(LONGEST_NOTE),
            "has_narrower": bool(tree.narrower(key)),
            "score": score,
            "reasons": why.reasons.get(key),
            "assigned": key in assigned,
        }
        for place, (key, score) in enumerate(scores.items())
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
