"""What the labels alone say of a text, for a model that also learned from guesses.

Such a model has met the library's unlabelled documents, and is sure of them because it was told its own guesses:
also of those from another field. Held-out cases cannot show that, as none of them was guessed. So guesses may choose
a topic, but machines that never saw one say how familiar a text is, and how sure the model may be.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.evaluation.calibration import Calibration, Floats, best_first
from classifier.methods.base import Rows, Scores
from classifier.methods.svm import Machines


@dataclass(frozen=True)
class Witness:
    machines: Machines
    calibration: Calibration
    # For each column: whether its topic has labels enough to be judged by them. No other is filed as a class.
    knows: Sequence[bool]

    def limits(self, columns: Rows, scores: Scores) -> Floats:
        """The highest chance that each of the `columns` may have, by the witness's own `scores`."""
        own, values = best_first(scores)
        return self.limits_by(columns, own, self.calibration.chances(own, values))

    def limits_by(self, columns: Rows, own: Rows, chances: Floats) -> Floats:
        """Likewise, by its own candidates and their chances."""
        found = np.einsum("dco,do->dc", columns[:, :, None] == own[:, None, :], chances)
        return np.where(np.array(self.knows)[columns], found, 1.0)
