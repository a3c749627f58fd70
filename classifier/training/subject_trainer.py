"""Training a model for a thesaurus or a large classification.

The rankers learn from held-out records, whose evidence comes from the other records alone. Each of those is then judged
by a ranker that did not see it either, so the figures and the promise rest on predictions that nothing was fitted to.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from classifier.evaluation.duplicates import distinct
from classifier.evaluation.figures import HeldOut
from classifier.evaluation.folds import split
from classifier.examples import ClassifierError, Concept, Example, Progress
from classifier.features.vocabulary import Vocabulary
from classifier.methods import DEFAULT_METHOD
from classifier.methods.base import Folds, Rows
from classifier.methods.svm import document_counts
from classifier.model.subject_model import SubjectModel
from classifier.model.unusual_texts import TextCheck
from classifier.sparse import indicator, with_values
from classifier.subjects.evidence import Evidence
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.ranker import PARTS, Ranker, Table
from classifier.subjects.ranking import SHORTLIST, Rankers, Rankings, first_table, second_table
from classifier.subjects.reading import SubjectReader, batches
from classifier.subjects.records import Catalogue, Records
from classifier.subjects.tables import Pairs, Vector, column_sums, ones
from classifier.subjects.thesaurus import Thesaurus, names_as_texts

_FOLDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 6000, 10_000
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
) -> SubjectModel:
    progress(0.0, "Reading the documents")
    examples, groups = distinct(examples)
    described = {concept.topic: concept for concept in concepts}
    topics = tuple(sorted({*described, *(topic for example in examples for topic in example.topics)}))
    reader, catalogue, text_check = _read(
        examples, language, [described.get(t) or Concept(t) for t in topics], progress
    )
    weigh = partial(_weights, catalogue.counts, reader, column_sums(ones(reader.thesaurus.terms)))
    splits = _held_out_parts(examples, groups, folds)
    several = subjects or sum(len(example.topics) > 1 for example in examples) > _SEVERAL * len(examples)

    batches_held: list[_Batch] = []
    for number, (training, held_out) in enumerate(splits):
        pulse = partial(progress, 0.15 + 0.4 * number / len(splits), f"Testing on part {number + 1} of {len(splits)}")
        neighbours = SimilarRecords(Records.learn(catalogue, training, reader.thesaurus, weigh, pulse))
        texts = [examples[row].text for row in held_out.tolist()]
        for own in batches(texts):
            pulse()
            evidence = Evidence(reader.read(texts[own]), reader.thesaurus, neighbours)
            batches_held.append(_Batch(held_out[own], evidence, *first_table(evidence)))
    rankers, rankings = _learn_rankers(
        batches_held, catalogue.labels, groups, several, partial(progress, 0.6, "Calibrating")
    )
    rows = np.concatenate([np.zeros(0, np.intp), *(held_out for _, held_out in splits)])
    batches_held.clear()
    pulse = partial(progress, 0.8, "Learning from all")
    records = Records.learn(catalogue, np.arange(len(examples)), reader.thesaurus, weigh, pulse)
    details = {"examples": len(examples), "folds": len(splits), "concepts": len(topics), "seeded": 0, "unlabelled": 0}
    model = SubjectModel(
        language=language,
        method=DEFAULT_METHOD,
        options=options,
        topics=topics,
        details=details | {"words": len(reader.vocabulary.words) - 1, "pairs": len(reader.vocabulary.pairs)},
        held_out=_held_out([examples[row] for row in rows.tolist()], groups[rows] == rows, rankings, topics),
        reader=reader,
        neighbours=SimilarRecords(records),
        rankers=rankers,
        text_check=text_check,
        several=several,
    )
    progress(1.0, "Trained")
    return model


def _read(
    examples: list[Example], language: str, concepts: list[Concept], progress: Progress
) -> tuple[SubjectReader, Catalogue, TextCheck]:
    reader, texts, count = SubjectReader(language), [example.text for example in examples], len(concepts)
    names, owners = names_as_texts(concepts)
    reader.vocabulary, matrix = Vocabulary.learn(language, [*texts, *names])
    if not matrix.nnz:
        raise ClassifierError("The documents hold no words to learn from. Check that their text could be read.")
    documents, rest = np.arange(len(texts)), matrix[len(texts) :]
    reader.idf = _rarity(document_counts(matrix, documents), len(texts), column_sums(ones(rest)), len(names))
    reader.thesaurus = Thesaurus.learn(concepts, rest, owners, reader.vocabulary, reader.idf, reader.speller)
    text_check = TextCheck.learn(reader, matrix, documents, np.zeros(0))
    del matrix
    counts, titles, named = ([csr_array((0, size), dtype=np.float32)] for size in (rest.shape[1], rest.shape[1], count))
    for own in batches(texts):
        progress(0.05 + 0.1 * own.start / len(texts), "Reading the documents")
        read = reader.read(texts[own])
        counts.append(_meaningful(read.counts, reader.vocabulary))
        titles.append(read.titles)
        named.append(with_values(read.mentions.counts, 1 + np.minimum(read.mentions.in_title, 1)))
    column = {concept.topic: place for place, concept in enumerate(concepts)}
    labels = indicator([[column[topic] for topic in example.topics] for example in examples], count)
    keys = np.array([example.key for example in examples], np.int64)
    return (
        reader,
        Catalogue(keys, labels, *(vstack(parts, format="csr") for parts in (counts, titles, named))),
        text_check,
    )


def _meaningful(counts: csr_array, vocabulary: Vocabulary) -> csr_array:
    kept = with_values(counts, counts.data * vocabulary.meaningful[counts.indices])
    kept.eliminate_zeros()
    return kept.copy()  # which frees the room of the rest


def _rarity(in_records: Vector, records: int, in_names: Vector, concepts: int) -> Vector:
    """IDF. While records are few, the thesaurus stands in for them: a word of many names is a common one."""
    shares = (in_records + _STANDS_FOR * np.sqrt(in_names / concepts) / 10 + 0.5) / (records + _STANDS_FOR + 1)
    idf = (-np.log(shares) * (in_records + in_names > 0)).astype(np.float32)
    idf[0] = 0  # the unknown words
    return idf


def _weights(counts: csr_array, reader: SubjectReader, in_names: Vector, rows: Rows) -> Vector:
    """Zero for the terms that these records and the names alone would not have put in the vocabulary."""
    vocabulary, in_records = reader.vocabulary, document_counts(counts, rows)
    weights = _rarity(in_records, len(rows), in_names, len(reader.thesaurus)) ** _IDF_POWER * vocabulary.meaningful
    pairs = slice(len(vocabulary.words), None)
    weight = 1 if reader.speller.analyser.by_syllables else _PAIR_WEIGHT
    weights[pairs] *= (in_records[pairs] + in_names[pairs] > 1) * np.float32(weight)
    return weights


def _held_out_parts(examples: list[Example], groups: Rows, folds: int | None) -> Folds:
    """As many of the folds as it takes to hold enough records out; all of them if their number was asked for."""
    if len(examples) < _FEWEST_HELD_OUT:
        return []
    splits, enough = split(examples, groups, folds or _FOLDS), []
    if folds:
        return splits
    for training, held_out in splits:
        if sum(len(rows) for _, rows in enough) < _ENOUGH_HELD_OUT:
            # By their keys, so that the next training holds out mostly the same.
            lots = np.array([examples[row].key for row in held_out.tolist()]) * 2654435761 % 2**32
            enough.append((training, np.sort(held_out[lots.argsort()[:_MOST_HELD_OUT]])))
    return enough


@dataclass
class _Batch:
    rows: Rows
    evidence: Evidence
    pairs: Pairs
    table: Table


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
        batch.pairs, batch.table = second_table(batch.evidence, batch.pairs, batch.table, odds, SHORTLIST)
        del batch.evidence
    second, last_odds = learn(_SECOND_UNITS)
    rankings = [Rankings.of(batch.pairs, odds, SHORTLIST, several) for batch, odds in zip(held, last_odds, strict=True)]
    return Rankers(first, second), rankings


def _held_out(
    examples: list[Example], first: NDArray[np.bool_], rankings: list[Rankings], topics: tuple[int, ...]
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
        fit=np.zeros(len(examples)),
        disagreement=(1 + (chances * ~right).max(axis=1) - (chances * right).max(axis=1)) / 2,
        topics=topics,
        ranked=ranked,
        chances=chances.astype(np.float32),
    )
