"""Suggestions for records that are not stored, as the API and the command give them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from classifier.examples import Text
from library.formats.record import FormatError, Row
from library.models import Document, Scheme
from library.services.documents.reading import LanguageDetector, record_text
from library.services.topics.schemes import main_scheme
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import explanations
from library.services.trained.explanations import Question, Why
from library.services.trained.suggestions import Suggestion, active_models, ranking_as_json, suggest

MOST_RANKED = 1000


class Read(NamedTuple):
    """All that classifying needs of a row. Unlike the row, it can be sent to another process."""

    id: str | None
    text: Text | None
    language: str = ""  # as the record states it
    error: str = ""  # why there is no text


def read(row: Row) -> Read:
    try:
        if row.record is None:
            raise FormatError(row.error)
        return Read(_id_of(row), record_text(row.record), row.record.language)
    except FormatError as error:
        return Read(_id_of(row), None, error=str(error))


def classify(
    rows: Iterable[Read],
    scheme: Scheme | None = None,
    *,
    explain: bool = True,
    limit: int | None = None,
    branch: int | None = None,
) -> list[dict[str, Any]]:
    """`limit` is the length of each ranking, by default what suits the scheme's kind."""
    scheme = scheme or main_scheme()
    detector, tree, models = LanguageDetector(), current_tree(scheme.pk), active_models(scheme.pk)
    texts: dict[int, Text] = {}
    languages, replies = [], []
    for place, row in enumerate(rows):
        reply: dict[str, Any] = {"id": row.id, "scheme": scheme.slug}
        if row.text is None:
            reply |= {**as_json(Suggestion("", "unreadable"), tree), "language": None, "error": row.error}
        else:
            texts[place] = row.text
            languages.append(row.language or detector.detect(row.text))
        replies.append(reply)
    found = suggest(list(texts.values()), languages, models, tree, limit, explain, branch)
    found = [replace(own, ranking=own.ranking[:limit]) for own in found] if limit else found
    suggestions = dict(zip(texts, found, strict=True))
    for place, suggestion in suggestions.items():
        replies[place] |= as_json(suggestion, tree)
    if explain:
        asked = {
            place: Question(
                texts[place], own.language, own.suggested, answered=own.explanation, ranked=list(dict(own.ranking))
            )
            for place, own in suggestions.items()
            if own.suggested or own.ranking
        }
        answers = dict(zip(asked, explanations.explain(list(asked.values()), models, tree, scheme.pk), strict=True))
        for place, reply in enumerate(replies):
            reply |= why_as_json(answers.get(place) or Why(), tree, reply["language"] or "")
    return replies


def branch_named(name: str | None, scheme: Scheme) -> int | None:
    """By any name that a record could give the topic at its top: also a path, a URI or a class number."""
    return current_tree(scheme.pk).get(name) if name and name.strip() else None


def _id_of(row: Row) -> str | None:
    """A record goes by its owner's id, and a whole file by its name."""
    return (row.record and row.record.id) or (row.file if row.number is None else "") or None


def as_json(suggestion: Suggestion, tree: TopicTree) -> dict[str, Any]:
    language = suggestion.language
    return {
        "language": language,
        "decision": "review" if suggestion.reason else "archive",
        "reason": str(suggestion.reason) or None,
        "partial": str(suggestion.partial) or None,
        "topics": tree.names(suggestion.topics, language),
        "ranking": ranking_as_json(suggestion.ranking, tree, language),
    }


def why_as_json(why: Why, tree: TopicTree, language: str = "") -> dict[str, Any]:
    grounds = [
        {
            "topic": tree.name(topic, language),
            "uri": tree.topics[topic].public_uri,
            "name": reasons.name or None,
            "words": list(reasons.words),
            "similar": list(map(_named, reasons.similar)),
            "beside": tree.name(reasons.beside, language) if reasons.beside else None,
        }
        for topic, reasons in why.reasons.items()
    ]
    return {
        "words": [{"word": word, "weight": weight} for word, weight in why.words],
        "similar": [
            {
                **_named(document),
                "topics": tree.names(why.labels[document.pk], document.language),
                "similarity": similarity,
            }
            for document, similarity in why.similar
        ],
        **({"grounds": grounds} if grounds else {}),
    }


def _named(document: Document) -> dict[str, Any]:
    return {"id": document.pk, "external_id": document.external_id, "title": str(document)}
