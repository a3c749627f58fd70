"""A document's original for an export, which goes on without a file that is lost or damaged."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, cast

from django.utils.translation import gettext as _

from library.formats.record import Attachment
from library.formats.records.source import MissingFile
from library.machine.storage import FileUnavailable
from library.services.files import originals, stored_files


def attachment_of(sha256: str, name: str, document_id: int, title: str) -> Attachment:
    names = {"name": name, "id": document_id, "title": " ".join(title.split())[:100] or name}
    return Attachment(name, lambda: cast(IO[bytes], _Original(sha256, names)))


class _Original(io.RawIOBase):
    """Raises MissingFile where this one file is at fault. A store that is down is no file's fault."""

    def __init__(self, sha256: str, names: dict[str, Any]) -> None:
        self.sha256, self.names, self.digest = sha256, names, hashlib.sha256()
        self.closing = ExitStack()
        with self._blamed():
            self.stream = self.closing.enter_context(originals.open_original(sha256))

    def read(self, size: int = -1) -> bytes:
        with self._blamed():
            data = self.stream.read(size)
        self.digest.update(data)
        if not data and self.digest.hexdigest() != self.sha256:
            raise self._missing(_("It is damaged. Run “classmark verify”."))
        return data

    def close(self) -> None:
        self.closing.close()
        super().close()

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise self._missing(_("It is missing from the library's storage. Run “classmark verify”.")) from None
        except FileUnavailable as cause:
            raise self._missing(str(cause)) from None
        except OSError as error:
            if error.errno not in stored_files.UNREADABLE:
                raise
            raise self._missing(_("It cannot be read. Run “classmark verify”.")) from None

    def _missing(self, cause: str) -> MissingFile:
        message = _("The file “%(name)s” of document %(id)d (“%(title)s”) was left out. %(cause)s")
        return MissingFile(message % {**self.names, "cause": cause})
