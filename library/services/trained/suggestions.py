"""What the active models say about texts. Filing, the API and the command all ask here."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from classifier.examples import ClassifierError, Explanation, Prediction, Text
from classifier.model.promise import Policy
from library.models import MAIN, Reason, TrainedModel
from library.services.base.changes import labels_changed
from library.services.topics.topic_tree import TopicTree
from library.services.trained import model_files

logger = logging.getLogger(__name__)
RANKED = 5
# In SQL, because building the query would cost more than the model takes to score a text.
_ACTIVE = """
    SELECT id, scheme_id, language, version, method, file, digest, active, planned, policy, created_at
    FROM library_trainedmodel WHERE active AND scheme_id = %s
"""


@dataclass(frozen=True)
class Suggestion:
    language: str
    reason: str  # why it needs review; empty if it may be archived
    model: TrainedModel | None = None
    topics: list[int] = field(default_factory=list)
    ranking: list[tuple[int, float]] = field(default_factory=list)
    confidence: float | None = None
    worth: float = 0.0
    explanation: Explanation | None = None


def active_models(scheme_id: int = MAIN) -> dict[str, TrainedModel]:
    """By language."""
    return {model.language: model for model in TrainedModel.objects.raw(_ACTIVE, [scheme_id])}


def live_ranking(ranking: Iterable[Sequence[Any]], tree: TopicTree) -> list[tuple[int, float]]:
    """Pairs of a topic and its score, in today's topics: retired ones drop out, and merged ones keep the best score."""
    scores: dict[int, float] = {}
    for topic_id, score in ranking:
        if live := tree.live(topic_id):
            scores.setdefault(live, round(score, 4))
    return list(scores.items())


def ranking_as_json(ranking: Iterable[Sequence[Any]], tree: TopicTree, language: str) -> list[dict[str, Any]]:
    topics = [(tree.topics[topic_id], score) for topic_id, score in live_ranking(ranking, tree)]
    return [
        {"topic": topic.name_in(language), "score": score, "uri": topic.public_uri, "notation": topic.notation or None}
        for topic, score in topics
    ]


def suggest(
    texts: Sequence[Text],
    languages: Sequence[str],
    models: Mapping[str, TrainedModel],
    tree: TopicTree,
    limit: int = RANKED,
    explain: bool = False,
) -> list[Suggestion]:
    places: dict[str, list[int]] = defaultdict(list)
    for place, language in enumerate(languages):
        places[language].append(place)
    suggestions = [Suggestion(language, Reason.NO_MODEL) for language in languages]
    for language in places.keys() & models.keys():
        trained = models[language]
        try:
            model = model_files.load(trained)
        except ClassifierError as error:
            _give_up(trained, error)
            continue
        policy = Policy.from_json(trained.policy)
        planned = policy if trained.planned == trained.policy else Policy.from_json(trained.planned)
        predictions = model.predict([texts[place] for place in places[language]], limit, explain=explain)
        for place, prediction in zip(places[language], predictions, strict=True):
            suggestions[place] = _in_todays_topics(prediction, trained, _reason(prediction, planned, policy), tree)
    return suggestions


def _reason(prediction: Prediction, planned: Policy, policy: Policy) -> str:
    return planned.reason(prediction) or (
        Reason.TIGHTENED if policy is not planned and policy.reason(prediction) else ""
    )


def _in_todays_topics(prediction: Prediction, trained: TrainedModel, reason: str, tree: TopicTree) -> Suggestion:
    """Topics may have been merged or retired since the model was trained."""
    ranking = live_ranking(prediction.ranking, tree)
    retired = not all(map(tree.live, prediction.topics))
    return Suggestion(
        trained.language,
        reason=Reason.RETIRED_TOPIC if retired else reason,
        model=trained,
        topics=tree.live_ids(prediction.topics) or [topic for topic, _score in ranking[:1] if retired],
        ranking=ranking,
        confidence=prediction.confidence,
        worth=prediction.worth,
        explanation=None if retired else prediction.explanation,
    )


def _give_up(trained: TrainedModel, error: ClassifierError) -> None:
    """A model that cannot be loaded is rebuilt from the labels. Until then its documents go to review."""
    logger.error("Model %s cannot be loaded: %s", trained, error)
    if TrainedModel.objects.filter(pk=trained.pk, active=True).update(active=False, held=False):
        labels_changed([trained.language], trained.scheme_id)
