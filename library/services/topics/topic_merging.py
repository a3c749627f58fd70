"""Merging and retiring topics. Documents follow at once; models do through `TopicTree.live`, and then retrain."""

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from library.models import MAIN, Action, Document, Filing, Priority, Reason, Stage, Topic
from library.services.base import audit, locks, work
from library.services.base.changes import labels_changed
from library.services.base.errors import LibraryError
from library.services.topics import topic_details
from library.services.topics.topic_details import joined, statements
from library.services.topics.topic_editing import check_unchanged, further_broader, update_topics
from library.services.topics.topic_tree import TopicTree, current_tree

# {placed} is the table of the scheme's placements, and {document} its column that names the document.
_HOLDS = "topics @> ARRAY[%(topic)s]::int[]"
# In the order in which everything else locks documents.
_LOCK = f"""
    SELECT id FROM library_document WHERE id IN (SELECT {{document}} FROM {{placed}} WHERE {_HOLDS})
    ORDER BY id FOR NO KEY UPDATE
"""
_MERGE = f"""
    changed AS (
        UPDATE {{placed}} SET {{revise}} topics = CASE
            WHEN %(into)s::int = ANY(topics) THEN array_remove(topics, %(topic)s::int)
            ELSE array_replace(topics, %(topic)s::int, %(into)s::int) END
        WHERE {_HOLDS} RETURNING {{document}} AS document
    )
"""
_RETIRE = f"""
    held AS (
        SELECT id, {{document}} AS document, label_source AS source, array_remove(topics, %(topic)s::int) AS others
        FROM {{placed}} WHERE {_HOLDS}
    ), history AS (
        INSERT INTO library_label (document_id, scheme_id, topics, source, user_id, created_at)
        SELECT document, %(scheme)s, others, source, %(user)s, clock_timestamp() FROM held
    ), changed AS (
        UPDATE {{placed}} placed SET {{revise}} topics = others,
            label_source = CASE cardinality(others) WHEN 0 THEN '' ELSE label_source END,
            filing = CASE cardinality(others) WHEN 0 THEN '{Filing.REVIEW}' ELSE filing END,
            reason = CASE cardinality(others) WHEN 0 THEN '{Reason.RETIRED_TOPIC}' ELSE reason END
        FROM held WHERE held.id = placed.id RETURNING document
    )
"""
# A new revision voids a worker's older decision. One statement cannot change a row twice, so it goes with the label.
_IN_MAIN = {"placed": "library_document", "document": "id", "revise": "revision = revision + 1,"}
_IN_FURTHER = {"placed": "library_placement", "document": "document_id", "revise": ""}
_REVISE = ", revised AS (UPDATE library_document SET revision = revision + 1 FROM changed WHERE id = changed.document)"
_COUNT = "SELECT language, count(*) FROM changed JOIN library_document ON id = changed.document GROUP BY language"


@transaction.atomic
def merge(topic_id: int, into_id: int, revision: int | None = None) -> int:
    """Give a topic's documents and subtopics to another. Returns how many documents it had.

    Its names and its URI mean the other from now on, so a later import that uses them is filed rightly.
    """
    topic, into = _locked(topic_id, into_id)
    tree = current_tree(topic.scheme_id)
    check_unchanged(topic, revision)
    if into.scheme_id != topic.scheme_id:
        raise LibraryError(_("Topics of different schemes cannot be merged. Choose one of the same scheme."))
    if tree.topics[topic_id] in tree.lineage(into_id):
        raise LibraryError(_("A topic cannot be merged into itself or one of its subtopics."))
    former = {language: [name] for language, name in topic.names.items() if name != into.name_in(language)}
    into.alternative_names = joined(joined(into.alternative_names, former), topic.alternative_names)
    into.seed_words = joined(into.seed_words, topic.seed_words)
    topic_details.store(into, statements(into) + statements(topic))
    into.also_under = further_broader(into, [*into.also_under, *topic.also_under])
    into.save(update_fields=["alternative_names", "seed_words", "notes", "links", "also_under"])
    _withdraw(topic, tree, heirs=[into_id], merged_into=into_id)
    audit.record(Action.MERGE, topic.name, into=into.name)
    return _relabel(_MERGE, topic, into=into_id)


@transaction.atomic
def retire(topic_id: int, user: User | None = None, revision: int | None = None) -> int:
    """Take a topic out of use. Returns how many documents lost it; those that have no other go to review."""
    [topic] = _locked(topic_id)
    check_unchanged(topic, revision)
    _withdraw(topic, current_tree(topic.scheme_id), heirs=[topic.parent_id, *topic.also_under])
    audit.record(Action.RETIRE, topic.name)
    count = _relabel(_RETIRE, topic, user=user.pk if user else None)
    waiting = Document.objects.live().in_scheme(topic.scheme_id).filter(Q(its_filing=Filing.REVIEW))
    affected = waiting.filter(Q(its_reason=Reason.RETIRED_TOPIC) | Q(its_suggested__contains=[topic_id]))
    work.request(affected, Stage.FILING, Priority.AGAIN, topic.scheme_id)
    return count


def _locked(*topic_ids: int) -> list[Topic]:
    locks.take(locks.Lock.TOPICS_IN_USE)
    locks.take(locks.Lock.TOPIC_NAMES)
    live = Topic.objects.filter(retired_at=None).in_bulk(topic_ids)
    if not all(pk in live for pk in topic_ids):
        raise LibraryError(_("One of the topics was retired or does not exist. Choose another."))
    return [live[pk] for pk in topic_ids]


def _withdraw(topic: Topic, tree: TopicTree, heirs: list[int | None], merged_into: int | None = None) -> None:
    """Take a topic out of the tree. Its `heirs` take its place above its subtopics, the first as their parent."""
    for child in tree.children(topic.pk):
        for name in {child.name, *child.names.values()}:
            if any(other.pk != topic.pk and other.retired_at is None for other in tree.child_named(heirs[0], name)):
                message = _("Two topics named “%(name)s” would stand side by side. Merge or rename them first.")
                raise LibraryError(message % {"name": name})
    Topic.objects.filter(pk=topic.pk).update(retired_at=timezone.now(), merged_into=merged_into)
    subtopics = list(Topic.objects.filter(Q(parent=topic) | Q(also_under__contains=[topic.pk]), retired_at=None))
    for subtopic in subtopics:
        if subtopic.parent_id == topic.pk:
            subtopic.parent_id = heirs[0]
        subtopic.also_under = further_broader(subtopic, [pk for pk in (*subtopic.also_under, *heirs) if pk != topic.pk])
    update_topics(subtopics, ["parent_id", "also_under"], topic.scheme_id)


def _relabel(changes: str, topic: Topic, **values: int | None) -> int:
    in_main = topic.scheme_id == MAIN
    parameters = {"topic": topic.pk, "scheme": topic.scheme_id, **values}
    with connection.cursor() as cursor:
        for statement in (_LOCK, f"WITH {changes}{'' if in_main else _REVISE} {_COUNT}"):
            cursor.execute(statement.format_map(_IN_MAIN if in_main else _IN_FURTHER), parameters)
        counts = dict(cursor.fetchall())
    labels_changed([*counts, *topic.seed_words], topic.scheme_id)
    return sum(counts.values())
