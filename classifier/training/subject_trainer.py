"""Training a model for a thesaurus or a large classification.

The rankers learn from held-out records, whose evidence comes from the other records alone. Each of those is then judged
by a ranker that did not see it either, so the figures and the promise rest on predictions that nothing was fitted to.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from classifier.evaluation.duplicates import distinct
from classifier.evaluation.figures import HeldOut
from classifier.evaluation.folds import split
from classifier.examples import ClassifierError, Concept, Example, Progress, Text
from classifier.features.vocabulary import Vocabulary
from classifier.methods import DEFAULT_METHOD
from classifier.methods.base import Folds, Rows
from classifier.methods.svm import document_counts
from classifier.model.subject_model import SubjectModel
from classifier.model.unusual_texts import TextCheck
from classifier.sparse import indicator, with_values
from classifier.subjects.first_look import FirstLook
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.query import Query
from classifier.subjects.ranker import PARTS, Ranker, Table
from classifier.subjects.ranking import SHORTLIST, Rankers, Rankings, first_table, second_table
from classifier.subjects.reading import SubjectReader, batches
from classifier.subjects.records import COUNTED, Catalogue, Records
from classifier.subjects.senses import Encode, Senses
from classifier.subjects.tables import Pairs, Places, Vector, column_sums, ones
from classifier.subjects.thesaurus import Thesaurus, names_as_texts
from classifier.training.sampling import lots_of

_FOLDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 6000, 10_000
_MOST_COMPARED = 50_000  # held-out records of all the folds together, where their number was asked for
_LARGE = 30_000  # records, from which the folds are smaller, so that their models are more like the last
_FEWEST_HELD_OUT = 10  # records; fewer can neither teach a ranker nor show how good it is
_STANDS_FOR = 100  # records, for which the names stand in when a word's rarity is judged
_PAIR_WEIGHT, _IDF_POWER = 0.75, 0.9
_FIRST_UNITS, _SECOND_UNITS = 16, 48
_SAMPLED, _LEAST_SAMPLED = 6.0, 0.02  # a wrong candidate is learned from with this many times its chance
_SEVERAL = 0.01  # with this share of records under several topics, the model assigns several too


def train_subjects(
    examples: Sequence[Example],
    language: str,
    concepts: Sequence[Concept],
    subjects: bool,
    options: dict[str, Any],
    folds: int | None,
    progress: Progress,
    unlabelled: Sequence[Text] = (),
    encode: Encode | None = None,
) -> SubjectModel:
    """The `unlabelled` show which words the library uses, and how common each is."""
    progress(0.0, "Reading the documents")
    examples, groups = distinct(examples)
    described = {concept.topic: concept for concept in concepts}
    topics = tuple(sorted({*described, *(topic for example in examples for topic in example.topics)}))
    concepts = [described.get(topic) or Concept(topic) for topic in topics]
    reader, weigh, text_check = _learn_words([one.text for one in examples], unlabelled, language, concepts, encode)
    catalogue = _read(examples, topics, reader, progress)
    splits = _held_out_parts(examples, groups, folds)
    several = subjects or sum(len(example.topics) > 1 for example in examples) > _SEVERAL * len(examples)

    batches_held: list[_Batch] = []
    for number, (training, held_out) in enumerate(splits):
        pulse = partial(progress, 0.15 + 0.4 * number / len(splits), f"Testing on part {number + 1} of {len(splits)}")
        records = Records.learn(catalogue, training, reader.thesaurus, weigh, pulse)
        hidden = _given_away(concepts, catalogue.labels, records.sizes)
        batches_held += _first_looks(examples, held_out, reader, SimilarRecords(records), hidden, pulse)
        del records  # so that it goes with its batches, before the last is learned
    rankers, rankings = _learn_rankers(
        batches_held, catalogue.labels, groups, several, partial(progress, 0.6, "Calibrating")
    )
    rows = np.concatenate([np.zeros(0, np.intp), *(held_out for _, held_out in splits)])
    fits = np.concatenate([np.zeros(0), *(batch.query.crowd for batch in batches_held)])
    batches_held.clear()
    pulse = partial(progress, 0.8, "Learning from all")
    records = Records.learn(catalogue, np.arange(len(examples)), reader.thesaurus, weigh, pulse)
    details = {"examples": len(examples), "folds": len(splits), "concepts": len(topics), "unlabelled": len(unlabelled)}
    details |= {"words": len(reader.vocabulary.words) - 1, "encoded_words": len(reader.thesaurus.senses.of_terms)}
    model = SubjectModel(
        language=language,
        method=DEFAULT_METHOD,
        options=options,
        topics=topics,
        details=details,
        held_out=_held_out([examples[row] for row in rows.tolist()], groups[rows] == rows, rankings, fits, topics),
        reader=reader,
        neighbours=SimilarRecords(records),
        rankers=rankers,
        text_check=text_check,
        several=several,
    )
    progress(1.0, "Trained")
    return model


def _learn_words(
    texts: list[Text], unlabelled: Sequence[Text], language: str, concepts: list[Concept], encode: Encode | None
) -> tuple[SubjectReader, "_Weigher", TextCheck]:
    reader, (names, owners) = SubjectReader(language), names_as_texts(concepts)
    reader.vocabulary, matrix = Vocabulary.learn(language, [*texts, *unlabelled, *names])
    if not matrix.nnz:
        raise ClassifierError("The documents hold no words to learn from. Check that their text could be read.")
    rows, syllables = np.arange(len(texts) + len(unlabelled)), reader.speller.analyser.by_syllables
    uses, named = document_counts(matrix, rows), matrix[len(rows) :]
    weigh = _Weigher(
        reader, document_counts(matrix, rows[len(texts) :]), len(unlabelled), column_sums(ones(named)), len(names)
    )
    reader.idf = weigh.rarity(uses - weigh.in_unlabelled, len(texts))
    senses = Senses.learn(encode, concepts, reader.vocabulary, uses, syllables) if encode else Senses.none()
    reader.thesaurus = Thesaurus.learn(concepts, named, owners, reader.vocabulary, reader.idf, reader.speller, senses)
    return reader, weigh, TextCheck.learn(reader, matrix, rows, np.zeros(0))


def _read(examples: list[Example], topics: tuple[int, ...], reader: SubjectReader, progress: Progress) -> Catalogue:
    texts, widths = [example.text for example in examples], (len(reader.idf), len(reader.idf), len(topics))
    counts, titles, named = ([csr_array((0, width), dtype=np.float32)] for width in widths)
    for own in batches(texts):
        progress(0.05 + 0.1 * own.start / len(texts), "Reading the documents")
        read = reader.read(texts[own])
        counts.append(_meaningful(read.counts, reader.vocabulary))
        titles.append(read.titles)
        if own.start < COUNTED:
            named.append(with_values(read.mentions.counts, 1 + np.minimum(read.mentions.in_title, 1)))
    column = {topic: place for place, topic in enumerate(topics)}
    labels = indicator([[column[topic] for topic in example.topics] for example in examples], len(topics))
    keys = np.array([example.key for example in examples], np.int64)
    return Catalogue(keys, labels, *(vstack(parts, format="csr") for parts in (counts, titles, named)))


def _meaningful(counts: csr_array, vocabulary: Vocabulary) -> csr_array:
    kept = with_values(counts, counts.data * vocabulary.meaningful[counts.indices])
    kept.eliminate_zeros()
    return kept.copy()  # which frees the room of the rest


@dataclass(frozen=True)
class _Weigher:
    """Weighs terms by some of the records, and by the texts that are known whichever those are."""

    reader: SubjectReader
    in_unlabelled: Vector
    unlabelled: int
    in_names: Vector
    names: int

    def rarity(self, in_records: Vector, records: int) -> Vector:
        """IDF. While documents are few, the thesaurus stands in for them: a word of many names is a common one."""
        uses, guessed = in_records + self.in_unlabelled, _STANDS_FOR * np.sqrt(self.in_names / self.names) / 10
        shares = (uses + guessed + 0.5) / (records + self.unlabelled + _STANDS_FOR + 1)
        idf = (-np.log(shares) * (uses + self.in_names > 0)).astype(np.float32)
        idf[0] = 0  # the unknown words
        return idf

    def __call__(self, counts: csr_array, rows: Rows) -> Vector:
        """Zero for the terms that would not be in the vocabulary without the other records."""
        vocabulary, in_records = self.reader.vocabulary, document_counts(counts, rows)
        weights = self.rarity(in_records, len(rows)) ** _IDF_POWER * vocabulary.meaningful
        pairs, uses = slice(len(vocabulary.words), None), in_records + self.in_unlabelled + self.in_names
        weights[pairs] *= (uses[pairs] > 1) * np.float32(
            1 if self.reader.speller.analyser.by_syllables else _PAIR_WEIGHT
        )
        return weights


def _held_out_parts(examples: list[Example], groups: Rows, folds: int | None) -> Folds:
    """As many of the folds as it takes to hold enough records out; all of them if their number was asked for."""
    if len(examples) < _FEWEST_HELD_OUT:
        return []
    splits = split(examples, groups, folds or (_FOLDS if len(examples) < _LARGE else 2 * _FOLDS))
    if folds:
        return [(training, _at_most(held_out, _MOST_COMPARED // folds, examples)) for training, held_out in splits]
    enough: list[tuple[Rows, Rows]] = []
    # The folds follow the order of arrival. The latest records are the most like those to come, so they go first.
    for training, held_out in splits[::-1]:
        if sum(len(rows) for _, rows in enough) < _ENOUGH_HELD_OUT:
            enough.append((training, _at_most(held_out, _MOST_HELD_OUT, examples)))
    return enough


def _at_most(rows: Rows, most: int, examples: list[Example]) -> Rows:
    """Evidence first, since the rest may have been picked for their rare concepts, and would mislead the rankers."""
    keys, doubtful = np.array([(examples[row].key, not examples[row].evidence) for row in rows.tolist()]).T
    return np.sort(rows[np.lexsort((lots_of(keys), doubtful))[:most]])


def _given_away(concepts: Sequence[Concept], labels: csr_array, in_training: Vector) -> Places:
    """The concepts that a fold must not know, since they are in the scheme only because a held-out record has them.

    Where the records' own headings are the topics, a new record's new subject is not among them. So only as many of
    those that the training records lack are kept as the scheme has in store for new records: in a thesaurus, all.
    """
    named, used = np.array([bool(concept.names) for concept in concepts]), column_sums(labels) > 0
    in_store = (named & ~used & ~np.array([concept.from_record for concept in concepts])).sum()
    return np.random.default_rng(0).permutation((named & used & (in_training == 0)).nonzero()[0])[in_store:]


@dataclass
class _Batch:
    rows: Rows
    query: Query
    pairs: Pairs
    table: Table


def _first_looks(
    examples: list[Example],
    rows: Rows,
    reader: SubjectReader,
    neighbours: SimilarRecords,
    hidden: Places,
    pulse: Callable[[], None],
) -> Iterator[_Batch]:
    texts = [examples[row].text for row in rows.tolist()]
    for own in batches(texts):
        pulse()
        look = replace(FirstLook.at(texts[own], reader, neighbours), hidden=hidden)
        yield _Batch(rows[own], look.query, *first_table(look))


def _learn_rankers(
    held: list[_Batch], labels: csr_array, groups: Rows, several: bool, pulse: Callable[[], None]
) -> tuple[Rankers, list[Rankings]]:
    def learn(units: int) -> tuple[Ranker, Iterator[Vector]]:
        """The ranker, and each batch's odds by the networks that did not see it."""
        if not held:
            return Ranker.untrained(), iter(())
        random, parts = np.random.default_rng(0), [groups[batch.rows][batch.pairs.rows] % PARTS for batch in held]
        lessons = []
        for batch, part in zip(held, parts, strict=True):
            right = batch.pairs.values_in(labels[batch.rows]) > 0
            shares = np.where(right, 1, np.clip(_SAMPLED * expit(batch.table[:, 0]), _LEAST_SAMPLED, 1))
            kept = random.random(len(right)) < shares
            lessons.append((batch.table[kept], right[kept], (1 / shares[kept]).astype(np.float32), part[kept]))
        table, right, weights, own = (np.concatenate(column) for column in zip(*lessons, strict=True))
        rankers = Ranker.learn(table, right, weights, own, units, pulse)
        odds = (
            np.choose(part, [ranker.odds(batch.table) for ranker in rankers])
            for batch, part in zip(held, parts, strict=True)
        )
        return Ranker.mean(rankers), odds

    first, first_odds = learn(_FIRST_UNITS)
    for batch, odds in zip(held, first_odds, strict=True):
        pulse()
        batch.pairs, batch.table = second_table(batch.query, batch.pairs, batch.table, odds, SHORTLIST)
    second, last_odds = learn(_SECOND_UNITS)
    rankings = [Rankings.of(batch.pairs, odds, SHORTLIST, several) for batch, odds in zip(held, last_odds, strict=True)]
    return Rankers(first, second), rankings


def _held_out(
    examples: list[Example],
    first: NDArray[np.bool_],
    rankings: list[Rankings],
    fits: NDArray[np.float64],
    topics: tuple[int, ...],
) -> HeldOut:
    """`first` is false for all but one of a set of duplicates."""
    ids = np.array([*topics, -1], np.int32)
    ranked = ids[np.vstack([np.zeros((0, SHORTLIST), np.intp), *(part.concepts for part in rankings)])]
    chances = np.vstack([np.zeros((0, SHORTLIST)), *(part.chances for part in rankings)])
    likely = [count for part in rankings for count in part.likely.tolist()]
    rows = list(zip(examples, ranked.tolist(), likely, strict=True))
    right = np.array([[topic in one.topics for topic in own] for one, own, _ in rows], bool).reshape(ranked.shape)
    return HeldOut(
        keys=np.array([example.key for example in examples], np.int64),
        true=[example.topics for example in examples],
        predicted=[tuple(own[:count]) for _, own, count in rows],
        confidence=np.concatenate([np.zeros(0), *(part.confidence for part in rankings)]),
        evidence=np.array([example.evidence for example in examples], bool) & first,
        fit=fits,
        disagreement=(1 + (chances * ~right).max(axis=1) - (chances * right).max(axis=1)) / 2,
        topics=topics,
        ranked=ranked,
        chances=chances.astype(np.float32),
    )
