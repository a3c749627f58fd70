"""Paragraph vectors (Le and Mikolov, 2014) from gensim, made repeatable and kept as plain arrays."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm
from numpy.typing import NDArray

from classifier.examples import ClassifierError
from classifier.methods.base import State

DIMENSIONS = 100
Vectors = NDArray[np.float32]  # (documents, DIMENSIONS)
Words = Sequence[Sequence[str]]


def _untrained(options: Mapping[str, Any]) -> Doc2Vec:
    return Doc2Vec(
        vector_size=DIMENSIONS,
        dm=options["architecture"] == "dm",
        window=3,
        min_count=options["min_count"],
        epochs=options["epochs"],
        seed=options["seed"],
        workers=1,  # with more, the result depends on how the threads are scheduled
    )


class ParagraphVectors:
    def __init__(self, options: Mapping[str, Any], state: State) -> None:
        self.state = state
        self._lock = threading.Lock()
        self._model = model = _untrained(options)
        words = state.values["words"]
        model.build_vocab_from_freq(dict(zip(words, state.arrays["counts"].tolist(), strict=True)))
        rows = [model.wv.key_to_index[word] for word in words]
        model.syn1neg[rows] = state.arrays["word_outputs"]
        if model.dm:
            model.wv.vectors[rows] = state.arrays["word_inputs"]

    @classmethod
    def learn(cls, documents: Words, options: Mapping[str, Any], pulse: Callable[[], None]) -> Self:
        model = _untrained(options)
        tagged = [TaggedDocument(words, [number]) for number, words in enumerate(documents)]
        model.build_vocab(tagged)
        if len(model.wv) < 2:
            raise ClassifierError(
                f"Doc2Vec needs words that occur at least {options['min_count']} times, and these documents "
                "have too few. Label more documents, or use the method linear."
            )
        # In small parts, so that it can be cancelled; shuffled, since a library often comes sorted by topic.
        random = np.random.default_rng(options["seed"])
        parts = -(-len(tagged) // 2000)
        steps = (rows for _ in range(model.epochs) for rows in np.array_split(random.permutation(len(tagged)), parts))
        rates = np.linspace(model.alpha, model.min_alpha, model.epochs * parts + 1)
        for rows, start, end in zip(steps, rates, rates[1:], strict=False):
            pulse()
            part = [tagged[row] for row in rows]
            model.train(part, total_examples=len(part), epochs=1, start_alpha=start, end_alpha=end)
        arrays = {"counts": model.wv.expandos["count"], "word_outputs": model.syn1neg}
        if model.dm:
            arrays["word_inputs"] = model.wv.vectors
        return cls(options, State(arrays, {"words": model.wv.index_to_key}))

    def infer(self, documents: Words, pulse: Callable[[], None]) -> Vectors:
        """A unit vector for each document; zero for one that has no known word."""
        vectors = np.zeros((len(documents), DIMENSIONS), np.float32)
        for row, words in enumerate(documents):
            if row % 50 == 0:
                pulse()
            with self._lock:
                self._infer_into(vectors[row : row + 1], words)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))

    def _infer_into(self, vector: Vectors, words: Sequence[str]) -> None:
        """As gensim's `infer_vector`, whose answer depends on the hash seed and on the documents before."""
        model = self._model
        model.random.seed(model.seed)
        known = [word for word in words if word in model.wv.key_to_index]
        step = train_document_dm if model.dm else train_document_dbow
        fixed = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
        # Given no scratch space, gensim makes its own and frees it before use.
        fixed |= {name: np.zeros(DIMENSIONS, np.float32) for name in (("work", "neu1") if model.dm else ("work",))}
        for rate in np.linspace(model.alpha, model.min_alpha, model.epochs if known else 0):
            step(model, known, [0], rate, doctag_vectors=vector, **fixed)
