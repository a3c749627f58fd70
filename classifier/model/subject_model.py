"""A model for a thesaurus or a large classification. It ranks a few candidates, and never scores every topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack

from classifier.examples import Example, Explanation, Prediction, Scope, Text
from classifier.model.base import Model
from classifier.model.scopes import Mask
from classifier.model.unusual_texts import TextCheck
from classifier.sparse import indicator, keep_largest
from classifier.subjects import grounds
from classifier.subjects.first_look import FirstLook
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.ranking import Rankers
from classifier.subjects.reading import SubjectReader, batches
from classifier.subjects.records import TERMS
from classifier.subjects.tables import weighted

_WIDER_IN_BRANCH = 10  # times the candidates, since most will lie outside it


@dataclass(frozen=True, eq=False)
class SubjectModel(Model):
    gives_grounds: ClassVar[bool] = True

    reader: SubjectReader
    neighbours: SimilarRecords
    rankers: Rankers
    text_check: TextCheck
    several: bool  # whether a document may get more than one topic

    def predict(
        self, texts: Sequence[Text], limit: int = 5, *, explain: bool = False, scope: Scope | None = None
    ) -> list[Prediction]:
        allowed, predictions = self._masks.of(scope), []
        for batch in batches(texts):
            look = self._look(texts[batch])
            predictions += self._predict(look, limit, explain, allowed, bool(scope and scope.branch is not None))
        return predictions

    def explain(self, texts: Sequence[Text], topics: Sequence[Sequence[int]]) -> list[Explanation]:
        explanations = []
        for batch in batches(texts):
            asked = [[self._columns[topic] for topic in own if topic in self._columns] for own in topics[batch]]
            explanations += grounds.explain(self._look(texts[batch]), self.reader.vocabulary, asked, self._ids)
        return explanations

    @property
    def learned_keys(self) -> NDArray[np.int64]:
        return self.neighbours.records.keys

    def corrected(self, examples: Sequence[Example]) -> Self:
        """The new labels are records like any other, so the held-out figures hold for them too."""
        records, texts = self.neighbours.records, [example.text for example in examples]
        columns = [[self._columns[topic] for topic in one.topics if topic in self._columns] for one in examples]
        labels, read = indicator(columns, len(self.topics)), [self.reader.read(texts[own]) for own in batches(texts)]
        terms = keep_largest(weighted(vstack([part.counts for part in read], format="csr"), records.weights), TERMS)
        titles = weighted(vstack([part.titles for part in read], format="csr"), records.weights)
        keys = np.array([example.key for example in examples], np.int64)
        return self._same_but(neighbours=self.neighbours.with_fresh(keys, labels, terms, titles, self.reader.thesaurus))

    def _look(self, batch: Sequence[Text]) -> FirstLook:
        return FirstLook.at(batch, self.reader, self.neighbours)

    def _predict(
        self, look: FirstLook, limit: int, explain: bool, allowed: Mask | None, in_branch: bool
    ) -> list[Prediction]:
        if in_branch:
            look = replace(look, width=_WIDER_IN_BRANCH)
        rankings, reading = self.rankers.rank(look, limit, self.several, allowed), look.texts.reading
        problems = self.text_check.find(self.reader, reading, np.zeros(len(reading.texts)))
        shown = np.minimum(np.maximum(rankings.likely, limit), (rankings.concepts >= 0).sum(axis=1)).tolist()
        concepts = rankings.concepts[:, : max(shown)]
        why: Sequence[Explanation | None] = [None] * len(shown)
        if explain:
            asked = [own[:count] for own, count in zip(concepts.tolist(), shown, strict=True)]
            why = grounds.explain(look, self.reader.vocabulary, asked, self._ids)
        ids, chances = self._ids[concepts].tolist(), rankings.chances[:, : max(shown)].tolist()
        predictions = []
        confidences, fits = rankings.confidence.tolist(), look.query.crowd.tolist()
        for row, likely in enumerate(rankings.likely.tolist()):
            ranking = list(zip(ids[row][: shown[row]], chances[row], strict=False))
            if problems[row] == "empty" or not ranking:
                predictions.append(Prediction((), [], 0.0, problems[row] or "off_topic"))
                continue
            worth = 0.0 if problems[row] in ("garbled", "wrong_language") else 1 - ranking[0][1]
            topics = tuple(ids[row][:likely])
            predictions.append(Prediction(topics, ranking, confidences[row], problems[row], worth, fits[row], why[row]))
        return predictions
