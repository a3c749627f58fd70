"""The three published methods beside their papers' figures, and TextRank beside networkx.

python -m benchmarks.papers [turkish] [vietnamese] [english] [textrank] [--quick] [--cache FOLDER]

Nothing is fitted on test documents: not Doc2Vec, a word's weight or a stopping epoch. TTC-3600 has three disjoint 90/10
splits, and the "chosen" setting is the best on validation documents that are in none of their test sets. reuters-six
has the paper's sizes, 90 training and 60 test stories a topic, and is run with five seeds. A whole run takes about half
an hour of CPU.
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from benchmarks import corpora
from benchmarks.cache import Cache
from benchmarks.tables import print_table
from classifier.evaluation.duplicates import duplicate_groups, fingerprint
from classifier.evaluation.folds import split
from classifier.examples import Example
from classifier.keywords.textrank import DAMPING, WINDOW, textrank
from classifier.keywords.words import keys_of
from classifier.methods import method_class
from classifier.methods.base import Rows, Scores
from classifier.methods.doc2vec.preprocessing import PREPROCESSINGS, preprocess
from classifier.methods.doc2vec.vectors import ParagraphVectors
from classifier.methods.keywords import PROFILE_SHARE, Keywords
from classifier.sparse import indicator

CLASSIFIERS = ("cnn", "gnb", "rf", "nb", "svm")
TURKISH_PAPER = {
    "original": (86.94, 83.89, 84.44, 82.78, 86.39),
    "clean": (89.72, 86.38, 89.72, 82.78, 86.95),
    "lemma": (90.28, 88.89, 84.17, 85.00, 86.39),
    "clean-lemma": (94.17, 88.33, 85.00, 85.00, 87.22),
}
PAPER_SETTING = {"architecture": "dm", "epochs": 50, "min_count": 5}
SETTINGS = (
    PAPER_SETTING,
    {"architecture": "dbow", "epochs": 50, "min_count": 5},
    {"architecture": "dbow", "epochs": 15, "min_count": 5},
    {"architecture": "dbow", "epochs": 15, "min_count": 2},
)
VIETNAMESE_PAPER = {10: 75.27, 20: 85.87, 30: 88.13, 40: 89.40, 50: 90.07, 60: 90.03, 70: 90.07, "all": 95.40}
ENGLISH_PAPER = {
    "earn": (76, 81),
    "money-fx": (73, 78),
    "grain": (75, 83),
    "crude": (78, 85),
    "trade": (74, 79),
    "interest": (77, 83),
}


def turkish(cache: Cache, every: int) -> None:
    corpus = corpora.load("ttc3600", every, train="all", test=None)
    examples, labels, truth = corpus.train, _labels(corpus), _truth(corpus.train)
    tenths = split(examples, duplicate_groups(examples, [fingerprint(e.text) for e in examples]), 10)
    splits = {f"split{number + 1}": tenths[number] for number in range(3)}
    # The setting is chosen on documents that are in none of the three test sets.
    rest = [held_out for _, held_out in tenths[3:]]
    splits["validation"] = (np.concatenate(rest[2:]), np.concatenate(rest[:2]))

    def accuracy(preprocessing: str, setting: dict[str, Any], part: str, classifier: str) -> float:
        training, test = splits[part]
        method: Any = method_class(f"doc2vec-{classifier}")("tr", **setting)
        name = "-".join(map(str, ("ttc3600", every, preprocessing, *setting.values(), part)))

        def infer() -> NDArray[np.float32]:
            words = cache.get(
                f"ttc3600-{every}-{preprocessing}",
                lambda: [preprocess(example.text, "tr", preprocessing) for example in examples],
            )
            learned = ParagraphVectors.learn([words[row] for row in training], method.options, method.pulse)
            return learned.infer(words, method.pulse)

        def classify() -> float:
            vectors = np.array(cache.get(name, infer), np.float32)
            method.fit_vectors(vectors[training], labels[training])
            return _percent(method.score_vectors(vectors[test]).argmax(axis=1) == truth[test])

        return cache.get(f"{name}-{classifier}", classify)

    def three_splits(title: str, setting: dict[str, Any], classifier: str, paper: Any) -> list[Any]:
        found = [accuracy("clean-lemma", setting, f"split{number}", classifier) for number in (1, 2, 3)]
        return [title, *found, float(np.mean(found)), paper]

    def first_split(preprocessing: str) -> list[str]:
        pairs = zip(CLASSIFIERS, TURKISH_PAPER[preprocessing], strict=True)
        found = [f"{accuracy(preprocessing, PAPER_SETTING, 'split1', c):.2f} ({paper:.2f})" for c, paper in pairs]
        return [preprocessing, *found]

    names = [classifier.upper() for classifier in CLASSIFIERS]
    validated = [[accuracy("clean-lemma", s, "validation", c) for c in CLASSIFIERS[1:]] for s in SETTINGS]
    rows = [[_describe(setting), *found] for setting, found in zip(SETTINGS, validated, strict=True)]
    title = f"Doc2Vec settings, on {len(splits['validation'][1])} validation documents"
    print_table(title, ["Setting", *names[1:]], map(_figures, rows))

    row, column = np.unravel_index(np.argmax(validated), np.shape(validated))
    chosen = f"Chosen: {names[1 + column]}, {_describe(SETTINGS[row])}"
    rows = [three_splits(chosen, SETTINGS[row], CLASSIFIERS[1 + column], "")]
    rows.append(three_splits("CNN on the chosen vectors", SETTINGS[row], "cnn", ""))
    pairs = zip(CLASSIFIERS, TURKISH_PAPER["clean-lemma"], strict=True)
    rows += [three_splits(c.upper(), PAPER_SETTING, c, paper) for c, paper in pairs]
    columns = ["Classifier", "Split 1", "Split 2", "Split 3", "Mean", "Paper"]
    print_table("clean-lemma, three 90/10 splits", columns, map(_figures, rows))

    title = f"Split 1, {len(splits['split1'][1])} test documents; the paper's figure in brackets"
    print_table(title, ["Preprocessing", *names], map(first_split, PREPROCESSINGS))


def vietnamese(cache: Cache, every: int) -> None:
    corpus = corpora.load("vntc10", every)
    labels, truth = _labels(corpus), _truth(corpus.test)
    known = {fingerprint(example.text) for example in corpus.train}
    unseen = np.array([fingerprint(example.text) not in known for example in corpus.test])

    def rank(part: str, examples: Sequence[Example]) -> list[list[str]]:
        texts = [example.text for example in examples]
        return cache.get(f"vntc10-{every}-{part}", lambda: Keywords("vi", keywords="all").prepare(texts))

    training, test = rank("train", corpus.train), rank("test", corpus.test)

    def measure(count: int | str) -> list[float]:
        def scores(similarity: str) -> Scores:
            method = Keywords("vi", keywords=count, similarity=similarity)
            method.fit_prepared(training, labels)
            return method.score_prepared(test)

        coverage, vote, share = scores("profile"), scores("vote"), PROFILE_SHARE["blend"]
        right = [s.argmax(axis=1) == truth for s in (coverage, vote, share * coverage + (1 - share) * vote)]
        return [*map(_percent, right), _percent(right[2][unseen])]

    rows = (
        _figures([count, *cache.get(f"vntc10-{every}-top{count}", partial(measure, count)), paper])
        for count, paper in VIETNAMESE_PAPER.items()
    )
    title = f"vntc10: {len(training):,} training and {len(test):,} test documents, {unseen.sum():,} unseen"
    print_table(title, ["T", "Profile", "Vote", "Blend", "Blend, unseen", "Paper"], rows)


def english(cache: Cache, every: int) -> None:
    corpus = corpora.load("reuters-six")
    truth, seeds = _truth(corpus.test), range(5)
    right, weights = {}, []
    for name in ("elm", "welm"):
        runs = []
        for seed in seeds:
            method = method_class(name)("en", seed=seed)
            method.fit([example.text for example in corpus.train], _labels(corpus))
            runs.append(method.score([example.text for example in corpus.test]).argmax(axis=1) == truth)
            weights = method.details().get("feature_weights", {})
        right[name] = np.array(runs)
    rows: list[list[Any]] = [
        [topic, *(_percent(runs[:, truth == corpus.topics.index(topic)]) for runs in right.values()), *paper]
        for topic, paper in ENGLISH_PAPER.items()
    ]
    means = [f"{_percent(runs):.2f} ± {100 * runs.mean(axis=1).std(ddof=1):.2f}" for runs in right.values()]
    rows.append(["Mean ± deviation over seeds", *means, *np.mean(list(ENGLISH_PAPER.values()), axis=0)])
    learned = ", ".join(f"{feature} {weight:.2f}" for feature, weight in weights.items())
    title = f"reuters-six, the mean of {len(seeds)} seeds. WELM's weights: {learned}"
    print_table(title, ["Topic", "ELM", "WELM", "Paper's ELM", "Paper's WELM"], map(_figures, rows))


def against_networkx(cache: Cache, every: int) -> None:
    examples = corpora.load("vntc10", 30 * every, test=None).train
    documents = [keys_of(example.text, "vi") for example in examples]
    nx.pagerank(nx.path_graph(2))  # its imports are not timed

    began = time.process_time()
    graphs = []
    for words in documents:
        graphs.append(graph := nx.Graph())
        graph.add_nodes_from(words)
        for gap in range(1, WINDOW):
            for one, other in zip(words, words[gap:], strict=False):
                if one != other:
                    graph.add_edge(one, other, weight=graph.get_edge_data(one, other, {"weight": 0})["weight"] + 1)
    built = time.process_time()
    theirs = [nx.pagerank(graph, DAMPING) for graph in graphs]
    ranked = time.process_time()
    ours = textrank(documents)
    seconds = time.process_time() - ranked

    gap = max(abs(t[w] - s) for t, o in zip(theirs, ours, strict=True) for w, s in zip(*o, strict=True))
    times = {
        "Classmark: build, rank and sort": seconds,
        "networkx: build and rank": ranked - began,
        "networkx: rank only": ranked - built,
    }
    rows = [[name, f"{len(documents) / own:,.0f}", f"{own / seconds:.1f}"] for name, own in times.items()]
    title = f"TextRank on {len(documents):,} vntc10 documents; the scores differ by at most {gap:.0e}"
    print_table(title, ["", "Documents a CPU second", "Time, against Classmark's"], rows)


def _labels(corpus: corpora.Corpus) -> csr_array:
    return indicator([list(example.topics) for example in corpus.train], len(corpus.topics))


def _truth(examples: Sequence[Example]) -> Rows:
    return np.array([example.topics[0] for example in examples])


def _percent(right: NDArray[np.bool_]) -> float:
    return 100 * float(right.mean())


def _describe(setting: dict[str, Any]) -> str:
    return "PV-{}, {epochs} epochs, minimum count {min_count}".format(setting["architecture"].upper(), **setting)


def _figures(row: Iterable[object]) -> list[object]:
    return [f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row]


PARTS = {"turkish": turkish, "vietnamese": vietnamese, "english": english, "textrank": against_networkx}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="every tenth document of the two larger corpora")
    parser.add_argument("--cache", type=Path, help="keep finished steps here; empty it when the code changes")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    with TemporaryDirectory() as scratch:
        for part in arguments.parts or PARTS:
            PARTS[part](Cache(arguments.cache or Path(scratch)), 10 if arguments.quick else 1)


if __name__ == "__main__":
    main()
