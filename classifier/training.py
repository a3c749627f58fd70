"""From examples to a model, with the held-out predictions that say how good it is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.calibration import Calibration, Floats, best_first
from classifier.doubts import Doubts
from classifier.evaluation import HeldOut
from classifier.examples import ClassifierError, Example, Progress, Text
from classifier.explanation import Neighbours
from classifier.folds import duplicate_groups, fingerprint, split
from classifier.methods import DEFAULT_METHOD, method_class
from classifier.methods.linear import Linear
from classifier.model import Model
from classifier.sparse import indicator

_LARGE, _FOLDS_WHEN_LARGE = 20_000, 3  # from this many examples on, more folds tell nothing new
_SEVERAL = 0.02  # with this share of examples under several topics, the model assigns several too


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
    """`seeds` gives topics' names and seed words. They and `unlabelled` help `linear` while labels are few."""
    scorer = method_class(method)(language, **(options or {}))
    scorer.check_trainable()
    idle = scorer.pulse
    latest = (0.0, "")

    def report(share: float, step: str) -> None:
        nonlocal latest
        latest = (share, step)
        if progress:
            progress(share, step)

    scorer.pulse = lambda: report(*latest)
    linear = scorer if isinstance(scorer, Linear) else Linear(language)
    if folds is not None and folds < 2:
        raise ClassifierError(f"Cross-validation needs at least 2 folds, not {folds}.")
    report(0.0, "Reading the documents")
    examples, groups = _distinct(examples)
    seed_texts = {t: Text("", ", ".join(w)) for t, w in (seeds or {}).items() if w and scorer is linear}
    topics = tuple(sorted({topic for example in examples for topic in example.topics} | seed_texts.keys()))
    if len(topics) < 2:
        raise ClassifierError(
            f"A model needs documents of at least two topics, and those in this language ({language}) have "
            f"{'only one' if topics else 'none'}. Give topics to more documents, or seed words to the topics."
        )
    column_of = {topic: column for column, topic in enumerate(topics)}
    columns = [[column_of[topic] for topic in example.topics] for example in examples]
    labels = indicator(columns + [[column_of[topic]] for topic in seed_texts], len(topics))
    texts = [example.text for example in examples] + list(seed_texts.values())
    usual = min(scorer.folds, _FOLDS_WHEN_LARGE) if len(examples) >= _LARGE else scorer.folds
    splits = split(examples, groups, folds or usual)
    matrix = linear.read(texts)
    if scorer is linear:
        extra = np.arange(len(examples), len(texts))
        fold_scores: Any = (linear.score_held_out(matrix, labels, np.append(a, extra), b) for a, b in splits)
    else:
        fold_scores = scorer.fit_with_folds(texts, labels, splits)

    candidates = [best_first(np.zeros((0, len(topics)), np.float32))]
    for scores in fold_scores:
        candidates.append(best_first(scores))
        report(
            0.9 * len(candidates) / (len(splits) + 2), f"Tested fold {len(candidates) - 1} of {len(splits)}"
        )
    linear.learn(matrix, labels)

    scorer.pulse = idle  # the model outlives this job
    report(0.9, "Calibrating")
    rows = np.concatenate([np.zeros(0, np.intp), *(held for _, held in splits)])
    best, values = (np.vstack(part) for part in zip(*candidates, strict=True))
    calibration, held_out = _judge(examples, groups, topics, labels, rows, best, values)
    keys = np.array([example.key for example in examples], dtype=np.int64)
    model = Model(
        language=language,
        method=method,
        options=scorer.options,
        topics=topics,
        details={"examples": len(examples), "folds": len(splits), **scorer.details()},
        held_out=held_out,
        scorer=scorer,
        linear=linear,
        calibration=calibration,
        doubts=Doubts.learn(linear, matrix),
        neighbours=Neighbours.build(linear, matrix, keys),
    )
    report(1.0, "Trained")
    return model


def _distinct(examples: Sequence[Example]) -> tuple[list[Example], NDArray[np.intp]]:
    """The labelled examples without repeats, in an order that depends on nothing but them, and their groups."""
    nothing = fingerprint(Text("", ""))
    marked = [(fingerprint(e.text), sorted(set(e.topics)), e) for e in examples if e.topics]
    # Evidence comes first, so that it is what stands for a group.
    marked = sorted(
        (m for m in marked if m[0] != nothing), key=lambda m: (not m[2].evidence, *m[:2], m[2].key)
    )
    groups = duplicate_groups([example for *_, example in marked], [mark for mark, *_ in marked])
    kept: dict[tuple[bytes, tuple[int, ...]], int] = {}
    for row, (mark, topics, _) in enumerate(marked):
        kept.setdefault((mark, tuple(topics)), row)
    rows = list(kept.values())
    distinct = [Example(e.key, e.text, tuple(t), e.evidence) for _, t, e in (marked[row] for row in rows)]
    return distinct, np.searchsorted(rows, groups[rows])


def _judge(
    examples: list[Example],
    groups: NDArray[np.intp],
    topics: tuple[int, ...],
    labels: csr_array,
    rows: NDArray[np.intp],
    best: NDArray[np.intp],
    values: Floats,
) -> tuple[Calibration, HeldOut]:
    """Calibrate on the held-out `rows`, given the columns and scores of their best topics."""
    held = [examples[row] for row in rows.tolist()]
    evidence = np.array([example.evidence for example in held], dtype=bool) & (groups[rows] == rows)
    right = labels[rows[:, None], best].toarray() > 0 if held else np.zeros(best.shape, dtype=bool)
    several = sum(len(example.topics) > 1 for example in examples) > _SEVERAL * len(examples)
    calibration = Calibration.fit(values[evidence], right[evidence], several)
    chances = calibration.chances(values)
    counts, confidence = calibration.assign(chances)
    ids = np.array(topics)[best].tolist()
    return calibration, HeldOut(
        keys=np.array([example.key for example in held], dtype=np.int64),
        true=[example.topics for example in held],
        predicted=[tuple(own[:count]) for own, count in zip(ids, counts.tolist(), strict=True)],
        confidence=confidence,
        evidence=evidence,
        doubted=np.zeros(len(held), dtype=bool),
        disagreement=(1 + (chances * ~right).max(axis=1) - (chances * right).max(axis=1)) / 2,
        topics=topics,
    )
