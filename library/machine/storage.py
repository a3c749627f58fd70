"""The default storage, which is files in the data folder, and the errors that any storage may raise."""

from pathlib import Path
from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils.encoding import force_bytes
from django.utils.translation import gettext

from library.machine import durable


class StoreError(OSError):
    """The store of files cannot be used. The message gives the cause and the remedy, and anybody may read it."""

    def __init__(self, message: str, **details: str) -> None:
        super().__init__(message)
        self._details = details

    def __str__(self) -> str:
        """Translated when it is shown, since the same error is shown to users of different languages."""
        message = gettext(self.args[0])
        return message % self._details if self._details else message


class FileUnavailable(StoreError):
    """The store works and holds this one file, but will not hand it over. Trying again does not help."""


class FileArchived(FileUnavailable):
    """The file was moved to a storage class such as Glacier."""


class DurableStorage(FileSystemStorage):
    """Saving a name twice replaces the file in one step and keeps the name, as S3 does."""

    def stream(self, name: str) -> IO[bytes]:
        """A file to read from its start to its end."""
        return self.open(name)

    def trouble(self) -> StoreError | None:
        """Why the store cannot be used. Never for a folder: `health` checks for a full disk itself."""
        return None

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        durable.write_file(Path(self.path(name)), map(force_bytes, content.chunks()), settings.SCRATCH_DIR)
        return name


# The default storage, which is this or a `BucketStorage` with the same methods.
store = cast(DurableStorage, default_storage)
