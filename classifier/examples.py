"""What the classifier is given: texts, and texts with their topics."""

from collections.abc import Callable
from dataclasses import dataclass

# Told the share of the work that is done (0 to 1) and the current step. It cancels the work by raising.
Progress = Callable[[float, str], None]


@dataclass(frozen=True, slots=True)
class Text:
    title: str
    body: str


@dataclass(frozen=True, slots=True)
class Example:
    """A document and the topics that a person gave it."""

    key: int
    text: Text
    topics: tuple[int, ...]
    # False for a bulk acceptance: it trains, but nobody looked closely enough for it to prove anything.
    evidence: bool = True
    # The key of a document known to be a near-duplicate. Equal texts are found without it.
    same_as: int | None = None


class ClassifierError(Exception):
    """The work cannot be done as asked. The message tells a librarian why, and what to do."""
