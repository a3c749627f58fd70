"""Twenty rounds of arrival, review, spot checks and retraining, with and without drift.

python -m benchmarks.rounds [--size DOCUMENTS] [--checked SHARE]

The librarian is simulated by the corpus's labels and sees only what goes to review or to a spot check, so
the labels that the library gathers are mostly hard cases. The true precision is known only to the simulation.
Spot checks count and tighten as in the library. Nobody lifts a tightening.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from classifier.evaluation.duplicates import distinct
from classifier.evaluation.figures import clearly_worse
from classifier.examples import Example, Text
from classifier.model.base import Model
from classifier.model.promise import DENSE_UNTIL, Policy, dense_share, find_policy, tighten
from classifier.training.arrivals import SAMPLE, weighed_by_arrivals
from classifier.training.trainer import train

ROUNDS, TARGET = 20, 0.98
SPOT_CHECKED, CHECKS_COUNTED_TOGETHER = 0.02, 500  # the library's defaults
NEW_SUBJECT_FROM, NEW_RULE_FROM = 7, 14


def arrivals(examples: list[Example], size: int, topics: list[str], drift: bool) -> Iterator[list[Example]]:
    """The first labelled collection, then each round's documents.

    With drift, a subject that the library has never held starts to arrive; later the library starts to file
    tennis apart from sport, which no change in the texts reveals.
    """
    health, sport, tennis = topics.index("Suc khoe"), topics.index("The thao"), len(topics)
    pool = iter(examples)
    for number in range(ROUNDS + 1):
        batch: list[Example] = []
        while len(batch) < (size if number else 3 * size):
            example = next(pool)
            if drift and number < NEW_SUBJECT_FROM and health in example.topics:
                continue
            if drift and number >= NEW_RULE_FROM and sport in example.topics and "vợt" in example.text.body:
                example = replace(example, topics=(tennis,))
            batch.append(example)
        yield batch


def simulate(batches: Iterator[list[Example]], checked: float) -> Iterator[list[str]]:
    labelled, chance = next(batches), random.Random(0)
    model = train(labelled, "vi")
    checks: list[tuple[float, bool]] = []
    limit = Policy(TARGET, threshold=0.0, coverage=1.0)  # what the spot checks allow, whichever model is active
    answers: dict[int, bool] = {}  # whether the active model was right on the documents labelled since
    unlabelled: list[Text] = []
    dense, filed_in_all, right_in_all, arrived = True, 0, 0, 0
    for batch in batches:
        planned = find_policy(model.held_out, TARGET)
        policy = planned.limited(limit.threshold, limit.coverage)
        share = dense_share(checked) if dense and len(checks) < DENSE_UNTIL else checked
        filed = right = 0
        for example, prediction in zip(batch, model.predict([e.text for e in batch]), strict=True):
            is_right = prediction.topics == example.topics
            if not policy.reason(prediction):
                filed, right = filed + 1, right + is_right
                if chance.random() >= share:
                    unlabelled.append(example.text)
                    continue
                checks.append((prediction.confidence, is_right))
            labelled.append(example)
            answers[example.key] = is_right
        stricter = tighten(limit, checks)
        if stricter is not limit or len(checks) >= CHECKS_COUNTED_TOGETHER:
            limit, checks, dense = stricter, [], stricter is not limit
        note = "" if policy is planned else " (tightened)"
        yield [percent(filed / len(batch)) + note, percent(right / filed if filed else None)]
        filed_in_all, right_in_all, arrived = filed_in_all + filed, right_in_all + right, arrived + len(batch)
        sample = unlabelled[:: 1 + len(unlabelled) // SAMPLE]
        successor = weighed_by_arrivals(train(labelled, "vi"), sample, len(unlabelled))
        if not _loses(successor, model, answers):
            model, answers = successor, {}
    yield [percent(filed_in_all / arrived), percent(right_in_all / max(filed_in_all, 1))]


def _loses(new: Model, old: Model, answers: dict[int, bool]) -> bool:
    before = answers | dict(zip(old.held_out.keys.tolist(), old.held_out.right.tolist(), strict=True))
    return clearly_worse(new.held_out.right, [before[key] for key in new.held_out.keys.tolist()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500, help="documents a round, at most 1,000")
    parser.add_argument("--checked", type=float, default=SPOT_CHECKED, help="the share of filings spot-checked")
    parser.add_argument("--seed", type=int, default=0, help="of the order of arrival")
    arguments = parser.parse_args()
    size = min(arguments.size, 1000)
    corpus = corpora.load("vntc10", test=None)
    examples, _ = distinct(corpus.train)
    random.Random(arguments.seed).shuffle(examples)
    examples = [replace(example, key=key) for key, example in enumerate(examples)]
    steady, drifting = (
        simulate(arrivals(examples, size, corpus.topics, drift), arguments.checked) for drift in (False, True)
    )
    rows = ([number, *a, *b] for number, a, b in zip([*range(1, ROUNDS + 1), "all"], steady, drifting, strict=True))
    columns = ["Round", "Archived", "True precision", "With drift: archived", "With drift: true precision"]
    print_table(f"{size:,} documents a round, after {3 * size:,} labelled ones", columns, rows)


if __name__ == "__main__":
    main()
