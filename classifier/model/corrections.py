"""Letting new labels count before a model that scores every topic is trained again.

No held-out figure has measured them. So they only change what is suggested, and what they change goes to review.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from classifier.examples import Example, Prediction, Scope
from classifier.features.reader import Reader
from classifier.features.tokens import batches
from classifier.model.explanation import Neighbours
from classifier.model.familiarity import UNJUDGED

_SIMILAR = 0.4


@dataclass(frozen=True)
class Corrections:
    topics: dict[int, tuple[int, ...]]  # by key
    index: Neighbours
    learned: Neighbours

    @classmethod
    def of(cls, examples: Sequence[Example], reader: Reader, learned: Neighbours) -> Self:
        parts = [reader.reading(batch).matrix for batch in batches([example.text for example in examples])]
        index = learned.beside(vstack(parts, format="csr"), np.array([example.key for example in examples]))
        return cls({example.key: example.topics for example in examples}, index, learned)

    def heeded(self, predictions: list[Prediction], matrix: csr_array, scope: Scope | None) -> list[Prediction]:
        """A text follows the corrected document that it is like, unless it is more like one that was trained on."""
        heeded = list(predictions)
        for row, (prediction, nearest) in enumerate(zip(predictions, self.index.nearest(matrix), strict=True)):
            key, similarity = nearest[0] if nearest else (0, 0.0)
            if similarity < _SIMILAR or not prediction.topics:
                continue
            topics = tuple(topic for topic in self.topics[key] if not scope or scope.allows(topic))
            if not topics or set(topics) == set(prediction.topics):
                continue
            rivals = self.learned.nearest(matrix[[row]])[0]
            if all(likeness <= similarity for other, likeness in rivals if other not in self.topics):
                heeded[row] = _following(prediction, topics, key, similarity)
        return heeded


def _following(prediction: Prediction, topics: tuple[int, ...], key: int, similarity: float) -> Prediction:
    chance, why = max(similarity, 0.5), prediction.explanation
    others = [(topic, own * (1 - chance)) for topic, own in prediction.ranking if topic not in topics]
    ranking = [*((topic, chance) for topic in topics), *others][: max(len(prediction.ranking), len(topics))]
    if why:  # its words spoke for the other topics
        why = replace(why, words=[], similar=[(key, similarity), *(one for one in why.similar[:-1] if one[0] != key)])
    return prediction._replace(topics=topics, ranking=ranking, confidence=0.0, fit=UNJUDGED, explanation=why)
