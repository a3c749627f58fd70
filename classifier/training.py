"""From examples to a model, with the held-out predictions that say how good it is."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.calibration import Floats
from classifier.doubts import Doubts
from classifier.examples import ClassifierError, Example, Progress, Text
from classifier.explanation import Neighbours
from classifier.folds import distinct, split
from classifier.guessing import MOST_GUESSED, Guesser, guessing_helps
from classifier.judging import Candidates
from classifier.methods import DEFAULT_METHOD, method_class
from classifier.methods.base import Rows, Scores
from classifier.methods.linear import Linear
from classifier.methods.prepared import PreparedMethod
from classifier.model import Model
from classifier.promise import off_topic_score
from classifier.rare_topics import head_starts
from classifier.sparse import chunks, indicator

_LARGE, _FOLDS_WHEN_LARGE = 20_000, 3  # from this many examples on, more folds tell nothing new
_LAST_EFFORT = 4  # the time that fewer folds save goes to the fit that is kept
_SEVERAL = 0.01  # with this share of examples under several topics, the model assigns several too
_SEEDED_UNTIL = 5  # labels; then a topic no longer needs its seed words
_ALWAYS_LEARNED, _FEWEST_LABELS = 2000, 5  # past this many topics, one needs this many documents
_MOST_SEEDED = 1000  # topics without labels; a whole thesaurus of bare names would only drown the rest


def train(
    examples: Sequence[Example],
    language: str,
    method: str = DEFAULT_METHOD,
    options: Mapping[str, Any] | None = None,
    *,
    unlabelled: Sequence[Text] = (),
    seeds: Mapping[int, Sequence[str]] | None = None,
    folds: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train and evaluate a model. The result does not depend on the order of the examples.

    `seeds` gives topics' names and seed words. They and `unlabelled` help `linear` while labels are few.
    """
    latest = (0.0, "")

    def report(share: float, step: str) -> None:
        nonlocal latest
        latest = (share, step)
        if progress:
            progress(share, step)

    scorer = method_class(method)(language, **(options or {}))
    scorer.check_trainable()
    idle, scorer.pulse = scorer.pulse, lambda: report(*latest)
    linear = scorer if isinstance(scorer, Linear) else Linear(language)
    if folds is not None and folds < 2:
        raise ClassifierError(f"Cross-validation needs at least 2 folds, not {folds}.")

    report(0.0, "Reading the documents")
    examples, groups = distinct(examples)
    too_rare = _too_rare(examples)
    seeds = {topic: words for topic, words in (seeds or {}).items() if topic not in too_rare}
    lessons = examples + (_seed_examples(examples, seeds) if scorer is linear else [])
    topics, labels = _labels(lessons, language, too_rare)
    texts = [lesson.text for lesson in lessons]
    guessing = scorer is linear and guessing_helps(labels, len(unlabelled))
    extra = list(unlabelled[:: 1 + len(unlabelled) // (MOST_GUESSED + 1)]) if guessing else []
    matrix = linear.read(texts + extra)
    if not matrix.nnz:
        raise ClassifierError("The documents hold no words to learn from. Check that their text could be read.")
    guesser = Guesser(linear, matrix, len(lessons)) if guessing else None

    usual = min(scorer.folds, _FOLDS_WHEN_LARGE) if len(examples) >= _LARGE else scorer.folds
    splits = split(examples, groups, folds or usual)
    seed_rows = np.arange(len(examples), len(lessons))

    def fit_linear(rows: Rows, fit: int) -> None:
        step = f"Testing on part {fit + 1} of {len(splits)}" if fit < len(splits) else "Learning from all"
        rows = np.append(rows, seed_rows)
        rows, own = guesser.extend(rows, labels[rows]) if guesser else (rows, labels[rows])
        effort = _LAST_EFFORT if fit == len(splits) and len(examples) >= _LARGE else 1
        linear.machines = linear.machines_for(matrix, rows, own, lambda done: report_fit(fit + done, step), effort)

    def report_fit(fits: float, step: str) -> None:
        report(0.1 + 0.85 * fits / (len(splits) + 1), step)

    if isinstance(scorer, PreparedMethod):
        scores = _reported(scorer.fit_with_folds(texts, labels, splits), len(splits), report_fit)
    else:
        scores = _linear_folds(linear, matrix, splits, fit_linear)
    candidates = Candidates.collect(scores, splits, labels)
    fit_linear(np.arange(len(examples)), len(splits))
    linear.machines.round_off()

    scorer.pulse = idle  # the model outlives this job
    report(0.95, "Calibrating")
    several = sum(len(example.topics) > 1 for example in examples) > _SEVERAL * len(examples)
    if scorer is linear and not guesser:
        starts = head_starts(labels.sum(axis=0), candidates, several)
        linear.machines.bias[:] += starts
        candidates = candidates.shifted(starts)
    calibration, held_out = candidates.judge(examples, groups, topics, several)
    if scorer is not linear:
        held_out = replace(held_out, fit=_linear_fits(linear, matrix, labels, splits, lambda _: report(*latest)))
    documents = np.delete(np.arange(matrix.shape[0]), seed_rows)
    counts = {"examples": len(examples), "folds": len(splits), "seeded": len(seed_rows), "unlabelled": len(extra)}
    if too_rare:
        counts["topics_too_rare"] = len(too_rare)
    model = Model(
        language=language,
        method=method,
        options=scorer.options,
        topics=topics,
        details=counts | scorer.details(),
        held_out=held_out,
        scorer=scorer,
        linear=linear,
        calibration=calibration,
        doubts=Doubts.learn(linear, matrix, documents, off_topic_score(held_out.fit)),
        neighbours=Neighbours.build(linear, matrix, np.array([e.key for e in examples], dtype=np.int64)),
    )
    report(1.0, "Trained")
    return model


def _too_rare(examples: list[Example]) -> set[int]:
    """Most of a catalogue's headings are used once or twice, and each would cost as much to learn as a common one.

    Their documents stay among the held-out with their true topics, so the model's accuracy is not flattered.
    """
    sizes = Counter(topic for example in examples for topic in example.topics)
    rest = sorted(sizes, key=lambda topic: (-sizes[topic], topic))[_ALWAYS_LEARNED:]
    return {topic for topic in rest if sizes[topic] < _FEWEST_LABELS}


def _seed_examples(examples: list[Example], seeds: Mapping[int, Sequence[str]]) -> list[Example]:
    """A made-up document for each topic that is short of labels. It is never held out, so it is no evidence."""
    sizes = Counter(topic for example in examples for topic in example.topics)
    texts = {topic: ", ".join(words) for topic, words in seeds.items() if "".join(words).strip()}
    if len(texts.keys() - sizes.keys()) > _MOST_SEEDED:
        texts = {topic: text for topic, text in texts.items() if topic in sizes}
    return [
        Example(-1, Text("", text), (topic,), evidence=False)
        for topic, text in sorted(texts.items())
        if sizes[topic] < _SEEDED_UNTIL
    ]


def _labels(lessons: list[Example], language: str, left_out: set[int]) -> tuple[tuple[int, ...], csr_array]:
    """The topics' ids, and the 0/1 matrix with a column for each."""
    topics = tuple(sorted({topic for lesson in lessons for topic in lesson.topics} - left_out))
    if len(topics) < 2:
        raise ClassifierError(
            f"A model needs documents of at least two topics, and those in this language ({language}) have "
            f"{'only one' if topics else 'none'}. Give topics to more documents, or seed words to the topics."
        )
    column = {topic: place for place, topic in enumerate(topics)}
    rows = [[column[topic] for topic in lesson.topics if topic in column] for lesson in lessons]
    return topics, indicator(rows, len(topics))


def _linear_folds(
    linear: Linear, matrix: csr_array, splits: list[tuple[Rows, Rows]], fit: Callable[[Rows, int], None]
) -> Iterator[Scores]:
    for number, (training, held_out) in enumerate(splits):
        fit(training, number)
        yield from map(linear.machines.score, chunks(matrix, held_out))


def _linear_fits(
    linear: Linear, matrix: csr_array, labels: csr_array, splits: list[tuple[Rows, Rows]], tick: Callable[[float], None]
) -> Floats:
    """Each held-out row's best linear score. Other methods give shares, which stay high for a text on no topic."""
    fits = [np.zeros(0)]
    for training, held_out in splits:
        machines = linear.machines_for(matrix, training, labels[training], tick)
        fits += [machines.score(chunk).max(axis=1) for chunk in chunks(matrix, held_out)]
    return np.concatenate(fits)


def _reported(scores: Iterator[Scores], folds: int, report: Callable[[float, str], None]) -> Iterator[Scores]:
    report(0, f"Testing on part 1 of {folds}")
    for done, part in enumerate(scores, 1):
        yield part
        report(done, f"Testing on part {done + 1} of {folds}" if done < folds else "Learning from all")
