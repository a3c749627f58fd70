"""What earlier backups left where a new one is written: a file of the same name, and unfinished ones."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from library.services.backups import archive
from library.services.base.errors import LibraryError

logger = logging.getLogger(__name__)
UNFINISHED_PREFIX = ".classmark-writing-"
_ABANDONED_SECONDS = 600


def remove_unfinished(folder: Path) -> None:
    """A backup that was killed leaves a file, which may be as large as the library."""
    for unfinished in folder.glob(f"{UNFINISHED_PREFIX}*"):
        with suppress(FileNotFoundError, PermissionError):  # just finished, or somebody else's
            if unfinished.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                unfinished.unlink()


def make_way(path: Path, new: archive.Manifest) -> None:
    """Call it just before `path` is replaced. The backup that is there may be the only copy of something."""
    try:
        old = archive.manifest_of(path)
    except LibraryError:
        return
    # As with a mistyped data folder, or `backup` typed for `restore`.
    if old.documents and not new.documents:
        message = _(
            "This library has no documents, but the backup %(file)s has. Nothing was changed. "
            "Check CLASSMARK_HOME and DATABASE_URL, or name another file."
        )
        raise LibraryError(message % {"file": path})
    if any(map(old.has_good_copy, new.faulty)):
        kept = path.rename(path.with_stem(f"{path.stem}-before-{timezone.localtime():%Y%m%d-%H%M%S-%f}"))
        logger.warning("The earlier backup has good copies of files that are now lost. It was kept as %s", kept)
