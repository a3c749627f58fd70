"""The candidates of some texts, and the evidence for each.

The first look is cheap, and takes in every concept that any source offers. The second is only for the best of those.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.sparse import keep_largest, row_sums, steps, unit_rows, with_values
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.reading import Texts
from classifier.subjects.records import TERMS
from classifier.subjects.tables import (
    Lookup,
    Pairs,
    Vector,
    best_of_product,
    entries,
    row_numbers,
    unit,
    weighted,
)
from classifier.subjects.thesaurus import Thesaurus

Signs = dict[str, Vector]  # each has a value for every pair

# How many candidates each source offers.
_BY_PROFILE, _BY_WORDS, _BY_PIECES, _BY_LINKS, _BY_SENSE = 60, 25, 12, 10, 20
_BY_NAME, _MOST_BY_NAME, _WORDS_A_NAME = 25, 200, 50  # more for a long text
_LEADERS = 10
_QUERY_WORDS, _PIECE_WORDS, _QUERY_PIECES = 20, 14, 50


@dataclass(frozen=True)
class Evidence:
    texts: Texts
    thesaurus: Thesaurus
    neighbours: SimilarRecords
    width: int = 1  # times the usual number of candidates

    @cached_property
    def terms(self) -> csr_array:
        return weighted(self.texts.counts, self.neighbours.records.weights)

    @cached_property
    def strongest(self) -> csr_array:
        return keep_largest(self.terms, TERMS)

    @cached_property
    def titles(self) -> csr_array:
        return weighted(self.texts.titles, self.neighbours.records.weights)

    @cached_property
    def nearest(self) -> csr_array:
        return self.neighbours.by_text(self.strongest)

    @cached_property
    def telling_words(self) -> csr_array:
        return keep_largest(self._words, _PIECE_WORDS)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.terms)

    def first_look(self) -> tuple[Pairs, Signs]:
        records, thesaurus, shape = self.neighbours.records, self.thesaurus, self.texts.mentions.counts.shape
        votes, title_votes = (
            self.neighbours.votes(nearest) for nearest in (self.nearest, self.neighbours.by_title(self.titles))
        )
        squares, sixths = (row_sums(self.nearest.indptr, self.nearest.data**power) + 1e-12 for power in (2, 6))
        shares = votes.similarity**2 / squares[votes.rows]
        voted = csr_array((shares, (votes.rows, votes.concepts)), shape)
        # What the similar records are called leads to concepts that no record has yet.
        wanted = unit(
            self._words + np.float32(0.5) * unit((keep_largest(voted, 2 * _LEADERS) @ thesaurus.words).tocsr())
        )
        offers = {
            "profile": self.neighbours.by_profile(self.strongest, _BY_PROFILE * self.width),
            "words": self._like_names(keep_largest(wanted, _QUERY_WORDS), thesaurus.by_word, _BY_WORDS * self.width),
            "pieces": self._like_names(keep_largest(self._pieces, _QUERY_PIECES), thesaurus.by_piece, _BY_PIECES),
        }
        named, linked = self._named, (keep_largest(self._named, 3 * _LEADERS) @ thesaurus.links).tocsr()
        sources = (*offers.values(), named, keep_largest(linked, _BY_LINKS))
        senses = thesaurus.senses.of_texts(self.terms) if thesaurus.senses.known else None
        pairs = Pairs.of(
            shape,
            *(() if senses is None else [thesaurus.senses.nearest(senses, _BY_SENSE * self.width)]),
            (votes.rows, votes.concepts),
            (title_votes.rows, title_votes.concepts),
            *((row_numbers(source), source.indices) for source in sources),
        )
        places, rows, concepts = pairs.find(votes.rows, votes.concepts), pairs.rows, pairs.concepts
        voters, sizes = pairs.sums(places, np.ones(len(places))), records.sizes[concepts]
        by_title = pairs.sums(pairs.find(title_votes.rows, title_votes.concepts), title_votes.similarity**3)
        signs = {name: pairs.values_in(offer) for name, offer in offers.items()} | {
            "votes": _log(pairs.sums(places, shares), 0.003),
            "close_votes": _log(pairs.sums(places, votes.similarity**6 / sixths[votes.rows]), 0.003),
            "voters": np.log1p(voters),
            "voters_of_size": _log(voters / (sizes + 1), 0.02),
            "nearest_voter": pairs.maxima(places, votes.similarity),
            "title_votes": _log(by_title, 0.003),
            "linked": _log(pairs.values_in(linked), 0.05),
            "size": np.log1p(sizes),
            "unused": (sizes == 0).astype(np.float32),
            "narrower": thesaurus.link_counts[0][concepts],
            "related": thesaurus.link_counts[1][concepts],
            "length": np.log1p(self.texts.lengths)[rows],
            "crowd": np.sqrt(squares)[rows],
            **self._of_names(pairs),
        }
        if senses is not None:
            signs["sense"] = thesaurus.senses.likeness(senses, pairs)
        compared = (name for name in _COMPARED_FIRST if name in signs)
        return pairs, signs | {f"{name}_behind": pairs.behind_best(signs[name]) for name in compared}

    def second_look(self, pairs: Pairs, chances: Vector) -> Signs:
        """`chances` are those that the first look gave."""
        records, thesaurus, concepts = self.neighbours.records, self.thesaurus, pairs.concepts
        which, terms, ours, theirs = self.lookup.shared(pairs, records.profiles)
        titles, factors = Lookup(self.titles), records.profile_factors[concepts]
        telling = theirs / (records.term_totals[terms] + theirs + 0.3)
        leaders = pairs.table(chances, _LEADERS)
        own = pairs.values_in(leaders)
        under = (leaders @ thesaurus.broader).tocsr()
        signs = {
            "whole_profile": pairs.sums(which, ours * theirs) * factors,
            "title_profile": pairs.sums(which, titles.at(pairs.rows[which], terms) * theirs) * factors,
            "most_telling": _log(pairs.maxima(which, telling), 0.01),
            "all_telling": _log(pairs.sums(which, ours * telling), 0.003),
            "meaning": records.meanings.likeness(self.strongest, pairs),
            "whole_pieces": Lookup(self._pieces).products(pairs, thesaurus.pieces),
            "follows": _log(pairs.values_in((leaders @ records.followers).tocsr()), 0.003),
            "leads": _log(Lookup(leaders).products(pairs, records.followers), 0.003),
            "above_leaders": pairs.values_in(under),
            "under_leaders": Lookup(leaders).products(pairs, thesaurus.broader),
            "beside_leaders": Lookup(under).products(pairs, thesaurus.broader) - own * self._parents[concepts],
            "related_to_leaders": Lookup(leaders).products(pairs, thesaurus.related),
            "named_like_leaders": Lookup((leaders @ thesaurus.words).tocsr()).products(pairs, thesaurus.words) - own,
            "expected": _log(row_sums(pairs.starts, chances), 0.1)[pairs.rows],
            **self._of_words(pairs, titles),
            **records.common.signs(self.texts.counts, pairs, thesaurus.broader),
        }
        return signs | {f"{name}_behind": pairs.behind_best(signs[name]) for name in _COMPARED_SECOND}

    def _like_names(self, texts: csr_array, names: csr_array, count: int) -> csr_array:
        """A concept may stand several times in a row, once for each of its names."""
        found = best_of_product(texts, names, count)
        return csr_array(
            (found.data, self.thesaurus.owners[found.indices], found.indptr), self.texts.mentions.counts.shape
        )

    @cached_property
    def _parents(self) -> NDArray[np.int32]:
        return steps(self.thesaurus.broader.indptr)

    @cached_property
    def _words(self) -> csr_array:
        words = self.terms[:, : self.thesaurus.words.shape[1]]
        return unit(with_values(words, words.data * np.sqrt(self.neighbours.records.word_worth[words.indices])))

    @cached_property
    def _pieces(self) -> csr_array:
        pieces = (self.telling_words @ self.thesaurus.pieces_of_words).tocsr()
        return unit_rows(pieces, self.thesaurus.piece_weights)

    @cached_property
    def _rates(self) -> Vector:
        """For each mention, how often its concept was right in the records that name it."""
        records, mentions = self.neighbours.records, self.texts.mentions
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
        records, mentions, concepts = self.neighbours.records, self.texts.mentions, pairs.concepts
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

    def _of_words(self, pairs: Pairs, titles: Lookup) -> Signs:
        """For a name whose words stand apart in the text, or only some of them."""
        records, names = self.neighbours.records, self.thesaurus.words
        which, places = entries(names, pairs.concepts)
        rows, words, weights = pairs.rows[which], names.indices[places], names.data[places]
        in_text, in_title = self.lookup.at(rows, words), titles.at(rows, words)
        needed, worth = weights * records.word_need[words], records.word_worth[words]
        total, count = pairs.sums(which, needed) + 1e-6, pairs.sums(which, np.ones(len(which))) + 1e-6
        return {
            "covered": pairs.sums(which, needed * (in_text > 0)) / total,
            "covered_by_title": pairs.sums(which, needed * (in_title > 0)) / total,
            "whole_words": pairs.sums(which, weights * in_text),
            "worthy_words": pairs.sums(which, weights * in_text * np.sqrt(worth)),
            "title_words": pairs.sums(which, weights * in_title),
            "worth": _log(pairs.sums(which, worth) / count, 0.01),
            "need": pairs.sums(which, records.word_need[words]) / count,
            "rarity": pairs.sums(which, records.weights[words]) / count,
            "words_in_use": pairs.sums(which, np.log1p(records.word_uses[1][words])) / count,
            "name_length": np.log1p(count),
        }


_COMPARED_FIRST = ("profile", "words", "votes", "nearest_voter", "density", "sense")
_COMPARED_SECOND = ("whole_profile", "title_profile", "all_telling", "meaning", "worthy_words")


def _log(values: Vector, least: float) -> Vector:
    """A logarithm that is 0 for no evidence."""
    return np.log1p(values / np.float32(least))
