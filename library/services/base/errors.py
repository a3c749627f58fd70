"""Errors whose messages are meant for a librarian, as opposed to bugs."""

from django.utils.translation import gettext as _

from classifier.examples import ClassifierError
from library.formats.record import FormatError
from library.machine.outages import SERVICE_ERRORS


class LibraryError(Exception):
    """The library will not do this. The message says why, and what to do."""


class ChangedMeanwhile(LibraryError):
    """Somebody else changed the document after it was shown."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("Somebody else changed this document in the meantime. Look at it again."))


REFUSALS = (LibraryError, FormatError, ClassifierError)
# The database, the disk or the store of files is in trouble. That is no document's fault, so work is tried again.
OUTAGES = (*SERVICE_ERRORS, OSError)
