"""What one scheme's models decide about a batch of documents that have been read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from library.models import Document, Filing, Label, LabelSource, Placed, Reason, TrainedModel, bulk
from library.services.base.changes import labels_changed
from library.services.documents import placements
from library.services.documents.labels import set_label, withdraw_guess
from library.services.documents.reading import document_text
from library.services.promise import spot_checks
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained.suggestions import Suggestion, active_models, suggest


@dataclass
class Decisions:
    """They are made in memory, without any lock."""

    scheme_id: int
    models: Mapping[str, TrainedModel]
    tree: TopicTree
    placed: list[Placed]  # one for each document
    new: set[int]  # the documents whose text is new to the library
    decided: list[Placed] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def overtaken(self) -> set[int]:
        """The documents to decide about again, because their model, its threshold or a topic has changed since."""
        if not self.decided:
            return set()
        models, tree = active_models(self.scheme_id), current_tree(self.scheme_id)

        def holds(placed: Placed) -> bool:
            then, now = self.models.get(placed.document.language), models.get(placed.document.language)
            same_model = (then and (then.pk, then.policy)) == (now and (now.pk, now.policy))
            return same_model and (tree is self.tree or tree.suggestible(placed.topics) == placed.topics)

        return {placed.document_id for placed in self.decided if not holds(placed)}

    def record(self, kept: Collection[int]) -> None:
        """For the documents whose placements were written: their history, spot checks and any call for training."""
        bulk.insert([label for label in self.labels if label.document_id in kept])
        spot_checks.draw([placed for placed in self.decided if placed.document_id in kept])
        new = [placed for placed in self.placed if placed.document_id in self.new and placed.document_id in kept]
        # An outdated model is replaced when it is first needed. Until then an upgrade changes nothing in the library.
        outdated = {language for language, trained in self.models.items() if trained.outdated}
        teaching = [own for own in new if own.filing == Filing.CONFIRMED or own.document.language in outdated]
        labels_changed((placed.document.language for placed in teaching), self.scheme_id)


def decide(
    scheme_id: int, documents: Sequence[Document], new: set[int], asked: Mapping[int, Collection[int]]
) -> Decisions:
    """`asked` gives, for each document, the schemes in which it is to be decided anew."""
    placed = placements.in_scheme(documents, scheme_id)
    decisions = Decisions(scheme_id, active_models(scheme_id), current_tree(scheme_id), placed, new)
    decisions.decided = [own for own in placed if _is_open(own, own.document_id in new, asked[own.document_id])]
    texts = [document_text(own.document) for own in decisions.decided]
    languages = [own.document.language for own in decisions.decided]
    for own, found in zip(decisions.decided, suggest(texts, languages, decisions.models, decisions.tree), strict=True):
        decisions.labels += _follow(own, found)
    return decisions


def _is_open(placed: Placed, new: bool, asked: Collection[int]) -> bool:
    if placed.filing == Filing.AUTOMATIC:
        # A new document that is already filed came with a model's label, from an export.
        return placed.scheme_id in asked and not new
    if placed.filing == Filing.REVIEW:
        return placed.scheme_id in asked or new or not asked
    return placed.filing == Filing.UNFILED


def _follow(placed: Placed, suggestion: Suggestion) -> list[Label]:
    """Archive a document or send it to review. Returns the entries for its history."""
    placed.model_id = suggestion.model.pk if suggestion.model else None
    placed.suggested, placed.ranking = suggestion.suggested, suggestion.ranking
    placed.confidence, placed.worth = suggestion.confidence, suggestion.worth
    if placed.reason == Reason.TOPIC_REMOVED:
        return []  # it waits for a person, since the model would only give that topic back
    if not suggestion.reason:
        label = set_label(placed, suggestion.topics, LabelSource.MODEL)
        placed.reason = suggestion.partial
        return [label]
    withdrawn = withdraw_guess(placed)
    placed.filing, placed.reason = Filing.REVIEW, suggestion.reason
    return withdrawn
