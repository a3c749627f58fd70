"""Keywords beside those that people chose: `python -m benchmarks.keywords`. YAKE runs too, if it is installed.

Each corpus is split in two by a seeded draw. `--fit` finds the weights on the tuning halves;
`--tuning` scores those alone.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.corpora import records
from benchmarks.tables import percent, print_table
from classifier.examples import Text
from classifier.keywords import find_keywords
from classifier.keywords.candidates import Candidates
from classifier.keywords.grammar.parts import wording_of
from classifier.keywords.usage import Usage
from classifier.languages import analyser_for

CORPORA = {"inspec": "en", "dergipark-tr": "tr", "semeval2010": "en"}
BEST = 10
# For each column of the weights: how much a phrase of each corpus counts, and how freely the model may fit.
# There are too few Turkish abstracts to stand alone.
MODELS = [({"inspec": 1.0}, 1.0), ({"dergipark-tr": 1.0, "semeval2010": 0.1}, 0.3), ({"semeval2010": 1.0}, 0.3)]
_PRINTED = re.compile(r"^(?:key ?words|index terms|anahtar (?:kelime|sözcük)\w*)\s*[:.—\n](?:.*\n?){1,3}", re.I | re.M)

Records = list[dict[str, Any]]
Finder = Callable[[list[Text], str], list[list[str]]]


def halves(name: str) -> tuple[Records, Records]:
    """The tuning half, and the half that is held back."""
    drawn = records("keywords", name)
    random.Random(0).shuffle(drawn)
    return drawn[: len(drawn) // 2], drawn[len(drawn) // 2 :]


def texts_of(part: Records) -> list[Text]:
    return [Text(record["title"], _PRINTED.sub("", record["text"])) for record in part]


def stems_of(keywords: list[str], language: str) -> set[str]:
    analyser = analyser_for(language)
    return {" ".join(analyser.stems(analyser.words(keyword))) for keyword in keywords}


def f1(found: list[str], chosen: list[str], language: str) -> float:
    ours, theirs = stems_of(found[:BEST], language), stems_of(chosen, language)
    return 2 * len(ours & theirs) / (len(found[:BEST]) + len(theirs))


def in_a_library(texts: list[Text], language: str) -> list[list[str]]:
    return _words(texts, language, Usage(Candidates(texts, language).terms()))


def alone(texts: list[Text], language: str) -> list[list[str]]:
    return _words(texts, language, Usage())


def _words(texts: list[Text], language: str, usage: Usage) -> list[list[str]]:
    return [[keyword.text for keyword in own] for own in find_keywords(texts, language, BEST, usage)]


def by_yake(texts: list[Text], language: str) -> list[list[str]]:
    import yake

    extractor = yake.KeywordExtractor(lan=language, top=BEST)
    return [[word for word, _score in extractor.extract_keywords(f"{text.title}\n{text.body}")] for text in texts]


def rows(tuning_only: bool) -> Iterator[list[object]]:
    finders: dict[str, Finder] = {"Classmark": in_a_library, "Classmark, in an empty library": alone}
    if find_spec("yake") and not tuning_only:
        finders["YAKE"] = by_yake
    for name, language in CORPORA.items():
        tuning, held_back = halves(name)
        part = tuning if tuning_only else tuning + held_back
        for label, find in finders.items():
            started = time.process_time()
            found = find(texts_of(part), language)
            seconds = time.process_time() - started
            scores = [f1(own, record["keywords"], language) for own, record in zip(found, part, strict=True)]
            figures = [percent(mean(own) if own else None) for own in (scores[len(tuning) :], scores)]
            yield [f"{name}: {label}", *figures, f"{seconds:.1f}"]


def fit() -> None:
    from sklearn.linear_model import LogisticRegression

    examples = {}
    for name, language in CORPORA.items():
        part = halves(name)[0]
        candidates = Candidates(texts_of(part), language)
        chosen = [stems_of(record["keywords"], language) for record in part]
        right = [
            bool(stems_of(list(map(wording_of, candidates.occurrences_of(row))), language) & chosen[text])
            for row, text in enumerate(candidates.owners)
        ]
        # Each phrase is seen twice, so that the same weights serve a full library and an empty one.
        full, empty = (candidates.signs(usage) for usage in (Usage(candidates.terms()), Usage()))
        examples[name] = np.vstack([np.column_stack(list(signs.values())) for signs in (full, empty)]), right * 2
    columns = []
    for shares, freedom in MODELS:
        signs, labels = (np.concatenate([examples[name][side] for name in shares]) for side in (0, 1))
        counting = np.concatenate([np.full(len(examples[name][1]), share / 2) for name, share in shares.items()])
        model = LogisticRegression(C=freedom, solver="newton-cholesky").fit(signs, labels, counting)
        columns.append(model.coef_[0] + model.intercept_[0] * (np.array(list(full)) == "any phrase"))
    for sign, weights in zip(full, np.array(columns).T.round(2) + 0.0, strict=True):
        print(f'    "{sign}": {tuple(weights.tolist())},')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    asked = parser.parse_args()
    if asked.fit:
        fit()
    else:
        print_table("Mean F1@10 on stems", ["Corpus", "Held back", "Whole", "CPU seconds"], rows(asked.tuning))
