"""Bulk edits, carried out here instead of by a worker."""

from library.machine.broker import Queue
from library.models import BulkEdit, Document
from library.services.base import jobs
from library.services.bulk_edits import edits
from library.services.bulk_edits.topic_change import TopicChange
from tests.placing import topic


def run_jobs():
    while jobs.run_next_job(Queue.JOBS):
        pass


def on_topics(action, *names, by=(), **options):
    ids, others = ([topic(name).pk for name in own] for own in (names, by))
    return TopicChange(f"{action}_topics", ids, others, topic(names[0]).scheme_id, **options)


def drafted(change, *documents, user=None):
    chosen = Document.objects.filter(pk__in=[own.pk for own in documents]) if documents else Document.objects.all()
    return edits.draft(chosen, change, user)


def carried_out(edit, user=None):
    edits.start(edit.pk, user)
    run_jobs()
    return BulkEdit.objects.get(pk=edit.pk)


def applied(change, *documents, user=None):
    return carried_out(drafted(change, *documents, user=user), user)


def undone(edit, user=None):
    edits.undo(edit.pk, user)
    run_jobs()
    return BulkEdit.objects.get(pk=edit.pk)
