"""What every trained model offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.figures import HeldOut
from classifier.examples import Example, Explanation, Prediction, Scope, Text
from classifier.model.scopes import Masks


@dataclass(frozen=True, eq=False)
class Model(ABC):
    gives_grounds: ClassVar[bool] = False  # for each topic of a ranking

    language: str
    method: str
    options: dict[str, Any]
    topics: tuple[int, ...]  # the id of each column
    details: dict[str, Any]
    held_out: HeldOut

    @abstractmethod
    def predict(
        self, texts: Sequence[Text], limit: int = 5, *, explain: bool = False, scope: Scope | None = None
    ) -> list[Prediction]:
        """`limit` is the length of each ranking; it grows to hold all the topics assigned."""

    @abstractmethod
    def explain(self, texts: Sequence[Text], topics: Sequence[Sequence[int]]) -> list[Explanation]:
        """What speaks for the given topics of each text. Topics unknown to the model are passed over."""

    @abstractmethod
    def corrected(self, examples: Sequence[Example]) -> Self:
        """The same model, helped by labels that people have given since it was trained. There must be some."""

    @property
    @abstractmethod
    def learned_keys(self) -> NDArray[np.int64]:
        """The documents that it was trained on."""

    def _same_but(self, **changes: Any) -> Self:
        """Unlike `replace`, it keeps what has been worked out, which takes long for a thesaurus."""
        self._columns, self._ids, self._masks  # noqa: B018
        same = copy(self)
        vars(same).update(changes)
        return same

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {topic: column for column, topic in enumerate(self.topics)}

    @cached_property
    def _ids(self) -> NDArray[np.int64]:
        return np.array(self.topics)

    @cached_property
    def _masks(self) -> Masks:
        return Masks(self.topics)
