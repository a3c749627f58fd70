import numpy as np

from classifier.judging import Candidates
from classifier.rare_topics import head_starts


def test_with_plenty_of_evidence_the_smaller_topic_wins_an_even_border():
    # 3,000 documents of each topic lean just towards the larger, so plain accuracy does not care where they go.
    counts = [13_000, 3000, 3000, 1000]
    columns = np.repeat([[0, 1], [0, 1], [0, 1], [1, 0]], counts, axis=0)
    values = np.repeat([[1, -1], [0.08, 0], [0.08, 0], [1, -1]], counts, axis=0)
    true = np.repeat([0, 0, 1, 1], counts)
    candidates = Candidates(np.arange(len(true)), columns, values, columns == true[:, None])
    larger, smaller = head_starts(np.bincount(true), candidates, several=False)
    assert smaller - larger > 0.08
