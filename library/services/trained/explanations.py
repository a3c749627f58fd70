"""Why a topic fits a text: the words that speak for it, and the most similar confirmed documents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.db.models import F

from classifier.examples import ClassifierError, Explanation, Text
from library.models import MAIN, Document, TrainedModel
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import model_files
from library.services.trained.suggestions import active_models

# Somebody is waiting for the answer, so a book is explained by its first hundred pages or so.
LONGEST = 200_000


@dataclass(frozen=True)
class Question:
    text: Text
    language: str
    topics: Sequence[int]
    document_id: int | None = None  # a stored document is not listed as similar to itself
    answered: Explanation | None = None  # by the model, when it suggested these topics


@dataclass(frozen=True)
class Why:
    words: list[tuple[str, float]] = field(default_factory=list)  # as they stand in the text, the weightiest first
    similar: list[tuple[Document, float]] = field(default_factory=list)  # the most similar first
    labels: dict[int, list[int]] = field(default_factory=dict)  # the topics of each of those, in the same scheme


def explain(
    questions: Sequence[Question],
    models: Mapping[str, TrainedModel] | None = None,
    tree: TopicTree | None = None,
    scheme_id: int = MAIN,
) -> list[Why]:
    """By the active models, in three queries for any number of texts. Without a model, the answer is empty."""
    explanations = _from_models(
        questions, active_models(scheme_id) if models is None else models, tree or current_tree(scheme_id)
    )
    keys = {key for explanation in explanations.values() for key, _similarity in explanation.similar}
    # The model names documents that it learned from, and some may have been binned or lost their label since.
    query, parameters = _confirmed_query(scheme_id)
    confirmed = {item.pk: item for item in Document.objects.raw(query, [*parameters, list(keys)])} if keys else {}
    answers = [Why() for _question in questions]
    for place, explanation in explanations.items():
        others = [
            (confirmed[key], similarity)
            for key, similarity in explanation.similar
            if key in confirmed and key != questions[place].document_id
        ]
        labels = {document.pk: vars(document)["label"] for document, _similarity in others}
        answers[place] = Why(explanation.words, sorted(others, key=lambda other: -other[1]), labels)
    return answers


@cache
def _confirmed_query(scheme_id: int) -> tuple[str, tuple[Any, ...]]:
    """Its last parameter, a list of ids, is left open. Building it costs more than running it and the model."""
    documents = Document.objects.confirmed(scheme_id).named().annotate(label=F("its_topics"))
    query, parameters = documents.only("title", "filename", "external_id", "language", "topics").query.sql_with_params()
    return f"SELECT * FROM ({query}) confirmed WHERE id = ANY(%s::bigint[])", parameters


def _from_models(
    questions: Sequence[Question], models: Mapping[str, TrainedModel], tree: TopicTree
) -> dict[int, Explanation]:
    places: dict[str, list[int]] = defaultdict(list)
    explanations: dict[int, Explanation] = {}
    for place, question in enumerate(questions):
        if question.answered:
            explanations[place] = question.answered
        else:
            places[question.language].append(place)
    for language in places.keys() & models.keys():
        try:
            model = model_files.load(models[language])
        except ClassifierError:
            continue  # filing reports a lost model, and has it rebuilt
        asked = [questions[place] for place in places[language]]
        texts = [Text(question.text.title, question.text.body[:LONGEST]) for question in asked]
        known = _as_the_model_knows_them(model.topics, tree)
        topics = [[old for topic in tree.live_ids(question.topics) for old in known[topic]] for question in asked]
        explanations.update(zip(places[language], model.explain(texts, topics), strict=True))
    return explanations


def _as_the_model_knows_them(topics: Sequence[int], tree: TopicTree) -> dict[int | None, list[int]]:
    """For each of today's topics, those of the model that it stands for after any merges."""
    known: dict[int | None, list[int]] = defaultdict(list)
    for topic in topics:
        known[tree.live(topic)].append(topic)
    return known
