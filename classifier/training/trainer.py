"""From examples to a model, with the held-out predictions that say how good it is."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.evaluation.baseline import try_baseline
from classifier.evaluation.calibration import Floats
from classifier.evaluation.candidates import Candidates
from classifier.evaluation.duplicates import distinct
from classifier.evaluation.folds import split
from classifier.examples import ClassifierError, Concept, Example, Progress, Text
from classifier.methods import DEFAULT_METHOD, MANY_TOPICS, method_class
from classifier.methods.base import Folds, Method, Rows, Scores
from classifier.methods.linear import Linear
from classifier.model.base import Model
from classifier.model.cases import FEW_CASES
from classifier.model.explanation import Neighbours
from classifier.model.familiarity import UNJUDGED, Familiarity, Signs, fits_of
from classifier.model.prediction import ScoringModel
from classifier.model.unusual_texts import TextCheck
from classifier.model.witness import Witness
from classifier.sparse import indicator, unit_rows
from classifier.training.guessing import MOST_GUESSED, Guesser, guessing_helps
from classifier.training.linear_folds import LinearFolds
from classifier.training.teaching import Teacher, Teaching, Verdict, topic_sizes

_LARGE, _FOLDS_WHEN_LARGE = 20_000, 3  # from this many examples on, more folds tell little new
# Unless the topics are this small on average: they lose too much without a third of their documents.
_SMALL_TOPICS = 200
_SEVERAL = 0.01  # with this share of examples under several topics, the model assigns several too
_NAMED_UNTIL = 5  # labels; then a topic no longer needs its name
_ALWAYS_LEARNED, _FEWEST_LABELS = 2000, 5  # past this many topics, one needs this many documents
_TAUGHT_SHARE = 0.7  # of the time that a model with a teacher and one without take together


def train(
    examples: Sequence[Example],
    language: str,
    method: str = DEFAULT_METHOD,
    options: Mapping[str, Any] | None = None,
    *,
    unlabelled: Sequence[Text] = (),
    seeds: Mapping[int, Sequence[str]] | None = None,
    names: Mapping[int, Sequence[str]] | None = None,
    teaching: Teaching | None = None,
    concepts: Sequence[Concept] = (),
    subjects: bool = False,
    encode: Callable[[Sequence[str]], Scores] | None = None,
    folds: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train and evaluate a model. The result does not depend on the order of the examples.

    `linear` also learns from topics' `seeds`, the words that a person typed for them. Their `names`, and the
    `unlabelled`, help it while labels are few. So does `teaching`, unless the held-out labels fare better without it.
    Among many topics it ranks the `concepts` instead; `subjects` says that a document should get several.
    There an encoder helps through `encode`, which is given words and names.
    """
    if folds is not None and folds < 2:
        raise ClassifierError(f"Cross-validation needs at least 2 folds, not {folds}.")
    topics = {concept.topic for concept in concepts}.union(*(example.topics for example in examples))
    if len(topics) > MANY_TOPICS and method_class(method) is Linear:
        from classifier.training.subject_trainer import train_subjects

        settings = Linear(language, **(options or {})).options
        report = _part_of(progress, 0.0, 1.0)
        return train_subjects(examples, language, concepts, subjects, settings, folds, report, unlabelled, encode)
    learn = partial(_train, examples, language, method, options, unlabelled, seeds, names, folds)
    if not (teaching and teaching.unlabelled and method_class(method) is Linear):
        return learn(None, progress)
    model, verdict = learn(teaching, _part_of(progress, 0.0, _TAUGHT_SHARE)), Verdict()
    rest = _part_of(progress, _TAUGHT_SHARE, 1.0)
    if model.held_out.evidence.any():
        untaught = learn(None, rest)
        verdict = Verdict.of(model.held_out, untaught.held_out, topic_sizes([model, untaught], teaching.unlabelled))
        model = model if verdict.used else untaught
    rest(1.0, "Trained")
    sizes = {"foreign": len(teaching.foreign), "names": len(teaching.names), "unlabelled": len(teaching.unlabelled)}
    model.details["teaching"] = asdict(verdict) | sizes
    return model


def _part_of(progress: Progress | None, start: float, end: float) -> Progress:
    return lambda share, step: progress(start + share * (end - start), step) if progress else None


def _train(
    examples: Sequence[Example],
    language: str,
    method: str,
    options: Mapping[str, Any] | None,
    unlabelled: Sequence[Text],
    seeds: Mapping[int, Sequence[str]] | None,
    names: Mapping[int, Sequence[str]] | None,
    folds: int | None,
    teaching: Teaching | None,
    progress: Progress | None,
) -> Model:
    latest = (0.0, "")

    def report(share: float, step: str) -> None:
        nonlocal latest
        latest = (share, step)
        if progress:
            progress(share, step)

    scorer = method_class(method)(language, **(options or {}))
    scorer.check_trainable()
    idle, scorer.pulse = scorer.pulse, lambda: report(*latest)
    linear = Linear.beside(scorer)

    report(0.0, "Reading the documents")
    examples, groups = distinct(examples)
    seeds = {topic: words for topic, words in (seeds or {}).items() if scorer is linear and "".join(words).strip()}
    too_rare = _too_rare(examples) - seeds.keys()
    names = {topic: words for topic, words in (names or {}).items() if scorer is linear and topic not in too_rare}
    lessons = examples + _seed_examples(examples, seeds, names)
    topics, labels = _labels(lessons, language, too_rare, teaching.topics if teaching else set())
    texts = [lesson.text for lesson in lessons]
    guessing = scorer is linear and not teaching and guessing_helps(labels, len(unlabelled))
    extra = list(unlabelled[:: 1 + len(unlabelled) // (MOST_GUESSED + 1)]) if guessing else []
    extra += teaching.unlabelled if teaching else ()
    matrix = linear.read(texts + extra)
    if not matrix.nnz:
        raise ClassifierError("The documents hold no words to learn from. Check that their text could be read.")
    guesser: Guesser | Teacher | None = Guesser(linear, matrix, len(lessons)) if guessing else None
    if teaching:
        guesser = Teacher(teaching, [example.key for example in examples], topics, linear, matrix)

    def likeness(rows: Rows) -> Scores:
        unit = unit_rows(matrix[rows], linear.idf)
        return (unit @ unit.T).toarray()

    splits = split(examples, groups, folds or _usual_folds(scorer, len(examples), len(topics)), likeness)
    rows, seed_rows = np.arange(len(examples)), np.arange(len(examples), len(lessons))
    several = sum(len(example.topics) > 1 for example in examples) > _SEVERAL * len(examples)

    def report_fit(fits: float) -> None:
        step = f"Testing on part {int(fits) + 1} of {len(splits)}" if fits < len(splits) else "Learning from all"
        report(max(latest[0], 0.1 + 0.85 * fits / (len(splits) + 1)), step)

    tick = report_fit if scorer is linear else lambda _: scorer.pulse()
    linear_folds = LinearFolds(linear, texts, matrix, labels, seed_rows, guesser, several, tick)
    candidates = Candidates.collect(linear_folds.held_out(splits), splits, labels)
    linear.machines = linear_folds.last(rows, len(splits))
    if scorer is not linear:
        candidates = Candidates.collect(
            _reported(scorer.fit_with_folds(texts, labels, splits), report_fit), splits, labels
        )
    elif linear_folds.cues:
        candidates = replace(candidates, cues=np.vstack(linear_folds.cues))

    report(0.95, "Calibrating")
    signs, documents = Signs.join(linear_folds.signs), np.delete(np.arange(matrix.shape[0]), seed_rows)
    text_check = TextCheck.learn(linear, matrix, documents, signs.best_scores)
    off_topic, witness, limits = signs.best_scores < text_check.lowest_fit, None, None
    if guesser and len(candidates.rows) >= FEW_CASES:  # with fewer, nothing is filed
        unaided = LinearFolds(linear, texts, matrix, labels, seed_rows, None, several, lambda _: scorer.pulse())
        witness, limits = _witness(unaided, splits, examples, groups, candidates.columns)
        signs = Signs.join(unaided.signs)
    familiarity = Familiarity.learn(signs, len(topics))

    def fit(confidence: Floats) -> Floats:
        return np.where(off_topic, UNJUDGED, fits_of(signs, confidence, familiarity))

    calibration, held_out = candidates.judge(examples, groups, topics, several, fit, limits)
    baseline = try_baseline(matrix, linear.idf, labels, splits, candidates.right[:, 0])
    counts = {"examples": len(examples), "folds": len(splits), "seeded": len(seed_rows), "unlabelled": len(extra)}
    if too_rare:
        counts["topics_too_rare"] = len(too_rare)
    model = ScoringModel(
        language=language,
        method=method,
        options=scorer.options,
        topics=topics,
        details={**counts, "baseline": asdict(baseline), **scorer.details()},
        held_out=held_out,
        scorer=scorer,
        linear=linear,
        calibration=calibration,
        text_check=text_check,
        familiarity=familiarity,
        neighbours=Neighbours.build(linear, matrix, rows, np.array([e.key for e in examples], dtype=np.int64)),
        witness=witness,
    )
    scorer.pulse = idle  # the model outlives this job
    report(1.0, "Trained")
    return model


def _witness(
    unaided: LinearFolds, splits: Folds, examples: list[Example], groups: Rows, columns: Rows
) -> tuple[Witness, Floats]:
    """Also the limits that its folds set on the chances of the held-out `columns`."""
    own, rows = Candidates.collect(unaided.held_out(splits), splits, unaided.labels), np.arange(len(examples))
    calibration, chances = own.calibrate(examples, groups, unaided.labels.shape[1], unaided.several)
    machines = unaided.last(rows, len(splits))
    # Most terms stand only in unlabelled documents, and have no weight here.
    machines = replace(machines, weights=csr_array(machines.weights), excess=csr_array(machines.excess))
    witness = Witness(machines, calibration, (unaided.labels[rows].sum(axis=0) >= FEW_CASES).tolist())
    return witness, witness.limits_by(columns, own.columns, chances)


def _usual_folds(scorer: Method, examples: int, topics: int) -> int:
    # With thousands of topics, each further fold would take minutes.
    plenty = examples >= _LARGE and (examples >= _SMALL_TOPICS * topics or topics >= _ALWAYS_LEARNED)
    return min(scorer.folds, _FOLDS_WHEN_LARGE) if plenty else scorer.folds


def _too_rare(examples: list[Example]) -> set[int]:
    """Most of a catalogue's headings are used once or twice, and each would cost as much to learn as a common one.

    Their documents stay among the held-out with their true topics, so the model's accuracy is not flattered.
    """
    sizes = Counter(topic for example in examples for topic in example.topics)
    rest = sorted(sizes, key=lambda topic: (-sizes[topic], topic))[_ALWAYS_LEARNED:]
    return {topic for topic in rest if sizes[topic] < _FEWEST_LABELS}


def _seed_examples(
    examples: list[Example], seeds: Mapping[int, Sequence[str]], names: Mapping[int, Sequence[str]]
) -> list[Example]:
    """A made-up document of each topic's words. It is never held out, so it is no evidence."""
    sizes = Counter(topic for example in examples for topic in example.topics)
    named = {topic for topic, words in names.items() if sizes[topic] < _NAMED_UNTIL and "".join(words).strip()}
    return [
        Example(-1, Text("", ", ".join([*names.get(topic, ()), *seeds.get(topic, ())])), (topic,), evidence=False)
        for topic in sorted(named | seeds.keys())
    ]


def _labels(
    lessons: list[Example], language: str, left_out: set[int], taught: set[int]
) -> tuple[tuple[int, ...], csr_array]:
    """The topics' ids, and the 0/1 matrix with a column for each."""
    topics = tuple(sorted({topic for lesson in lessons for topic in lesson.topics} - left_out | taught))
    if len(topics) < 2:
        how_many = "only one" if topics else "none"
        raise ClassifierError(
            f"A model needs documents of at least two topics, and those in this language ({language}) have "
            f"{how_many}. Give topics to more documents, or seed words to the topics."
        )
    column = {topic: place for place, topic in enumerate(topics)}
    rows = [[column[topic] for topic in lesson.topics if topic in column] for lesson in lessons]
    return topics, indicator(rows, len(topics))


def _reported(scores: Iterator[Scores], report: Callable[[float], None]) -> Iterator[Scores]:
    report(0)
    for done, part in enumerate(scores, 1):
        yield part
        report(done)
