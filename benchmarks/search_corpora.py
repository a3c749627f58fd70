"""The judged queries of the search benchmark, and their measure."""

import math
import random
from collections.abc import Sequence
from typing import Any

from benchmarks.corpora import records
from classifier.languages import plain_form

CORPORA = {"cranfield": "en", "xquad-tr": "tr", "xquad-vi": "vi"}
BEST = 10

Records = list[dict[str, Any]]


def documents_of(name: str) -> Records:
    return records(f"search/{name}", "documents")


def halves(name: str) -> tuple[Records, Records]:
    """The queries that settings are chosen on, and those that are held back."""
    drawn = records(f"search/{name}", "queries")
    random.Random(0).shuffle(drawn)
    return drawn[: len(drawn) // 2], drawn[len(drawn) // 2 :]


def without_accents(query: str) -> str:
    return plain_form(query.replace("İ", "I"))


def ndcg(found: Sequence[str], relevant: Sequence[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(BEST)]
    gained = sum(gain for gain, key in zip(gains, found, strict=False) if key in relevant)
    return gained / sum(gains[: len(set(relevant))])
