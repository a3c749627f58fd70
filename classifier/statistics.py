"""Tests and intervals for a share of successes. SciPy loads on first use: the web process imports this."""

from math import log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05  # the chance of error allowed to each test and interval

# The mixture's prior. Any prior is valid; this one is sharpest for precisions above 0.9.
_PRIOR_RIGHT, _PRIOR_WRONG = 8.0, 0.8


def chance_of_at_most(count: ArrayLike, trials: ArrayLike, rate: float) -> Any:
    """The binomial distribution function. Counts need not be whole, since weighted cases are not."""
    from scipy.special import betainc

    return betainc(np.maximum(np.subtract(trials, count), 1e-300), np.add(count, 1), 1 - rate)


def binomial_interval(right: int, total: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval, for one look at a sample of fixed size."""
    from scipy.special import betaincinv

    low = betaincinv(right, total - right + 1, ALPHA / 2) if right else 0
    high = betaincinv(right + 1, total - right, 1 - ALPHA / 2) if right < total else 1
    return float(low), float(high)


def mean_interval(values: NDArray[np.float64], lowest: float, highest: float) -> tuple[float, float]:
    """Student's 95% interval for the mean of values that lie between two bounds."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return lowest, highest
    margin = stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1) / len(values) ** 0.5
    return float(max(values.mean() - margin, lowest)), float(min(values.mean() + margin, highest))


def design_effect(right: ArrayLike, documents: ArrayLike) -> float:
    """How many subjects tell as much as one independent case, since those of a document are often wrong together.

    It is the variance of the precision by documents, over that by subjects (Kish). Few errors cannot show how they
    go together, so one more document is assumed whose subjects are all wrong.
    """
    outcomes, document = np.asarray(right, dtype=float), np.unique(documents, return_inverse=True)[1]
    if not len(outcomes):
        return 1.0
    rest, sizes = outcomes - outcomes.mean(), np.bincount(document)
    sums, usual = np.bincount(document, rest), sizes @ sizes / len(outcomes)
    return max(float((sums @ sums + usual**2) / (rest @ rest + usual)), 1.0) if usual > 1 else 1.0


def precision_interval(right: float, checked: float) -> tuple[float, float]:
    """A 95% interval that holds at all times at once, however often it is looked at as checks come in.

    Robbins's beta-binomial mixture: it keeps each precision under which the checks are at least ALPHA times
    as likely as under the mixture.
    """
    from scipy.optimize import brentq
    from scipy.special import betaln, xlogy

    if not checked:
        return 0.0, 1.0
    wrong = checked - right
    floor = betaln(right + _PRIOR_RIGHT, wrong + _PRIOR_WRONG) - betaln(_PRIOR_RIGHT, _PRIOR_WRONG) + log(ALPHA)

    def excess(precision: float) -> float:
        return xlogy(right, precision) + xlogy(wrong, 1 - precision) - floor

    low = brentq(excess, 1e-300, right / checked) if right else 0.0
    return low, brentq(excess, right / checked, 1 - 1e-16) if wrong else 1.0
