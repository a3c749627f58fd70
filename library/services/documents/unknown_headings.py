"""Headings that wait on their records because a controlled scheme does not know them, and settling them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from classifier.languages import normal_form
from library.formats.record import Subject
from library.models import (
    LIBRARIAN_SOURCES,
    Action,
    Document,
    Filing,
    Import,
    Label,
    LabelSource,
    Placed,
    Processing,
    Scheme,
    bulk,
    locked,
)
from library.models.imports import HeadingDecision, UnknownHeading
from library.models.placements import LABEL_FIELDS
from library.services.base import audit, locks
from library.services.base.changes import labels_changed
from library.services.base.errors import REFUSALS, LibraryError
from library.services.documents import nearest_topics, placements
from library.services.documents.labels import set_label
from library.services.topics.topic_editing import TopicFinder
from library.services.topics.topic_tree import current_tree

BATCH = 1000
AT_ONCE = 5000  # records; housekeeping labels any more, since nobody should wait for a page that long
_DISMISSED = Q(key__in=HeadingDecision.objects.filter(topic=None).values("key"))


def key_of(scheme_id: int, subject: Subject) -> UUID:
    written = f"{scheme_id} {subject.uri or normal_form(subject.name)}"
    return UUID(bytes=hashlib.sha256(written.encode()).digest()[:16])


def subject_of(heading: UnknownHeading) -> Subject:
    return Subject(heading.name, heading.uri, heading.notation)


def on_records() -> QuerySet[UnknownHeading]:
    return UnknownHeading.objects.filter(removed_by=None)


def waiting() -> QuerySet[UnknownHeading]:
    return on_records().exclude(_DISMISSED)


def dismissed() -> QuerySet[UnknownHeading]:
    return on_records().filter(_DISMISSED)


def of(ids: Collection[int]) -> dict[int, list[UnknownHeading]]:
    """By document. One that has none gives an empty list."""
    found = defaultdict(list)
    for heading in on_records().filter(document_id__in_array=ids).order_by("id"):
        found[heading.document_id].append(heading)
    return found


def subjects_of(ids: Collection[int]) -> dict[int, dict[str, list[Subject]]]:
    """By document and slug, as a record has them."""
    held = of(ids)
    slugs = dict(Scheme.objects.values_list("id", "slug")) if held else {}
    found: dict[int, dict[str, list[Subject]]] = defaultdict(dict)
    for key, headings in held.items():
        for heading in headings:
            found[key].setdefault(slugs[heading.scheme_id], []).append(subject_of(heading))
    return found


class HeadingFinder(TopicFinder):
    """Also knows the headings that a librarian has mapped to a topic. A topic's own name comes first."""

    def __init__(self, imported: Import | None, scheme_id: int) -> None:
        super().__init__(imported, scheme_id)
        self.scheme_id = scheme_id
        self._decisions: dict[UUID, int | None] | None = None

    @property
    def decisions(self) -> dict[UUID, int | None]:
        if self._decisions is None:
            self._decisions = dict(HeadingDecision.objects.filter(scheme=self.scheme_id).values_list("key", "topic"))
        return self._decisions

    def find(self, subjects: Iterable[Subject], language: str) -> list[int | None]:
        subjects = list(subjects)
        known = super().find(subjects, language)
        return [found or self._mapped(subject) for subject, found in zip(subjects, known, strict=True)]

    def _mapped(self, subject: Subject) -> int | None:
        topic = self.decisions.get(key_of(self.scheme_id, subject)) if self.decisions else None
        return self.tree.live(topic) if topic else None

    def meaning(self, subject: Subject, language: str) -> int | None:
        """For a heading that already waits. It goes on waiting if it now fits several topics, or a retired one."""
        try:
            return self.find([subject], language)[0]
        except REFUSALS:
            return self._mapped(subject)

    def is_dismissed(self, key: UUID) -> bool:
        return key in self.decisions and self.decisions[key] is None


def name_nearest(headings: Sequence[UnknownHeading], finder: TopicFinder) -> None:
    """Of one scheme's headings, in memory."""
    topics = nearest_topics.nearest(finder.tree, [heading.name for heading in headings])
    for heading, topic in zip(headings, topics, strict=True):
        heading.nearest = topic


def mappings(scheme_id: int) -> QuerySet[HeadingDecision]:
    return HeadingDecision.objects.filter(scheme=scheme_id).exclude(topic=None).order_by("name", "key")


@dataclass
class Settled:
    labelled: int = 0  # documents
    kept: int = 0  # documents that keep the topics which a librarian has given them since
    left: bool = False  # whether some are left to housekeeping


def heading_with(key: UUID) -> UnknownHeading:
    if (heading := on_records().filter(key=key).order_by("name", "id").first()) is None:
        raise LibraryError(_("No record has this unknown heading any more. It may have been settled just now."))
    return heading


def map_to(key: UUID, topic_id: int, user: User | None) -> Settled:
    """Every record that has the heading gets the topic, now and in later imports."""
    with transaction.atomic():
        locks.take(locks.Lock.TOPICS_IN_USE)  # so that no import adds the heading to a record behind its back
        heading = heading_with(key)
        tree = current_tree(heading.scheme_id)
        if not (topic := tree.live(topic_id)):
            raise LibraryError(_("One of the topics was retired or does not exist. Choose another."))
        decided = {"scheme_id": heading.scheme_id, "name": heading.name, "topic": topic}
        HeadingDecision.objects.update_or_create(key=key, defaults=decided)
        audit.record(Action.TOPIC, tree.name(topic), **audit.differences({}, {"heading": heading.name}))
    return _settle(heading.scheme_id, on_records().filter(key=key), user, AT_ONCE)


def accept(key: UUID, user: User | None) -> Settled:
    """The heading becomes a topic of its scheme, and every record that has it gets that topic."""
    with transaction.atomic():
        locks.take(locks.Lock.TOPICS_IN_USE)
        heading = heading_with(key)
        finder = TopicFinder(None, heading.scheme_id)
        [topic] = finder.find_or_create([subject_of(heading)], heading.language)
        HeadingDecision.objects.filter(key=key).delete()
        name = finder.tree.name(topic)
        audit.record(Action.TOPIC, name, **audit.differences({}, {"name": name}))
    return _settle(heading.scheme_id, on_records().filter(key=key), user, AT_ONCE)


def dismiss(key: UUID) -> None:
    """It stays on its records, but is no longer listed or reported."""
    decided = {"scheme_id": heading_with(key).scheme_id, "name": "", "topic": None}
    HeadingDecision.objects.update_or_create(key=key, defaults=decided)


def forget(key: UUID) -> bool:
    """Take back a mapping or a dismissal. Documents keep the topics that they were given."""
    return bool(HeadingDecision.objects.filter(key=key).delete()[0])


def settle_known(scheme_id: int, user: User | None = None) -> int:
    """After a vocabulary was loaded. Returns how many headings it settled. The others get their nearest anew."""
    settled = _settle_known(scheme_id, user)
    if others := _distinct(scheme_id):
        before = [heading.nearest for heading in others]
        name_nearest(others, TopicFinder(None, scheme_id))
        for heading, nearest in zip(others, before, strict=True):
            if heading.nearest != nearest:
                UnknownHeading.objects.filter(key=heading.key).update(nearest=heading.nearest)
    return settled


def _distinct(scheme_id: int) -> list[UnknownHeading]:
    return list(on_records().filter(scheme=scheme_id).order_by("key", "language").distinct("key", "language"))


def _settle_known(scheme_id: int, user: User | None) -> int:
    finder = HeadingFinder(None, scheme_id)
    known = {heading.key for heading in _distinct(scheme_id) if finder.meaning(subject_of(heading), heading.language)}
    _settle(scheme_id, on_records().filter(key__in=known), user)
    return len(known)


_last_seen: dict[int, object] = {}


def settle_what_is_due() -> None:
    """A duty, for topics that were added or renamed by hand, and for the records beyond AT_ONCE."""
    for scheme in Scheme.objects.all():
        if not on_records().filter(scheme=scheme).exists():
            continue
        state = current_tree(scheme.pk), set(mappings(scheme.pk).values_list("key", "topic"))
        if _last_seen.get(scheme.pk) != state:
            _settle_known(scheme.pk, None)
            _last_seen[scheme.pk] = state


def _settle(scheme_id: int, headings: QuerySet[UnknownHeading], user: User | None, most: int | None = None) -> Settled:
    ids = sorted(set(headings.values_list("document_id", flat=True)))
    now = ids[:most]
    settled = Settled(left=len(now) < len(ids))
    for first in range(0, len(now), BATCH):
        settle_documents(now[first : first + BATCH], scheme_id, user, settled)
    return settled


@transaction.atomic
def settle_documents(ids: Collection[int], scheme_id: int, user: User | None, settled: Settled) -> None:
    """Give documents the topics that their waiting headings have come to mean, and count them in `settled`."""
    locks.share(locks.Lock.TOPICS_IN_USE)
    documents = locked(Document.objects.filter(pk__in_array=ids))
    finder, held = HeadingFinder(None, scheme_id), of(ids)
    done: list[UnknownHeading] = []
    changed, history = [], []
    for placed in placements.in_scheme(documents, scheme_id):
        own = [heading for heading in held[placed.document_id] if heading.scheme_id == scheme_id]
        meant = {heading: topic for heading in own if (topic := finder.meaning(subject_of(heading), heading.language))}
        done += meant
        # A librarian's label takes only the headings that came as part of it, from another library's export.
        is_open = placed.label_source not in LIBRARIAN_SOURCES
        if taken := [heading for heading in meant if is_open or heading.label_source == placed.label_source]:
            history.append(_add_topics(placed, taken[0], [meant[heading] for heading in taken], user))
            changed.append(placed)
        elif meant:
            settled.kept += 1
    placements.save(changed, LABEL_FIELDS)
    bulk.update([placed.document for placed in changed], ["revision"])
    bulk.insert(history)
    UnknownHeading.objects.filter(pk__in_array=[heading.pk for heading in done]).delete()
    labelled = [placed.document_id for placed in changed]
    on_records().filter(document_id__in_array=labelled, scheme=scheme_id).exclude(in_place_of=[]).update(in_place_of=[])
    read = [placed.document for placed in changed if placed.document.processing == Processing.DONE]
    labels_changed((document.language for document in read), scheme_id)
    if labelled:
        audit.record(Action.LABEL, documents=labelled, source=LabelSource.IMPORT)
    settled.labelled += len(labelled)


def _add_topics(placed: Placed, heading: UnknownHeading, topics: Iterable[int], user: User | None) -> Label:
    """The label that the record would have brought. It counts as its import's, so undoing that takes it back."""
    stays = placed.filing == Filing.CONFIRMED and placed.topics != heading.in_place_of
    label = set_label(placed, list(dict.fromkeys([*(placed.topics if stays else ()), *topics])), heading.label_source)
    label.imported_id, label.user = heading.imported_id, user
    placed.document.revision += 1
    return label


def take_back(imported: Import, ids: Collection[int], relabelled: Collection[tuple[int, int]]) -> set[int]:
    """Undo what an import did to these documents' headings, and return the documents that this changed.

    Those that it removed come back, unless the document has been `relabelled` in that scheme or has newer headings.
    """
    headings = UnknownHeading.objects.filter(document_id__in_array=ids)
    own, removed = list(headings.filter(imported=imported)), list(headings.filter(removed_by=imported))
    if not (own or removed):
        return set()
    successors = {(heading.document_id, heading.scheme_id): heading.removed_by_id for heading in own}
    newer = headings.filter(removed_by=None).exclude(imported=imported).values_list("document_id", "scheme_id")
    superseded = {*relabelled, *newer}
    for heading in removed:
        place = heading.document_id, heading.scheme_id
        heading.removed_by_id = successors.get(place) or (imported.pk if place in superseded else None)
    bulk.update(removed, ["removed_by"])
    headings.filter(imported=imported).delete()
    return {heading.document_id for heading in (*own, *removed) if heading.removed_by_id is None}
