"""Asking the model again at the desk, where the ranking that filing stored will not do."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from classifier.examples import Text
from library.models import Filing
from library.services.review.review_selection import Offer
from library.services.topics.topic_tree import TopicTree
from library.services.trained import corrections
from library.services.trained.explanations import LONGEST
from library.services.trained.suggestions import active_models, suggest

FEWEST_SUBJECTS = 10


def corrected(offers: Sequence[Offer], texts: Sequence[Text], tree: TopicTree) -> list[Offer]:
    """A document that waits was scored before the latest corrections. Not a book, of which only a part is at hand."""
    found = list(offers)
    languages = {
        place: offer.placed.document.language
        for place, offer in enumerate(offers)
        if _is_stored_suggestion(offer, tree) and len(texts[place].whole) < LONGEST
    }
    active = active_models(offers[0].placed.scheme_id) if languages else {}
    models = {
        code: model for code, model in active.items() if code in languages.values() and corrections.has_any(model)
    }
    suggestions = suggest([texts[place] for place in languages], list(languages.values()), models, tree)
    for place, fresh in zip(languages, suggestions, strict=True):
        if topics := tree.suggestible(fresh.suggested):
            proposal = replace(
                offers[place].proposal, topics=topics, ranking=fresh.ranking, confidence=fresh.confidence
            )
            found[place] = replace(offers[place], proposal=proposal)
    return found


def _is_stored_suggestion(offer: Offer, tree: TopicTree) -> bool:
    placed, topics = offer.placed, offer.proposal.topics
    return placed.filing == Filing.REVIEW and bool(topics) and topics == tree.suggestible(placed.suggested)


def completed(
    offers: Sequence[Offer], texts: Sequence[Text], tree: TopicTree, branch: int | None, *, of_subjects: bool
) -> list[Offer]:
    """Held to a branch, and with ten or more subjects: a stored ranking may be older than the kind, or than a bar."""
    fewest = min(FEWEST_SUBJECTS, tree.live_count() - len(tree.barred())) if of_subjects else 0
    asked = [
        place
        for place, offer in enumerate(offers)
        if offer.waits and not offer.proposal.blind and (branch or len(offer.proposal.ranking) < fewest)
    ]
    found = list(offers)
    if asked:
        models, languages = (
            active_models(offers[0].placed.scheme_id),
            [offers[at].placed.document.language for at in asked],
        )
        suggestions = suggest([texts[place] for place in asked], languages, models, tree, branch=branch)
        for place, suggestion in zip(asked, suggestions, strict=True):
            found[place] = _with_ranking(offers[place], dict(suggestion.ranking), tree, branch)
    return found


def _with_ranking(offer: Offer, fresh: dict[int, float], tree: TopicTree, branch: int | None) -> Offer:
    """A branch never takes from a document a topic that it already has."""

    def stays(topic: int) -> bool:
        return not branch or topic in offer.placed.topics or branch in tree.with_broader(topic)

    kept = {topic: score for topic, score in offer.proposal.ranking if stays(topic)}
    ranking = [*kept.items(), *((topic, score) for topic, score in fresh.items() if topic not in kept)]
    proposal = replace(offer.proposal, topics=list(filter(stays, offer.proposal.topics)), ranking=ranking)
    if branch and not ranking:
        own = tree.suggestible([branch, *tree.narrower(branch)])[:FEWEST_SUBJECTS]
        note = _("Nothing is suggested within this branch. These are its first topics.")
        proposal = replace(proposal, ranking=list(dict.fromkeys(own).items()), note=note)
    return replace(offer, proposal=proposal)
