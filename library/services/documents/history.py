"""What has happened to a document, on one line of time: its labels and versions, merges, the bin and undoing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import zip_longest
from typing import Any

from django.contrib.auth.models import User
from django.utils.text import Truncator, capfirst
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from library.formats.record import as_text
from library.models import (
    ACCESS_FIELDS,
    CATALOGUE_FIELDS,
    Access,
    Action,
    AuditEntry,
    Document,
    Import,
    ImportRow,
    Label,
    Scheme,
    TrainedModel,
    Version,
)
from library.models.imports import BINNED, REVERTED
from library.services.documents.file_lists import File, earlier_files
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import current_tree

_SHOWN_CHARACTERS = 300
# What leaves neither a label nor a version that says it.
_AUDITED = (Action.TRASH, Action.RESTORE, Action.UNDO_REVIEW, Action.DISMISS, Action.FILE_AGAIN)
_CONTENTS = {"text": gettext_lazy("text"), "marc": gettext_lazy("MARC record"), "keywords": gettext_lazy("Keywords")}


@dataclass(frozen=True)
class Event:
    time: datetime
    summary: str
    topics: Sequence[int] = ()  # that it was given
    earlier: list[tuple[str, str]] = field(default_factory=list)  # the fields that were changed, as they were
    user: User | None = None
    model: TrainedModel | None = None
    imported: Import | None = None
    scheme: Scheme | None = None  # if it concerns only one
    files: Sequence[File] = ()  # that it replaced or removed


def history_of(document: Document) -> list[Event]:
    """The newest first."""
    related = document.labels.select_related("user", "model", "imported", "scheme")
    labels = list(related.defer("model__evaluation", "model__details").order_by("id"))
    versions = document.versions.select_related("user", "imported").order_by("id").iterator(1)
    files = earlier_files(document)
    events = [
        *map(_labelled, labels),
        *(_changed(version, files.get(version.pk, [])) for version in versions),
        *(event for scheme in {label.scheme for label in labels} for event in _topic_changes(labels, scheme)),
        *_audited(document),
        *_undone_imports(document),
    ]
    return sorted(events, key=lambda event: event.time)[::-1]


def _labelled(label: Label) -> Event:
    summary = label.get_source_display() if label.topics else _("Its topics were withdrawn")
    return Event(label.created_at, summary, label.topics, [], label.user, label.model, label.imported, label.scheme)


def _changed(version: Version, files: list[File]) -> Event:
    """Only the start of each value is kept, because each version may hold the text of a book."""
    earlier = []
    for name in (*CATALOGUE_FIELDS, *ACCESS_FIELDS, "external_id", "source", "filename", "further_files", *_CONTENTS):
        if name in version.fields:
            title = _CONTENTS.get(name) or Document._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            value: Any = version.fields[name] or ""
            value = [file["name"] for file in value] if name == "further_files" else value
            value = Access(value).label if name == "access" else value
            written = as_text(value)[: 2 * _SHOWN_CHARACTERS]
            earlier.append((str(capfirst(title)), Truncator(written).chars(_SHOWN_CHARACTERS)))
    how = _("Read again:") if version.is_rereading else _("Changed:")
    summary = f"{how} {', '.join(title for title, _value in earlier) or _('File')}"
    return Event(
        version.created_at, summary, earlier=earlier, user=version.user, imported=version.imported, files=files
    )


def _topic_changes(labels: list[Label], scheme: Scheme) -> Iterator[Event]:
    """The merges and retirements of its topics while it had them. They are recorded once, on the topic."""
    labels, tree = [label for label in labels if label.scheme_id == scheme.pk], current_tree(scheme.pk)
    gone: dict[int, tuple[TopicNode, datetime]] = {}
    for label, following in zip_longest(labels, labels[1:]):
        for key in label.topics:
            topic = tree.topics.get(key)
            while topic and topic.retired_at and not topic.undone:
                if following and following.created_at < topic.retired_at:
                    break
                gone[topic.pk] = topic, topic.retired_at
                topic = tree.topics.get(topic.merged_into_id or 0)
    for topic, time in gone.values():
        names = {"topic": topic.name_in(get_language()), "into": tree.name(topic.merged_into_id or 0, get_language())}
        merged, retired = _("%(topic)s was merged into %(into)s"), _("%(topic)s was retired")
        entries = AuditEntry.objects.filter(action__in=[Action.MERGE, Action.RETIRE], subject=topic.name)
        entry = entries.filter(created_at__gte=time).select_related("user").order_by("id").first()
        summary = (merged if topic.merged_into_id else retired) % names
        yield Event(time, summary, user=entry.user if entry else None, scheme=scheme)


def _audited(document: Document) -> Iterator[Event]:
    entries = AuditEntry.objects.filter(action__in=_AUDITED, documents__contains=[document.pk])
    for entry in entries.select_related("user").defer("documents"):
        yield Event(entry.created_at, entry.get_action_display(), user=entry.user)


def _undone_imports(document: Document) -> Iterator[Event]:
    rows = ImportRow.objects.filter(document_id=document.pk).exclude(undone="").distinct("imported")
    for row in rows.select_related("imported__undo_job__user"):
        if job := row.imported.undo_job:
            undone = row.undone in (BINNED, REVERTED)
            summary = Action.UNDO_IMPORT.label if undone else _("Undid an import, but this document stayed")
            yield Event(job.created_at, str(summary), user=job.user, imported=row.imported)
