"""Every concept that any source offers for some texts, with the evidence for each that is cheap to get."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.sparse import keep_largest, row_sums, steps, with_values
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.query import Query
from classifier.subjects.reading import SubjectReader, Texts
from classifier.subjects.tables import (
    Pairs,
    Places,
    Signs,
    Vector,
    best_of_product,
    log_of,
    row_numbers,
    scaled,
    unit,
)

# How many candidates each source offers.
_BY_PROFILE, _BY_WORDS, _BY_PIECES, _BY_LINKS, _BY_SENSE = 60, 25, 12, 10, 20
_BY_NAME, _MOST_BY_NAME, _WORDS_A_NAME = 25, 200, 50  # more for a long text
_LEADERS = 10
# Among a library's first records, the nearest would get the whole vote however unlike it is. So those that it lacks
# of this many count as faintly similar, and abstain.
_FULL_VOTE, _FAINT = 50, 0.1
_COMPARED = ("profile", "words", "votes", "nearest_voter", "density", "sense")
_QUERY_WORDS, _QUERY_PIECES = 20, 50


@dataclass(frozen=True)
class FirstLook:
    texts: Texts
    query: Query
    width: int = 1  # times the usual number of candidates
    hidden: Places | None = None  # concepts that are no candidates

    @classmethod
    def at(cls, batch: Sequence[Text], reader: SubjectReader, neighbours: SimilarRecords) -> Self:
        texts = reader.read(batch)
        return cls(texts, Query(texts.counts, texts.titles, reader.thesaurus, neighbours))

    def candidates(self) -> tuple[Pairs, Signs]:
        records, thesaurus, shape = (
            self.query.neighbours.records,
            self.query.thesaurus,
            self.texts.mentions.counts.shape,
        )
        votes, title_votes = (
            self.query.neighbours.votes(nearest)
            for nearest in (self.query.nearest, self.query.neighbours.by_title(self.query.titles))
        )
        nearest, absent = self.query.nearest, max(_FULL_VOTE - len(records.keys), 0)
        squares, sixths = (
            row_sums(nearest.indptr, nearest.data**power) + absent * _FAINT**power + 1e-12 for power in (2, 6)
        )
        shares = votes.similarity**2 / squares[votes.rows]
        voted = csr_array((shares, (votes.rows, votes.concepts)), shape)
        # What the similar records are called leads to concepts that no record has yet.
        called = unit((keep_largest(voted, 2 * _LEADERS) @ thesaurus.words).tocsr())
        wanted = unit(self.query.words + scaled(called, 0.5 * (1 - absent * _FAINT**2 / squares)))
        offers = {
            "profile": self.query.neighbours.by_profile(self.query.strongest, _BY_PROFILE * self.width),
            "words": self._like_names(keep_largest(wanted, _QUERY_WORDS), thesaurus.by_word, _BY_WORDS * self.width),
            "pieces": self._like_names(keep_largest(self.query.pieces, _QUERY_PIECES), thesaurus.by_piece, _BY_PIECES),
        }
        named, linked = self._named, (keep_largest(self._named, 3 * _LEADERS) @ thesaurus.links).tocsr()
        sources = (*offers.values(), named, keep_largest(linked, _BY_LINKS))
        senses = thesaurus.senses.of_texts(self.query.terms) if thesaurus.senses.known else None
        pairs = Pairs.of(
            shape,
            *(() if senses is None else [thesaurus.senses.nearest(senses, _BY_SENSE * self.width)]),
            (votes.rows, votes.concepts),
            (title_votes.rows, title_votes.concepts),
            *((row_numbers(source), source.indices) for source in sources),
        )
        if self.hidden is not None:
            pairs = pairs.only(np.isin(pairs.concepts, self.hidden, invert=True).nonzero()[0])
        places, rows, concepts = pairs.find(votes.rows, votes.concepts), pairs.rows, pairs.concepts
        voters, sizes = pairs.sums(places, np.ones(len(places))), records.sizes[concepts]
        by_title = pairs.sums(pairs.find(title_votes.rows, title_votes.concepts), title_votes.similarity**3)
        signs = {name: pairs.values_in(offer) for name, offer in offers.items()} | {
            "votes": log_of(pairs.sums(places, shares), 0.003),
            "close_votes": log_of(pairs.sums(places, votes.similarity**6 / sixths[votes.rows]), 0.003),
            "voters": np.log1p(voters),
            "voters_of_size": log_of(voters / (sizes + 1), 0.02),
            "nearest_voter": pairs.maxima(places, votes.similarity),
            "title_votes": log_of(by_title, 0.003),
            "linked": log_of(pairs.values_in(linked), 0.05),
            "size": np.log1p(sizes),
            "unused": (sizes == 0).astype(np.float32),
            "narrower": thesaurus.link_counts[0][concepts],
            "related": thesaurus.link_counts[1][concepts],
            "length": np.log1p(self.texts.lengths)[rows],
            "crowd": self.query.crowd[rows],
            **self._of_names(pairs),
        }
        if senses is not None:
            signs["sense"] = thesaurus.senses.likeness(senses, pairs)
        compared = (name for name in _COMPARED if name in signs)
        return pairs, signs | {f"{name}_behind": pairs.behind_best(signs[name]) for name in compared}

    def _like_names(self, texts: csr_array, names: csr_array, count: int) -> csr_array:
        """A concept may stand several times in a row, once for each of its names."""
        found = best_of_product(texts, names, count)
        return csr_array(
            (found.data, self.query.thesaurus.owners[found.indices], found.indptr), self.texts.mentions.counts.shape
        )

    @cached_property
    def _rates(self) -> Vector:
        """For each mention, how often its concept was right in the records that name it."""
        records, mentions = self.query.neighbours.records, self.texts.mentions
        concepts, at_first = mentions.counts.indices, np.where(mentions.words > 1, np.float32(0.13), np.float32(0.03))
        return (records.rightly_named[0][concepts] + at_first) / (records.named[0][concepts] + 1)

    @cached_property
    def _named(self) -> csr_array:
        """The most promising of the concepts that are named."""
        mentions = self.texts.mentions
        strength = (mentions.counts.data + 2 * mentions.as_written + 9 * mentions.in_title) * np.sqrt(self._rates)
        strength /= row_sums(mentions.counts.indptr, strength).repeat(steps(mentions.counts.indptr)) ** 0.5
        named = keep_largest(with_values(mentions.counts, np.sqrt(strength)), _MOST_BY_NAME * self.width)
        most = (_BY_NAME + self.texts.lengths / _WORDS_A_NAME) * self.width
        rows = row_numbers(named)
        named.data *= np.arange(named.nnz) - named.indptr[rows] < most[rows]
        named.eliminate_zeros()
        return named

    def _of_names(self, pairs: Pairs) -> Signs:
        records, mentions, concepts = self.query.neighbours.records, self.texts.mentions, pairs.concepts
        counts, rows = mentions.counts.data, row_numbers(mentions.counts)
        places = pairs.find(rows, mentions.counts.indices)
        in_titles = (records.rightly_named[1][mentions.counts.indices] + 2 * self._rates) / (
            records.named[1][mentions.counts.indices] + 2
        )
        signs = {
            "named": np.ones_like(counts),
            "mentions": np.log1p(counts),
            "density": np.log1p(1000 * (mentions.as_written + 0.2 * counts) / (self.texts.lengths[rows] + 100)),
            "as_written": mentions.as_written / counts,
            "preferred": mentions.preferred / counts,
            "alone": mentions.alone / counts,
            "in_title": np.minimum(mentions.in_title, 1),
            "early": 1 / np.log2(2 + mentions.earliest / 4),
            "spread": mentions.spread,
            "phrase": np.log(mentions.words),
            "meanings": np.log(mentions.meanings),
            "rate": np.log1p(self._rates / 0.003),
            "title_rate": np.log1p(in_titles / 0.01) * (mentions.in_title > 0),
        }
        spread = np.zeros((len(signs), len(pairs) + 1), np.float32)
        spread[:, places] = list(signs.values())
        return dict(zip(signs, spread[:, :-1], strict=True)) | {
            "often_named": np.log1p(records.named[0][concepts]),
            "needs_name": (records.rightly_named[0][concepts] + 0.5) / (records.sizes[concepts] + 1),
        }
