"""What the active models say about texts. Filing, the API and the command all ask here."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from classifier.examples import ClassifierError, Prediction, Text
from classifier.promise import Policy
from library.formats.record import FormatError, Row
from library.models import Reason, TrainedModel
from library.services import model_files
from library.services.labels import labels_changed
from library.services.reading import LanguageDetector, record_text
from library.services.topic_tree import TopicTree, current_tree

logger = logging.getLogger(__name__)
RANKED = 5


@dataclass(frozen=True)
class Suggestion:
    language: str
    reason: str  # why it needs review; empty if it may be archived
    model: TrainedModel | None = None
    topics: list[int] = field(default_factory=list)
    ranking: list[tuple[int, float]] = field(default_factory=list)
    confidence: float | None = None


def active_models() -> dict[str, TrainedModel]:
    return {
        model.language: model
        for model in TrainedModel.objects.filter(active=True).defer("evaluation", "details")
    }


def suggest(
    texts: Sequence[Text],
    languages: Sequence[str],
    models: Mapping[str, TrainedModel],
    tree: TopicTree,
    limit: int = RANKED,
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
        predictions = model.predict([texts[place] for place in places[language]], limit)
        for place, prediction in zip(places[language], predictions, strict=True):
            suggestions[place] = _in_todays_topics(prediction, trained, policy, tree)
    return suggestions


def _in_todays_topics(
    prediction: Prediction, trained: TrainedModel, policy: Policy, tree: TopicTree
) -> Suggestion:
    """Topics may have been merged or retired since the model was trained."""
    ranking: dict[int, float] = {}
    for topic_id, score in prediction.ranking:
        if live := tree.live(topic_id):
            ranking.setdefault(live, round(score, 4))
    retired = not all(map(tree.live, prediction.topics))
    return Suggestion(
        trained.language,
        reason=Reason.RETIRED_TOPIC if retired else policy.reason(prediction),
        model=trained,
        topics=tree.live_ids(prediction.topics) or (list(ranking)[:1] if retired else []),
        ranking=list(ranking.items()),
        confidence=prediction.confidence,
    )


def _give_up(trained: TrainedModel, error: ClassifierError) -> None:
    """A model that cannot be loaded is rebuilt from the labels. Until then its documents go to review."""
    logger.error("Model %s cannot be loaded: %s", trained, error)
    if TrainedModel.objects.filter(pk=trained.pk, active=True).update(active=False, held=False):
        labels_changed([trained.language])


def classify(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """A suggestion for each row, as the API and the command give it. Nothing is stored."""
    detector, tree = LanguageDetector(), current_tree()
    texts: dict[int, Text] = {}
    languages, replies = [], []
    for place, row in enumerate(rows):
        record = row.record
        reply: dict[str, Any] = {"id": _id_of(row)}
        try:
            if record is None:
                raise FormatError(row.error)
            texts[place] = record_text(record)
            languages.append(record.language or detector.detect(texts[place]))
        except FormatError as error:
            reply |= {**as_json(Suggestion("", "unreadable"), tree), "language": None, "error": str(error)}
        replies.append(reply)
    suggestions = suggest(list(texts.values()), languages, active_models(), tree)
    for place, suggestion in zip(texts, suggestions, strict=True):
        replies[place] |= as_json(suggestion, tree)
    return replies


def _id_of(row: Row) -> str | None:
    """A record goes by its owner's id, and a whole file by its name."""
    return (row.record and row.record.id) or (row.file if row.number is None else "") or None


def as_json(suggestion: Suggestion, tree: TopicTree) -> dict[str, Any]:
    language = suggestion.language
    return {
        "language": language,
        "decision": "review" if suggestion.reason else "archive",
        "reason": str(suggestion.reason) or None,
        "topics": tree.names(suggestion.topics, language),
        "ranking": [
            {"topic": tree.name(topic_id, language), "score": score} for topic_id, score in suggestion.ranking
        ],
    }
