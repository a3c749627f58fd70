"""The interface that every method implements.

A method only scores. Folds, calibration, the choice of topics and the threshold are shared by all methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import ClassifierError, Text

Scores = NDArray[np.float32]  # (documents, topics); larger is likelier; any scale
Rows = NDArray[np.intp]
Folds = Sequence[tuple[Rows, Rows]]  # the training rows and the held-out rows of each


@dataclass(frozen=True)
class State:
    """A fitted method as plain data, so that it is saved without pickle."""

    arrays: dict[str, NDArray[Any]]
    values: dict[str, Any] = field(default_factory=dict)  # JSON


class Method(ABC):
    # Every option with its default.
    defaults: ClassVar[Mapping[str, Any]] = {}
    # How many folds give held-out predictions when the caller does not say.
    folds: ClassVar[int] = 5

    def __init__(self, language: str, **options: Any) -> None:
        if unknown := sorted(options.keys() - self.defaults.keys()):
            known = ", ".join(self.defaults) or "none"
            raise ClassifierError(f"This method has no option {', '.join(unknown)}. Its options: {known}.")
        self.language = language
        self.options = {**self.defaults, **options}
        # A long fit calls this every second or so. It cancels the fit by raising.
        self.pulse: Callable[[], None] = lambda: None

    @classmethod  # noqa: B027
    def check_trainable(cls) -> None:
        """Raise, before any work is done, if training needs something that is not installed."""

    @abstractmethod
    def fit(self, texts: Sequence[Text], labels: csr_array) -> None:
        """Learn from `labels`, a 0/1 matrix (documents, topics). A column may be all zero."""

    @abstractmethod
    def score(self, texts: Sequence[Text]) -> Scores:
        """Score each text for each topic. A text's scores do not depend on the rest of its batch."""

    def fit_with_folds(self, texts: Sequence[Text], labels: csr_array, folds: Folds) -> Iterator[Scores]:
        """Yield the scores of each fold's held-out rows, from a fit on its other rows; then fit on all."""
        for training, held_out in folds:
            self.fit([texts[row] for row in training], labels[training])
            yield self.score([texts[row] for row in held_out])
        self.fit(texts, labels)

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None: ...

    def details(self) -> dict[str, Any]:
        """What the fit learned that a person may want to see, as JSON: weights, learning curves."""
        return {}
