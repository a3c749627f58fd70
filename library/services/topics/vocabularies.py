"""Importing a vocabulary, or a newer edition of one, and exporting the topics as SKOS."""

from collections.abc import Iterator, Sequence
from typing import IO

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.languages import language_code
from library.formats.scheme_guess import guess_field
from library.formats.vocabularies import WRITERS, Concept, Vocabulary, read_vocabulary
from library.models import MAIN, Action, Scheme, Topic, bulk
from library.models.topics import TopicChange
from library.services.base import audit, locks
from library.services.base.errors import LibraryError
from library.services.topics import schemes
from library.services.topics.topic_details import linked
from library.services.topics.topic_editing import update_topics
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.topics.vocabulary_changes import FIELDS, Edition, Summary


def import_topics(
    stream: IO[bytes], name: str, *, language: str = "", dry_run: bool = False, scheme: str = "", scheme_name: str = ""
) -> Summary:
    """`language` is that of names that state none, and the one to prefer for a new topic's first name."""
    vocabulary = read_vocabulary(stream, name)
    return apply_vocabulary(vocabulary, language=language, dry_run=dry_run, scheme=scheme, scheme_name=scheme_name)


@transaction.atomic
def apply_vocabulary(
    vocabulary: Vocabulary, *, language: str = "", dry_run: bool = False, scheme: str = "", scheme_name: str = ""
) -> Summary:
    """Topics keep their ids and none in use is retired, so no label or model changes its meaning.

    `scheme` is a slug. If no scheme has it, one is made, and called `scheme_name`.
    """
    if not dry_run:
        if any(concept.deprecated for concept in vocabulary.concepts):
            locks.take(locks.Lock.TOPICS_IN_USE)
        locks.take(locks.Lock.TOPIC_NAMES)
    if not scheme.strip():
        _check_meant_for_main(vocabulary)
    known = _existing(scheme)
    target = known or _new_scheme(scheme, scheme_name, dry_run)
    edition = Edition(vocabulary, target.pk, language_code(language))
    created, changed = edition.work_out()
    summary = edition.summary
    summary.scheme = target.slug
    if not (created or changed or summary.unchanged):
        transaction.set_rollback(True)  # a file of which nothing could be taken makes no scheme, and closes none
        return summary
    marc_field, marc_source = _guessed_field(target, vocabulary)
    summary.scheme_notes = list(_described(target, marc_field, marc_source, is_new=not known))
    if not dry_run:
        _store(created, changed, target.pk)
        # An administrator may have chosen since the scheme was read.
        row = Scheme.objects.filter(pk=target.pk)
        row.filter(control_chosen=False).update(controlled=True)
        if marc_field:
            row.filter(marc_field="").update(marc_field=marc_field, marc_source=marc_source)
        subject = "" if target.is_main else target.name
        audit.record(Action.VOCABULARY, subject, created=len(created), changed=len(changed))
    return summary


def makes_scheme(slug: str) -> bool:
    """Whether loading a vocabulary under this slug would, which only an administrator may."""
    return _existing(slug) is None


def _existing(slug: str) -> Scheme | None:
    return Scheme.objects.filter(slug=slug.strip().lower()).first() if slug.strip() else schemes.main_scheme()


def _check_meant_for_main(vocabulary: Vocabulary) -> None:
    """Whoever loads a further scheme's new edition may forget to name it, and no topic can be deleted again."""
    if len(known := schemes.all_schemes()) == 1:
        return
    uris = {concept.uri for concept in vocabulary.concepts}
    held = {one: len(list(filter(current_tree(one.pk).with_uri, uris))) for one in known}
    likeliest = max(known, key=held.__getitem__)
    if not likeliest.is_main and held[likeliest] > len(uris) / 2:
        message = _("Most of these concepts are in the scheme “%(slug)s”. Name the scheme to load: %(slug)s, or main.")
        raise LibraryError(message % {"slug": likeliest.slug})


def _new_scheme(slug: str, name: str, dry_run: bool) -> Scheme:
    with transaction.atomic():
        scheme = schemes.create_scheme(slug, name)
        transaction.set_rollback(dry_run)  # which also gives back the lock
    return scheme


def _guessed_field(scheme: Scheme, vocabulary: Vocabulary) -> tuple[str, str]:
    """Its MARC field, if it has none. A main scheme that is in use is exported as it was."""
    if scheme.marc_field or (scheme.is_main and Topic.objects.filter(scheme=scheme).exists()):
        return "", ""
    taken = Scheme.objects.exclude(pk=scheme.pk).values_list("marc_field", "marc_source")
    return guess_field(scheme.slug, scheme.name, vocabulary.concepts, taken)


def _described(scheme: Scheme, marc_field: str, marc_source: str, is_new: bool) -> Iterator[str]:
    if is_new:
        yield _("“%(slug)s” is a new scheme.") % {"slug": scheme.slug}
    if not (scheme.controlled or scheme.control_chosen):
        yield _("With this vocabulary, imports of documents add no topics: they report unknown headings instead.")
    if is_new and not marc_field:  # its name may have told it
        marc_field, marc_source = scheme.marc_field, scheme.marc_source
    if marc_field:
        field = f"{marc_field} $2 {marc_source}" if marc_source else marc_field
        yield _("Its MARC field is %(field)s.") % {"field": field}


def _store(created: Sequence[Topic], changed: Sequence[Topic], scheme_id: int) -> None:
    # PostgreSQL checks unique names row by row, and an edition may swap two. So all first give theirs up.
    bulk.update([Topic(id=topic.pk, key=f"\t{topic.pk}") for topic in changed], ["key"])
    bulk.insert(created)
    TopicChange.record(scheme_id, (topic.pk for topic in created))
    update_topics(changed, [*FIELDS, "key"], scheme_id)


def export_topics(format: str, scheme_id: int = MAIN) -> bytes:
    """Every topic, in a format named in WRITERS. Retired ones are deprecated, so their URIs stay known."""
    topics = list(Topic.objects.filter(scheme=scheme_id).order_by("id"))
    tree = TopicTree(topics)

    def uris(ids: Sequence[int], outside: Sequence[str]) -> list[str]:
        return [*(tree.topics[pk].public_uri for pk in ids), *outside]

    def concept(topic: Topic) -> Concept:
        successor = tree.live(topic.pk) if topic.merged_into_id else None
        links = {**topic.links, "related": uris(*linked(topic, tree, "related"))}
        broader = uris(tree.topics[topic.pk].broader_ids, links.pop("broader", ()))
        return Concept(
            topic.public_uri,
            names=topic.names if topic.name in topic.names.values() else {"": topic.name, **topic.names},
            alternative_names=topic.alternative_names,
            notation=topic.notation,
            broader=[] if topic.retired_at else broader,
            notes=topic.notes,
            links=links,
            deprecated=topic.retired_at is not None,
            replaced_by=tree.topics[successor].public_uri if successor else "",
        )

    slug = "" if scheme_id == MAIN else Scheme.objects.get(pk=scheme_id).slug
    return WRITERS[format].write((concept(topic) for topic in topics if not topic.undone), slug)
