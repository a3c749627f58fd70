"""For comparing a library before a backup and after a restore."""

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import call_command

from library.models import AuditEntry, Backup, DocumentChange, Status
from library.services.documents import document_counts
from library.services.files import stored_files


def everything(but=()):
    tables = [User, *apps.get_app_config("library").get_models()]
    rows = {
        model.__name__: sorted(map(repr, model.objects.values_list()))
        for model in tables
        if model not in (AuditEntry, Backup, DocumentChange, Status, *but)
    }
    trail = list(AuditEntry.objects.exclude(action__endswith="backup").order_by("id").values())
    files = {name: stored_files.checksum(name) for name in stored_files.present()}
    return rows, trail, files, document_counts.count(status=Status.values), document_counts.by_topic()


def empty_the_library():
    call_command("flush", interactive=False, verbosity=0)
    for name in list(stored_files.present()):
        default_storage.delete(name)
