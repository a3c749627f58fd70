"""Documents as the review desk shows them, a few at a time."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import get_language

from library.admin.documents.originals import preview_of
from library.admin.shell.pages import Request
from library.models import Document, Filing
from library.services.documents import document_counts, excerpts
from library.services.documents.reading import text_of
from library.services.review.review_queue import Proposal, ReviewQueue
from library.services.topics.topic_tree import TopicTree, current_tree, name_key
from library.services.trained import explanations

DIGITS = 9


def cards(request: Request, queue: ReviewQueue, documents: Sequence[Document]) -> list[dict[str, Any]]:
    if "file" in queue.actions:
        template, contexts = "library/review/card.html", _to_file(queue, documents)
    else:
        template, contexts = "library/review/pair.html", _pairs(documents)
    return [
        {
            "id": document.pk,
            "revision": document.revision,
            "title": Truncator(str(document)).chars(60),
            "url": reverse("admin:document", args=[document.pk]),
            "html": render_to_string(template, {"document": document, **context}, request),
        }
        for document, context in zip(documents, contexts, strict=True)
    ]


def _to_file(queue: ReviewQueue, documents: Sequence[Document]) -> list[dict[str, Any]]:
    tree, proposals = current_tree(), queue.proposals(documents)
    texts = excerpts.first_characters([document.pk for document in documents], explanations.LONGEST)
    questions = {
        item.pk: explanations.Question(
            text_of(item.title, item.abstract, texts.get(item.pk, "")), item.language, proposal.topics, item.pk
        )
        for item, proposal in zip(documents, proposals, strict=True)
        if proposal.topics
    }
    answers = dict(zip(questions, explanations.explain(list(questions.values())), strict=True))
    unranked = {item.language for item, proposal in zip(documents, proposals, strict=True) if not proposal.ranking}
    usual = {language: _usual_topics(language, tree) for language in unranked}
    contexts = []
    for document, proposal in zip(documents, proposals, strict=True):
        why = answers.get(document.pk, explanations.Why())
        words = [word for word, _weight in why.words]
        contexts.append(
            {
                "proposal": proposal,
                "options": _options(proposal, tree, usual.get(document.language, [])),
                "why": why,
                "marked_title": excerpts.marked(str(document)[: excerpts.LONGEST_TITLE], words),
                "abstract": excerpts.marked(document.abstract[: excerpts.PAGE], words),
                "text": excerpts.opening(texts.get(document.pk, ""), words),
                "preview": preview_of(document),
            }
        )
    return contexts


def _usual_topics(language: str, tree: TopicTree) -> list[int]:
    """Those that people use most in a language, in the order of their names, which hints at no answer."""
    used = document_counts.facets(document_counts.live().filter(language=language, filing=Filing.CONFIRMED)).own_topic
    commonest = sorted(used, key=lambda key: (-used[key], key))[:DIGITS]
    return sorted(commonest, key=lambda key: name_key(tree.name(key, get_language())))


def _options(proposal: Proposal, tree: TopicTree, usual: Sequence[int]) -> list[dict[str, Any]]:
    """What the digits pick: the suggestions, then all the others if topics are few; failing both, the usual ones."""
    language, scores = get_language(), dict(proposal.ranking)
    if len(tree.live_topics()) <= DIGITS:
        scores |= {topic.pk: None for topic, _depth in tree.walk(language=language) if topic.pk not in scores}
    scores = scores or dict.fromkeys(usual)
    return [
        {
            "id": topic_id,
            "name": tree.name(topic_id, language),
            "place": tree.above(topic_id, language),
            "score": score,
        }
        for topic_id, score in list(scores.items())[:DIGITS]
    ]


def _pairs(documents: Sequence[Document]) -> list[dict[str, Any]]:
    earlier = Document.objects.named().in_bulk([document.similar_to_id for document in documents])
    prefetch_related_objects([*earlier.values(), *documents], "spot_check")
    texts = excerpts.first_characters([*earlier, *(document.pk for document in documents)], 2 * excerpts.PAGE)
    contexts = []
    for document in documents:
        pair = (earlier[document.similar_to_id], document)
        compared = excerpts.differences(*(texts[item.pk] or item.abstract for item in pair))
        contexts.append({"sides": list(zip(pair, compared, strict=True))})
    return contexts
