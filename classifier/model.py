"""A trained model: a method's scores, made into calibrated and explained predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from classifier.calibration import CANDIDATES, Calibration, best_first
from classifier.doubts import Doubts
from classifier.evaluation import HeldOut
from classifier.examples import Explanation, Prediction, Text
from classifier.explanation import Neighbours, telling_words
from classifier.methods.base import Method
from classifier.methods.linear import Linear
from classifier.tokens import batches

__all__ = ["Explanation", "Model", "Prediction"]


@dataclass(frozen=True, eq=False)
class Model:
    language: str
    method: str
    options: dict[str, Any]
    topics: tuple[int, ...]  # the id of each column of scores
    details: dict[str, Any]
    held_out: HeldOut
    scorer: Method
    # Doubts and explanations come from a linear model of the same labels: by default, the scorer itself.
    linear: Linear
    calibration: Calibration
    doubts: Doubts
    neighbours: Neighbours

    def predict(self, texts: Sequence[Text], limit: int = 5) -> list[Prediction]:
        """`limit` is the length of each ranking; it grows to hold all the topics assigned."""
        return [prediction for batch in batches(texts) for prediction in self._predict(batch, limit)]

    def explain(self, texts: Sequence[Text], topics: Sequence[Sequence[int]]) -> list[Explanation]:
        """What speaks for the given topics of each text. Topics that the model does not know are passed over."""
        columns = [[self._columns[topic] for topic in own if topic in self._columns] for own in topics]
        explanations: list[Explanation] = []
        for batch in batches(texts):
            stream, tokens_at = self.linear.vocabulary.tokeniser.trace(batch)
            counted = self.linear.vocabulary.count(stream)
            own = columns[len(explanations) : len(explanations) + len(batch)]
            words = telling_words(self.linear, batch, counted, tokens_at, own)
            explanations += map(Explanation, words, self.neighbours.nearest(counted.matrix))
        return explanations

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {topic: column for column, topic in enumerate(self.topics)}

    @cached_property
    def _ids(self) -> Any:
        return np.array(self.topics)

    def _predict(self, texts: Sequence[Text], limit: int) -> list[Prediction]:
        stream = self.linear.vocabulary.tokeniser.stream(texts)
        matrix = self.linear.vocabulary.count(stream).matrix
        unknown = np.diff(np.searchsorted(np.flatnonzero(stream.words == 0), stream.starts[::2]))
        doubts = self.doubts.find(self.linear, texts, matrix, stream.lengths, unknown)
        scores = (
            self.linear.machines.score(matrix) if self.scorer is self.linear else self.scorer.score(texts)
        )
        columns, values = best_first(scores, max(limit, CANDIDATES))
        chances = self.calibration.chances(values[:, :CANDIDATES])
        counts, confidence = self.calibration.assign(chances)
        # Topics past the candidates are ranked, but have no chance worth stating.
        chances = np.pad(chances, ((0, 0), (0, columns.shape[1] - chances.shape[1])))
        rows = zip(
            self._ids[columns].tolist(),
            chances.tolist(),
            counts.tolist(),
            confidence.tolist(),
            doubts,
            strict=True,
        )
        return [
            Prediction((), [], 0.0, doubt)
            if doubt == "empty"
            else Prediction(
                tuple(ids[:count]),
                list(zip(ids[: max(limit, count)], shares, strict=False)),
                sure,
                doubt,
                worth=0.0 if doubt in ("garbled", "wrong_language") else 1 - sure,
            )
            for ids, shares, count, sure, doubt in rows
        ]
