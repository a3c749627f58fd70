"""What the vocabulary alone says of its concepts: their words, their spellings and their links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Concept, Text
from classifier.features.token_cache import SCATTER
from classifier.features.vocabulary import Vocabulary
from classifier.languages.spelling import fold
from classifier.sparse import indicator, keep_largest, offsets, steps, unit_rows
from classifier.subjects.names import Names, Speller
from classifier.subjects.senses import Senses
from classifier.subjects.tables import Vector, column_sums, ones, postings, scaled, unit, weighted

_SYNONYM_WEIGHT = 0.7
_MOST_LINKS = 40  # that are followed from a concept
_WORD_POSTINGS, _PIECE_POSTINGS = 300, 150
_PIECE, _PIECE_BITS = 4, 18  # letters; and the pieces are hashed into this many bits
# Letters that languages swap in the words that they share: ekoloji and ecology, Fotografie and photography.
_SOUNDS = str.maketrans("kzyj", "csig")


def names_as_texts(concepts: Sequence[Concept]) -> tuple[list[Text], NDArray[np.int32]]:
    """Each concept's preferred name and, after those, all the synonyms and seed words; and whose each is."""
    names = [(column, "; ".join(concept.names)) for column, concept in enumerate(concepts)]
    names += [(column, name) for column, concept in enumerate(concepts) for name in concept.synonyms + concept.seeds]
    return [Text("", name) for _, name in names], np.array([column for column, _ in names], np.int32)


@dataclass(frozen=True)
class Thesaurus:
    also_stored: ClassVar = ("words", "by_word", "piece_weights", "pieces", "by_piece", "links")

    names: Names
    terms: csr_array  # (concepts, terms): of their names, synonyms and seed words, weighted
    wordings: csr_array  # (names, words), weighted, in the order of `names_as_texts`
    owners: NDArray[np.int32]  # the concept of each
    pieces_of_words: csr_array  # (words, pieces)
    broader: csr_array  # (concepts, concepts), like the next
    related: csr_array
    senses: Senses

    @classmethod
    def learn(
        cls,
        concepts: Sequence[Concept],
        named: csr_array,
        owners: NDArray[np.int32],
        vocabulary: Vocabulary,
        idf: Vector,
        speller: Speller,
        senses: Senses,
    ) -> Self:
        """`named` is the matrix of `names_as_texts`."""
        column = {concept.topic: place for place, concept in enumerate(concepts)}
        broader, related = (
            indicator([[column[topic] for topic in set(own) if topic in column] for own in links], len(concepts))
            for links in ([concept.broader for concept in concepts], [concept.related for concept in concepts])
        )
        weights, words = idf * vocabulary.meaningful, len(vocabulary.words)
        each, count = weighted(ones(named), weights), len(concepts)
        synonyms = unit((indicator(owners[count:, None].tolist(), count).T @ each[count:]).tocsr())
        return cls(
            Names.learn(concepts, speller),
            unit((each[:count] + np.float32(_SYNONYM_WEIGHT) * synonyms).tocsr()),
            unit(each[:, :words]),
            owners,
            _pieces(vocabulary),
            broader,
            ones((related + related.T).tocsr()),
            senses,
        )

    def __len__(self) -> int:
        return self.terms.shape[0]

    @cached_property
    def words(self) -> csr_array:
        """(concepts, words): of the preferred names."""
        return self.wordings[: len(self)]

    @cached_property
    def by_word(self) -> csr_array:
        return postings(self.wordings, _WORD_POSTINGS)

    @cached_property
    def piece_weights(self) -> Vector:
        return np.log((len(self.owners) + 2) / (1 + column_sums(self._bare_pieces))).astype(np.float32)

    @cached_property
    def pieces(self) -> csr_array:
        """(names, pieces). They find a name in another spelling, in a compound or in a kindred language."""
        return unit_rows(self._bare_pieces, self.piece_weights)

    @cached_property
    def by_piece(self) -> csr_array:
        return postings(self.pieces, _PIECE_POSTINGS)

    @cached_property
    def links(self) -> csr_array:
        """Of every kind. A concept with many says less about each."""
        linked = keep_largest(ones((self.broader + self.broader.T + self.related).tocsr()), _MOST_LINKS)
        return scaled(linked, np.maximum(steps(linked.indptr), 1) ** -0.25)

    @cached_property
    def link_counts(self) -> tuple[Vector, Vector]:
        """The logarithms of how many narrower and related concepts each has."""
        return np.log1p(column_sums(self.broader)), np.log1p(column_sums(self.related))

    @cached_property
    def _bare_pieces(self) -> csr_array:
        return ones((self.wordings @ self.pieces_of_words).tocsr())


def _pieces(vocabulary: Vocabulary) -> csr_array:
    spelled = fold("\n".join(vocabulary.words)).replace("ph", "f").translate(_SOUNDS).split("\n")
    padded = [f" {word} " if meant else "" for word, meant in zip(spelled, vocabulary.meaningful, strict=False)]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    sizes = np.array(list(map(len, padded)))
    counts = np.maximum(sizes - _PIECE + 1, 0)
    firsts = (offsets(sizes)[:-1] - offsets(counts)[:-1]).repeat(counts) + np.arange(counts.sum())
    keys = np.zeros(len(firsts), np.uint64)
    for step in range(_PIECE):
        keys = (keys + letters[firsts + step]) * SCATTER
    columns, starts = (keys >> np.uint64(64 - _PIECE_BITS)).astype(np.int32), offsets(counts).astype(np.int32)
    return csr_array((np.ones(len(keys), np.float32), columns, starts), shape=(len(padded), 1 << _PIECE_BITS))
