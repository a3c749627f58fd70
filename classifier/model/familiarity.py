"""How like the confirmed documents of its best topic a text is.

Confidence only weighs the known topics against each other, so a recipe can be surely `crude` rather than `earn`.
Text from another field gives itself away in several small ways at once. Each sign is set against what is usual for
held-out documents of the same length and topic, and the differences are added up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier import sparse
from classifier.evaluation.calibration import Floats
from classifier.examples import Text
from classifier.methods.base import Rows, Scores
from classifier.methods.svm import Machines
from classifier.sparse import row_sums, steps

UNJUDGED = -1e6  # the fit of a text that the held-out documents say nothing about
# For the signs in the order of `Signs.values`: a higher sum is more familiar.
_WEIGHTS = np.array([0.6, -0.6, 0.85, 1.0, 0.45])
# Few words, or a narrow win, leave less room for strangeness: over the root of the words, and times the log-odds.
_BREVITY, _SURENESS, _SUREST = 24.0, 0.4, 0.999
_MOST_DEVIATION = 4.0  # so that no one sign decides
_TOPIC_PULL = 5.0  # documents' worth of pull towards what is usual for all topics
_SHORT_SHARE, _TOO_SHORT = 0.02, 0.5  # under half the length of the shortest 2% of the documents
_FEWEST = 20  # held-out documents, to say what is usual
_WORD, _UNKNOWN, _PAIR, _UNKNOWN_PAIR = range(4)
_SAMPLE = 2000  # characters in which capitals are counted


@dataclass(frozen=True)
class Signs:
    topics: Rows  # the column of each text's best linear score
    lengths: Floats  # the logarithm of its words
    # (texts, 5): that score, its unknown words, its known pairs, how seldom it repeats a word, and its capitals.
    values: Floats

    @classmethod
    def of(cls, texts: Sequence[Text], matrix: csr_array, scores: Scores, kinds: NDArray[np.int8]) -> Self:
        """`kinds` is `term_kinds` of the machines that gave the scores."""
        present = np.minimum(matrix.data, 1)
        counts = np.exp(matrix.data - present)  # the matrix holds 1 + log(count)
        counts *= present
        kind = kinds.take(matrix.indices)
        known, pairs, distinct = (
            row_sums(matrix.indptr, values * (kind == wanted))
            for values, wanted in ((counts, _WORD), (counts, _PAIR), (present, _WORD))
        )
        unknown = row_sums(matrix.indptr, counts * (kind == _UNKNOWN))
        words = unknown + known + 1
        values = np.empty((len(texts), len(_WEIGHTS)))
        values[:, 0], values[:, 1], values[:, 2] = scores.max(axis=1), np.sqrt(unknown / words), pairs / words
        values[:, 3], values[:, 4] = np.log((distinct + 1) / (known + 1)), _capitals(texts)
        return cls(scores.argmax(axis=1), np.log(words, dtype=float), values)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        nothing = cls(np.zeros(0, np.intp), np.zeros(0), np.zeros((0, len(_WEIGHTS))))
        return cls(*(np.concatenate([getattr(part, name) for part in (nothing, *parts)]) for name in vars(nothing)))

    @property
    def best_scores(self) -> Floats:
        return self.values[:, 0]


def term_kinds(machines: Machines, words: int) -> NDArray[np.int8]:
    """For each term, whether it is a word or a pair, and whether the machines saw it."""
    is_word, seen = np.arange(len(machines.shared)) < words, machines.shared > 0
    return np.where(is_word, np.where(seen, _WORD, _UNKNOWN), np.where(seen, _PAIR, _UNKNOWN_PAIR)).astype(np.int8)


def _capitals(texts: Sequence[Text]) -> Floats:
    """The root of the share of words that start with a capital, as names do. A text in one case cannot tell."""
    samples = [text.body[:_SAMPLE].encode(errors="replace") for text in texts]
    sizes = np.fromiter(map(len, samples), np.intp, len(samples))
    # A letter between the samples keeps one's last space from the next one's first capital.
    starts, data = sparse.offsets(sizes + 1), np.frombuffer(b"x".join([*samples, b""]), np.uint8)
    is_space, upper = data <= ord(" "), (data - np.uint8(ord("A")) < 26).nonzero()[0]
    capitals, initials = (steps(places.searchsorted(starts)) for places in (upper, upper[is_space[upper - 1]]))
    spaces = np.add.reduceat(is_space.view(np.uint8), starts[:-1], dtype=np.uint16)
    return np.where((capitals > 0) & (capitals < sizes / 3), np.sqrt(initials / (spaces + 1)), np.nan)


@dataclass(frozen=True)
class Familiarity:
    """What is usual for each sign, as plain lists, so that it is saved as JSON."""

    shortest: float
    lengths: Sequence[float]  # the range in which the next two were seen
    centres: Sequence[Sequence[float]]  # (3, signs): a parabola over the length
    spreads: Sequence[Sequence[float]]  # likewise, the logarithm of a standard deviation
    offsets: Sequence[Sequence[float]]  # (topics, signs), in standard deviations

    @classmethod
    def learn(cls, signs: Signs, topics: int) -> Self | None:
        if len(signs.lengths) < _FEWEST:
            return None
        low, short, high = np.quantile(signs.lengths, [0.01, _SHORT_SHARE, 0.99]).tolist()
        powers = _powers(signs.lengths, low, high)
        centres, spreads, offsets = (np.zeros((rows, len(_WEIGHTS))) for rows in (3, 3, topics))
        for sign, values in enumerate(signs.values.T):
            told = np.isfinite(values)
            if told.sum() < _FEWEST or not values[told].std():
                spreads[0, sign] = 30  # so wide that the sign never counts
                continue
            inputs, values, best = powers[told], values[told], signs.topics[told]
            centres[:, sign] = _ridge(inputs, values)
            rest = values - inputs @ centres[:, sign]
            spreads[:2, sign] = _ridge(inputs[:, :2], np.log(np.abs(rest) + 0.1 * rest.std() + 1e-6))
            rest /= np.exp(inputs @ spreads[:, sign])
            own = np.bincount(best, rest, topics) / (np.bincount(best, minlength=topics) + _TOPIC_PULL)
            scale = (rest - own[best]).std() + 1e-6
            spreads[0, sign] += np.log(scale)
            offsets[:, sign] = own / scale
        return cls(short + np.log(_TOO_SHORT), (low, high), centres.tolist(), spreads.tolist(), offsets.tolist())

    def fits(self, signs: Signs, confidence: Floats) -> Floats:
        """Lower for a stranger text. Only their order means anything."""
        centres, spreads, offsets = self._arrays
        powers = _powers(signs.lengths, *self.lengths)
        deviations = (signs.values - powers @ centres) / np.exp(powers @ spreads) - offsets[signs.topics]
        deviations[np.isnan(deviations)] = 0
        fits = deviations.clip(-_MOST_DEVIATION, _MOST_DEVIATION) @ _WEIGHTS
        sure = confidence.clip(0.5, _SUREST)
        fits += _SURENESS * np.log(sure / (1 - sure)) - _BREVITY * np.exp(-signs.lengths / 2)
        fits[signs.lengths < self.shortest] = UNJUDGED
        return fits

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats]:
        return np.array(self.centres), np.array(self.spreads), np.array(self.offsets)


def fits_of(signs: Signs, confidence: Floats, familiarity: Familiarity | None) -> Floats:
    """Where nothing is known of what is usual, the best score must do."""
    return familiarity.fits(signs, confidence) if familiarity else signs.best_scores.copy()


def _powers(lengths: Floats, low: float, high: float) -> Floats:
    return (lengths.clip(low, high) - (low + high) / 2)[:, None] ** np.arange(3)


def _ridge(inputs: Floats, values: Floats) -> Floats:
    """Least squares that hold the slopes back a little, since all texts may be of one length."""
    pull = np.diag([0.0, *[1.0] * (inputs.shape[1] - 1)])
    return np.linalg.solve(inputs.T @ inputs + pull, inputs.T @ values).astype(float)
