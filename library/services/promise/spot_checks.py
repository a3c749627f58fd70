"""Spot checks: a random sample of the automatic filings, and the precision that people's answers show.

A check stores only what the model filed. Its answer is read from the document's label, so every way of
labelling answers it, and undoing or correcting that label is followed too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from library.models import (
    MAIN,
    CheckRound,
    Document,
    Filing,
    Import,
    ImportRow,
    Label,
    LabelSource,
    Outcome,
    Placed,
    Preferences,
    Reason,
    Scheme,
    SpotCheck,
    TrainedModel,
    bulk,
)
from library.models.placements import placed_in
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import document_counts, labels, placements
from library.services.topics.topic_tree import TopicTree, current_tree, name_key

MOST_OPEN = 200  # in one scheme and language
# A round ends after this many answers, so that a long good record cannot hide a recent fall.
ROUND_SIZE = 500
# An import is large from the first of these sizes if it is this share of the library, and always from the second.
_LARGE_IMPORT, _LARGE_SHARE = (300, 5000), 0.05
IN_TURN = ("-round", "lot")

# A label that came from another tool has no model here, and is under no promise of ours.
_OPEN = Q(its_filing=Filing.AUTOMATIC, document__trashed_at=None, its_model__isnull=False)


@dataclass(frozen=True)
class Measure:
    """What one round's checks show."""

    round: CheckRound
    # The confidence of each filing or, if they are subjects, of each of its topics; and whether it was right.
    answers: list[tuple[float, bool]]
    checks: Sequence[int] = ()  # the check that each answer is from

    @property
    def documents(self) -> int:
        return len(set(self.checks))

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
        from classifier.statistics import design_effect, precision_interval  # numpy, which most processes do without

        together = design_effect([was_right for _confidence, was_right in self.answers], self.checks)
        return precision_interval(self.right / together, self.checked / together)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        return "under" if high < self.round.target else "met" if low >= self.round.target else "undecided"


def _checks(scheme_id: int) -> QuerySet[SpotCheck]:
    return placed_in(SpotCheck.objects.filter(scheme=scheme_id), scheme_id, "document__")


def answered(scheme_id: int = MAIN) -> QuerySet[SpotCheck]:
    """Each with the topics that it was `given`. A label given in bulk is no answer, and takes none back."""
    history = Label.objects.filter(document=OuterRef("document"), scheme=scheme_id).exclude(source=LabelSource.BULK)
    last = history.order_by("-id")[:1]
    checks = _checks(scheme_id).filter(Q(its_filing=Filing.CONFIRMED)).alias(by=Subquery(last.values("source")))
    return checks.annotate(given=Subquery(last.values("topics"))).exclude(Q(by=LabelSource.MODEL) | Q(given=[]))


def _answered(of_round: CheckRound) -> QuerySet[SpotCheck]:
    return answered(of_round.scheme_id).filter(round=of_round)


def open_checks(scheme_id: int = MAIN) -> QuerySet[SpotCheck]:
    return _checks(scheme_id).filter(_OPEN)


def is_open(placed: Placed) -> bool:
    """Whether the model's answer should be hidden. For a list of documents, use `prefetch_related("spot_check")`."""
    return _open_check(placed) is not None


def _open_check(placed: Placed) -> SpotCheck | None:
    if placed.filing != Filing.AUTOMATIC or placed.model_id is None or placed.document.trashed_at:
        return None
    return next((check for check in placed.document.spot_check.all() if check.scheme_id == placed.scheme_id), None)


def choices(placed: Placed, tree: TopicTree) -> list[int]:
    """What to offer with an open check: nothing for a class, and for subjects all that were ranked, by their names.

    Nobody could find a document's subjects in a whole thesaurus unaided. To be shown only those that were assigned
    would give them away, and leave a label that lacks the others.
    """
    check = _open_check(placed)
    ranked = [*check.topics, *(topic for topic, _score in placed.ranking)] if check and check.confidences else []
    return sorted(tree.live_ids(ranked), key=lambda topic: name_key(tree.label(topic, get_language() or "")))


def draw(decided: Sequence[Placed]) -> None:
    """Draw among one scheme's placements that a model has just decided, in the transaction that files them."""
    if not decided:
        return
    scheme_id = decided[0].scheme_id
    SpotCheck.objects.filter(document_id__in_array=[item.document_id for item in decided], scheme=scheme_id).delete()
    filed = [placed for placed in decided if placed.filing == Filing.AUTOMATIC]
    usual = Preferences.current().spot_check_share
    for language in sorted({placed.document.language for placed in filed} if usual else ()):
        own = [placed for placed in filed if placed.document.language == language]
        current = _round_for([placed.document for placed in own], scheme_id)
        share = present_share(current, usual)
        checks = [
            SpotCheck(
                document_id=item.document_id,
                scheme_id=scheme_id,
                round=current,
                topics=item.topics,
                confidence=item.confidence or 0,
                confidences=_chances_of_topics(item) if current.per_subject else [],
                broader=item.partial == Reason.BROADER_CLASS,
                lot=lot,
            )
            for item in own
            if (lot := _lot(item.document)) < share
        ]
        if checks:
            bulk.insert(checks)
            _trim(language, scheme_id)


def _chances_of_topics(placed: Placed) -> list[float]:
    """A ranking's scores are rounded, but the least of these is the filing's confidence, which is not."""
    scores, least = dict(placed.ranking), placed.confidence or 0
    return [max(scores.get(topic, least), least) for topic in placed.topics]


def present_share(of_round: CheckRound, usual: float) -> float:
    from classifier.model.promise import DENSE_UNTIL, dense_share

    return dense_share(usual) if of_round.dense and _answered(of_round).count() < DENSE_UNTIL else usual


def _round_for(filed: Sequence[Document], scheme_id: int) -> CheckRound:
    """A large import may be unlike all before it, so it is measured in a round of its own."""
    current = current_round(filed[0].language, scheme_id)
    large = Import.objects.filter(pk__gt=current.after_import, dry_run=False, created__gte=_LARGE_IMPORT[0])
    if not large.exists():
        return current
    size = document_counts.count()
    rows = ImportRow.objects.filter(document_id__in_array=[document.pk for document in filed], effect=Outcome.CREATED)
    large = large.filter(created__gte=min(size * _LARGE_SHARE, _LARGE_IMPORT[1]), pk__in=rows.values("imported"))
    if (newest := large.aggregate(newest=Max("pk"))["newest"]) is None:
        return current
    # Of several workers that file the import, the one that changes this row starts the round.
    if CheckRound.objects.filter(pk=current.pk, after_import__lt=newest).update(after_import=newest):
        if current.dense and not _answered(current).exists():
            return current
        start_round(current.language, scheme_id)
    return current_round(current.language, scheme_id)


def _lot(document: Document) -> float:
    """Random, but the same whenever it is asked for, so that filing a document again gives it no second chance.

    It is also the same in every scheme, so that one reading of a document answers several checks.
    """
    digest = blake2b(f"{document.pk} {document.fingerprint}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def _trim(language: str, scheme_id: int) -> None:
    """Keep the lowest lots. They are a fair sample of a large import, which its first documents would not be."""
    surplus = open_checks(scheme_id).filter(round__language=language).order_by(*IN_TURN).values("pk")[MOST_OPEN:]
    free = SpotCheck.objects.filter(pk__in=surplus).select_for_update(skip_locked=True)
    SpotCheck.objects.filter(pk__in=free.values("pk")).delete()


def answer(
    document: Document, topics: Sequence[int], user: User | None, revision: int | None = None, scheme_id: int = MAIN
) -> bool:
    """Give a drawn document its topics, and return whether the model was right."""
    if (check := _open_check(*placements.in_scheme([document], scheme_id))) is None:
        raise ChangedMeanwhile(_("This document no longer waits for a spot check."))
    seen = document.revision if revision is None else revision
    labels.confirm(document, topics, user, source=LabelSource.SPOT_CHECK, revision=seen, scheme_id=scheme_id)
    return all(right for _confidence, right in judged(check, topics, current_tree(scheme_id)))


def judged(check: SpotCheck, given: Sequence[int], tree: TopicTree) -> list[tuple[float, bool]]:
    """Its answers, as a `Measure` has them. A filing under a topic that has since been retired gives none."""
    true = set(tree.live_ids(given))
    if check.broader:
        true = true.union(*map(tree.with_broader, true))
    filed = [tree.live(topic) for topic in check.topics]
    if check.confidences:
        return [(sure, topic in true) for topic, sure in zip(filed, check.confidences, strict=True) if topic]
    return [(check.confidence, true.issuperset(filed))] if all(filed) else []


def rounds(language: str, scheme_id: int = MAIN) -> QuerySet[CheckRound]:
    return CheckRound.objects.filter(scheme=scheme_id, language=language)


def current_round(language: str, scheme_id: int = MAIN) -> CheckRound:
    return rounds(language, scheme_id).order_by("id").last() or start_round(language, scheme_id)


def start_round(language: str, scheme_id: int = MAIN, *, dense: bool = True) -> CheckRound:
    last = rounds(language, scheme_id).aggregate(last=Max("after_import"))["last"] or 0
    promise = _promise(language, scheme_id)
    return CheckRound.objects.create(scheme_id=scheme_id, language=language, dense=dense, after_import=last, **promise)


def follow_promise(language: str, scheme_id: int = MAIN) -> None:
    """Spot checks test a promise, not a model: they count on through retrainings, but not for another promise."""
    current = current_round(language, scheme_id)
    if any(getattr(current, name) != value for name, value in _promise(language, scheme_id).items()):
        start_round(language, scheme_id)


def _promise(language: str, scheme_id: int) -> dict[str, Any]:
    scheme = Scheme.objects.get(pk=scheme_id)
    active = TrainedModel.objects.filter(scheme=scheme_id, language=language, active=True)
    per_subject = active.filter(planned__per_subject=True).exists()
    level = None if per_subject else scheme.shallowest_level
    return {"target": scheme.target_precision, "per_subject": per_subject, "shallowest_level": level}


def measure(of_round: CheckRound) -> Measure:
    tree, checks = current_tree(of_round.scheme_id), _answered(of_round)
    found = [(check.pk, one) for check in checks for one in judged(check, check.given, tree)]  # type: ignore[attr-defined]
    return Measure(of_round, [one for _check, one in found], [check for check, _one in found])


def measures(language: str, scheme_id: int = MAIN) -> tuple[Measure | None, Measure | None]:
    """Of the current round, and of the last one before it that has answers."""
    if (current := rounds(language, scheme_id).order_by("id").last()) is None:
        return None, None
    before = answered(scheme_id).filter(round__language=language, round__lt=current)
    earlier = before.select_related("round").order_by("-round").first()
    return measure(current), measure(earlier.round) if earlier else None
