"""Accuracy, calibration and the auto-archive promise of the default method, on the public corpora.

python -m benchmarks.accuracy [--quick] [CORPUS...]

Accuracy is exact match, and "reported" is what the model's own page says of it. ECE is the calibration error. The
settings are the same for every corpus, except that pairs weigh more in Vietnamese. phapdien's records do not name their
laws, so its folds cannot keep all laws apart, and its reported figure is too high.
"""

import argparse
from collections.abc import Sequence

from benchmarks import corpora
from benchmarks.tables import percent, print_table
from classifier.evaluation.duplicates import duplicate_groups, fingerprint
from classifier.evaluation.figures import are_right, evaluate
from classifier.evaluation.folds import split
from classifier.examples import Example, Prediction
from classifier.model.promise import Policy, find_policy
from classifier.training.trainer import train

CORPORA = ("ttc3600", "vntc10", "reuters-r8", "reuters-r90", "phapdien", "dergipark-tr")
TARGET = 0.98


def scores(
    name: str, examples: Sequence[Example], predictions: Sequence[Prediction], reported: float | None = None
) -> list[object]:
    confidence = [prediction.confidence for prediction in predictions]
    found = evaluate([e.topics for e in examples], [p.topics for p in predictions], confidence)
    shares = [percent(share, 2) for share in (reported, found.accuracy, found.micro_f1, found.macro_f1)]
    return [name, f"{found.documents:,}", *shares, f"{found.ece:.3f}"]


def promise(name: str, examples: Sequence[Example], predictions: Sequence[Prediction], policy: Policy) -> list[object]:
    filed = [(e.topics, p.topics) for e, p in zip(examples, predictions, strict=True) if not policy.reason(p)]
    true, assigned = [pair[0] for pair in filed], [pair[1] for pair in filed]
    found = evaluate(true, assigned)
    precision = float(are_right(true, assigned).mean()) if filed else None
    shares = (policy.coverage, len(filed) / len(examples), precision, found.micro_recall, found.accuracy)
    return [name, *map(percent, shares)]


def ten_fold(every: int) -> list[object]:
    """All 3,600 published documents are scored, each by a model that saw neither it nor a duplicate."""
    examples = corpora.load("ttc3600", every, train="all", test=None).train
    groups = duplicate_groups(examples, [fingerprint(example.text) for example in examples])
    tested, predictions = [], []
    for training, held_out in split(examples, groups, 10):
        tested += [examples[row] for row in held_out]
        model = train([examples[row] for row in training], "tr")
        predictions += model.predict([examples[row].text for row in held_out])
    return scores("ttc3600, all, 10-fold", tested, predictions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--quick", action="store_true", help="use every tenth document")
    arguments = parser.parse_args()
    every = 10 if arguments.quick else 1
    scored = [ten_fold(every)] if "ttc3600" in arguments.corpora else []
    promised = []
    for name in arguments.corpora:
        corpus = corpora.load(name, every)
        model = train(corpus.train, corpus.language)
        policy = find_policy(model.held_out, TARGET)
        predictions = model.predict([example.text for example in corpus.test])
        seen = {fingerprint(example.text) for example in corpus.train}
        new = [row for row, example in enumerate(corpus.test) if fingerprint(example.text) not in seen]
        parts = {name: (corpus.test, predictions)}
        if len(new) < 0.98 * len(corpus.test):
            parts[f"{name}, without texts also in train"] = [corpus.test[r] for r in new], [predictions[r] for r in new]
        scored += [scores(label, *part, model.held_out.evaluation().accuracy) for label, part in parts.items()]
        promised += [promise(label, *part, policy) for label, part in parts.items()]
    print_table("Suggestions", ["Corpus", "Documents", "Reported", "Accuracy", "Micro-F1", "Macro-F1", "ECE"], scored)
    columns = ["Corpus", "Expected share", "Share archived", "Precision", "Recall", "Exact match"]
    print_table(f"Automatic filing at a target of {TARGET:.0%}", columns, promised)


if __name__ == "__main__":
    main()
