from collections import Counter
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from classifier.evaluation.folds import split
from classifier.examples import Example, Text


def examples_of(topics):
    return [Example(key, Text("", ""), (topic,)) for key, topic in enumerate(topics)]


def held(examples, folds, likeness=None):
    return [rows.tolist() for _, rows in split(examples, np.arange(len(examples)), folds, likeness)]


def test_each_topic_is_cut_into_even_runs_of_arrivals():
    parts = held(examples_of([1] * 50 + [2] * 5), 5)
    assert parts == [[*range(10 * fold, 10 * fold + 10), 50 + fold] for fold in range(5)]


def test_a_cut_moves_to_the_end_of_an_import():
    examples = [replace(e, series=(f"import {e.key >= 13}",)) for e in examples_of([1] * 20 + [2] * 2)]
    assert held(examples, 2) == [[*range(13), 20], [*range(13, 20), 21]]


def test_a_cut_moves_to_where_the_texts_change():
    def likeness(rows):
        return np.equal.outer(rows < 12, rows < 12).astype(float)

    assert held(examples_of([1] * 20 + [2] * 2), 2, likeness)[0] == [*range(12), 20]


def test_a_topic_that_is_all_one_series_is_still_learned_in_every_fold():
    examples = [replace(e, series=(f"import {e.topics}",)) for e in examples_of([1] * 20 + [2] * 20)]
    assert [Counter(examples[row].topics for row in rows) for rows in held(examples, 4)] == [{(1,): 5, (2,): 5}] * 4


@given(
    st.lists(st.tuples(st.integers(0, 3), st.lists(st.sampled_from("abc"), max_size=2)), min_size=2), st.integers(2, 6)
)
def test_no_document_is_held_out_twice_or_by_a_fold_that_learns_it(documents, folds):
    examples = [Example(key, Text("", ""), (topic,), series=tuple(own)) for key, (topic, own) in enumerate(documents)]
    splits = split(examples, np.arange(len(examples)), folds)
    assert all(sorted([*training, *rows]) == list(range(len(examples))) for training, rows in splits)
    assert max(Counter(row for _, rows in splits for row in rows).values(), default=1) == 1
