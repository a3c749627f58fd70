"""Scoring a method on labelled files, without a library."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from classifier.evaluation.figures import Topics, are_subjects, evaluate
from classifier.evaluation.levels import accuracy_by_level
from classifier.evaluation.ranking import DEPTH
from classifier.examples import Concept, Example, Progress
from classifier.languages import detect_language
from classifier.model.promise import Terms, find_policy
from classifier.training.trainer import train
from library.formats import decimal_numbers
from library.formats.decimal_numbers import Style
from library.formats.record import FormatError, Row
from library.models import Kind, LabelSource
from library.services.base.errors import LibraryError
from library.services.documents.reading import record_text
from library.services.documents.series import series_of
from library.services.topics.topic_tree import loose_key, same_name, split_path, tidy

Examples = dict[str, list[Example]]  # by language


class LabelledFiles:
    """Reads records as examples, numbering their topics and noting the rows that are of no use."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.errors: list[dict[str, Any]] = []
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._count = 0

    def read(self, rows: Iterable[Row], known_languages: Iterable[str] = ()) -> Examples:
        examples: Examples = defaultdict(list)
        known = list(known_languages)
        for row in rows:
            try:
                if row.record is None:
                    raise FormatError(row.error)
                if not row.record.topics or row.record.label_source == LabelSource.MODEL:
                    raise FormatError("It has no topic that a person gave, so it cannot be scored.")
                text = record_text(row.record)
            except FormatError as error:
                self.errors.append({"row": row.number or row.file, "file": row.file, "cause": str(error)})
                continue
            language = row.record.language or detect_language(f"{text.title}\n{text.body}", known or examples)
            topics = tuple(dict.fromkeys(self._number(subject.name) for subject in row.record.topics))
            self._count += 1
            record = row.record
            series = series_of(
                record.metadata, record.marc, record.identifiers, record.publisher, record.authors, row.file
            )
            examples[language].append(Example(self._count, text, topics, series=series))
        if not examples:
            cause = f" {self.errors[0]['file']}: {self.errors[0]['cause']}" if self.errors else ""
            raise LibraryError(f"No record with a text and a topic was found.{cause}")
        return dict(examples)

    def _number(self, name: str) -> int:
        alike = self._numbers[loose_key(name)]
        for number in alike:
            if same_name(self.names[number], name):
                return number
        alike.append(len(self.names))
        self.names.append(tidy(name))
        return alike[-1]


def score(
    training: Examples,
    test: Examples | None,
    names: list[str],
    *,
    method: str,
    options: Mapping[str, Any],
    target: float,
    folds: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Train a model a language, and score it on `test` or, without one, on its own held-out folds."""
    true: list[Topics] = []
    predicted: list[Topics] = []
    ranked: list[list[int]] = []
    confidence: list[float] = []
    archived, filed_right = 0, []  # the second has an entry for each filing or, of subjects, for each subject
    seconds = {"train_seconds": 0.0, "test_seconds": 0.0}
    strays: list[Example] = []
    # Only the training records' topics: knowing the test's would flatter a model that goes by names.
    known = sorted({topic for own in training.values() for example in own for topic in example.topics})
    concepts = [Concept(topic, () if "://" in names[topic] else (split_path(names[topic])[-1],)) for topic in known]
    for language, examples in (test or training).items():
        learnable = len({example.topics for example in training.get(language, [])}) > 1
        if not learnable and len(test or training) > 1:
            strays += examples
            continue
        if language not in training:
            raise LibraryError(f"The test records are in “{language}”, but none of the training records is.")
        started = time.perf_counter()
        model = train(training[language], language, method, options, concepts=concepts, folds=folds, progress=progress)
        terms = Terms(subjects=are_subjects([example.topics for example in training[language]]))
        policy, trained = find_policy(model.held_out, target, terms), time.perf_counter()
        if test:
            predictions = model.predict([example.text for example in examples], max(DEPTH, policy.candidates))
            ranked += [[topic for topic, _chance in prediction.ranking] for prediction in predictions]
            true += [example.topics for example in examples]
            predicted += [prediction.topics for prediction in predictions]
            confidence += [prediction.confidence for prediction in predictions]
            for example, verdict in zip(examples, map(policy.decide, predictions), strict=True):
                if not verdict.reason:
                    right = [topic in example.topics for topic in verdict.topics]
                    archived += 1
                    filed_right += right if policy.per_subject else [all(right)]
        elif not model.held_out.true:
            strays += examples
        else:
            true += model.held_out.true
            predicted += model.held_out.predicted
            ranked += model.held_out.rankings or []
            confidence += model.held_out.confidence.tolist()
        seconds["train_seconds"] += trained - started
        seconds["test_seconds"] += time.perf_counter() - trained
    if not true:
        raise LibraryError("There are too few records to score. Give several for each of at least two topics.")
    # A few strays in another language cannot be learned. They count as wrong, as in a library.
    true += [example.topics for example in strays]
    predicted += [()] * len(strays)
    ranked += [[]] * len(strays)
    confidence += [0.0] * len(strays)
    result = {
        "method": method,
        "kind": Kind.SUBJECTS if are_subjects(true) else Kind.CLASSES,
        **evaluate(true, predicted, confidence, ranked).as_json(names.__getitem__),
        "levels": accuracy_by_level(true, predicted, lambda topic: _lineage(names[topic])),
        **seconds,
    }
    if test:
        precision = fmean(filed_right) if filed_right else None
        result["archived"] = {"target": target, "share": archived / len(true), "precision": precision}
    return result


def _lineage(name: str) -> list[str]:
    """Without a vocabulary, a hierarchy shows only in paths such as `Science > Physics`, and in class numbers."""
    path = split_path(name)
    number = decimal_numbers.read(name, Style.DEWEY) if len(path) == 1 and name[:3].isdigit() else None
    if number and number.is_class:
        return [*decimal_numbers.broader(number, Style.DEWEY), number.digits]
    return list(map(loose_key, path))
