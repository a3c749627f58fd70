"""Reading texts for their terms, and for the concepts that they name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.features.reader import Reader, Reading
from classifier.features.tokens import Stream
from classifier.languages import analyser_for
from classifier.sparse import offsets, ranges, steps
from classifier.subjects.names import Mentions, Speller
from classifier.subjects.tables import Vector
from classifier.subjects.thesaurus import Thesaurus

_BATCH, _BATCH_CHARACTERS = 128, 400_000  # small enough for a batch's tables to stay in the processor's cache
_OPENING = 20  # words that stand in for a missing title
_TITLE_AGAIN = 0.9


def batches(texts: Sequence[Text]) -> Iterator[slice]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text.whole)
        if size >= _BATCH_CHARACTERS or end - start == _BATCH or end == len(texts):
            yield slice(start, end)
            start, size = end, 0


class SubjectReader(Reader):
    thesaurus: Thesaurus

    def __init__(self, language: str) -> None:
        self.language = language

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.vocabulary, analyser_for(self.language))

    def read(self, batch: Sequence[Text]) -> "Texts":
        return Texts(self, self.reading(batch))


@dataclass(frozen=True)
class Texts:
    reader: SubjectReader
    reading: Reading

    @property
    def by_syllables(self) -> bool:
        return self.reader.speller.analyser.by_syllables

    @cached_property
    def titles(self) -> csr_array:
        return self.reader.vocabulary.count(_titles(self.reading.stream))

    @cached_property
    def counts(self) -> csr_array:
        return (self.reading.matrix + np.float32(_TITLE_AGAIN) * self.titles).tocsr()

    @cached_property
    def mentions(self) -> Mentions:
        thesaurus, speller, (whole, stream, tokens_at) = self.reader.thesaurus, self.reader.speller, self._whole
        found = thesaurus.names.find(stream, speller.forms.stream(whole), speller)
        return Mentions.of(found, stream, len(thesaurus), tokens_at)

    @cached_property
    def lengths(self) -> Vector:
        """In words, of the whole texts."""
        return self._whole[1].lengths.astype(np.float32)

    @cached_property
    def _whole(self) -> tuple[list[Text], Stream, Callable[[NDArray[np.int64]], list[str]]]:
        reading = self.reading
        whole = [Text(text.title, text.whole) for text in reading.texts]
        if any(len(text.body) != len(part.body) for text, part in zip(whole, reading.texts, strict=True)):
            return whole, *self.reader.speller.stems.trace(whole)
        return whole, reading.stream, reading.tokens_at


def _titles(stream: Stream) -> Stream:
    """The titles alone, as bodies."""
    sizes = steps(stream.starts)
    own = np.where(sizes[::2], sizes[::2], np.minimum(sizes[1::2], _OPENING))
    return Stream(stream.words[ranges(stream.starts[:-1:2], own)], offsets(own).repeat(2)[:-1])
