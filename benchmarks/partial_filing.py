"""How many records get a sure subject, or are filed at some level of Dewey, and whether the target is kept.

Run `python -m benchmarks.partial_filing`. With `--tuning`, a sixth of the training part stands in for the test part.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.tables import percent, print_table
from classifier.examples import Concept, Example
from classifier.hierarchy import Lineage, rolled_up
from classifier.model.base import Model
from classifier.model.promise import Terms, trade_off
from classifier.training.given_labels import judged_by
from classifier.training.trainer import train
from library.formats.decimal_numbers import Number, Style, broader, read

TARGETS = {"subjects": (0.6, 0.7, 0.8, 0.9), "dewey": (0.8, 0.9, 0.95), "whole-numbers": (0.8, 0.9, 0.95)}
COLUMNS = ["Target", "Expected share", "Share filed", "Precision"]


def outcomes(model: Model, test: list[Example], targets: tuple[float, ...], terms: Terms) -> Iterator[list[object]]:
    policies = trade_off(model.held_out, targets, terms)
    predictions = model.predict([one.text for one in test], max(policy.candidates for policy in policies))
    line = terms.lineage or (lambda topic: [topic])
    for policy in policies:
        verdicts = [policy.decide(prediction, terms.lineage) for prediction in predictions]
        filed = [(verdict, one) for verdict, one in zip(verdicts, test, strict=True) if not verdict.reason]
        right = [
            any(topic == true or (verdict.partial == "broader_class" and topic in line(true)) for true in one.topics)
            for verdict, one in filed
            for topic in verdict.topics
        ]
        levels = Counter(min(len(line(verdict.topics[0])), 3) for verdict, _one in filed)
        yield [
            *(percent(policy.target, 0), percent(policy.coverage), percent(len(filed) / len(test))),
            percent(sum(right) / len(right) if right else None),
            *([f"{len(right) / max(len(filed), 1):.2f}"] if terms.subjects else []),
            *(percent(levels[level] / len(test)) for level in (1, 2, 3) if not terms.subjects),
        ]


def dewey(*, whole: bool) -> tuple[Corpus, list[Concept], Lineage]:
    """Each record under the first three digits of its first number, or under all of it, with the classes above."""
    corpus, lines = corpora.load(corpora.DEWEY), {}
    ids: dict[str, int] = {}

    def labelled(example: Example, written: str) -> Example:
        number = read(written if whole else written[:3], Style.DEWEY)
        if whole and number:
            number = Number(number.digits.zfill(3))
        names = [*broader(number, Style.DEWEY), number.digits] if number and number.is_class else [written[:3]]
        line = [ids.setdefault(name, len(ids)) for name in names]
        lines.update({topic: line[: end + 1] for end, topic in enumerate(line)})
        return replace(example, topics=(line[-1],))

    train, test = (
        [labelled(one, record["ddc"][0]) for one, record in zip(own, corpora.records(corpora.DEWEY, part), strict=True)]
        for own, part in ((corpus.train, "train"), (corpus.test, "test"))
    )
    concepts = [Concept(topic, broader=tuple(line[-2:-1])) for topic, line in lines.items()]
    return replace(corpus, topics=list(ids), train=train, test=test), concepts, lines.__getitem__


def rows(part: str, tuning: bool) -> Iterator[list[object]]:
    if part == "subjects":
        (corpus, concepts), terms = corpora.with_thesaurus("tib"), Terms(subjects=True)
    else:
        corpus, concepts, lineage = dewey(whole=part == "whole-numbers")
        terms = Terms(shallowest=1, lineage=lineage)
    examples, test = (
        ([e for e in corpus.train if e.key % 6], corpus.train[::6]) if tuning else (corpus.train, corpus.test)
    )
    learned = rolled_up(examples, terms.lineage) if terms.lineage else examples
    model = train(learned, corpus.language, concepts=concepts, subjects=terms.subjects)
    return outcomes(judged_by(model, examples, learned), test, TARGETS[part], terms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(TARGETS))
    parser.add_argument("--tuning", action="store_true", help="score no record of the test part")
    arguments = parser.parse_args()
    for part in arguments.parts:
        further = ["Subjects each"] if part == "subjects" else ["At one digit", "At two", "At three or more"]
        print_table(f"Filing in part: {part}", [*COLUMNS, *further], rows(part, arguments.tuning))


if __name__ == "__main__":
    main()
