"""Spot checks: a random sample of the automatic filings, and the precision that people's answers show.

A check stores only what the model filed. Its answer is read from the document's label, so every way of
labelling answers it, and undoing or correcting that label is followed too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from library.models import CheckRound, Document, Filing, LabelSource, Preferences, SpotCheck, bulk
from library.services import labels
from library.services.errors import ChangedMeanwhile
from library.services.topic_tree import TopicTree, current_tree

MOST_OPEN = 200  # a language
# A round ends after this many answers, so that a long good record cannot hide a recent fall.
ROUND_SIZE = 500
IN_TURN = ("-round", "lot")

# A label that came from another tool has no model here, and is under no promise of ours.
_OPEN = Q(document__filing=Filing.AUTOMATIC, document__trashed_at=None, document__model__isnull=False)
_ANSWERED = Q(document__filing=Filing.CONFIRMED) & ~Q(document__label_source=LabelSource.BULK)


@dataclass(frozen=True)
class Measure:
    """What one round's checks show."""

    round: CheckRound
    answers: list[tuple[float, bool]]  # each filing's confidence, and whether it was right

    @property
    def checked(self) -> int:
        return len(self.answers)

    @cached_property
    def right(self) -> int:
        return sum(was_right for _confidence, was_right in self.answers)

    @property
    def precision(self) -> float | None:
        return self.right / self.checked if self.checked else None

    @cached_property
    def interval(self) -> tuple[float, float]:
        from classifier.statistics import precision_interval  # numpy, which most processes do without

        return precision_interval(self.right, self.checked)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        return "under" if high < self.round.target else "met" if low >= self.round.target else "undecided"


def open_checks() -> QuerySet[SpotCheck]:
    return SpotCheck.objects.filter(_OPEN)


def is_open(document: Document) -> bool:
    """Whether the model's answer should be hidden. For a list, use `prefetch_related("spot_check")`."""
    ours = document.filing == Filing.AUTOMATIC and document.model_id is not None
    return ours and document.trashed_at is None and hasattr(document, "spot_check")


def draw(decided: Sequence[Document]) -> None:
    """Draw among the documents that a model has just decided about, in the transaction that files them."""
    if not decided:
        return
    SpotCheck.objects.filter(pk__among=[document.pk for document in decided]).delete()
    share = Preferences.current().spot_check_share
    drawn = [
        (document, lot)
        for document in decided
        if document.filing == Filing.AUTOMATIC and (lot := _lot(document)) < share
    ]
    for language in {document.language for document, _own in drawn}:
        current = current_round(language)
        bulk.insert(
            [
                SpotCheck(
                    document_id=item.pk, round=current, topics=item.topics, confidence=item.confidence or 0, lot=lot
                )
                for item, lot in drawn
                if item.language == language
            ]
        )
        _trim(language)


def _lot(document: Document) -> float:
    """Random, but the same whenever it is asked for, so that filing a document again gives it no second chance."""
    digest = blake2b(f"{document.pk} {document.fingerprint}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def _trim(language: str) -> None:
    """Keep the lowest lots. They are a fair sample of a large import, which its first documents would not be."""
    surplus = open_checks().filter(round__language=language).order_by(*IN_TURN).values("pk")[MOST_OPEN:]
    free = SpotCheck.objects.filter(pk__in=surplus).select_for_update(skip_locked=True)
    SpotCheck.objects.filter(pk__in=free.values("pk")).delete()


def answer(document: Document, topics: Sequence[int], user: User | None, revision: int | None = None) -> bool:
    """Give a drawn document its topics, and return whether the model was right."""
    if not is_open(document):
        raise ChangedMeanwhile(_("This document no longer waits for a spot check."))
    filed = document.spot_check.topics
    seen = document.revision if revision is None else revision
    labels.confirm(document, topics, user, source=LabelSource.SPOT_CHECK, revision=seen)
    return _was_right(filed, document.topics, current_tree())


def _was_right(filed: Sequence[int], given: Sequence[int], tree: TopicTree) -> bool:
    return set(tree.live_ids(filed)) <= set(tree.live_ids(given))


def current_round(language: str) -> CheckRound:
    return CheckRound.objects.filter(language=language).order_by("id").last() or start_round(language)


def start_round(language: str) -> CheckRound:
    return CheckRound.objects.create(language=language, target=Preferences.current().target_precision)


def measure(of_round: CheckRound) -> Measure:
    tree = current_tree()
    answered = of_round.checks.filter(_ANSWERED).values_list("confidence", "topics", "document__topics")
    # A filing under a topic that has since been retired can no longer be judged.
    answers = [(sure, _was_right(filed, given, tree)) for sure, filed, given in answered if all(map(tree.live, filed))]
    return Measure(of_round, answers)


def measures(language: str) -> tuple[Measure | None, Measure | None]:
    """Of the current round, and of the last one before it that has answers."""
    rounds = CheckRound.objects.filter(language=language).order_by("-id")
    if (current := rounds.first()) is None:
        return None, None
    answered = SpotCheck.objects.filter(_ANSWERED, round__language=language, round__lt=current)
    earlier = answered.select_related("round").order_by("-round").first()
    return measure(current), measure(earlier.round) if earlier else None
