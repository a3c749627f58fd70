"""The linear model's folds and its last fit.

One function finishes the machines of a fold and those that will file, and held-out documents are scored only by
finished machines. So nothing can be done to the model that its figures do not show.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np
from scipy.sparse import csr_array

from classifier.evaluation.calibration import Floats
from classifier.examples import Text
from classifier.methods.base import Folds, Rows, Scores
from classifier.methods.linear import Linear
from classifier.methods.svm import Machines
from classifier.model.cues import cues_of
from classifier.model.explanation import Neighbours
from classifier.model.familiarity import Signs, term_kinds
from classifier.sparse import row_parts
from classifier.training.guessing import Guesser
from classifier.training.rare_topics import StrengthTrial, rarity
from classifier.training.teaching import Teacher

_LARGE, _LAST_EFFORT = 20_000, 4  # from this many rows on, the fit that is kept samples less than the folds do
# Where the first fold gets this few right, labels overlap, and machines that forgive more errors may do better.
_NOISY, _SOFTER, _ENOUGH_TO_TELL = 0.7, 3.0, 1000
_HARD = 0.9  # under this accuracy, `cues` are worth their time


@dataclass
class LinearFolds:
    linear: Linear
    texts: Sequence[Text]
    matrix: csr_array
    labels: csr_array
    seed_rows: Rows  # in every fit, and never held out
    guesser: Guesser | Teacher | None
    several: bool
    tick: Callable[[float], None]  # told how many fits are done
    softness: float = 1.0
    strength: float = 0.0  # of the head starts
    # Those of the held-out rows, once they have been scored. The cues stay empty unless the collection is hard.
    signs: list[Signs] = field(default_factory=list)
    cues: list[Floats] = field(default_factory=list)

    def held_out(self, folds: Folds) -> Iterator[Scores]:
        """For the folds' held-out rows, in order and in parts. It also chooses the softness and the head starts."""
        # The head starts are known only after the last fold. Until then the machines wait on disk: they can be large.
        with tempfile.TemporaryFile() as waiting:
            trial, names = StrengthTrial(self.labels.sum(axis=0), self.several), []
            for number, (training, held_out) in enumerate(folds):
                machines = self._fit(training, number) if number else self._first_fit(training, held_out)
                starts = self._rarity(training)
                for rows in row_parts(self.matrix, held_out):
                    trial.add(machines.score(self.matrix[rows]), self.labels[rows].toarray() > 0, starts)
                names.append(_set_aside(machines, waiting))
            # With guesses, the labels' counts no longer say which topics are small.
            self.strength = 0.0 if self.guesser else trial.best()
            hard = not self.several and trial.documents >= _ENOUGH_TO_TELL and trial.plain_accuracy < _HARD
            waiting.seek(0)
            for (training, held_out), own in zip(folds, names, strict=True):
                machines = self._finish(Machines.from_arrays({name: np.load(waiting) for name in own}), training)
                yield from self._score(machines, training, held_out, hard)

    def _score(self, machines: Machines, training: Rows, held_out: Rows, with_cues: bool) -> Iterator[Scores]:
        kinds = term_kinds(machines, len(self.linear.vocabulary.words))
        neighbours = Neighbours.build(self.linear, self.matrix, training, training) if with_cues else None
        for rows in row_parts(self.matrix, held_out):
            scores = machines.score(part := self.matrix[rows])
            self.signs.append(Signs.of([self.texts[row] for row in rows.tolist()], part, scores, kinds))
            if neighbours:
                self.cues.append(cues_of(part, self.signs[-1].topics, machines, neighbours))
            yield scores

    def last(self, rows: Rows, fits_done: int) -> Machines:
        return self._finish(self._fit(rows, fits_done, _LAST_EFFORT if len(rows) >= _LARGE else 1), rows)

    def _fit(self, rows: Rows, fits_done: int, effort: int = 1) -> Machines:
        rows = np.append(rows, self.seed_rows)
        rows, labels = self.guesser.extend(rows, self.labels[rows]) if self.guesser else (rows, self.labels[rows])
        machines = self.linear.machines_for(
            self.matrix, rows, labels, lambda share: self.tick(fits_done + share), effort, self.softness
        )
        if self.guesser:
            machines.bias[:] += self.guesser.head_start * rarity(labels.sum(axis=0))
        return machines

    def _first_fit(self, training: Rows, held_out: Rows) -> Machines:
        def share_right(machines: Machines) -> float:
            best = [machines.score(self.matrix[rows]).argmax(axis=1) for rows in row_parts(self.matrix, held_out)]
            return float(np.mean(self.labels[held_out, np.concatenate(best)]))

        usual = self._fit(training, 0)
        if len(held_out) < _ENOUGH_TO_TELL or (right := share_right(usual)) >= _NOISY:
            return usual
        self.softness = _SOFTER
        if share_right(softer := self._fit(training, 0)) > right:
            return softer
        self.softness = 1.0
        return usual

    def _finish(self, machines: Machines, rows: Rows) -> Machines:
        machines.bias[:] += self.strength * self._rarity(rows)
        return machines

    def _rarity(self, rows: Rows) -> Scores:
        return rarity(self.labels[np.append(rows, self.seed_rows)].sum(axis=0))


def _set_aside(machines: Machines, file: IO[bytes]) -> list[str]:
    arrays = machines.arrays()
    for array in arrays.values():
        np.save(file, array)
    return list(arrays)
