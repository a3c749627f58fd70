"""People's labels that the active models, when they had not trained on the document, most disagree with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db.models import F, Q, QuerySet

from library.models import MAIN, Document, DoubtfulLabel, Filing, bulk
from library.models.placements import placed_in
from library.services.topics.topic_tree import TopicTree, current_tree

if TYPE_CHECKING:
    from classifier.evaluation.figures import HeldOut

MOST = 5000  # in one scheme and language


def still_open(scheme_id: int = MAIN) -> QuerySet[DoubtfulLabel]:
    """`labels.confirm_many` settles one, whether it keeps the label or changes it."""
    unsettled = DoubtfulLabel.objects.filter(scheme=scheme_id, settled=False, document__trashed_at=None)
    return placed_in(unsettled, scheme_id, "document__").filter(Q(its_filing=Filing.CONFIRMED, its_topics=F("topics")))


def renew(language: str, held_out: "HeldOut", scheme_id: int = MAIN) -> None:
    """Replace the list of a scheme and language by that of the model which becomes active."""
    listed = DoubtfulLabel.objects.filter(scheme=scheme_id, document__language=language)
    listed.filter(settled=False).delete()
    stood_by = dict(listed.values_list("document_id", "topics"))
    tree = current_tree(scheme_id)
    learned = dict(zip(held_out.keys.tolist(), held_out.true, strict=True))
    doubtful = [
        doubt
        for doubt in held_out.doubtful(MOST + len(stood_by))
        if _contradicts(doubt.suggested, learned[doubt.key], tree)
    ]
    documents = Document.objects.confirmed(scheme_id).filter(
        pk__in=[doubt.key for doubt in doubtful], language=language
    )
    # Not a label that has changed since the model learned it, nor one that a person has stood by.
    standing = {
        key: topics
        for key, topics in documents.values_list("id", F("its_topics"))
        if set(learned[key]) == set(topics) != set(stood_by.get(key, ()))
    }
    listed.filter(document_id__in_array=standing).delete()
    bulk.insert(
        [
            DoubtfulLabel(
                document_id=key, scheme_id=scheme_id, topics=standing[key], suggested=list(suggested), strength=strength
            )
            for key, suggested, strength in doubtful
            if key in standing
        ]
    )


def _contradicts(suggested: Sequence[int], label: Sequence[int], tree: TopicTree) -> bool:
    """An answer that is only broader than the label, as 621.3 is than 621.382, does not."""
    above = {broader for topic in label for broader in tree.live_lineage(topic)[:-1]}
    return not above.issuperset(tree.suggestible(suggested))
