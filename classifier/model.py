"""A trained model: a method's scores, made into calibrated and explained predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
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
        """What speaks for the given topics of each text. Topics unknown to the model are passed over."""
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
        linear_scores = self.linear.machines.score(matrix)
        scores = linear_scores if self.scorer is self.linear else self.scorer.score(texts)
        columns, values = best_first(scores, max(limit, CANDIDATES))
        fits = linear_scores.max(axis=1).astype(np.float64)
        doubts = self.doubts.find(self.linear, texts, stream, matrix, fits)
        chances = self.calibration.chances(columns, values[:, :CANDIDATES])
        counts, confidence = self.calibration.assign(chances)
        # A narrow lead marks a border between topics, and an answer there moves the border most.
        worth = 1 / (1 + (values[:, 0] - values[:, 1]) / self.calibration.spread)
        if self.calibration.several:
            worth = 1 - confidence
        predictions = []
        for row, (ids, shares) in enumerate(zip(self._ids[columns].tolist(), chances.tolist(), strict=True)):
            count, doubt = int(counts[row]), doubts[row]
            # Topics past the candidates are ranked, but have no chance worth stating.
            ranking = list(zip(ids[: max(limit, count)], chain(shares, repeat(0.0)), strict=False))
            teaches = 0.0 if doubt in ("garbled", "wrong_language") else float(worth[row])
            sure, fit = float(confidence[row]), float(fits[row])
            usual = Prediction(tuple(ids[:count]), ranking, sure, doubt, teaches, fit)
            predictions.append(Prediction((), [], 0.0, doubt) if doubt == "empty" else usual)
        return predictions
