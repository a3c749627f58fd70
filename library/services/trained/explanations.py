"""Why a topic fits a text: its name or other words in the text, and the most similar confirmed documents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.db.models import F

from classifier.examples import Abridged, ClassifierError, Explanation, Grounds, Text
from library.models import MAIN, Document, TrainedModel
from library.services.documents.visibility import STAFF, Visibility
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import corrections
from library.services.trained.suggestions import active_models

if TYPE_CHECKING:
    from classifier.model.base import Model

# Somebody is waiting for the answer, so a book is explained by its first hundred pages or so.
LONGEST = 200_000
_SHORT_RANKING = 5  # so few classes are explained well enough all together
_MOST_APART, _LONGEST_APART, _WORDS_APART = 20, 20_000, 3  # where a model must read a text again for each topic


@dataclass(frozen=True)
class Question:
    text: Text
    language: str
    topics: Sequence[int]
    document_id: int | None = None  # a stored document is not listed as similar to itself
    answered: Explanation | None = None  # by the model, when it suggested these topics
    ranked: Sequence[int] = ()  # the suggestions that should each say why


@dataclass(frozen=True)
class Reasons:
    """`Grounds` as they stand today."""

    name: str
    words: Sequence[str]
    similar: Sequence[Document]  # confirmed, and still filed under the topic
    beside: int | None


@dataclass(frozen=True)
class Why:
    words: list[tuple[str, float]] = field(default_factory=list)  # as they stand in the text, the weightiest first
    similar: list[tuple[Document, float]] = field(default_factory=list)  # the most similar first
    labels: dict[int, list[int]] = field(default_factory=dict)  # the topics of each of those, in the same scheme
    reasons: dict[int, Reasons] = field(default_factory=dict)  # by topic, in the order of the ranking


def explain(
    questions: Sequence[Question],
    models: Mapping[str, TrainedModel] | None = None,
    tree: TopicTree | None = None,
    scheme_id: int = MAIN,
    *,
    visible: Visibility = STAFF,
) -> list[Why]:
    """By the active models, in three queries for any number of texts. Without a model, the answer is empty."""
    tree = tree or current_tree(scheme_id)
    explanations = _from_models(questions, active_models(scheme_id) if models is None else models, tree)
    keys = {key for explanation in explanations.values() for key in _documents_in(explanation)}
    if keys and not visible.is_staff:
        keys = set(visible.with_text().filter(pk__in_array=keys).values_list("pk", flat=True))
    # The model names documents that it learned from, and some may have been binned or lost their label since.
    query, parameters = _confirmed_query(scheme_id)
    confirmed = {item.pk: item for item in Document.objects.raw(query, [*parameters, list(keys)])} if keys else {}
    answers = [Why() for _question in questions]
    for place, explanation in explanations.items():
        question = questions[place]
        cited = _documents_in(explanation) - {question.document_id}
        named = {key: confirmed[key] for key in cited if key in confirmed}
        others = [(named[key], similarity) for key, similarity in explanation.similar if key in named]
        labels = {document.pk: _label_of(document) for document, _similarity in others}
        reasons = _reasons(question.ranked, explanation.grounds, named, tree)
        answers[place] = Why(explanation.words, sorted(others, key=lambda other: -other[1]), labels, reasons)
    return answers


def _documents_in(explanation: Explanation) -> set[int]:
    of_topics = (grounds.similar for grounds in explanation.grounds.values())
    return {*dict(explanation.similar), *chain.from_iterable(of_topics)}


def _label_of(confirmed: Document) -> list[int]:
    return vars(confirmed)["label"]


def _reasons(
    ranked: Sequence[int], given: Mapping[int, Grounds], documents: Mapping[int, Document], tree: TopicTree
) -> dict[int, Reasons]:
    found = {}
    for topic in ranked if given else ():
        if grounds := next((given[old] for old in tree.with_merged(topic) if old in given), None):
            similar = [documents[key] for key in grounds.similar if key in documents]
            similar = [document for document in similar if topic in _label_of(document)]
            beside = next((other for other in tree.suggestible([grounds.beside or 0]) if other != topic), None)
            if grounds.name or grounds.words or similar or beside:
                found[topic] = Reasons(grounds.name, grounds.words, similar, beside)
    return found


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
        if not question.answered or _lacks_grounds(question, question.answered, models):
            places[question.language].append(place)
    for language in places.keys() & models.keys():
        try:
            model = corrections.model_of(models[language])
        except ClassifierError:
            continue  # filing reports a lost model, and has it rebuilt
        unanswered = {place: questions[place] for place in places[language] if place not in explanations}
        texts = [_opening(question.text) for question in unanswered.values()]
        whole = model.gives_grounds
        topics = [_as_known([*own.topics, *(own.ranked if whole else ())], tree) for own in unanswered.values()]
        explanations.update(zip(unanswered, model.explain(texts, topics), strict=True))
        for place in places[language]:
            if not whole and _lacks_grounds(questions[place], explanations[place], models):
                explanations[place] = _topic_by_topic(questions[place], explanations[place], model, tree)
    return explanations


def _opening(text: Text) -> Text:
    """Names are looked for in all of it, which is quick, since a suggestion may rest on one."""
    return Abridged(text.title, text.body[:LONGEST], text.whole)


def _lacks_grounds(question: Question, explanation: Explanation, models: Mapping[str, TrainedModel]) -> bool:
    of_subjects = question.language in models and models[question.language].policy.get("per_subject")
    return len(question.ranked) > (0 if of_subjects else _SHORT_RANKING) and not explanation.grounds


def _topic_by_topic(question: Question, explanation: Explanation, model: "Model", tree: TopicTree) -> Explanation:
    """For a model that explains only all topics together."""
    ranked, text = question.ranked[:_MOST_APART], Text(question.text.title, question.text.body[:_LONGEST_APART])
    apart = model.explain([text] * len(ranked), [_as_known([topic], tree) for topic in ranked])
    similar = tuple(dict(explanation.similar))
    grounds = {
        topic: Grounds(words=tuple(dict(own.words[:_WORDS_APART])), similar=similar)
        for topic, own in zip(ranked, apart, strict=True)
    }
    return replace(explanation, grounds=grounds)


def _as_known(topics: Sequence[int], tree: TopicTree) -> list[int]:
    """With those that were merged into them since a model was trained. It passes over any that it does not know."""
    return [old for topic in tree.live_ids(topics) for old in tree.with_merged(topic)]
