"""What a format's `read` function is given, what it returns, and the refusals they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from library.formats.describing.layout import Line
from library.formats.limits import Limits
from library.formats.record import FormatError


@dataclass(frozen=True, slots=True)
class Reading:
    path: Path
    limits: Limits
    ocr: bool = True
    # Called after each page. The time limit then starts again, so a long scan is not taken for a hang.
    page_done: Callable[[], None] = lambda: None
    depth: int = 0  # how many files this one lies inside


@dataclass(frozen=True, slots=True)
class Content:
    """A file's text and properties as they stand in it, before they are tidied and checked."""

    text: str
    titles: Sequence[str] = ()  # the best source first
    authors: Sequence[str] = ()
    date: str = ""  # of publication
    created: str = ""  # when the file was made, which releases up to 0.3 took for the document's date
    front: Sequence[Line] = ()  # the first pages with their layout, where the format has one


@dataclass(frozen=True, slots=True)
class Extracted:
    """What a document's file says."""

    text: str
    media_type: str
    title: str = ""
    authors: list[str] = field(default_factory=list)
    date: str = ""
    more: dict[str, Any] = field(default_factory=dict)  # further fields of a record, by their names
    pages: dict[str, int] = field(default_factory=dict)  # where each field is printed; the rest are its properties
    # Each title, author and date in the file's properties, meant or not. Earlier releases stored them unmarked.
    properties: list[str] = field(default_factory=list)
    fault: str = ""  # for the log: where describing it went wrong, in none of the document's words


class TakesLong(FormatError):
    """The file may be sound, but reading it takes longer than the caller would wait."""


class NeedsOcr(TakesLong):
    """The file has scanned pages, and the caller asked not to wait for them."""

    def __init__(self, message: str = "The file is a scan. Upload or import it to have it read.") -> None:
        super().__init__(message)


class MissingProgram(FormatError):
    """An outside program is not installed. The file itself may be sound."""


def damaged() -> FormatError:
    return FormatError("The file is damaged or incomplete. Get a new copy, or open it, save it again and upload that.")


def locked() -> FormatError:
    return FormatError("The file is protected by a password. Upload a copy saved without the password.")
