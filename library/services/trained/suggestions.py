"""What the active models say about texts. Filing, the API and the command all ask here."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from classifier.examples import ClassifierError, Explanation, Prediction, Text
from classifier.model.policy import Policy, Verdict
from library.models import MAIN, Reason, TrainedModel
from library.services.base.changes import labels_changed
from library.services.topics.scopes import scope_of
from library.services.topics.topic_tree import TopicTree
from library.services.trained import corrections

logger = logging.getLogger(__name__)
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
    topics: list[int] = field(default_factory=list)  # what it is filed under, if it may be; otherwise `suggested`
    ranking: list[tuple[int, float]] = field(default_factory=list)
    confidence: float | None = None
    worth: float = 0.0
    explanation: Explanation | None = None
    suggested: list[int] = field(default_factory=list)  # the whole answer, of which `topics` may be the sure part
    partial: str = ""  # what the filing leaves open, as in `Placed.partial`


def active_models(scheme_id: int = MAIN) -> dict[str, TrainedModel]:
    """By language."""
    return {model.language: model for model in TrainedModel.objects.raw(_ACTIVE, [scheme_id])}


def live_ranking(ranking: Iterable[Sequence[Any]], tree: TopicTree) -> list[tuple[int, float]]:
    """Pairs of a topic and its score, in today's topics: retired and barred ones drop out; merged keep the best."""
    scores: dict[int, float] = {}
    for topic_id, score in ranking:
        if (live := tree.live(topic_id)) and not tree.topics[live].barred:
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
    limit: int | None = None,
    explain: bool = False,
    branch: int | None = None,
) -> list[Suggestion]:
    """Without a `limit`, a ranking is as long as suits the kind of scheme. A `branch` is a topic and all below it."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, language in enumerate(languages):
        places[language].append(place)
    suggestions = [Suggestion(language, Reason.NO_MODEL) for language in languages]
    lineages = cache(tree.live_lineage)
    for language in places.keys() & models.keys():
        trained = models[language]
        try:
            model = corrections.model_of(trained)
        except ClassifierError as error:
            _give_up(trained, error)
            continue
        policy = Policy.from_json(trained.policy)
        planned = policy if trained.planned == trained.policy else Policy.from_json(trained.planned)
        own, shown = [texts[place] for place in places[language]], limit or planned.offered
        predictions = model.predict(own, max(shown, planned.candidates), explain=explain, scope=scope_of(tree, branch))
        # A ranking that is held to one branch says nothing of whether the document belongs in it.
        lineage = None if branch else lineages
        for place, prediction in zip(places[language], predictions, strict=True):
            verdict = policy.decide(prediction, lineage)
            if verdict.reason and policy is not planned:
                verdict = Verdict(planned.decide(prediction, lineage).reason or Reason.TIGHTENED)
            suggestions[place] = _in_todays_topics(prediction, verdict, trained, tree, shown)
    return suggestions


def _in_todays_topics(
    prediction: Prediction, verdict: Verdict, trained: TrainedModel, tree: TopicTree, shown: int
) -> Suggestion:
    """Topics may have been merged or retired since the model was trained."""
    ranking = live_ranking(prediction.ranking[: max(shown, len(prediction.topics), len(verdict.topics))], tree)
    retired = not all(map(tree.live, prediction.topics))
    filed, reason = tree.suggestible(verdict.topics), verdict.reason
    # Subjects stand each by itself, so losing one takes nothing from the others.
    if retired and not (filed and trained.policy.get("per_subject")):
        reason = Reason.RETIRED_TOPIC
    elif not (reason or filed):
        reason = Reason.UNSURE
    suggested = tree.live_ids(prediction.topics) or [topic for topic, _score in ranking[:1] if retired]
    if not reason and verdict.partial != Reason.BROADER_CLASS:
        suggested = list(dict.fromkeys([*filed, *suggested]))
    return Suggestion(
        trained.language,
        reason=reason,
        model=trained,
        topics=suggested if reason else filed,
        ranking=ranking,
        confidence=prediction.confidence if reason else verdict.confidence,
        worth=prediction.worth,
        explanation=None if retired else prediction.explanation,
        suggested=suggested,
        partial="" if reason else verdict.partial,
    )


def _give_up(trained: TrainedModel, error: ClassifierError) -> None:
    """A model that cannot be loaded is rebuilt from the labels. Until then its documents go to review."""
    logger.error("Model %s cannot be loaded: %s", trained, error)
    if TrainedModel.objects.filter(pk=trained.pk, active=True).update(active=False, held=False):
        labels_changed([trained.language], trained.scheme_id)
