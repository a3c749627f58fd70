"""The library's encoder: installing it, removing it and loading it.

Its file lies in the library's storage, so that every worker has it. No model, backup or check of the files needs it.
"""

import hashlib
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.encoder import check_extra, has_extra
from library.machine.storage import FileUnavailable, store
from library.models import UNFINISHED, Action, InstalledEncoder, Job, TextVector
from library.services.base import audit, jobs, locks
from library.services.base.errors import LibraryError

if TYPE_CHECKING:  # every process loads this module, and that one needs NumPy
    from classifier.encoder.runtime import Encoder

KIND = "install_encoder"
_DOWNLOADED = 0.9  # the share of an installation that is done by then


def installed() -> InstalledEncoder | None:
    """The encoder, if there is one and this installation of Classmark can run it."""
    encoder = InstalledEncoder.objects.first()
    return encoder if encoder and has_extra() else None


def plan(folder: str = "") -> dict[str, str]:
    """The arguments of a job that installs the model in a folder, or else downloads one. Refuses what cannot work."""
    from classifier.encoder.conversion import check_folder

    check_extra()
    if not folder:
        return {}
    try:
        path = Path(folder).expanduser().resolve()
        check_folder(path)
    except (OSError, RuntimeError, ValueError) as error:
        message = _("%(folder)s cannot be read. Check its name, and that Classmark may read it.")
        raise LibraryError(message % {"folder": folder}) from error
    return {"folder": str(path)}


def request_installation(folder: str, user: User) -> Job:
    arguments = plan(folder)
    under_way = Job.objects.filter(kind=KIND, status__in=UNFINISHED, arguments=arguments, cancel_requested=False)
    return under_way.first() or jobs.submit(KIND, arguments, user)


def run_installation(run: jobs.Run, folder: str = "") -> dict[str, Any]:
    """An earlier encoder stays in use until this one is whole."""
    from classifier.encoder import conversion, download

    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as fetched:
        if not folder:
            download.download(Path(fetched), lambda share, step: run.progress(_DOWNLOADED * share, step))
        run.progress(_DOWNLOADED, _("Preparing the encoder"))
        converted = conversion.convert(Path(folder or fetched))
    encoder = InstalledEncoder(hashlib.sha256(converted).hexdigest(), Path(folder or download.MODEL).name)
    run.progress(1, _("Preparing the encoder"))
    store.save(encoder.file, ContentFile(converted))
    with transaction.atomic():
        locks.take(locks.Lock.MODELS)
        _drop(list(InstalledEncoder.objects.exclude(pk=encoder.pk)))
        encoder.save()
        audit.record(Action.INSTALL_ENCODER, encoder.name)
        return run.finish({"name": encoder.name, "sha256": encoder.sha256})


@transaction.atomic
def remove() -> bool:
    """Whether there was one. The models that it taught go on filing."""
    locks.take(locks.Lock.MODELS)
    present = list(InstalledEncoder.objects.all())
    for encoder in present:
        audit.record(Action.REMOVE_ENCODER, encoder.name)
    _drop(present)
    return bool(present)


def _drop(encoders: list[InstalledEncoder]) -> None:
    for encoder in encoders:
        TextVector.objects.all().delete()
        transaction.on_commit(partial(store.delete, encoder.file), robust=True)
        encoder.delete()


def load(encoder: InstalledEncoder) -> "Encoder":
    from classifier.encoder.runtime import Encoder

    with suppress(FileNotFoundError, FileUnavailable), store.stream(encoder.file) as file:
        if hashlib.sha256(converted := file.read()).hexdigest() == encoder.sha256:
            return Encoder(converted)
    raise LibraryError(_("The encoder's file is gone or damaged. Install the encoder again."))
