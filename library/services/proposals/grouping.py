"""Finding the groups among the documents that wait without a topic, as a job or for a command."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.examples import Progress, Text
from library.models import (
    MAIN,
    UNFINISHED,
    Document,
    Filing,
    Grouping,
    Job,
    JobStatus,
    ProposalState,
    ProposedTopic,
    Reason,
    Stage,
    Status,
    Work,
)
from library.models.documents import DocumentQuerySet
from library.models.topics import NAME_LENGTH
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.documents import document_counts
from library.services.documents.reading import text_of
from library.services.topics.schemes import all_schemes, scheme_with_id
from library.services.topics.topic_tree import current_tree

if TYPE_CHECKING:
    from classifier.proposals.proposing import Group

KINDS = ("propose", "split_proposal")
FEWEST = 10  # waiting documents of a language
MOST_READ = 100_000
_FEWEST_KNOWN, _MOST_KNOWN = 200, 4000
_UNREADABLE = (Reason.EMPTY, Reason.GARBLED, Reason.WRONG_LANGUAGE)
_READ = (Status.REVIEW, Status.ARCHIVED)  # a document that is archived in the main scheme may wait in another
_QUIET = timedelta(seconds=3)  # without an arrival; then an upload of many files has ended
_GROWTH = 0.1  # in the waiting documents, after which they are grouped anew
_HAS_ITS_TOPIC = Q(topic__retired_at=None) | Q(topic__merged_into__isnull=False)


@dataclass(frozen=True)
class Found:
    proposals: list[ProposedTopic]  # not stored
    waiting: int
    read: int


def waiting(scheme_id: int = MAIN) -> DocumentQuerySet:
    """The documents that have no topic, and a text to judge by."""
    documents = Document.objects.in_scheme(scheme_id).filter(Q(its_filing=Filing.REVIEW), status__in=_READ)
    return documents.exclude(Q(its_reason__in=_UNREADABLE))


def waiting_counts(scheme_id: int = MAIN) -> Counter[str]:
    """By language, of those that have enough."""
    reasons = [reason for reason in Reason if reason not in _UNREADABLE]
    counts = document_counts.by_language(scheme_id, filing=Filing.REVIEW, status=list(_READ), reason=reasons)
    return Counter({language: count for language, count in counts.most_common() if language and count >= FEWEST})


def languages_to_group(language: str = "", scheme_id: int = MAIN) -> list[str]:
    """Those that have enough waiting documents: of all, or only that one."""
    return [code for code in waiting_counts(scheme_id) if language in ("", code)]


def too_few() -> str:
    message = _(
        "Topics are proposed for a language in which at least %(count)d documents wait for review. "
        "Add documents without topics, and let them be read first."
    )
    return message % {"count": FEWEST}


def find(language: str, progress: Progress | None = None, scheme_id: int = MAIN) -> Found:
    """It stores nothing. The documents of proposals that were accepted or dropped are not proposed again."""
    import numpy as np

    from classifier.proposals.proposing import propose
    from library.services.base.id_arrays import ids_of

    def some(ids: Any, count: int) -> list[int]:
        return np.random.default_rng(0).permutation(np.sort(ids))[:count].tolist()

    settled = Q(state=ProposalState.DROPPED) | Q(state=ProposalState.ACCEPTED) & _HAS_ITS_TOPIC
    decided = ProposedTopic.objects.filter(settled, scheme=scheme_id, language=language)
    grouped = np.array([key for keys in decided.values_list("documents", flat=True) for key in keys], np.int64)
    candidates = np.setdiff1d(ids_of(waiting(scheme_id).filter(language=language)), grouped)
    keys = some(candidates, MOST_READ)
    known = np.union1d(grouped, ids_of(Document.objects.confirmed(scheme_id).filter(language=language)))
    context = texts_of(some(known, min(max(len(keys), _FEWEST_KNOWN), _MOST_KNOWN)))
    groups = propose(language, keys, texts_of, list(context.values()), progress)
    proposals = [proposal_of(group, len(candidates) / len(keys), language, scheme_id) for group in groups]
    return Found(proposals, len(candidates), len(keys))


def texts_of(keys: list[int]) -> dict[int, Text]:
    from classifier.proposals.proposing import CHARACTERS

    documents = Document.objects.live().filter(pk__in_array=keys).order_by("id")
    fields = ("title", Left("abstract", CHARACTERS), Left("content__text", CHARACTERS), "author_keywords")
    return {key: text_of(*values) for key, *values in documents.values_list("id", *fields)}


def request(language: str = "", user: User | None = None, scheme_id: int = MAIN) -> list[Job]:
    if not (languages := languages_to_group(language, scheme_id)):
        raise LibraryError(too_few())
    return [jobs.submit("propose", {"language": code, **jobs.scheme_argument(scheme_id)}, user) for code in languages]


def run_proposing(run: jobs.Run, language: str, scheme_id: int = MAIN, automatic: bool = False) -> dict[str, Any]:
    """The new proposals replace the open ones."""
    found = find(language, run.progress, scheme_id)
    with transaction.atomic():
        grouping = lock(language, scheme_id)
        if automatic and _was_worked_on(language, scheme_id):
            return {"proposed": 0}
        ProposedTopic.objects.filter(scheme=scheme_id, language=language, state=ProposalState.OPEN).delete()
        stored = ProposedTopic.objects.bulk_create(filter(_lost_no_document, found.proposals))
        grouping.waiting, grouping.read, grouping.created_at = found.waiting, found.read, timezone.now()
        grouping.save()
        return run.finish({"proposed": len(stored)})


def _lost_no_document(proposal: ProposedTopic) -> bool:
    """A purge removes the proposals that hold a document, but cannot see those that are still being made."""
    return Document.objects.filter(pk__in_array=proposal.documents).count() == len(proposal.documents)


def lock(language: str, scheme_id: int = MAIN) -> Grouping:
    """Taken by whoever changes a language's proposals, after the lock on topics' names."""
    scheme_with_id(scheme_id)
    return Grouping.objects.select_for_update().get_or_create(scheme_id=scheme_id, language=language)[0]


def proposal_of(group: "Group", scale: float, language: str, scheme_id: int) -> ProposedTopic:
    """Each of the group's documents stands for `scale` waiting ones."""
    return ProposedTopic(
        scheme_id=scheme_id,
        language=language,
        name=group.name[:NAME_LENGTH],
        keywords=group.keywords,
        documents=group.keys,
        size=round(len(group.keys) * scale),
        terms=group.terms,
    )


def jobs_of(language: str, scheme_id: int = MAIN) -> QuerySet[Job]:
    """The newest first."""
    return jobs.in_scheme(scheme_id).filter(kind__in=KINDS, arguments__language=language).order_by("-id")


def request_what_is_due() -> list[Job]:
    """A scheme without topics gets proposals unasked, and new ones as documents come, until a person works on them."""
    requested = []
    for scheme in all_schemes():
        if current_tree(scheme.pk).live_count():
            continue
        grouped = dict(Grouping.objects.filter(scheme=scheme).values_list("language", "waiting"))
        for language, count in waiting_counts(scheme.pk).items():
            if abs(count - grouped.get(language, 0)) > _GROWTH * count and _may_begin(language, scheme.pk):
                arguments = {"language": language, "automatic": True, **jobs.scheme_argument(scheme.pk)}
                requested.append(jobs.submit("propose", arguments))
    return requested


def drop_what_is_outdated() -> None:
    """Proposals go when their documents have all but gone: to the bin, or to topics."""
    for scheme_id, language in Grouping.objects.values_list("scheme", "language"):
        if language not in waiting_counts(scheme_id):
            with transaction.atomic():
                lock(language, scheme_id).delete()
                ProposedTopic.objects.filter(scheme=scheme_id, language=language).delete()


def _may_begin(language: str, scheme_id: int) -> bool:
    """After a job that failed or was cancelled, only a person starts another."""
    arriving = Document.objects.filter(created_at__gt=timezone.now() - _QUIET)
    if arriving.exists() or Work.objects.filter(stage=Stage.FILING).exists() or _was_worked_on(language, scheme_id):
        return False
    reading = Job.objects.filter(status__in=UNFINISHED, kind="import")
    last = jobs_of(language, scheme_id).values_list("status", flat=True).first()
    return last in (None, JobStatus.DONE) and not reading.exists()


def _was_worked_on(language: str, scheme_id: int) -> bool:
    proposals = ProposedTopic.objects.filter(scheme=scheme_id, language=language)
    return proposals.filter(Q(renamed=True) | ~Q(state=ProposalState.OPEN)).exists()
