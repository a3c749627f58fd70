import numpy as np

from classifier.training.rare_topics import StrengthTrial, rarity


def head_starts(scores, true, sizes):
    trial = StrengthTrial(sizes, several=False)
    trial.add(scores.astype(np.float32), np.eye(len(sizes), dtype=bool)[true], rarity(sizes))
    return trial.best() * rarity(sizes)


def test_with_plenty_of_evidence_the_smaller_topic_wins_an_even_border():
    # 3,000 documents of each topic lean just towards the larger, so plain accuracy does not care where they go.
    counts = [13_000, 3000, 3000, 1000]
    scores = np.repeat([[1, -1], [0.08, 0], [0.08, 0], [-1, 1]], counts, axis=0)
    true = np.repeat([0, 0, 1, 1], counts)
    larger, smaller = head_starts(scores, true, np.bincount(true))
    assert smaller - larger > 0.08


def test_a_head_start_never_lets_a_topic_win_that_no_shortlist_held():
    # Thirty common topics lead. Far behind them is one with a single document, which a strong start would carry past.
    true, sizes = np.arange(3000) % 30, np.array([100] * 30 + [1])
    scores = np.full((3000, 31), -0.95)
    scores[np.arange(3000), true], scores[:, 30] = -0.7, -1
    assert ((scores + head_starts(scores, true, sizes)).argmax(axis=1) == true).all()
