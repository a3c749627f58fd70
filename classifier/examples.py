"""What the classifier is given, texts with or without topics, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

# Told the share of the work that is done (0 to 1) and the current step. It cancels the work by raising.
Progress = Callable[[float, str], None]


@dataclass(frozen=True, slots=True)
class Text:
    title: str
    body: str

    @property
    def whole(self) -> str:
        """All of its text, in which to look for names and keywords."""
        return self.body


@dataclass(frozen=True, slots=True)
class Abridged(Text):
    """A long document, whose `body` is only what word models should judge it by."""

    full_body: str

    @property
    def whole(self) -> str:
        return self.full_body


@dataclass(frozen=True, slots=True)
class Example:
    """A document and the topics that a person gave it."""

    key: int  # keys rise in the order in which the documents arrived
    text: Text
    topics: tuple[int, ...]
    # False for a bulk acceptance: it trains, but nobody looked closely enough for it to prove anything.
    evidence: bool = True
    # The key of a document known to be a near-duplicate. Equal texts are found without it.
    same_as: int | None = None
    # What it came with, such as a journal, an author or an import; the closest bond first.
    series: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Concept:
    """A topic as its vocabulary describes it in one language."""

    topic: int
    names: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    broader: tuple[int, ...] = ()
    related: tuple[int, ...] = ()
    seeds: tuple[str, ...] = ()  # words that a person typed for it
    from_record: bool = False  # no vocabulary or person brought it, but a record that has it


@dataclass(frozen=True, slots=True)
class Scope:
    """The topics that may be suggested. A model remembers the last few that it was given, so pass the same again."""

    barred: frozenset[int] = frozenset()
    branch: frozenset[int] | None = None  # None: the whole scheme

    def allows(self, topic: int) -> bool:
        return topic not in self.barred and (self.branch is None or topic in self.branch)


@dataclass(frozen=True, slots=True)
class Grounds:
    """Why one topic was suggested."""

    name: str = ""  # its name or a synonym, as it stands in the text
    words: tuple[str, ...] = ()  # other words of the text that speak for it
    similar: tuple[int, ...] = ()  # keys of similar documents that have it, the most similar first
    beside: int | None = None  # another suggestion that it often goes with, or is linked to


@dataclass(frozen=True, slots=True)
class Explanation:
    words: list[tuple[str, float]]  # as they stand in the text, the weightiest first
    similar: list[tuple[int, float]]  # keys of training documents, with their similarity from 0 to 1
    # By topic, for a whole ranking. A model of few topics gives none, since the two lists above say it all.
    grounds: dict[int, Grounds] = field(default_factory=dict)


class Prediction(NamedTuple):
    topics: tuple[int, ...]  # what it would assign; empty only if the text has nothing usable
    ranking: list[tuple[int, float]]  # topics with the chance that each is right, best first
    confidence: float  # the chance that all of `topics` are right
    problem: str = ""  # "empty", "garbled", "wrong_language" or "off_topic"
    worth: float = 0.0  # how much a person's answer would teach the model, 0 to 1
    fit: float = 0.0  # how like the confirmed documents of its best topic it is; see `familiarity`
    explanation: Explanation | None = None  # of `topics`, if it was asked for and there are any


class ClassifierError(Exception):
    """The work cannot be done as asked. The message tells a librarian why, and what to do."""
