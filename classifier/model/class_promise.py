"""The promise for classes: a document is filed when all the topics that the model gives it are sure."""

import numpy as np

from classifier.model.cases import FEW_CASES, Evidence, imprecise
from classifier.model.familiarity import UNJUDGED
from classifier.model.policy import Policy


class ClassCases:
    """The held-out cases that a policy could archive, the most confident first."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, held_out = evidence, evidence.held_out
        topics = set(held_out.topics).union(*held_out.true, *held_out.predicted)
        self.rare = {topic for topic in topics if evidence.support[topic] < FEW_CASES}
        predicted = held_out.predicted
        eligible = [row for row in evidence.rows.tolist() if predicted[row] and self.rare.isdisjoint(predicted[row])]
        order = np.array(eligible, dtype=np.intp)
        self.rows = order = order[np.argsort(-held_out.confidence[order], kind="stable")]
        self.ranked = evidence.ranked(order, held_out.confidence[order], held_out.right[order])
        self.fit = held_out.fit[order]
        # One entry for each topic assigned: the case's place, the topic, and whether it was right.
        assignments = [
            (place, topic, topic in held_out.true[row])
            for place, row in enumerate(order.tolist())
            for topic in predicted[row]
        ]
        self.assignments = np.array(assignments, dtype=np.int64).reshape(-1, 3)

    def policy(self, target: float) -> Policy:
        evidence, withheld = self.evidence, dict.fromkeys(sorted(self.rare), "few_cases")
        lowest_fit = evidence.lowest_fit(self.ranked, self.fit, target)
        archived = evidence.shown(self.ranked, self.fit >= lowest_fit, target)
        if evidence.others_needed or not archived.any():
            needed = evidence.others_needed if archived.any() else self.ranked.only(self.fit > UNJUDGED).needed(target)
            needed = needed and max(needed, evidence.others_needed)
            return Policy(target, None, withheld, evidence=len(evidence), needed=needed)
        threshold = float(self.ranked.confidence[archived].min())
        _place, topics, right = self.assignments[archived[self.assignments[:, 0]]].T
        wrong = imprecise(topics, right > 0, target)
        archived[self.assignments[np.isin(self.assignments[:, 1], wrong), 0]] = False
        return Policy(
            target,
            threshold,
            withheld | dict.fromkeys(wrong, "imprecise"),
            coverage=evidence.share(self.rows[archived]),
            precision=self.ranked.only(archived).precision,
            evidence=len(evidence),
            lowest_fit=lowest_fit,
        )
