"""The parts of a document's text that a page shows, with the evidence marked. A book is never loaded whole."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from django.db.models.functions import Length, Substr

from classifier.languages import unescaped
from library.models import Content
from library.services.documents.highlighting import Marked, Pieces
from library.services.topics.topic_tree import same_name

PAGE = 12_000  # characters
LONGEST_TITLE = 500
_LONGEST_WORD = 100
_AROUND = 160  # characters on each side of a word in a passage
_SPACE = re.compile(r"\s")
_END_OF_FULL_LINE = re.compile(r"\r?\n(?<=[^\n]{40}\n)(?=(\w))")


@dataclass(frozen=True)
class Opening:
    pieces: Pieces
    is_whole: bool
    further_on: list[Pieces]  # a passage for each word that the opening lacks


def first_characters(ids: Collection[int], count: int) -> dict[int, str]:
    texts = Content.objects.filter(pk__in=ids).values_list("pk", Substr("text", 1, count))
    return {key: unescaped(text) for key, text in texts}


def count_pages(document_id: int) -> int:
    length = Content.objects.filter(pk=document_id).values_list(Length("text"), flat=True).get()
    return -(-length // PAGE)


def read_page(document_id: int, number: int) -> str:
    """Pages count from 1. A word that lies across a border belongs to the earlier page."""
    part = Substr("text", (number - 1) * PAGE + 1, PAGE + _LONGEST_WORD)
    text = Content.objects.filter(pk=document_id).values_list(part, flat=True).get()
    return text[_border(text, 0) if number > 1 else 0 : _border(text, PAGE)]


def opening(text: str, words: Sequence[str]) -> Opening:
    end = _border(text, PAGE)
    passages, seen, shown_to = [], set(), end
    for start, stop, word in _places(text, words):
        if word not in seen and start >= shown_to:
            shown_to = _border(text, stop + _AROUND)
            passages.append(marked(text[min(start, _border(text, start - _AROUND)) : shown_to].strip(), words))
        seen.add(word)
    return Opening(marked(text[:end].strip(), words), end == len(text), passages)


def marked(text: str, words: Sequence[str]) -> Pieces:
    text = _unwrapped(text)
    return Marked(text, [(start, stop) for start, stop, _word in _places(text, words)]).parts


def differences(one: str, other: str) -> tuple[Pieces, Pieces]:
    """The first pages of two texts, with the words marked that the other lacks."""
    sides = [re.findall(r"\S+\s*", _unwrapped(text[: _border(text, PAGE)])) for text in (one, other)]
    words, other_words = ([word.strip() for word in side] for side in sides)
    changes = [change for change in SequenceMatcher(None, words, other_words).get_opcodes() if change[0] != "equal"]
    return _with_marks(sides[0], [run[1:3] for run in changes]), _with_marks(sides[1], [run[3:] for run in changes])


def _with_marks(words: list[str], runs: list[tuple[int, int]]) -> Pieces:
    starts = [0, *accumulate(map(len, words))]
    return Marked("".join(words), [(starts[first], starts[end]) for first, end in runs]).parts


def _places(text: str, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Where the words stand whole, in any letter case."""
    if not words:
        return
    longest_first = sorted(words, key=len, reverse=True)
    choices = "|".join(f"({re.escape(word)})" for word in longest_first)
    for found in re.finditer(rf"(?<![\w\u0300-\u036f])(?:{choices})(?![\w\u0300-\u036f])", text, re.IGNORECASE):
        word = longest_first[(found.lastindex or 1) - 1]
        # To a regular expression, i and ı differ only in case.
        if found[0] == word or same_name(found[0], word):
            yield found.start(), found.end(), word


def _unwrapped(text: str) -> str:
    """Join lines that were broken in mid-sentence to fit some other width, and decode character references."""
    return _END_OF_FULL_LINE.sub(lambda end: end[0] if end[1].isupper() else " ", unescaped(text))


def _border(text: str, place: int) -> int:
    space = _SPACE.search(text, place, place + _LONGEST_WORD)
    return space.start() if space else min(place, len(text))
