"""The promise for broader classes. Such filings must meet the target by themselves, and so do all filings together."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Prediction
from classifier.hierarchy import Lineage
from classifier.model.broader_classes import ClassChances, choose, options_of
from classifier.model.cases import Evidence, imprecise
from classifier.model.familiarity import UNJUDGED
from classifier.model.policy import Broader, Policy

_MOST_CASES = 20_000  # more would take seconds, and move the threshold by nothing
_EVEN_CHANCE = 0.5  # errors that the target leaves to spare are not spent on a class that is probably wrong


class BroaderCases:
    """For each held-out document, the broader classes that it could be filed at."""

    def __init__(
        self,
        evidence: Evidence,
        ranked: NDArray[np.int32],
        chances: NDArray[np.float32],
        lineage: Lineage,
        shallowest: int,
    ) -> None:
        self.evidence, held_out = evidence, evidence.held_out
        self.rows = evidence.rows[:: 1 + len(evidence) // _MOST_CASES]
        divided = {above for topic in evidence.support for above in lineage(topic)[:-1]}
        divided &= set(np.unique(ranked).tolist())
        rankings = (zip(ranked[row].tolist(), chances[row].tolist(), strict=True) for row in self.rows)
        options = [options_of([pair for pair in own if pair[0] >= 0], lineage, shallowest, divided) for own in rankings]
        self.true = [{above for topic in held_out.true[row] for above in lineage(topic)} for row in self.rows]
        judged = ((one, one.topic in true) for own, true in zip(options, self.true, strict=True) for one in own)
        self.chances = ClassChances.learn(judged, shallowest, ranked.shape[1], divided)
        self.options = [[(option, self.chances.of(option)) for option in own] for own in options]
        self.predictions = [
            Prediction(held_out.predicted[row], [], held_out.confidence[row], fit=held_out.fit[row])
            for row in self.rows.tolist()
        ]

    def added_to(self, own: Policy) -> Policy:
        """The policy that also files at broader classes what `own` leaves."""
        evidence, target = self.evidence, own.target
        left = [
            (place, *choose(self.options[place], target))
            for place, prediction in enumerate(self.predictions)
            if own.reason(prediction) and not own.is_strange(prediction.confidence, prediction.fit)
        ]
        cases = sorted((case for case in left if case[2] >= _EVEN_CHANCE), key=lambda case: -case[2])
        if not cases or evidence.others_needed:
            return own
        places, topics, chances = map(np.array, zip(*cases, strict=True))
        right = np.array([topic in self.true[place] for place, topic, _chance in cases])
        rows = self.rows[places]
        ranked, fit = evidence.ranked(rows, chances, right), evidence.held_out.fit[rows]
        lowest_fit = evidence.lowest_fit(ranked, fit, target)
        filed = evidence.shown(ranked, fit >= lowest_fit, target)
        threshold, wrong = float(chances[filed].min(initial=1)), imprecise(topics[filed], right[filed], target)
        filed &= ~np.isin(topics, wrong)
        if (precision := ranked.only(filed).precision) is None:
            needs = own.needed, ranked.only(fit > UNJUDGED).needed(target) * len(evidence) // len(cases)
            return own if own.archives else replace(own, needed=min(filter(None, needs), default=0))
        share = evidence.share(rows[filed]) / evidence.share(self.rows)
        coverage = min(own.coverage + share, 1.0)
        return replace(
            own,
            broader=Broader(self.chances, threshold, lowest_fit, share, precision, wrong),
            coverage=coverage,
            precision=(own.coverage * (own.precision or 0) + share * precision) / (own.coverage + share),
            needed=0,
        )
