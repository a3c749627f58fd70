"""Giving a document labels at the desk, in any of its schemes, in such a way that they can be taken back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from django.contrib.auth.models import User

from library.models import Document, DoubtfulLabel, Filing, LabelSource, Placed, Priority, Stage, bulk
from library.models.placements import LABEL_FIELDS, PARTIAL
from library.services.base import work
from library.services.base.changes import labels_changed
from library.services.documents import labels, placements
from library.services.promise import spot_checks
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels
from library.services.trained.suggestions import active_models


class Earlier(TypedDict):
    """How a document stood in one scheme before a decision. It travels in a receipt, as JSON."""

    scheme: int
    topics: list[int]
    source: str
    filing: str
    reason: str
    doubted: bool


def as_it_stands(placed: Placed, *, doubted: bool = False) -> Earlier:
    return Earlier(
        scheme=placed.scheme_id,
        topics=placed.topics,
        source=placed.label_source,
        filing=placed.filing,
        reason=placed.reason,
        doubted=doubted,
    )


def give(document: Document, scheme_id: int, topics: Sequence[int], user: User, source: str = "") -> Earlier:
    """Confirm topics for a locked document. Returns what they replaced."""
    [placed] = placements.in_scheme([document], scheme_id)
    earlier = as_it_stands(placed, doubted=doubtful_labels.still_open(scheme_id).filter(document=document).exists())
    source = source or (LabelSource.SPOT_CHECK if spot_checks.is_open(placed) else LabelSource.REVIEW)
    labels.confirm(document, topics, user, source=LabelSource(source), scheme_id=scheme_id)
    return earlier


def take_back(decided: Sequence[tuple[Document, Sequence[Earlier]]], user: User | None) -> None:
    """Give locked documents their earlier labels. Their history keeps both the decision and its undoing."""
    by_scheme: dict[int, dict[Document, Earlier]] = defaultdict(dict)
    for document, replaced in decided:
        document.revision += 1
        for earlier in replaced:
            by_scheme[earlier["scheme"]][document] = earlier
    bulk.update([document for document, _replaced in decided], ["revision"])
    for scheme_id, states in by_scheme.items():
        _take_back_in(scheme_id, states, user)


def _take_back_in(scheme_id: int, states: dict[Document, Earlier], user: User | None) -> None:
    tree, history, restored = current_tree(scheme_id), [], placements.in_scheme(list(states), scheme_id)
    for placed, earlier in zip(restored, states.values(), strict=True):
        label = labels.set_label(placed, tree.live_ids(earlier["topics"]), earlier["source"] or LabelSource.REVIEW)
        label.user = user
        history.append(label)
        if not placed.topics and earlier["filing"] != Filing.UNFILED:
            placed.filing, placed.reason = Filing.REVIEW, earlier["reason"]
        elif placed.filing == Filing.AUTOMATIC and earlier["reason"] in PARTIAL:
            placed.reason = earlier["reason"]
        if earlier["doubted"]:
            doubt = DoubtfulLabel.objects.filter(document=placed.document, scheme=scheme_id)
            doubt.update(settled=False, topics=placed.topics)
    placements.save(restored, LABEL_FIELDS)
    bulk.insert(history)
    labels_changed((document.language for document in states), scheme_id)
    # A model that came meanwhile passed these over, as a person had filed them.
    active = {trained.pk for trained in active_models(scheme_id).values()}
    unseen = [placed.document_id for placed in restored if not placed.topics and placed.model_id not in active]
    work.request(Document.objects.filter(pk__in=unseen), Stage.FILING, Priority.AGAIN, scheme_id)
