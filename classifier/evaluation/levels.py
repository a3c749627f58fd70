"""Accuracy at each level of a classification: taking optics for acoustics is still right about physics."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache

from classifier.evaluation.figures import Topics

MOST_LEVELS = 8


def accuracy_by_level(
    true: Sequence[Topics], predicted: Sequence[Topics], lineage: Callable[[int], Sequence[Hashable]]
) -> list[float]:
    """From the top level down; nothing for a flat list. `lineage` gives a topic's broader topics, and then itself.

    A topic that lies above a level stands for itself there.
    """
    line = cache(lambda topic: tuple(lineage(topic)))
    outcomes = Counter(zip(true, predicted, strict=True))
    depth = max((len(line(topic)) for truth, _guess in outcomes for topic in truth), default=0)

    def accuracy(level: int) -> float:
        def cut(topics: Topics) -> set[Hashable]:
            return {line(topic)[:level] for topic in topics}

        return sum(count for (truth, guess), count in outcomes.items() if cut(truth) == cut(guess)) / len(true)

    return [accuracy(level) for level in range(1, min(depth, MOST_LEVELS) + 1)] if depth > 1 else []
