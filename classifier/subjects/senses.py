"""What an encoder made of the words and of the concepts' names, kept in the model so that filing needs no encoder.

A text is taken as the sum of its strongest words. That finds rare concepts, and names in another language.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.encoder.runtime import Vectors, unit
from classifier.examples import Concept
from classifier.features.vocabulary import Vocabulary
from classifier.sparse import keep_largest
from classifier.subjects.tables import Pairs, Vector, commonest, renumbered

Encode = Callable[[Sequence[str]], Vectors]

_DIMENSIONS = 128
_MOST_TERMS, _FEWEST_USES = 30_000, 2
_TEXT_TERMS = 20
_AT_ONCE = 16  # texts, whose likeness to every name is held in memory


@dataclass(frozen=True)
class Senses:
    terms: NDArray[np.int32]  # the row of each term, or -1
    of_terms: Vectors  # in half precision in a file before version 4, like the next
    of_names: Vectors

    @classmethod
    def none(cls) -> Self:
        nothing = np.zeros((0, 0), np.float32)
        return cls(np.zeros(0, np.int32), nothing, nothing)

    @classmethod
    def learn(
        cls, encode: Encode, concepts: Sequence[Concept], vocabulary: Vocabulary, uses: Vector, by_syllables: bool
    ) -> Self:
        """`uses` says how many documents have each term."""
        written = _as_written(vocabulary, by_syllables)
        wanted = np.zeros(len(uses), bool)
        wanted[list(written)] = True
        kept = commonest(uses * wanted * vocabulary.meaningful, _FEWEST_USES, _MOST_TERMS)
        named = [column for column, concept in enumerate(concepts) if any(map(str.isalpha, "".join(concept.names)))]
        if len(kept) < 2 or len(named) < 2:
            return cls.none()
        words, names = encode([written[term] for term in kept.tolist()]), encode([concepts[c].names[0] for c in named])
        # Each kind's mean is what all of it shares, such as its language.
        words, names = unit(words - words.mean(axis=0)), names - names.mean(axis=0)
        axes = np.linalg.eigh(names.T @ names)[1][:, -_DIMENSIONS:]
        terms, of_names = np.full(len(uses), -1, np.int32), np.zeros((len(concepts), axes.shape[1]), np.float32)
        terms[kept], of_names[named] = np.arange(len(kept)), unit(names @ axes)
        return cls(terms, (words @ axes).astype(np.float32), of_names)

    @property
    def known(self) -> bool:
        return len(self.of_terms) > 0

    def of_texts(self, texts: csr_array) -> Vectors:
        return unit(keep_largest(renumbered(texts, self.terms, len(self.of_terms)), _TEXT_TERMS) @ self._of_terms)

    def nearest(self, texts: Vectors, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows of the texts, each with one of the concepts whose names are most like it."""
        count, rows = min(count, len(self.of_names)), np.flatnonzero(texts.any(axis=1))
        parts = (texts[part] @ self._of_names.T for part in np.array_split(rows, 1 + len(rows) // _AT_ONCE))
        return rows.repeat(count), np.concatenate([part.argpartition(-count)[:, -count:].ravel() for part in parts])

    def likeness(self, texts: Vectors, pairs: Pairs) -> Vector:
        return np.einsum("ij,ij->i", texts[pairs.rows], self._of_names[pairs.concepts])

    @cached_property
    def _of_terms(self) -> Vectors:
        return self.of_terms.astype(np.float32, copy=False)

    @cached_property
    def _of_names(self) -> Vectors:
        return self.of_names.astype(np.float32, copy=False)


def _as_written(vocabulary: Vocabulary, by_syllables: bool) -> dict[int, str]:
    """For each word its shortest spelling, since an encoder knows no stems. Of syllables, their pairs too."""
    numbers = dict(zip(vocabulary.spellings.tokens, vocabulary.spellings.numbers.tolist(), strict=True))
    spellings = sorted(numbers, key=lambda token: (-len(token), token.islower(), token))
    written = {numbers[token]: token for token in spellings}
    if by_syllables:
        words = list(vocabulary.words)
        for term, pair in enumerate(vocabulary.pairs.tolist(), len(vocabulary.words)):
            written[term] = f"{words[pair >> 32]} {words[pair & 0xFFFFFFFF]}"
    return written
