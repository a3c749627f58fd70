"""Spot checks: a random sample of the automatic filings, and the precision that people's answers show.

A check stores only what the model filed. Its answer is read from the document's label, so every way of
labelling answers it, and undoing or correcting that label is followed too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet, Sum
from django.utils.translation import gettext as _

from library.models import (
    CheckRound,
    Document,
    Filing,
    Import,
    ImportRow,
    LabelSource,
    Outcome,
    Preferences,
    SpotCheck,
    bulk,
)
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import document_counts, labels
from library.services.topics.topic_tree import TopicTree, current_tree

MOST_OPEN = 200  # a language
# A round ends after this many answers, so that a long good record cannot hide a recent fall.
ROUND_SIZE = 500
# An import is large from the first of these sizes if it is this share of the library, and always from the second.
_LARGE_IMPORT, _LARGE_SHARE = (300, 5000), 0.05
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
    SpotCheck.objects.filter(pk__in_array=[document.pk for document in decided]).delete()
    filed = [document for document in decided if document.filing == Filing.AUTOMATIC]
    usual = Preferences.current().spot_check_share
    for language in sorted({document.language for document in filed} if usual else ()):
        own = [document for document in filed if document.language == language]
        current = _round_for(own)
        share = present_share(current, usual)
        checks = [
            SpotCheck(document_id=item.pk, round=current, topics=item.topics, confidence=item.confidence or 0, lot=lot)
            for item in own
            if (lot := _lot(item)) < share
        ]
        if checks:
            bulk.insert(checks)
            _trim(language)


def present_share(of_round: CheckRound, usual: float) -> float:
    from classifier.model.promise import DENSE_UNTIL, dense_share

    return dense_share(usual) if of_round.dense and of_round.checks.filter(_ANSWERED).count() < DENSE_UNTIL else usual


def _round_for(filed: Sequence[Document]) -> CheckRound:
    """A large import may be unlike all before it, so it is measured in a round of its own."""
    current = current_round(filed[0].language)
    large = Import.objects.filter(pk__gt=current.after_import, dry_run=False, created__gte=_LARGE_IMPORT[0])
    if not large.exists():
        return current
    size = document_counts.live().aggregate(size=Sum("documents"))["size"] or 0
    rows = ImportRow.objects.filter(document_id__in_array=[document.pk for document in filed], effect=Outcome.CREATED)
    large = large.filter(created__gte=min(size * _LARGE_SHARE, _LARGE_IMPORT[1]), pk__in=rows.values("imported"))
    if (newest := large.aggregate(newest=Max("pk"))["newest"]) is None:
        return current
    # Of several workers that file the import, the one that changes this row starts the round.
    if CheckRound.objects.filter(pk=current.pk, after_import__lt=newest).update(after_import=newest):
        if current.dense and not current.checks.filter(_ANSWERED).exists():
            return current
        start_round(current.language)
    return current_round(current.language)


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


def start_round(language: str, *, dense: bool = True) -> CheckRound:
    last = CheckRound.objects.filter(language=language).aggregate(last=Max("after_import"))["last"] or 0
    target = Preferences.current().target_precision
    return CheckRound.objects.create(language=language, target=target, dense=dense, after_import=last)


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
