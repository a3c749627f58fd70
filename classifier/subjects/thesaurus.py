"""What the vocabulary alone says of its concepts: their words, their spellings and their links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from classifier.examples import Concept, Text
from classifier.features.token_cache import SCATTER
from classifier.features.vocabulary import Vocabulary
from classifier.languages.spelling import fold
from classifier.sparse import indicator, keep_largest, offsets, steps, unit_rows
from classifier.subjects.names import Names, Speller
from classifier.subjects.tables import Vector, column_sums, ones, postings, scaled, unit

_MOST_LINKS = 40  # that are followed from a concept
_WORD_POSTINGS, _PIECE_POSTINGS = 300, 150
_PIECE, _PIECE_BITS = 4, 18  # letters; and the pieces are hashed into this many bits
# Letters that languages swap in the words that they share: ekoloji and ecology, Fotografie and photography.
_SOUNDS = str.maketrans("kzyj", "csig")


def name_text(concept: Concept) -> Text:
    return Text("", "; ".join(concept.names))


def other_words(concept: Concept) -> Text:
    return Text("", "; ".join(concept.synonyms + concept.seeds))


@dataclass(frozen=True)
class Thesaurus:
    names: Names
    terms: csr_array  # (concepts, terms): of their names, synonyms and seed words, weighted
    words: csr_array  # (concepts, words): of their preferred names, weighted
    pieces_of_words: csr_array  # (words, pieces)
    broader: csr_array  # (concepts, concepts), like the next
    related: csr_array

    @classmethod
    def learn(
        cls,
        concepts: Sequence[Concept],
        named: csr_array,
        others: csr_array,
        vocabulary: Vocabulary,
        idf: Vector,
        speller: Speller,
    ) -> Self:
        """`named` and `others` are the matrices of the concepts' `name_text` and `other_words`."""
        column = {concept.topic: place for place, concept in enumerate(concepts)}
        broader, related = (
            indicator([[column[topic] for topic in set(own) if topic in column] for own in links], len(concepts))
            for links in ([concept.broader for concept in concepts], [concept.related for concept in concepts])
        )
        weights, words = idf * vocabulary.meaningful, len(vocabulary.words)
        terms = unit((unit_rows(ones(named), weights) + 0.7 * unit_rows(ones(others), weights)).tocsr())
        own = unit_rows(ones(named[:, :words]), weights[:words]).copy()
        own.eliminate_zeros()
        pieces = _pieces(vocabulary)
        return cls(Names.learn(concepts, speller), terms, own, pieces, broader, ones((related + related.T).tocsr()))

    def __len__(self) -> int:
        return self.terms.shape[0]

    @cached_property
    def by_word(self) -> csr_array:
        return postings(self.words, _WORD_POSTINGS)

    @cached_property
    def piece_weights(self) -> Vector:
        return np.log((len(self) + 2) / (1 + column_sums(self._bare_pieces))).astype(np.float32)

    @cached_property
    def pieces(self) -> csr_array:
        """(concepts, pieces). They find a name in another spelling, in a compound or in a kindred language."""
        return unit_rows(self._bare_pieces, self.piece_weights)

    @cached_property
    def by_piece(self) -> csr_array:
        return postings(self.pieces, _PIECE_POSTINGS)

    @cached_property
    def narrower(self) -> csr_array:
        return keep_largest(self.broader.T.tocsr(), _MOST_LINKS)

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
        return ones((self.words @ self.pieces_of_words).tocsr())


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
