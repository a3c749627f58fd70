import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.keywords.textrank import BLOCK, textrank

documents = st.lists(st.lists(st.sampled_from("abcdefghijkl"), max_size=40), max_size=4)


@given(documents, st.integers(2, 5))
def test_the_scores_are_networkx_pagerank(batch, window):
    for words, ranking in zip(batch, textrank(batch, window), strict=True):
        graph = nx.MultiGraph()
        graph.add_nodes_from(words)
        graph.add_edges_from((a, b) for n, a in enumerate(words) for b in words[n + 1 : n + window] if a != b)
        expected = nx.pagerank(graph, alpha=0.85, tol=1e-10, max_iter=1000)
        assert dict(zip(*ranking, strict=True)) == pytest.approx(expected, abs=1e-5)
        assert ranking.scores.tolist() == pytest.approx(sorted(ranking.scores, reverse=True))


@given(documents)
def test_a_ranking_does_not_depend_on_its_batch(batch):
    together = textrank([["a", "b"]] * (BLOCK - 2) + batch)[BLOCK - 2 :]
    assert [ranking.words for ranking in together] == [textrank([words])[0].words for words in batch]


def test_equals_keep_their_order_of_appearance():
    assert textrank([["z", "hub", "a"]], window=2)[0].words == ["hub", "z", "a"]
