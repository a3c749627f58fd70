"""A model that scores every topic: a method's scores, made into calibrated and explained predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.calibration import CANDIDATES, Calibration, best_first
from classifier.examples import Example, Explanation, Prediction, Scope, Text
from classifier.features.reader import Reading
from classifier.features.tokens import batches
from classifier.methods.base import Method
from classifier.methods.linear import Linear
from classifier.model.base import Model
from classifier.model.corrections import Corrections
from classifier.model.cues import cues_of
from classifier.model.explanation import Neighbours, telling_words
from classifier.model.familiarity import Familiarity, Signs, fits_of, term_kinds
from classifier.model.scopes import Mask
from classifier.model.unusual_texts import TextCheck
from classifier.model.witness import Witness


@dataclass(frozen=True, eq=False)
class ScoringModel(Model):
    scorer: Method
    # Checks of texts and explanations come from a linear model of the same labels: by default, the scorer itself.
    linear: Linear
    calibration: Calibration
    text_check: TextCheck
    familiarity: Familiarity | None  # None: there were too few held-out documents to say what is usual
    neighbours: Neighbours
    corrections: Corrections | None = None
    witness: Witness | None = None

    def predict(
        self, texts: Sequence[Text], limit: int = 5, *, explain: bool = False, scope: Scope | None = None
    ) -> list[Prediction]:
        predictions: list[Prediction] = []
        allowed = self._masks.of(scope)
        for batch in batches(texts):
            reading = self.linear.reading(batch)
            own = self._predict(reading, limit, explain, allowed)
            predictions += self.corrections.heeded(own, reading.matrix, scope) if self.corrections else own
        return predictions

    def explain(self, texts: Sequence[Text], topics: Sequence[Sequence[int]]) -> list[Explanation]:
        explanations: list[Explanation] = []
        for batch in batches(texts):
            own = topics[len(explanations) : len(explanations) + len(batch)]
            explanations += self._explain(self.linear.reading(batch), own)
        return explanations

    def corrected(self, examples: Sequence[Example]) -> Self:
        return self._same_but(corrections=Corrections.of(examples, self.linear, self.neighbours))

    @property
    def learned_keys(self) -> NDArray[np.int64]:
        return self.neighbours.keys

    @cached_property
    def _term_kinds(self) -> Any:
        return term_kinds((self.witness or self.linear).machines, len(self.linear.vocabulary.words))

    def _predict(self, reading: Reading, limit: int, explain: bool, allowed: Mask | None) -> list[Prediction]:
        linear_scores = self.linear.machines.score(reading.matrix)
        scores = linear_scores if self.scorer is self.linear else self.scorer.score(reading.texts)
        columns, values = best_first(scores, max(limit, CANDIDATES))
        by_labels = self.witness.machines.score(reading.matrix) if self.witness else linear_scores
        signs = Signs.of(reading.texts, reading.matrix, by_labels, self._term_kinds)
        problems = self.text_check.find(self.linear, reading, linear_scores.max(axis=1).astype(float))
        cues = (
            cues_of(reading.matrix, linear_scores.argmax(axis=1), self.linear.machines, self.neighbours)
            if self.calibration.cues
            else None
        )
        # Topics past the candidates are ranked, but have no chance worth stating.
        chances = np.zeros(values.shape)
        chances[:, :CANDIDATES] = self.calibration.chances(columns, values[:, :CANDIDATES], cues)
        # A narrow lead marks a border between topics, and an answer there moves the border most.
        worth = 1 / (1 + (values[:, 0] - values[:, 1]) / self.calibration.spread)
        if allowed is not None:
            if not allowed.any():
                return [Prediction((), [], 0.0, problem or "off_topic") for problem in problems]
            # A topic keeps its own chance: it is no likelier for its rivals being left out.
            everywhere = np.zeros(scores.shape)
            np.put_along_axis(everywhere, columns, chances, axis=1)
            columns = allowed.nonzero()[0][best_first(scores[:, allowed], columns.shape[1])[0]]
            chances = np.take_along_axis(everywhere, columns, axis=1)
        limits = self.witness.limits(columns, by_labels) if self.witness else None
        counts, confidence, chances = self.calibration.assign(chances, limits)
        fits = fits_of(signs, confidence, self.familiarity)
        if self.calibration.several:
            worth = 1 - confidence
        assigned = counts.tolist()
        shown = slice(max(limit, *assigned))
        ids = self._ids[columns[:, shown]].tolist()
        topics = [tuple(own[:count]) for own, count in zip(ids, assigned, strict=True)]
        rankings = [
            list(zip(own[: max(limit, count)], shares, strict=False))
            for own, shares, count in zip(ids, chances[:, shown].tolist(), assigned, strict=True)
        ]
        why = self._explain(reading, topics) if explain else [None] * len(topics)
        predictions = list(
            map(Prediction, topics, rankings, confidence.tolist(), problems, worth.tolist(), fits.tolist(), why)
        )
        for row, problem in enumerate(problems):
            if problem == "empty":
                predictions[row] = Prediction((), [], 0.0, problem)
            elif problem in ("garbled", "wrong_language"):
                predictions[row] = predictions[row]._replace(worth=0.0)
        return predictions

    def _explain(self, reading: Reading, topics: Sequence[Sequence[int]]) -> list[Explanation]:
        columns = [[self._columns[topic] for topic in own if topic in self._columns] for own in topics]
        words = telling_words(self.linear, reading, columns)
        return list(map(Explanation, words, self.neighbours.nearest(reading.matrix)))
