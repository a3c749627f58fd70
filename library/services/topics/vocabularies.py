"""Importing a vocabulary, or a newer edition of one, and exporting the topics as SKOS."""

from collections.abc import Sequence
from typing import IO

from django.db import transaction

from classifier.languages import language_code
from library.formats.vocabularies import WRITERS, Concept, Vocabulary, read_vocabulary
from library.models import Action, Topic, bulk
from library.models.topics import new_stamp
from library.services.base import audit, locks
from library.services.topics.topic_tree import current_tree
from library.services.topics.vocabulary_changes import FIELDS, Edition, Summary


def import_topics(stream: IO[bytes], name: str, *, language: str = "", dry_run: bool = False) -> Summary:
    """`language` is that of names that state none, and the one to prefer for a new topic's first name."""
    return apply_vocabulary(read_vocabulary(stream, name), language=language, dry_run=dry_run)


@transaction.atomic
def apply_vocabulary(vocabulary: Vocabulary, *, language: str = "", dry_run: bool = False) -> Summary:
    """Topics keep their ids and none in use is retired, so no label or model changes its meaning."""
    if not dry_run:
        if any(concept.deprecated for concept in vocabulary.concepts):
            locks.take(locks.Lock.TOPICS_IN_USE)
        locks.take(locks.Lock.TOPIC_NAMES)
    edition = Edition(vocabulary, current_tree(), language_code(language))
    created, changed = edition.work_out()
    if not dry_run:
        _store(created, changed)
        audit.record(Action.VOCABULARY, created=len(created), changed=len(changed))
    return edition.summary


def _store(created: Sequence[Topic], changed: Sequence[Topic]) -> None:
    # PostgreSQL checks unique names row by row, and an edition may swap two. So all first give theirs up.
    bulk.update([Topic(id=topic.pk, key=f"\t{topic.pk}") for topic in changed], ["key"])
    bulk.insert(created)
    for topic in changed:
        topic.stamp = new_stamp()
    bulk.update(changed, [*FIELDS, "key", "stamp"])


def export_topics(format: str) -> bytes:
    """Every topic, in a format named in WRITERS. Retired ones are deprecated, so their URIs stay known."""
    tree = current_tree()

    def concept(topic: Topic) -> Concept:
        successor = tree.live(topic.pk) if topic.merged_into_id else None
        return Concept(
            topic.public_uri,
            names=topic.names if topic.name in topic.names.values() else {"": topic.name, **topic.names},
            alternative_names=topic.alternative_names,
            notation=topic.notation,
            broader=[tree.topics[topic.parent_id].public_uri] if topic.parent_id and not topic.retired_at else [],
            deprecated=topic.retired_at is not None,
            replaced_by=tree.topics[successor].public_uri if successor else "",
        )

    return WRITERS[format].write(concept(topic) for topic in tree.topics.values() if not topic.undone)
