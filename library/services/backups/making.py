"""Writing a whole backup as one file, of the library as it is or as a snapshot has it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from library.formats.records.values.fields import storable
from library.machine import durable
from library.machine.release import release
from library.machine.storage import StoreError
from library.models import Action, Backup, FaultyFile
from library.services.backups import archive, earlier, room, source
from library.services.base import audit
from library.services.base.errors import LibraryError
from library.services.base.jobs import Watcher


def back_up(path: Path, progress: Watcher = lambda share, step: None) -> Backup:
    """An earlier file of that name is replaced only by a whole new one. A faulty stored file does not stop it."""
    path, manifest = path.resolve(), archive.Manifest(timezone.now().isoformat(), release())
    with _writing(path, manifest) as writer, source.opened(manifest) as library:

        def keep(name: str, chunks: Iterable[bytes]) -> str:
            return writer.add(name, room.while_it_lasts(path.parent, chunks))

        with library.moment() as files:
            room.require_for_originals(path.parent, list(files.values()))
            for done, table in enumerate(manifest.columns):
                progress(done / len(manifest.columns) / 2, _("Copying the database"))
                library.copy_rows(table, partial(keep, f"tables/{table}"))
        for done, (name, sha256) in enumerate(files.items()):
            progress(0.5 + done / len(files) / 2, _("Copying the files"))
            library.copy_file(name, sha256, partial(keep, name))
    return record(path, manifest, path.stat().st_size, rotated=False)


def pack(kept: Path, path: Path, progress: Watcher = lambda share, step: None) -> archive.Manifest:
    """Write a kept snapshot as one file, which needs nothing beside it."""
    path = path.resolve()
    with archive.reading(kept) as backup:
        manifest = archive.Manifest(
            **{item.name: getattr(backup.manifest, item.name) for item in fields(archive.Manifest)}
        )
        manifest.sha256, members = {}, backup.manifest.members
        with _writing(path, manifest) as writer:
            for done, name in enumerate(members):
                progress(done / len(members), _("Copying the files"))
                writer.add(name, room.while_it_lasts(path.parent, backup.chunks(name)))
    audit.record(Action.BACKUP, path, made=manifest.created_at)
    return manifest


@transaction.atomic
def record(path: Path, manifest: archive.Manifest, size: int, *, rotated: bool) -> Backup:
    audit.record(Action.BACKUP, path)
    found = [FaultyFile(name, fault) for name, fault in manifest.faulty.items()]
    FaultyFile.objects.bulk_create(found, 1000, update_conflicts=True, update_fields=["fault"], unique_fields=["name"])
    return Backup.objects.create(
        path=storable(str(path)), size=size, documents=manifest.documents, faulty=len(found), rotated=rotated
    )


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise LibraryError(str(error)) from error
    except OSError as error:
        message = _("The backup %(file)s could not be written: %(cause)s.")
        cause = f"{error.strerror or error}" + (f" ({error.filename})" if error.filename else "")
        raise LibraryError(message % {"file": path, "cause": cause}) from error


@contextmanager
def _writing(path: Path, manifest: archive.Manifest) -> Iterator[archive.Writer]:
    if path.exists() and not path.is_file():
        raise LibraryError(_("%(file)s is a folder or a device. Name a file, such as library.zip.") % {"file": path})
    with explaining_failure(path):
        earlier.remove_unfinished(path.parent)
        with durable.writing(path, path.parent, earlier.UNFINISHED_PREFIX) as file:
            with archive.writing(file, manifest) as writer:
                yield writer
            earlier.make_way(path, manifest)
