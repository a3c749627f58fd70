"""Merging and retiring topics. Documents follow at once; models do through `TopicTree.live`, and then retrain."""

from copy import deepcopy

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from library.models import Action, Document, Filing, Priority, Reason, Stage, Topic, TopicProfile
from library.models.topics import new_stamp
from library.services.base import audit, locks, work
from library.services.base.changes import labels_changed
from library.services.base.errors import LibraryError
from library.services.topics.topic_editing import check_unchanged
from library.services.topics.topic_tree import TopicTree, current_tree

# Locked in the order in which everything else locks documents. The new revision voids a worker's older decision.
_HOLDERS = "SELECT id FROM library_document WHERE topics @> ARRAY[%(topic)s]::int[] ORDER BY id FOR NO KEY UPDATE"
_MERGE = f"""
    WITH changed AS (
        UPDATE library_document SET revision = revision + 1, topics = CASE
            WHEN %(into)s::int = ANY(topics) THEN array_remove(topics, %(topic)s::int)
            ELSE array_replace(topics, %(topic)s::int, %(into)s::int) END
        WHERE id IN ({_HOLDERS}) RETURNING language
    ) SELECT language, count(*) FROM changed GROUP BY language
"""
_RETIRE = f"""
    WITH held AS (
        SELECT id, label_source AS source, array_remove(topics, %(topic)s::int) AS others
        FROM library_document WHERE id IN ({_HOLDERS})
    ), history AS (
        INSERT INTO library_label (document_id, topics, source, user_id, created_at)
        SELECT id, others, source, %(user)s, clock_timestamp() FROM held
    ), changed AS (
        UPDATE library_document document SET revision = revision + 1, topics = others,
            label_source = CASE others WHEN '{{}}' THEN '' ELSE label_source END,
            filing = CASE others WHEN '{{}}' THEN '{Filing.REVIEW}' ELSE filing END,
            reason = CASE others WHEN '{{}}' THEN '{Reason.RETIRED_TOPIC}' ELSE reason END
        FROM held WHERE held.id = document.id RETURNING language
    ) SELECT language, count(*) FROM changed GROUP BY language
"""


@transaction.atomic
def merge(topic_id: int, into_id: int, revision: int | None = None) -> int:
    """Give a topic's documents and subtopics to another. Returns how many documents it had.

    Its names and its URI mean the other from now on, so a later import that uses them is filed rightly.
    """
    tree = _locked_tree(topic_id, into_id)
    topic, into = tree.topics[topic_id], deepcopy(tree.topics[into_id])
    check_unchanged(topic, revision)
    if topic in tree.lineage(into_id):
        raise LibraryError(_("A topic cannot be merged into itself or one of its subtopics."))
    _withdraw(topic, tree, heir=into_id, merged_into=into_id)
    for language, name in topic.names.items():
        if name != into.name_in(language):
            _extend(into.alternative_names, {language: [name]})
    _extend(into.alternative_names, topic.alternative_names)
    _extend(into.seed_words, topic.seed_words)
    into.save(update_fields=["alternative_names", "seed_words"])
    audit.record(Action.MERGE, topic.name, into=into.name)
    return _relabel(_MERGE, topic, into=into_id)


@transaction.atomic
def retire(topic_id: int, user: User | None = None, revision: int | None = None) -> int:
    """Take a topic out of use. Returns how many documents lost it; those that have no other go to review."""
    tree = _locked_tree(topic_id)
    topic = tree.topics[topic_id]
    check_unchanged(topic, revision)
    _withdraw(topic, tree, heir=topic.parent_id)
    audit.record(Action.RETIRE, topic.name)
    count = _relabel(_RETIRE, topic, user=user.pk if user else None)
    waiting = Document.objects.live().filter(filing=Filing.REVIEW)
    affected = waiting.filter(reason=Reason.RETIRED_TOPIC) | waiting.filter(suggested__contains=[topic_id])
    work.request(affected, Stage.FILING, Priority.AGAIN)
    return count


def _locked_tree(*topic_ids: int) -> TopicTree:
    locks.take(locks.Lock.TOPICS_IN_USE)
    locks.take(locks.Lock.TOPIC_NAMES)
    tree = current_tree()
    if any(tree.live(topic_id) != topic_id for topic_id in topic_ids):
        raise LibraryError(_("One of the topics was retired or does not exist. Choose another."))
    return tree


def _withdraw(topic: Topic, tree: TopicTree, heir: int | None, merged_into: int | None = None) -> None:
    """Take a topic out of the tree, and put its subtopics under `heir`."""
    for child in tree.children(topic.pk):
        for name in {child.name, *child.names.values()}:
            if any(other != topic and other.retired_at is None for other in tree.child_named(heir, name)):
                message = _("Two topics named “%(name)s” would stand side by side. Merge or rename them first.")
                raise LibraryError(message % {"name": name})
    Topic.objects.filter(pk=topic.pk).update(retired_at=timezone.now(), merged_into=merged_into, stamp=new_stamp())
    Topic.objects.filter(parent=topic, retired_at=None).update(parent=heir, stamp=new_stamp())
    TopicProfile.objects.filter(topic=topic).delete()


def _extend(lists: dict[str, list[str]], more: dict[str, list[str]]) -> None:
    for language, words in more.items():
        lists[language] = list(dict.fromkeys([*lists.get(language, []), *words]))


def _relabel(statement: str, topic: Topic, **parameters: int | None) -> int:
    with connection.cursor() as cursor:
        cursor.execute(statement, {"topic": topic.pk, **parameters})
        counts = dict(cursor.fetchall())
    labels_changed([*counts, *topic.seed_words])
    return sum(counts.values())
